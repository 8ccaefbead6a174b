"""The ontology's own individuals, saturated once, and theories that add a subscriber to them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from ontomine.base.errors import LimitError
from ontomine.base.progress import log
from ontomine.base.terms import TYPE, is_blank
from ontomine.cases import bits
from ontomine.ontology.axioms import DifferentIndividuals
from ontomine.ontology.manchester import render
from ontomine.ontology.model import Ontology
from ontomine.reasoning.concepts import MEANING, THING
from ontomine.reasoning.grounding import Ground, OvergrownError
from ontomine.reasoning.program import Columns
from ontomine.reasoning.rules import Rules
from ontomine.reasoning.solver import Solver, by_row, rows_of
from ontomine.reasoning.theory import Input, Theory

SUBJECT = "urn:ontomine:subscriber"
_DEPTHS = (6, 3, 2, 1, 0)  # of witnesses; a shallower ground is smaller, and decides less
_ROWS = 4096
_MANY_CLAUSES = 20_000


class Catalogue:
    def __init__(self, ontology: Ontology, unique_names: bool = True) -> None:
        self.ontology = ontology
        self.rules = Rules(ontology.axioms, ontology.data_properties, sorted(ontology.classes))
        for depth in _DEPTHS:
            self.ground = Ground(self.rules, depth, None if unique_names else self._different())
            self._ration(self.ground)
            try:
                self.ground.assert_catalogue(sorted(ontology.individuals) or [SUBJECT + ":any"])
                self.ground.saturate()
                self._warn_if_split_everywhere()
                self.members: dict[str, set[str]] = defaultdict(set)  # of each named class
                self.consistent = self._realise()  # None if the clauses cannot tell
            except OvergrownError:
                continue
            return
        raise _too_large()

    def _warn_if_split_everywhere(self) -> None:
        if self.rules.unguarded and len(self.ground.clauses) > _MANY_CLAUSES:
            log.warning(
                "Reasoning will be slow: `%s` is asked of every individual, offers too. If its "
                "class is meant for subscribers, start the definition with the subscriber class "
                "and `and`.",
                render(self.rules.unguarded[0], self.ontology.names.short),
            )

    def _ration(self, ground: Ground) -> None:
        """Deep witnesses can multiply without end, so they get little room."""
        if ground.depth > 1:
            ground.most_witnesses = ground.witnesses + 100 + 2 * len(self.rules.axioms)

    def _different(self) -> frozenset[str]:
        """The most names that one axiom keeps apart."""
        sets = (a.members for a in self.ontology.axioms if isinstance(a, DifferentIndividuals))
        largest: tuple[str, ...] = max(sets, key=len, default=())
        return frozenset(map(self.rules.same.find, largest))

    def _realise(self) -> bool | None:
        ground, recognised = self.ground, self.rules.recognised
        classes = {recognised[name]: name for name in self.ontology.classes}
        doubted = []
        for individual in self.ontology.individuals:
            label = ground.labels[ground.named[individual]]
            for concept in label.keys() & classes.keys():
                if label[concept] in ground.certain:
                    self.members[classes[concept]].add(individual)
                else:
                    doubted.append((label[concept], classes[concept], individual))
        theory = Theory(ground, 0, {})
        if not theory.clauses:
            return True
        doubted.sort(key=lambda each: each[1:])
        ((entailed, decided),) = solve_each(Solver(theory, [atom for atom, *_ in doubted]), [()])
        for number in entailed or ():
            self.members[doubted[number][1]].add(doubted[number][2])
        return entailed is not None if decided else None

    def theory(
        self,
        inputs: Iterable[Input],
        subscriber: str | None = None,
        shown: Iterable[int] = (),
        subject: str = SUBJECT,
    ) -> Theory:
        """The clauses about one individual, of which the inputs may be said.

        It is in the `subscriber` class, and it gets an atom for each of the `shown` concepts.
        """
        inputs, shown = list(inputs), list(shown)
        for depth in _DEPTHS:
            ground = self.ground.fork(depth)
            self._ration(ground)
            try:
                x = ground.individual(subject)
                ground.conclude(
                    self.rules.demanded[subscriber] if subscriber else THING, x, (), MEANING
                )
                ground.saturate()
                atoms = {key: self._input(ground, x, key) for key in inputs}
                for concept in shown:
                    ground.label(concept, x)
                ground.saturate()
                return Theory(ground, x, atoms)
            except OvergrownError:
                continue
        raise _too_large()

    def _input(self, ground: Ground, x: int, key: Input) -> int:
        property, value = key
        if isinstance(value, tuple):
            return ground.value(x, property, *value)
        if property == TYPE:
            return ground.label(self.rules.demanded[value], x)
        y = x if value == SUBJECT else ground.individual(value)
        return ground.edge(self.rules.roles[property], x, y)

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """The names of each thing that has several, those with a stated class first."""
        typed = {name for name, *_ in self.rules.types}
        names = defaultdict(list)
        for name in sorted(
            self.ontology.individuals, key=lambda n: (is_blank(n), n not in typed, n)
        ):
            names[self.rules.same.find(name)].append(name)
        return {thing: each for thing, each in names.items() if len(each) > 1}

    @cached_property
    def most_counted(self) -> int:
        """No axiom tells more values of a property from this many."""
        return max((count for count, *_ in self.rules.counts), default=1)


def solve_each(
    solver: Solver, premises: Sequence[Sequence[int]]
) -> Iterator[tuple[list[int] | None, bool]]:
    """For each set of atoms: the watched atoms that follow, by number, and whether that is all.

    None stands for a contradiction.
    """
    for start in range(0, len(premises), _ROWS):
        some = premises[start : start + _ROWS]
        solved = solver.solve(as_rows(some), bits.everyone(len(some)))
        conflict, undecided = (
            set(rows_of(b).tolist()) for b in (solved.conflict, solved.undecided)
        )
        for row, found in enumerate(by_row(solved.true, len(some))):
            yield None if row in conflict else found, row not in undecided


def as_rows(premises: Sequence[Sequence[int]]) -> Columns:
    atoms, column = np.unique(np.array(list(chain(*premises)), np.int64), return_inverse=True)
    rows = np.repeat(np.arange(len(premises), dtype=np.uint64), list(map(len, premises)))
    given = np.zeros((len(atoms), bits.words(len(premises))), np.uint64)
    np.bitwise_or.at(given, (column, rows >> 6), bits.ONE << (rows & 63))
    return Columns(atoms.tolist(), given)


def _too_large() -> LimitError:
    return LimitError(
        "The ontology is too large for the built-in reasoner. Import only the part of it that the "
        "signature uses, or remove transitive properties and chains over many individuals."
    )
