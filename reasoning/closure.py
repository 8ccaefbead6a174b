"""`not`, `only` and `max` on the closed case, and what is unknown.

The reading is the well-founded one (Van Gelder's alternating fixpoint). What *may* hold is derived
as if each blank passed every test and each closure held whose opposite is not known. What *does*
hold takes only the closures whose opposite cannot hold. What lies between the two is unknown.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ontomine.cases.bits import Bits
from ontomine.ontology.axioms import Only
from ontomine.reasoning.concepts import Closable
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.grounding import NEVER
from ontomine.reasoning.program import Columns, Program, needed_for
from ontomine.reasoning.rules import Rules
from ontomine.reasoning.theory import Theory


class Assumption(NamedTuple):
    marker: int  # it is asked
    atom: int
    opposite: int
    node: int
    closable: Closable


def resting_on_closure(rules: Rules) -> set[int]:
    """The concepts that closure may help to derive."""

    def following(concept: int) -> list[int]:
        heads = [head for _, each, _ in rules.local.get(concept, ()) for head in each]
        heads += [head for _, head, _ in rules.along.get(concept, ())]
        return heads + [head for *_, head in rules.counts_by_filler.get(concept, ())]

    return set(reach((closable.concept for closable in rules.closable.values()), following))


class Closure:
    def __init__(
        self, theory: Theory, atoms: Sequence[int], tests: Mapping[str, list[int]]
    ) -> None:
        """`atoms` are the attributes, and `tests` what a value of each property might pass."""
        ground, rules, open = theory.ground, theory.rules, theory.open
        self._theory, self._atoms, self.tests = theory, list(map(open.settled, atoms)), tests
        asked = [
            Assumption(
                open.settled(label[marker]),
                theory.atom(closable.concept, x),
                open.settled(theory.atom(closable.opposite, x)),
                x,
                closable,
            )
            for x, label in enumerate(ground.labels if rules.closable else ())
            for marker in sorted(label.keys() & rules.closable.keys())
            for closable in [rules.closable[marker]]
        ]
        self.closables = [each for each in asked if ground.nodes[each.node].name is not None]
        self.anonymous = [each for each in asked if ground.nodes[each.node].name is None]
        self.cone = set(reach([each.atom for each in self.closables], open.results))
        self.closed = [number for number, atom in enumerate(self._atoms) if atom in self.cone]
        # An `only` that closure found must not be imposed on the values that it was read from.
        onlys = {c for e, c in rules.demanded.items() if isinstance(e, Only)} if self.cone else ()
        self.imposing = self.cone & {
            label[c] for label in ground.labels for c in label.keys() & onlys
        }
        # Case splits may entail these, and closure builds on them.
        sides = [a for atom in self.cone for a in open.sources(atom)]
        ends = [a for each in self.closables for a in (each.marker, each.opposite)]
        self.needed = sorted({*sides, *ends} - {NEVER})

    @cached_property
    def _run(self) -> tuple[list[int], Program]:
        """The attributes that may change, and a program that has two more atoms for some.

        Atom size + a lets attribute a be derived, and 2 size + n lets closure n be assumed.
        """
        size, closed = self._theory.size, {self._atoms[number] for number in self.closed}
        tested = (atom for atoms in self.tests.values() for atom in atoms)
        cone = self.cone.union(reach(tested, self._theory.open.results))
        numbers = [number for number, atom in enumerate(self._atoms) if atom in cone]
        definite = [
            ((*body, size + head) if head in closed else body, head)
            for body, head in self._theory.open.definite
            if head not in self.imposing
        ]
        definite += [((c.marker, 2 * size + n), c.atom) for n, c in enumerate(self.closables)]
        outputs = [*(self._atoms[n] for n in numbers), *(c.opposite for c in self.closables)]
        return numbers, Program(needed_for(definite, outputs), [], outputs)

    def close(
        self, rows: Bits, known: Sequence[Columns], blank: Mapping[str, Bits], refuted: Bits
    ) -> tuple[list[int], Bits, Bits]:
        """Some attributes, with the rows where each does hold and may hold.

        `refuted` has the rows in which the axioms rule out each attribute of `closed`.
        """
        (numbers, program), size = self._run, self._theory.size
        tested = [(atom, column) for p, column in blank.items() for atom in self.tests[p]]
        columns = np.array([column for _, column in tested], np.uint64).reshape(
            len(tested), len(rows)
        )
        blanks = Columns([atom for atom, _ in tested], columns)
        given = [*known, Columns([size + self._atoms[n] for n in self.closed], ~refuted)]
        permits = range(2 * size, 2 * size + len(self.closables))
        lower = np.zeros((len(numbers) + len(permits), len(rows)), np.uint64)
        while True:
            before = lower[len(numbers) :]
            upper = program.run(rows, *given, blanks, Columns(permits, ~before))
            if permits:
                lower = program.run(rows, *given, Columns(permits, ~upper[len(numbers) :]))
            if np.array_equal(before, lower[len(numbers) :]):
                return numbers, lower[: len(numbers)], upper[: len(numbers)]
