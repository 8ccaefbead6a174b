"""What an ontology holds, and what follows from it before any subscriber is read."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ontomine.base.errors import InputError
from ontomine.base.progress import counted
from ontomine.base.terms import TYPE
from ontomine.base.text import columns, listed
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Axiom, Expression
from ontomine.ontology.manchester import render
from ontomine.ontology.model import Ontology
from ontomine.ontology.reading import read_ontology
from ontomine.ontology.signature import Role, Signature
from ontomine.reasoning.contradictions import impossible, inconsistent_ontology, listing
from ontomine.reasoning.satisfiability import satisfiability

if TYPE_CHECKING:
    import pyarrow as pa

    from ontomine.workspace.knowledge import Knowledge

MOST_EXPLAINED = 25  # classes and offers that nobody can have; the rest are only named


def read_file(work: Knowledge, path: Path) -> Ontology:
    loaded = work.load([path])
    return read_ontology(loaded.triples, loaded.prefixes, loaded.locate)


class Inspection:
    def __init__(self, work: Knowledge, file: Path | None) -> None:
        """Of the file alone, if there is one, and else of the project."""
        self.work, self.file = work, file
        if file is None and not work.settings.ontology:
            message = (
                'There is no ontology. Add ontology = ["FILE"] at the top, or give --ontology.'
            )
            raise InputError(message, work.inputs.place)
        self.ontology = work.stated if file is None else read_file(work, file)
        self.names = self.ontology.names
        self.reasoner = work.reasoner if file is None and work.settings.subscribers else None
        self.signature = self.reasoner.signature if self.reasoner else Signature(())
        self.found = satisfiability(self.ontology)
        if self.found.consistent is False:
            error = inconsistent_ontology(self.ontology)
            error.place = str(file or work.inputs.place)
            raise error

    @cached_property
    def projections(self) -> dict[str, list[str]]:
        """Features and interests. An offer's groups are just its classes."""
        wanted = self._with_role(Role.FEATURE, Role.INTEREST)
        projections = self.signature.projections
        return {
            offer: [iri for iri in wanted if iri in projections.get(offer, ())]
            for offer in self.signature.offers
        }

    def _with_role(self, *roles: Role) -> list[str]:
        return [each.iri for each in self.signature.attributes if each.role in roles]

    @cached_property
    def unprovided(self) -> list[str]:
        features = self._with_role(Role.FEATURE, Role.INTEREST)
        return [iri for iri in features if not self.signature.rewritings.get(iri)]

    @cached_property
    def combined(self) -> dict[str, tuple[tuple[str, ...], ...]]:
        """The features that take one offer from each of several parts."""
        return {iri: parts for iri, parts in self.signature.rewritings.items() if len(parts) > 1}

    @cached_property
    def impossible(self) -> dict[str, list[Axiom] | None]:
        """The classes and offers that nobody can have, each with a minimal set of axioms."""
        iris = list(
            dict.fromkeys([*self.found.empty, *(self.reasoner.impossible if self.reasoner else ())])
        )
        ontology = self.reasoner.ontology if self.reasoner else self.ontology
        reasons = impossible(ontology, map(self._having, iris[:MOST_EXPLAINED]))
        return dict.fromkeys(iris) | dict(zip(iris, reasons, strict=False))

    def _having(self, iri: str) -> Expression:
        if iri in self.found.empty or not (self.reasoner and self.reasoner.subscriber):
            return iri
        offer = self.signature.offers.get(iri)
        held = owl.HasValue(offer.property, iri) if offer and offer.property != TYPE else iri
        return owl.And((self.reasoner.subscriber, held))

    def summary(self) -> str:
        ontology = self.ontology
        counts = [
            counted(len(ontology.axioms), "logical axiom"),
            counted(len(ontology.classes), "class", "classes"),
            counted(len(ontology.object_properties), "object property", "object properties"),
            counted(len(ontology.data_properties), "data property", "data properties"),
            counted(len(ontology.individuals), "individual"),
        ]
        roles = Counter(str(each.role).lower() for each in self.signature.attributes)
        sizes = ", ".join(f"{role} {count:,}" for role, count in roles.items())
        return f"{', '.join(counts)}." + (f"\nThe signature: {sizes}." if sizes else "")

    def text(self) -> str:
        def labels(iris: Iterable[str]) -> list[str]:
            return list(map(self.names.label, iris))

        kinds = Counter(type(axiom).__name__ for axiom in self.ontology.axioms).most_common()
        counts = [(kind, f"{count:,}") for kind, count in kinds]
        projected = [
            (self.names.label(o), ", ".join(labels(p))) for o, p in self.projections.items()
        ]
        combined = [
            f"  {self.names.label(iri)}: "
            + " and ".join(f"one of ({listed(labels(part))})" for part in parts)
            for iri, parts in self.combined.items()
        ]
        reasons = [
            f"  {self.names.short(iri)}" + (f"\n{listing(why, self.names, '    ')}" if why else "")
            for iri, why in self.impossible.items()
        ]
        if len(reasons) > MOST_EXPLAINED:
            reasons.append(f"  Only the first {MOST_EXPLAINED} come with their axioms.")
        return sections({
            "Axioms": columns(("kind", "count"), counts) if counts else "",
            "Projections": columns(("offer", "gives"), projected) if projected else "",
            "Features that take several offers": "\n".join(combined),
            "Features that no offer provides": "\n".join(f"  {x}" for x in labels(self.unprovided)),
            "Classes and offers that nobody can have": "\n".join(reasons),
            "Axioms beyond the built-in reasoner": listing(self.found.beyond, self.names),
            "Consistency": f"  {self._verdict()}",
        })  # fmt: skip

    def _verdict(self) -> str:
        found = self.found
        if found.beyond:
            verdict = "No contradiction was found among the other axioms."
        elif found.consistent:
            verdict = "The ontology is consistent, and all of it is within the built-in reasoner."
        else:
            verdict = "No contradiction was found, but the built-in reasoner cannot rule one out."
        undecided = listed([self.names.short(iri) for iri in found.undecided])
        return verdict + (
            f"\n  Whether these can have members is open: {undecided}." if undecided else ""
        )

    def table(self) -> pa.Table:
        import pyarrow as pa

        short, offers = self.names.short, self.signature.offers
        schema = {"offer": pa.string(), "label": pa.string(), "withdrawn": pa.bool_()}
        rows = [
            (
                short(offer),
                self.names.label(offer),
                offers[offer].withdrawn,
                list(map(short, given)),
            )
            for offer, given in self.projections.items()
        ]
        return table_of(rows, schema | {"projection": pa.list_(pa.string())})

    def as_json(self) -> dict[str, Any]:
        """Entities are full IRIs, and axioms are in Manchester syntax with prefixed names."""
        ontology = self.ontology
        kinds = ("classes", "object_properties", "data_properties", "individuals")
        return {
            "iri": ontology.iri,
            "axioms": len(ontology.axioms),
            **{kind: sorted(getattr(ontology, kind)) for kind in kinds},
            "signature": {role.lower(): self._with_role(role) for role in Role},
            "projections": self.projections,
            "combined": self.combined,
            "unprovided": self.unprovided,
            "impossible": {i: why and self.written(why) for i, why in self.impossible.items()},
            "undecided": self.found.undecided,
            "beyond": self.written(self.found.beyond),
        }

    def written(self, axioms: Iterable[Axiom]) -> list[str]:
        return [render(axiom, self.names.short) for axiom in axioms]

    def write_json(self, path: Path) -> None:
        write_object(self.as_json(), path)


def sections(bodies: Mapping[str, str]) -> str:
    return "\n\n".join(f"{title}\n{body}" for title, body in bodies.items() if body)


def table_of(rows: Iterable[tuple[Any, ...]], types: Mapping[str, Any]) -> pa.Table:
    import pyarrow as pa

    records = [dict(zip(types, row, strict=True)) for row in rows]
    return pa.Table.from_pylist(records, pa.schema(types))


def write_object(content: Mapping[str, Any], path: Path) -> None:
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")
