"""HermiT, for axioms beyond the fragment and for the rows that the clauses cannot decide."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ontomine.base.errors import InputError
from ontomine.base.progress import counted
from ontomine.base.terms import TYPE
from ontomine.cases import bits
from ontomine.cases.records import Cases
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.ontology.walk import entities
from ontomine.reasoning import hermit
from ontomine.reasoning.catalogue import Catalogue
from ontomine.reasoning.contradictions import inconsistent_ontology, listing
from ontomine.reasoning.hermit_input import OWN, check_supported
from ontomine.reasoning.inputs import Encoded
from ontomine.reasoning.model import Model
from ontomine.reasoning.relevance import Relevance
from ontomine.reasoning.solver import Solved, by_row, only_row, rows_of

_LISTED = 10
_UNDECIDED = (
    "The built-in reasoner cannot decide {}, as happens with long or circular chains of `some`, "
    "with anonymous individuals and with patterns that axioms demand."
)


class Fallback:
    def __init__(
        self,
        catalogue: Catalogue,
        subscriber: str | None,
        supplied: Collection[str] | None,
        wanted: Collection[str],
    ) -> None:
        """`wanted` are the classes and properties on which the signature rests."""
        ontology = catalogue.ontology
        beyond = [ontology.axioms[number] for number in catalogue.rules.beyond]
        self.relevant: list[owl.Axiom] = []
        self._affected: set[str] = set()
        if beyond:
            relevance = Relevance(ontology, subscriber, supplied)
            for axiom in beyond:
                affected = relevance.affected(axiom)
                if owl.NOTHING in affected or not affected.isdisjoint(wanted):
                    self.relevant.append(axiom)
                    self._affected |= affected
        self.may_contradict = owl.NOTHING in self._affected
        self.irrelevant = [axiom for axiom in beyond if axiom not in self.relevant]
        self.ontology, self._above = ontology, catalogue.rules.properties_above
        if self.irrelevant:
            left_out = set(self.irrelevant)
            kept = tuple(axiom for axiom in ontology.axioms if axiom not in left_out)
            self.ontology = replace(ontology, axioms=kept)
        self._answers: dict[Hashable, frozenset[owl.Expression] | None] = {}
        if self.relevant or catalogue.consistent is None:
            self._require("whether the ontology is consistent")
            if not hermit.consistent(self.ontology):
                raise inconsistent_ontology(self.ontology)

    def notes(self) -> Iterator[str]:
        if self.irrelevant:
            yield (
                f"Not applied: {counted(len(self.irrelevant), 'axiom')} beyond the built-in "
                f"reasoner that cannot affect the signature.\n{self._listed(self.irrelevant)}"
            )
        if self.relevant:
            yield (
                f"HermiT, which is slow, is asked about each distinct subscriber, for the sake of "
                f"{counted(len(self.relevant), 'axiom')} beyond the built-in reasoner.\n"
                + self._listed(self.relevant)
            )

    def _listed(self, axioms: Sequence[owl.Axiom]) -> str:
        more = f"\n  and {len(axioms) - _LISTED:,} more" * (len(axioms) > _LISTED)
        return listing(axioms[:_LISTED], self.ontology.names) + more

    def _require(self, what: str) -> None:
        check_supported(self.ontology)
        if hermit.available():
            return
        remedy = "HermiT can, but it needs Java. Put `java` on the PATH, or rewrite those axioms."
        if not self.relevant:
            raise InputError(f"{_UNDECIDED.format(what)} {remedy}")
        raise InputError(
            "The built-in reasoner cannot take these axioms, which can affect the signature. "
            f"{remedy}\n{self._listed(self.relevant)}"
        )

    def complete(
        self, cases: Cases, encoded: Encoded, rows: bits.Bits, model: Model, solved: Solved
    ) -> None:
        """Add HermiT's facts and contradictions to what the clauses found."""
        undecided = solved.undecided.any()
        if not self.relevant and not undecided:
            return
        asked = rows_of((rows if self.relevant else solved.undecided) & ~solved.conflict).tolist()
        if not asked:
            return
        self._require(f"what holds of {cases.ids[asked[0]]}")
        questions = self._questions(model, everything=bool(undecided))
        about = frozenset(questions.values())
        keys = dict(zip(asked, self._keys(cases, encoded, asked, about), strict=True))
        if new := {key: row for row, key in keys.items() if key not in self._answers}:
            keep = np.zeros(len(cases), np.bool_)
            keep[list(new.values())] = True
            answers = _ask(self.ontology, cases.select(keep), sorted(about, key=repr))
            self._answers.update(zip(sorted(new, key=new.__getitem__), answers, strict=True))
        for row, key in keys.items():
            here = only_row(row, len(rows))[row >> 6]
            if (facts := self._answers[key]) is None:
                solved.conflict[row >> 6] |= here
            else:
                solved.true[[n for n, asked in questions.items() if asked in facts], row >> 6] |= (
                    here
                )

    def _questions(self, model: Model, everything: bool) -> dict[int, owl.Expression]:
        """By the number of the watched atom."""
        theory, iris = model.theory, model.questions.attributes
        found = dict(enumerate(map(model.questions.expression, iris)))
        meaning = {theory.atom(concept): e for e, concept in theory.rules.recognised.items()}
        for number, atom in enumerate(model.closure.needed, len(iris)):
            if atom in meaning:
                found[number] = meaning[atom]
        if everything or self.may_contradict:  # what is ruled out decides disjunctions
            return found
        return {n: e for n, e in found.items() if not self._affected.isdisjoint(entities(e))}

    def _keys(
        self, cases: Cases, encoded: Encoded, rows: Sequence[int], about: Hashable
    ) -> Iterator[Hashable]:
        """Rows are alike if the clauses see the same in them, and so do the axioms beyond."""
        named = set(entities(tuple(self.relevant))) - {TYPE}
        cells = {
            property: parts
            for property, parts in cases.cells.items()
            if not named.isdisjoint(self._above(property))
        }
        exact, seen = replace(cases, cells=cells), by_row(encoded.bits, len(cases))
        for row in rows:
            iri = cases.naming.iri(str(cases.ids[row]))
            inputs = frozenset(encoded.keys[number] for number in seen[row])
            yield (
                about,
                inputs,
                frozenset(exact.record(row)),
                iri in self.ontology.individuals and iri,
            )


def _ask(
    ontology: Ontology, cases: Cases, questions: Sequence[owl.Expression]
) -> list[frozenset[owl.Expression] | None]:
    names = {q if isinstance(q, str) else f"{OWN}question{n}": q for n, q in enumerate(questions)}
    defined = [owl.SubClassOf(q, name) for name, q in names.items() if name != q]
    whole = replace(
        ontology, axioms=(*ontology.axioms, *defined), classes=ontology.classes.union(names)
    )
    return [
        None if facts is None else frozenset(names[name] for name in facts)
        for facts in hermit.entailed(whole, cases, names)
    ]
