"""Justifications: sets of axioms that entail a fact, with none to spare.

The trail through the ground clauses names a few candidates. Each is then left out in turn, and the
rest are grounded afresh, so the answer does not depend on how clauses are traced to axioms.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ontomine.base.errors import InputError
from ontomine.base.progress import log
from ontomine.base.terms import TYPE, Term, is_blank
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Axiom, Expression
from ontomine.ontology.model import Ontology
from ontomine.ontology.reserved import is_reserved
from ontomine.ontology.walk import entities
from ontomine.reasoning import hermit
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.hermit_input import check_supported
from ontomine.reasoning.sat import minimal
from ontomine.reasoning.trial import Fact, Trial

# These shape the grounding itself, so no clause need name them.
_UNTRACED = (
    owl.SameIndividuals, owl.SubPropertyOf, owl.EquivalentProperties,
    owl.InverseProperties, owl.Characteristic,
)  # fmt: skip


def assertions(
    ontology: Ontology, individual: str, record: Iterable[tuple[str, Term]]
) -> list[Fact]:
    """The cells of a record that axioms can see."""
    logical = ontology.object_properties | ontology.data_properties
    return [
        owl.ClassAssertion(individual, str(value))
        if property == TYPE
        else owl.PropertyAssertion(individual, property, value)
        for property, value in record
        if property == TYPE or property in logical
    ]


def near(ontology: Ontology, given: Sequence[Axiom]) -> list[Axiom]:
    """The given axioms and the ontology, less the assertions that no link leads to from them."""
    links: dict[str, list[str]] = defaultdict(list)
    for axiom in ontology.axioms:
        if isinstance(axiom, owl.PropertyAssertion) and isinstance(axiom.value, str):
            links[axiom.subject].append(axiom.value)
    met = set(reach(entities(tuple(given)), links.get))
    kept = (a for a in ontology.axioms if not isinstance(a, Fact) or _subject(a) in met)
    return list(dict.fromkeys([*given, *kept]))


def _subject(fact: Fact) -> str:
    return fact.individual if isinstance(fact, owl.ClassAssertion) else fact.subject


def justify(
    ontology: Ontology, given: Sequence[Axiom], individual: str, question: Expression | None
) -> list[Axiom] | None:
    """Axioms, of the ontology and the given ones, by which the individual is in the class.

    With no question, they contradict each other. None if the built-in reasoner finds no such set.
    """
    questions = [] if question is None else [question]

    definitions = {a.datatype: a for a in ontology.axioms if isinstance(a, owl.DatatypeDefinition)}

    def defined(axioms: Sequence[Axiom]) -> list[Axiom]:
        """A datatype without its definition would be taken for one with other values."""
        used = entities((*axioms, *questions)) if definitions else ()
        names = reach(used, lambda name: entities(definitions.get(name, ())))
        return list(dict.fromkeys([*axioms, *(definitions[n] for n in names if n in definitions)]))

    def support(axioms: Sequence[Axiom]) -> list[Axiom] | None:
        axioms = defined(axioms)
        trail = Trial(axioms, ontology.data_properties, individual, questions).trail(question)
        return trail and [axioms[number] for number in trail.axioms]

    everything = list(dict.fromkeys([*given, *ontology.axioms]))
    nearby = near(ontology, given)
    for axioms in (nearby, everything) if len(nearby) < len(everything) else (everything,):
        if (traced := support(axioms)) is not None:
            untraced = [axiom for axiom in axioms if isinstance(axiom, _UNTRACED)]
            for wider in ([], untraced, axioms):
                if support(candidates := list(dict.fromkeys([*traced, *wider]))) is not None:
                    return defined(_fewest(candidates, lambda some: support(some) is not None))
    return None


def _fewest(axioms: list[Axiom], enough: Callable[[list[Axiom]], bool]) -> list[Axiom]:
    kept = set(minimal(axioms, enough))
    return [axiom for axiom in axioms if axiom in kept]


def justify_with_hermit(
    ontology: Ontology, given: Sequence[Axiom], individual: str, question: Expression | None
) -> list[Axiom] | None:
    """As `justify`, for what rests on axioms beyond the fragment. Each try starts Java."""
    denial = [] if question is None else [owl.ClassAssertion(individual, owl.Not(question))]

    def enough(axioms: list[Axiom]) -> bool:
        tried = (*axioms, *denial)
        used = set(entities(tried))
        linked = (a.value for a in given if isinstance(a, owl.PropertyAssertion))
        individuals = {individual, *ontology.individuals, *linked} & used
        named = frozenset(str(name) for name in individuals if not is_blank(name))
        return not hermit.consistent(replace(ontology, axioms=tried, individuals=named))

    axioms = [axiom for axiom in (*given, *ontology.axioms) if hermit_takes(ontology, axiom)]
    axioms = _nearest_first([*denial, *given], axioms)
    if not hermit.available() or not enough(axioms):
        return None
    log.info("This rests on axioms beyond the built-in reasoner, so HermiT is finding which.")
    return _fewest(axioms, enough)


def hermit_takes(ontology: Ontology, axiom: Axiom) -> bool:
    try:
        check_supported(replace(ontology, axioms=(axiom,)))
    except InputError:
        return False
    return True


def _nearest_first(starts: Sequence[Axiom], axioms: Sequence[Axiom]) -> list[Axiom]:
    """The search needs fewer tries when what it is after comes early and together."""
    naming: dict[str, list[Axiom]] = defaultdict(list)
    for axiom in axioms:
        for name in entities(axiom):
            if not is_reserved(name):
                naming[name].append(axiom)
    found = reach(starts, lambda axiom: [a for n in entities(axiom) for a in naming.pop(n, ())])
    known = set(axioms)
    return [axiom for axiom in dict.fromkeys([*found, *axioms]) if axiom in known]
