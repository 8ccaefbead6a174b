"""A catalogue kept as a table: a row an offer, mapped like any other table."""

from pathlib import Path
from typing import Any

from ontomine.base import xsd
from ontomine.base.errors import InputError
from ontomine.base.progress import log
from ontomine.base.terms import LABEL, MINE, OWL, RDFS, SKOS, TYPE, Literal, Triple, local_name
from ontomine.cases import mapping
from ontomine.cases.chunks import LINE, Table
from ontomine.cases.ids import id_column, read_ids, refuse_totals
from ontomine.cases.mapping import SUBCLASS_OF, Column, Mapper, Reader
from ontomine.cases.records import Naming
from ontomine.cases.schema import Schema
from ontomine.cases.settings import CatalogueSettings, ColumnSettings
from ontomine.cases.spelling import fold
from ontomine.cases.tables import open_tables
from ontomine.cases.values import DataColumn
from ontomine.ontology.axioms import THING
from ontomine.ontology.model import Ontology

_ANNOTATIONS = {
    "label": (LABEL, xsd.STRING), "name": (LABEL, xsd.STRING),
    "comment": (RDFS + "comment", xsd.STRING), "description": (RDFS + "comment", xsd.STRING),
    "notation": (SKOS + "notation", xsd.STRING), "deprecated": (OWL + "deprecated", xsd.BOOLEAN),
    "profit": (MINE + "profit", xsd.DECIMAL), "loss": (MINE + "loss", xsd.DECIMAL),
}  # fmt: skip


def read_catalogue(
    settings: CatalogueSettings, ontology: Ontology, folder: Path, given: Any = None
) -> list[Triple]:
    """A row is a new individual, or one that the ontology has; under rdfs:subClassOf, a class."""
    schema = Schema(ontology)
    wide = ontology.resolve(settings.class_) if settings.class_ else None
    naming = mapping.naming(settings.iri, schema, wide or min(ontology.classes, default=MINE))
    mapper = Mapper(schema, THING, naming, _usual_columns(schema, naming))
    triples: list[Triple] = []
    source = settings.source if given is None else given
    for table in open_tables(source, settings, settings.id, folder):
        id = id_column(table, settings.id) or table.require(table.columns[0])
        reader = mapper.reader(table, id, settings.columns)
        for note in reader.notes:
            log.warning(f"{table.file}: {note}")
        triples += _rows(table, id, reader, schema, naming, wide)
    return list(dict.fromkeys(triples))


def _usual_columns(schema: Schema, naming: Naming) -> dict[str, Column]:
    own = {
        fold(local_name(p)): (p, schema.datatype(p) or xsd.STRING)
        for p in sorted(schema.ontology.annotation_properties)
    }
    columns: dict[str, Column] = {
        name: DataColumn(name, property, datatype, split=False)
        for name, (property, datatype) in (own | _ANNOTATIONS).items()
    }
    groups = Mapper(schema, THING, naming).column("", ColumnSettings(property=TYPE))
    assert groups is not None
    return columns | dict.fromkeys(("type", "class", "group", "groups"), groups)


def _rows(
    table: Table, id: str, reader: Reader, schema: Schema, naming: Naming, wide: str | None
) -> list[Triple]:
    as_classes = SUBCLASS_OF in reader.origins
    known = schema.classes if as_classes else schema.individuals
    kind, relation = ("Class", SUBCLASS_OF) if as_classes else ("NamedIndividual", TYPE)
    triples: list[Triple] = []
    # Rows that only link may repeat an id. Values of two rows would be mixed up unseen.
    valued = any(isinstance(column, DataColumn) for column in reader.columns)
    lines: dict[str, int] = {}
    if not (parts := table.split(reader.wanted())):
        raise InputError("The catalogue has no rows. Add a row for each offer.", table.file)
    for part in parts:
        rows = part.load()
        if part is parts[-1]:
            refuse_totals(rows, id, table.dialect)
        facts = reader.facts(rows)
        for finding in facts.findings():
            value = finding.values and finding.values.term(0)
            cell = f" The cell is '{value.lexical}'." if isinstance(value, Literal) else ""
            raise table.dialect.error(
                finding.cause.message + cell, rows[LINE][finding.rows[0]].as_py()
            )
        iris = []
        names = read_ids(rows, id, table.dialect).to_pylist()
        for name, line in zip(names, rows[LINE].to_pylist(), strict=True):
            if valued and lines.setdefault(name, line) != line:
                problem = f"The id '{name}' is also at {table.dialect.unit} {lines[name]}."
                remedy = "Give each offer one row, with | between the values of a cell."
                raise table.dialect.error(f"{problem} {remedy}", line)
            found = known.find(name)
            iris.append(iri := found[0] if len(found) == 1 else naming.iri(name))
            triples.append((iri, TYPE, OWL + kind))
            triples += [(iri, relation, wide)] if wide else []
            if not found and local_name(iri) != name:  # so that cells find it by this name
                triples.append((iri, SKOS + "notation", Literal(name)))
                triples += [] if LABEL in reader.origins else [(iri, LABEL, Literal(name))]
        for property, columns in facts.gathered(()).items():
            for cells in columns:
                owners = enumerate(cells.row_numbers().tolist())
                triples += [(iris[row], property, cells.term(at)) for at, row in owners]
    return triples
