"""Findings that carry all that a SHACL result needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ontomine.base.terms import SH
from ontomine.cases.cells import Cells
from ontomine.cases.findings import Finding
from ontomine.shapes.nodes import Index, take

FOCUS, MESSAGE = SH + "focusNode", SH + "resultMessage"


@dataclass(frozen=True)
class Results(Finding):
    """One SHACL result for each of `rows`."""

    # What else differs from result to result, by property. Without FOCUS, the row is the focus.
    details: Mapping[str, Cells] = field(default_factory=dict)

    @classmethod
    def of(cls, finding: Finding) -> "Results":
        if isinstance(finding, Results):
            return finding
        values = None if finding.values is None else replace(finding.values, rows=None)
        return cls(finding.cause, finding.rows, values)

    def pick(self, positions: Index, rows: Index | None = None) -> "Results":
        """The results at these positions, in other rows if those are given."""
        return Results(
            self.cause,
            self.rows.take(positions) if rows is None else rows.astype("int32", copy=False),
            None if self.values is None else take(self.values, positions),
            {property: take(column, positions) for property, column in self.details.items()},
        )
