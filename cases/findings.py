"""What is wrong with subscribers, whether a reader, a shape or an axiom found it."""

import typing
from dataclasses import dataclass

from ontomine.base.terms import Triple
from ontomine.cases.bits import Rows
from ontomine.cases.cells import Cells


@dataclass(frozen=True)
class Cause:
    """One kind of defect. Equal causes are counted together, so the message names no row."""

    message: str
    severity: str = "Violation"  # a Violation sets the subscriber aside
    found_by: typing.Literal["reader", "shape", "axiom"] = "reader"
    properties: tuple[str, ...] = ()  # whose cells are at fault
    # For a SHACL report: what each result says, with "_:result" standing for the result.
    statements: tuple[Triple, ...] = ()


@dataclass(frozen=True)
class Finding:
    cause: Cause
    rows: Rows  # ascending; a row repeats if several of its values are at fault
    values: Cells | None = None  # the value at fault for each of `rows`
