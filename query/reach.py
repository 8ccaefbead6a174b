"""Which results a query can see, so that the others need not be computed for it."""

from collections.abc import Callable, Iterator
from functools import partial

from ontomine.base.terms import MINE, OWL, PROV, RDFS, TYPE
from ontomine.query import algebra
from ontomine.query.algebra import Group, Path, Pattern, Query, Select, is_variable
from ontomine.query.paths import can_be_empty

RECOMMENDED = MINE + "recommended"
_OF_RESULTS = (f"<{MINE}", f"<{PROV}", f"<{RDFS}label>", f"<{RDFS}comment>")
_KINDS_OF_RESULTS = (f"<{MINE}", f"<{PROV}", f"<{OWL}Ontology>", f"<{OWL}NamedIndividual>")
_NOT_OF_RESULTS = {f"<{MINE}{name}>" for name in ("has", "role", "projection", "recommended")}


def sees_rules(query: Query) -> bool:
    return query.form == "DESCRIBE" or _sees(query.select, partial(_misses, "ScoringRule"))


def sees_recommendations(query: Query) -> bool:
    """Either the links from subscribers, or the scoring rules."""
    if query.form == "DESCRIBE" or _sees(query.select, partial(_misses, "Rule")):
        return True
    patterns = (part for part in algebra.walk(query.select) if isinstance(part, Pattern))
    return any(p is None or p == f"<{RECOMMENDED}>" for each in patterns for p in _predicates(each))


def names_results(query: Query) -> bool:
    """Whether it asks for results in so many words."""
    patterns = [part for part in algebra.walk(query.select) if isinstance(part, Pattern)]
    terms = {term for each in patterns for term in (each.object, *_predicates(each))}
    words = ("recommended", "Rule", "ScoringRule", "premise", "conclusion", "offer")
    return any(f"<{MINE}{word}>" in terms for word in words)


def _predicates(pattern: Pattern) -> Iterator[str | None]:
    """None stands for any."""
    for step in algebra.steps(pattern.predicate):
        if isinstance(step, str) or step.operator == "!":
            yield None if isinstance(step, Path) or is_variable(step) else step


def _misses(other_kind: str, pattern: Pattern) -> bool:
    """Whether the pattern matches nothing that is said of a rule or its run."""
    if not is_variable(pattern.subject) and not pattern.subject.startswith("<urn:ontomine:"):
        return True
    if pattern.predicate == f"<{TYPE}>" and not is_variable(pattern.object):
        of_results = pattern.object.startswith(_KINDS_OF_RESULTS)
        return not of_results or pattern.object == f"<{MINE}{other_kind}>"
    if can_be_empty(pattern.predicate) and is_variable(pattern.object):
        return False
    return all(
        p in _NOT_OF_RESULTS or not (p is None or p == f"<{TYPE}>" or p.startswith(_OF_RESULTS))
        for p in _predicates(pattern)
    )


def _sees(
    part: Select | Group, misses: Callable[[Pattern], bool], known: frozenset[str] = frozenset()
) -> bool:
    """`known` are variables that other patterns keep from being a rule."""
    if isinstance(part, Select):
        inner = (group for each in part.expressions() for _, group in each.exists)
        return any(_sees(group, misses) for group in (part.where, *inner))
    patterns = [element for element in part.elements if isinstance(element, Pattern)]
    while settled := [each for each in patterns if each.subject in known or misses(each)]:
        known = known.union(*map(algebra.possible, settled))
        patterns = [each for each in patterns if each not in settled]
    binds = (element.expression for element in part.elements if isinstance(element, algebra.Bind))
    inside: list[Select | Group] = [g for e in (*part.filters, *binds) for _, g in e.exists]
    for element in part.elements:
        if isinstance(element, algebra.Graph) and not element.group.elements:
            return True
        inside += [element] if isinstance(element, Select) else algebra.branches(element)
    return bool(patterns) or any(_sees(each, misses, known) for each in inside)
