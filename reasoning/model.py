"""A theory with an atom for each attribute, and all that it says of a run of subscribers."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ontomine.base.terms import TYPE
from ontomine.cases.bits import Bits
from ontomine.ontology import axioms as owl
from ontomine.reasoning.catalogue import SUBJECT, Catalogue
from ontomine.reasoning.closure import Closure, resting_on_closure
from ontomine.reasoning.conflicts import Conflicts
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.grounding import NEVER
from ontomine.reasoning.inputs import Encoded
from ontomine.reasoning.program import Columns
from ontomine.reasoning.solver import Solved, Solver, union
from ontomine.reasoning.theory import Input, Theory
from ontomine.reasoning.unmet import Unmet


@dataclass(frozen=True)
class Questions:
    """What is asked about each subscriber."""

    catalogue: Catalogue
    subscriber: str | None
    attributes: Sequence[str]
    links: Mapping[
        str, Sequence[str]
    ]  # offer → the properties that hold it, if it is an individual
    groups: Mapping[str, Sequence[str]]  # of such offers
    blanks: Collection[str]  # the data properties in which a missing value is unknown

    @cached_property
    def classes(self) -> list[str]:
        return [iri for iri in self.attributes if iri not in self.links and iri not in self.groups]

    def expression(self, iri: str) -> owl.Expression:
        if iri in self.groups:
            properties = sorted({p for offer in self.groups[iri] for p in self.links[offer]})
            held: list[owl.Expression] = [owl.Some(property, iri) for property in properties]
        else:
            held = [owl.HasValue(property, iri) for property in self.links.get(iri, ())]
        return owl.Or(tuple(held)) if len(held) > 1 else held[0] if held else iri


class Answer(NamedTuple):
    true: Bits
    unknown: dict[int, Bits]
    conflict: Bits
    undecided: Bits
    derived: Bits  # for `Unmet`


# Completes what the clauses found in some rows, from another reasoner.
Completion = Callable[["Model", Solved], None]


class Model:
    def __init__(
        self,
        questions: Questions,
        keys: Iterable[Input],
        subject: str = SUBJECT,
        group_premises: bool = False,
    ) -> None:
        self.questions, rules = questions, questions.catalogue.rules
        closed = resting_on_closure(rules)
        asserted = [(TYPE, iri) for iri in questions.classes if rules.recognised[iri] in closed]
        tests = {p: [test.concept for test in rules.tests[p]] for p in questions.blanks}
        shown = [rules.recognised[iri] for iri in questions.classes]
        shown += [concept for concepts in tests.values() for concept in concepts]
        theory = questions.catalogue.theory(
            [*keys, *asserted], questions.subscriber, shown, subject
        )
        self.theory = theory
        self.assumable = [theory.inputs[key] for key in asserted]  # for `_refute`
        held = {offer: self._held(theory, offer) for offer in questions.links}
        self.premises: dict[str, int] = {}  # group → an atom that demands one of its offers
        edges, nodes = theory.ground.edges[theory.subject], theory.ground.nodes
        roles = [rules.roles[p] for p in sorted(set().union(*questions.links.values()))]
        unnamed = [(e, y) for r in roles for y, e in edges.get(r, {}).items() if not nodes[y].name]
        demanded = defaultdict(list)  # by filler: a short cut past the case split
        for x, concept in theory.ground.picks:
            if x == theory.subject and rules.demands[concept].role in roles:
                demanded[rules.demands[concept].recognised].append(theory.atom(concept))
        for group, offers in questions.groups.items():
            held[group] = theory.fresh()
            for atom in (held[offer] for offer in offers if held[offer] != NEVER):
                theory.add([atom], held[group])
            for edge, y in unnamed:
                theory.add([edge, theory.atom(rules.recognised[group], y)], held[group])
            for atom in demanded.get(rules.recognised[group], ()):
                theory.add([atom], held[group])
            if group_premises:
                self.premises[group] = theory.fresh()
                theory.add([self.premises[group]], held[group])
                links = ((p, offer) for offer in offers for p in questions.links[offer])
                theory.add([self.premises[group]], *(theory.inputs.get(k, NEVER) for k in links))
        self.atoms = [
            held[iri] if iri in held else theory.atom(rules.recognised[iri])
            for iri in questions.attributes
        ]
        self.unmet, self.conflicts = Unmet(theory), Conflicts(theory)
        atoms = {p: [theory.atom(concept) for concept in each] for p, each in tests.items()}
        self.closure = Closure(theory, self.atoms, atoms)
        self.watched = [*self.atoms, *self.closure.needed]
        self.solver = Solver(theory, self.watched, self.unmet.atoms)

    def _held(self, theory: Theory, offer: str) -> int:
        edges, y = theory.ground.edges[theory.subject], theory.ground.named[offer]
        roles = (theory.rules.roles[property] for property in self.questions.links[offer])
        return theory.any_of([edges[role][y] for role in roles if y in edges.get(role, ())])

    def given(self, encoded: Encoded) -> Columns:
        return Columns([self.theory.inputs[key] for key in encoded.keys], encoded.bits)

    def blank(self, encoded: Encoded, rows: Bits) -> dict[str, Bits]:
        """The rows without a value, for the properties that have any."""
        valued = encoded.valued
        missing = {p: rows & ~valued[p] if p in valued else rows for p in self.questions.blanks}
        return {property: column for property, column in missing.items() if column.any()}

    def answer(
        self,
        given: Columns,
        rows: Bits,
        blank: Mapping[str, Bits],
        complete: Completion | None = None,
    ) -> Answer:
        solved = self.solver.solve(given, rows)
        if complete:
            complete(self, solved)
        true, unknown = solved.true[: len(self.atoms)], {}
        if self.closure.closables or blank:
            rows = rows & ~solved.conflict
            if not self.closure.closables:
                rows &= union(np.array(list(blank.values())))
            known = [given, Columns(self.watched, solved.true)]
            refuted = np.zeros((len(self.closure.closed), len(rows)), np.uint64)
            numbers, lower, upper = self.closure.close(rows, known, blank, refuted)
            while self._refute(given, numbers, lower & ~true[numbers], refuted):
                numbers, lower, upper = self.closure.close(rows, known, blank, refuted)
            true[numbers] |= lower
            doubts = zip(numbers, upper & ~true[numbers], strict=True)
            unknown = {number: column for number, column in doubts if column.any()}
        return Answer(true, unknown, solved.conflict, solved.undecided, solved.derived)

    @cached_property
    def _consistency(self) -> Solver:
        return Solver(self.theory, [])

    def _refute(self, given: Columns, numbers: list[int], assumed: Bits, refuted: Bits) -> bool:
        """Mark the closed classes that the axioms rule out. Returns whether there are new ones."""
        closed, iris, inputs = self.closure.closed, self.questions.attributes, self.theory.inputs
        if not closed:
            return False
        assumed = assumed[np.searchsorted(numbers, closed)]
        classes = set(self.questions.classes)
        atoms = [
            inputs.get((TYPE, iris[n]), self.atoms[n]) if iris[n] in classes else self.atoms[n]
            for n in closed
        ]

        def contradictory(some: slice, rows: Bits) -> Bits:
            columns = Columns(
                [*given.atoms, *atoms[some]], np.concatenate([given.bits, assumed[some]])
            )
            return self._consistency.solve(columns, rows).conflict

        suspect, before = contradictory(slice(None), union(assumed)), refuted.copy()
        for n in range(len(closed)):
            if (rows := suspect & assumed[n]).any():
                refuted[n] |= contradictory(slice(n, n + 1), rows)
        return not np.array_equal(before, refuted)

    def inputs(self, attribute: str) -> frozenset[str]:
        opposite = {each.atom: [each.opposite] for each in self.closure.closables}

        def sources(atom: int) -> list[int]:
            return [*self.theory.open.sources(atom), *opposite.get(atom, ())]

        atoms = reach([self.atoms[self.questions.attributes.index(attribute)]], sources)
        return frozenset(self._properties[atom] for atom in atoms if atom in self._properties)

    @cached_property
    def _properties(self) -> dict[int, str]:
        return {atom: property for (property, _), atom in self.theory.inputs.items()}
