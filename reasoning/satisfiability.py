"""Whether an ontology is consistent, and which of its classes can have no member.

This needs no signature and no Java. One unnamed individual is put in each class in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ontomine.ontology.axioms import Axiom
from ontomine.ontology.model import Ontology
from ontomine.reasoning.contradictions import ANYTHING
from ontomine.reasoning.grounding import GUESS, Ground, OvergrownError
from ontomine.reasoning.rules import Rules
from ontomine.reasoning.sat import Sat
from ontomine.reasoning.theory import Theory

_DEPTHS = (4, 1, 0)  # of witnesses


@dataclass
class Satisfiability:
    beyond: list[Axiom]  # left out, so that more may be contradictory than was found
    consistent: bool | None = None  # None if that could not be decided
    empty: list[str] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)


def satisfiability(ontology: Ontology) -> Satisfiability:
    classes = sorted(ontology.classes)
    rules = Rules(ontology.axioms, ontology.data_properties, classes)
    found = Satisfiability([ontology.axioms[number] for number in rules.beyond], None, [], classes)
    for depth in _DEPTHS:
        try:
            sat, atoms = _probe(rules, ontology, classes, depth)
        except OvergrownError:
            continue
        # A refusal holds without guesses, and a model counts only with them.
        if sat.allows([]) is False:
            return Satisfiability(found.beyond, False)
        found.consistent = sat.allows([GUESS]) or None
        doubtful = [name for name in classes if not sat.allows([atoms[name], GUESS])]
        found.empty = [name for name in doubtful if sat.allows([atoms[name]]) is False]
        found.undecided = sorted(set(doubtful) - set(found.empty))
        break
    return found


def _probe(
    rules: Rules, ontology: Ontology, classes: Sequence[str], depth: int
) -> tuple[Sat, dict[str, int]]:
    ground = Ground(rules, depth)
    ground.assert_catalogue(sorted(ontology.individuals))
    ground.saturate()
    anything = ground.individual(ANYTHING)
    atoms = {name: ground.label(rules.demand(name), anything) for name in classes}
    ground.saturate()
    clauses = Theory(ground, anything, {}).clauses
    certain = [((), (atom,)) for atom in ground.certain]
    return Sat([*certain, *((body, heads) for body, heads, _ in clauses)]), atoms
