"""Columns whose cells name individuals or classes, or say yes or no to one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from ontomine.base.terms import TYPE, Literal, Term, local_name
from ontomine.cases import arrays
from ontomine.cases.chunks import CODED, Dialect
from ontomine.cases.facts import Facts, chosen
from ontomine.cases.findings import Cause
from ontomine.cases.lookup import Lookup
from ontomine.cases.records import Naming
from ontomine.cases.spelling import Replacements, tidy, truth

Link = tuple[str, str]  # a property and what it links to
MOST_SUGGESTIONS = 30  # for one column of one partition; each takes a search of all names


@dataclass(frozen=True)
class LinkColumn:
    name: str
    lookup: Lookup | None  # None if cells only say yes or no
    expected: Mapping[str, str]  # what cells are expected to name → the property to it
    property: str | None  # to anything else; None if nothing else will do
    unknown: Naming  # gives an IRI to a name that is not known
    yes: Link | None = None
    values: Replacements[Link | None] = field(default_factory=Replacements)
    open_ended: bool = False  # a name that is not known is no fault

    def properties(self) -> list[str]:
        named = (link[0] for link in (self.yes, *self.values.values.values()) if link)
        return list(dict.fromkeys(filter(None, (self.property, *named, *self.expected.values()))))

    def classes(self) -> Collection[str]:
        """Those that cells can assert."""
        links = [self.yes, *self.values.values.values()]
        named = {link[1] for link in links if link and link[0] == TYPE}
        return named | {iri for iri, property in self.expected.items() if property == TYPE}

    def wanted(self, dialect: Dialect) -> pa.DataType:
        # In text files, lists are split first: whole cells would hardly ever repeat.
        return pa.string() if dialect.unit == "line" and not self.yes else CODED

    def read(self, column: pa.Array, dialect: Dialect) -> Facts:
        values, rows = arrays.single_values(column, dialect.settings.list_separator)
        distinct, codes = arrays.coded(values, dialect.settings.missing)
        texts = distinct.to_pylist()
        links: dict[str, list[Term | None]] = {p: [None] * len(texts) for p in self.properties()}
        faults: dict[str, dict[int, Term]] = {}
        unknown = 0
        for code, text in enumerate(texts):
            meant = self.meaning(text)
            if isinstance(meant, list):
                problem = self._problem(text, meant, unknown < MOST_SUGGESTIONS)
                faults.setdefault(problem, {})[code] = Literal(text)
                unknown += 1
                meant = (self.property, self.unknown.iri(tidy(text))) if self.property else None
            if meant:
                links[meant[0]][code] = meant[1]
        facts = Facts([(p, chosen(codes, rows, terms)) for p, terms in links.items()])
        for problem, cells in faults.items():
            cause = Cause(problem, properties=tuple(links)[:1])
            facts.faults.append((cause, chosen(codes, rows, [*map(cells.get, range(len(texts)))])))
        return facts

    def meaning(self, text: str) -> Link | list[str] | None:
        """The link, if the cell gives one. A list has what it might name: nothing, or several."""
        found: list[str] = []
        if (replaced := self.values.get(text, found)) is not found:
            return replaced
        if self.yes and (says := truth(text)) is not None:
            return self.yes if says else None
        found = self.lookup.find(text, self.expected) if self.lookup else []
        if len(found) == 1 and (property := self.expected.get(found[0], self.property)):
            return property, found[0]
        if not found and self.open_ended and self.property:
            return self.property, self.unknown.iri(text)
        return found if len(found) > 1 else []

    def _problem(self, text: str, candidates: list[str], suggesting: bool) -> str:
        start = f"Column '{self.name}' has a"
        if candidates:
            names = " or ".join(map(local_name, candidates[:4]))
            return f"{start} name that may mean {names}. Write the prefixed name."
        remedy = " Correct it, or say what it means under the column's values."
        if self.yes and not self.expected:
            return f"{start} cell that is neither yes nor no.{remedy}"
        near = self.lookup.suggest(text, self.expected) if self.lookup and suggesting else ""
        return f"{start} name that the ontology does not have there.{near or remedy}"
