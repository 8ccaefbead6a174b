"""What each column of a table means: as the project file says, or as its name does."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import pyarrow as pa

from ontomine.base import xsd
from ontomine.base.errors import InputError
from ontomine.base.progress import counted
from ontomine.base.terms import RDFS, TYPE, Literal, local_name
from ontomine.base.text import listed
from ontomine.cases import arrays
from ontomine.cases.chunks import LINE, Dialect, Table, Wanted
from ontomine.cases.facts import Facts
from ontomine.cases.links import Link, LinkColumn
from ontomine.cases.lookup import Lookup
from ontomine.cases.notation import CellError
from ontomine.cases.records import Naming
from ontomine.cases.schema import Schema
from ontomine.cases.settings import ColumnSettings
from ontomine.cases.spelling import Replacements, fold
from ontomine.cases.values import DataColumn
from ontomine.ontology.axioms import THING

Column = DataColumn | LinkColumn
SUBCLASS_OF = RDFS + "subClassOf"


@dataclass(frozen=True)
class Reader:
    """Turns the rows of one table into facts."""

    dialect: Dialect
    id: str | None
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    separators: Mapping[str, str] = field(default_factory=dict)  # of columns with their own

    def wanted(self) -> Wanted:
        wanted = {column.name: column.wanted(self.dialect) for column in self.columns}
        return wanted | ({self.id: pa.string()} if self.id else {})

    @cached_property
    def origins(self) -> dict[str, str]:
        """Each property that the table supplies, and its columns."""
        names: dict[str, list[str]] = {}
        for column in self.columns:
            for property in column.properties():
                names.setdefault(property, []).append(column.name)
        return {property: listed(columns, 3) for property, columns in names.items()}

    def facts(self, rows: pa.Table) -> Facts:
        facts = Facts()
        for column in self.columns:
            own = self.separators.get(column.name)
            dialect = self.dialect if own is None else self.dialect.but(list_separator=own)
            try:
                facts.add(column.read(arrays.whole(rows[column.name]), dialect))
            except CellError as error:
                line = rows[LINE][error.position].as_py()
                raise self.dialect.error(f"Column '{column.name}': {error.message}", line) from None
        return facts


class Mapper:
    """For tables whose rows are members of `subject`, and are named by `naming`."""

    def __init__(
        self, schema: Schema, subject: str, naming: Naming, others: Mapping[str, Column] = {}
    ) -> None:
        """`others` are the columns, by folded name, that the ontology need not declare."""
        self.schema, self.ontology = schema, schema.ontology
        self.subject, self.naming, self.others = subject, naming, others
        self._properties = self.ontology.data_properties | self.ontology.object_properties
        self._by_name = Lookup(self.ontology, self._properties)
        self._unknown = Naming(namespace(schema, subject))

    def reader(self, table: Table, id: str | None, stated: Mapping[str, ColumnSettings]) -> Reader:
        entries = {table.require(name): entry for name, entry in stated.items()}
        columns, ignored = [], []
        for name in table.columns:
            entry = entries.get(name)
            if (name == id and entry is None) or (entry and entry.ignore):
                continue
            try:
                column = self.column(name, entry or ColumnSettings())
                if entry and not column:
                    raise InputError("Nothing in the ontology has its name. Give its property.")
            except InputError as error:
                raise InputError(f"Column '{name}': {error.message}", table.file) from None
            columns += [column] if column else []
            ignored += [] if column else [name]
        notes = (*table.notes, *self._notes(columns, ignored))
        own = {n: e.list_separator for n, e in entries.items() if e.list_separator is not None}
        return Reader(table.dialect, id, tuple(columns), notes, own)

    def _notes(self, columns: list[Column], ignored: list[str]) -> list[str]:
        untyped = [
            column.name
            for column in columns
            if column.properties()[0] in self.ontology.data_properties
            and not self.schema.datatype(column.properties()[0])
        ]
        notes = []
        if ignored:
            number = counted(len(ignored), "column")
            notes.append(f"Ignored {number} with no match in the ontology: {listed(ignored, 30)}.")
        if untyped:
            notes.append(f"Read as text, since the property has no range: {listed(untyped)}.")
        return notes

    def column(self, name: str, entry: ColumnSettings) -> Column | None:
        if entry.offer:
            property = entry.property and self.ontology.resolve(entry.property)
            return self._flag(name, self._link(self.ontology.resolve(entry.offer), property), entry)
        if entry.class_:
            return self._of_class(name, self.ontology.resolve(entry.class_), entry)
        if entry.property:
            iri = self.ontology.names.expand(entry.property)
            for other in self.others.values():
                if other.property == iri and not entry.values:
                    return replace(other, name=name)
            known = iri if iri in (TYPE, SUBCLASS_OF) else self.ontology.resolve(entry.property)
            return self._of_property(name, known, entry)
        return self._by_its_name(name, entry)

    def _by_its_name(self, name: str, entry: ColumnSettings) -> Column | None:
        properties = self._by_name.find(name)
        if not properties and fold(name) in self.others:
            return replace(self.others[fold(name)], name=name)
        classes = [iri for iri in self.schema.classes.find(name) if iri != self.subject]
        kinds = [iri for iri in classes if self.subject in self.schema.above(iri)]
        held = self.schema.individuals.find(name) if self.subject != THING else []
        held = [iri for iri in held if self.schema.links(self.subject, iri)]
        # "Region" is the property :region, though its range is :Region. "Senior" is :Senior.
        exact = [iri for iri in properties + kinds + held if local_name(iri) == name]
        found = list(dict.fromkeys(exact or properties or classes + held))
        if len(found) > 1:
            names = " or ".join(map(self.ontology.names.short, found))
            raise InputError(f"It may mean {names}. Say which under [subscribers.columns].")
        if not found:
            return None
        if found[0] in properties:
            return self._of_property(name, found[0], entry)
        if found[0] in classes:
            return self._of_class(name, found[0], entry)
        return self._flag(name, self._link(found[0]), entry)

    def _of_property(self, name: str, property: str, entry: ColumnSettings) -> Column:
        schema = self.schema
        if property in (TYPE, SUBCLASS_OF):
            classes = (c for c in self.ontology.classes if self._can_be(c))
            expected = dict.fromkeys(sorted(classes), property)
            values = self._values(entry, property)
            return LinkColumn(name, schema.classes, expected, None, self._unknown, None, values)
        if property in self.ontology.object_properties:
            expected = schema.in_range(property)
            to_rows = self.subject != THING and self.subject in schema.ranges(property)
            unknown = self.naming if to_rows else self._unknown
            values = self._values(entry, property)
            return LinkColumn(
                name, schema.individuals, expected, property, unknown, None, values, to_rows
            )
        if property not in self._properties | self.ontology.annotation_properties:
            raise InputError(f"{entry.property} is no property. Use the key class or offer.")
        datatype = schema.datatype(property) or xsd.STRING
        spellings = {} if datatype in xsd.NUMBERS else _spellings(schema.literals(property))
        return DataColumn(name, property, datatype, Replacements(entry.values), spellings)

    def _can_be(self, name: str) -> bool:
        return self.subject == THING or self.schema.is_class_of(name, self.subject)

    def _of_class(self, name: str, wide: str, entry: ColumnSettings) -> Column | None:
        """Cells say yes to the class or name one under it; or they name its individuals."""
        if wide not in self.ontology.classes:
            raise InputError(f"{entry.class_} is no class. Use the key property or offer.")
        if self._can_be(wide):
            expected = dict.fromkeys(sorted(self.schema.below(wide) - {wide}), TYPE)
            values = self._values(entry, TYPE)
            return LinkColumn(
                name, self.schema.classes, expected, None, self._unknown, (TYPE, wide), values
            )
        expected = self.holdable(self.schema.members(wide))
        only = next(iter(expected.values())) if len(set(expected.values())) == 1 else None
        values = self._values(entry, None)
        column = LinkColumn(
            name, self.schema.individuals, expected, only, self._unknown, None, values
        )
        return column if expected else None

    def holdable(self, individuals: frozenset[str]) -> dict[str, str]:
        """Those that just one property can link a row to, each with that property."""
        links = ((iri, self.schema.links(self.subject, iri)) for iri in sorted(individuals))
        return {iri: properties[0] for iri, properties in links if len(properties) == 1}

    def basket(self, name: str, entry: ColumnSettings | None) -> LinkColumn:
        """A column that names individuals and classes alike."""
        classes = dict.fromkeys(sorted(filter(self._can_be, self.ontology.classes)), TYPE)
        expected = self.holdable(self.ontology.individuals) | classes
        lookup, values = (
            Lookup(self.ontology, expected),
            self._values(entry or ColumnSettings(), None),
        )
        return LinkColumn(name, lookup, expected, None, self._unknown, None, values)

    def _flag(self, name: str, link: Link, entry: ColumnSettings) -> Column:
        values = self._values(entry, link[0])
        return LinkColumn(name, None, {}, None, self._unknown, link, values)

    def _link(self, target: str, property: str | None = None) -> Link:
        if property:
            return property, target
        if target in self.ontology.classes and target not in self.ontology.individuals:
            return TYPE, target
        properties = self.schema.links(self.subject, target)
        if len(properties) != 1:
            short = self.ontology.names.short
            problem = (
                " and ".join(map(short, properties)) + " each" if properties else "No property"
            )
            entry = f'{{ offer = "{short(target)}", property = "..." }}'
            raise InputError(f"{problem} can link a row to {short(target)}. Map it as {entry}.")
        return properties[0], target

    def _values(self, entry: ColumnSettings, property: str | None) -> Replacements[Link | None]:
        resolve = self.ontology.resolve
        values = entry.values.items()
        return Replacements(
            {cell: self._link(resolve(to), property) if to else None for cell, to in values}
        )


def _spellings(literals: list[Literal]) -> dict[str, Literal]:
    """By folded text, where that tells them apart."""
    alike: dict[str, list[Literal]] = {}
    for literal in literals:
        alike.setdefault(fold(literal.lexical), []).append(literal)
    return {folded: same[0] for folded, same in alike.items() if len(same) == 1}


def namespace(schema: Schema, subject: str) -> str:
    """That of the empty prefix, or else that of the rows' class."""
    return schema.ontology.names.prefixes.get("") or subject.removesuffix(local_name(subject))


def naming(template: str | None, schema: Schema, subject: str, numbered: bool = False) -> Naming:
    if template is None:
        return Naming(namespace(schema, subject) + ("row" if numbered else ""))
    if template.count("{id}") != 1:
        raise InputError(f"iri: write {{id}} once in '{template}', as in \":customer-{{id}}\".")
    if template == "{id}":
        return Naming()
    before, _, after = schema.ontology.names.expand(template, "iri").partition("{id}")
    if any(mark in before + after for mark in ' <>"{}|\\^`'):
        raise InputError(f"iri: '{template}' has a space or a sign that no IRI may have.")
    return Naming(before, after)
