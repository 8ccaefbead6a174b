"""What a subscriber lacks for an attribute: the unmet parts of each axiom that could give it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ontomine.base.terms import Names
from ontomine.base.text import listed
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Axiom, Expression
from ontomine.ontology.signature import Signature
from ontomine.ontology.walk import entities
from ontomine.reasoning.concepts import Concepts, opposite, simplified
from ontomine.reasoning.contradictions import spell
from ontomine.reasoning.datatypes import BeyondFragment
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.justification import near
from ontomine.reasoning.steps import Case
from ontomine.reasoning.trial import Trial

_MOST_WAYS, _MOST_LEVELS = 6, 10


@dataclass(frozen=True)
class Lack:
    """A sentence, with a `{}` for each term. A tuple stands for a list of terms."""

    depth: int
    sentence: str
    terms: tuple[object, ...] = ()

    def text(self, names: Names) -> str:
        def spelt(term: object) -> str:
            if isinstance(term, tuple):
                return listed([spell(each, names) for each in term])
            return spell(term, names)

        return self.sentence.format(*map(spelt, self.terms))


class Lacks:
    def __init__(
        self,
        case: Case,
        signature: Signature,
        meaning: Expression,
        true: Collection[str],
        unknown: Collection[str],
    ) -> None:
        """`true` and `unknown` are the reasoner's verdicts on named classes."""
        self.case, self.signature, self.meaning = case, signature, meaning
        self.true, self.unknown = true, unknown
        self.obstacles: list[Expression] = []  # what holds, where it must not
        self._ways = _ways(case.ontology.axioms)
        self._explained: set[str] = set()
        valued = {cell.property for cell in case.cells if isinstance(cell, owl.PropertyAssertion)}
        self._doubtful = {*unknown, *(case.ontology.data_properties - valued)}
        self._asked = set(filter(self._can_ask, reach([meaning], self._parts)))
        axioms = near(case.ontology, [*case.cells, *case.closure])
        data = case.ontology.data_properties
        self._trial = Trial(axioms, data, case.individual, sorted(self._asked, key=repr))

    def of(self, attribute: str) -> list[Lack]:
        offers = self.signature.offers
        if self.meaning != attribute or attribute in offers:
            held = tuple(offer for offer in offers if offer in self.true)
            lacks = [Lack(0, "It holds {}." if held else "It holds no offer.", (held,))]
        else:
            lacks = list(self._class(attribute, 0))
        parts = () if attribute in offers else self.signature.rewritings.get(attribute, ())
        needed = [part for part in parts if not any(offer in self.true for offer in part)]
        if len(needed) == 1:
            return [*lacks, Lack(0, "Any of these offers would give it: {}.", (needed[0],))]
        lacks += [Lack(0, "It would take one offer from each list:")] if needed else []
        return lacks + [Lack(1, "{}", (part,)) for part in needed]

    def _parts(self, expression: Expression) -> list[Expression]:
        match expression:
            case str():
                return [way for way, _ in self._ways.get(expression, ())]
            case owl.And(operands) | owl.Or(operands):
                return list(operands)
            case owl.Cardinality("exactly"):
                return self._parts(simplified(expression))
            case owl.Not() | owl.Only() | owl.Cardinality("max"):
                return [opposite(expression)]
        return []

    def _can_ask(self, expression: Expression) -> bool:
        concepts = Concepts(self.case.ontology.data_properties)
        try:
            concepts.recognise(expression)
            concepts.split(expression, [], closed=False)
        except BeyondFragment:
            return False
        return True

    def _holds(self, expression: Expression) -> bool:
        if expression in self.true or expression in self.unknown:
            return expression in self.true
        if expression in self._asked and self._trial.trail(expression):
            return True
        # Closure is not even asked where the rest of a definition is unmet.
        parts = self._parts(expression)
        match expression:
            case owl.And() | owl.Cardinality("exactly"):
                return all(map(self._holds, parts))
            case owl.Or():
                return any(map(self._holds, parts))
            case owl.Not() | owl.Only() | owl.Cardinality("max"):
                return not self._holds(parts[0]) and self._doubtful.isdisjoint(entities(parts[0]))
        return False

    def _class(self, name: str, depth: int) -> Iterator[Lack]:
        self._explained.add(name)
        ways = [
            (way, axiom) for way, axiom in self._ways.get(name, ()) if way not in self._explained
        ]
        if any(not isinstance(way, str) for way, _ in ways):  # a definition covers its subclasses
            ways = [(way, axiom) for way, axiom in ways if not isinstance(way, str)]
        if not ways:
            yield Lack(depth, "Neither a cell nor an axiom makes it {}.", (name,))
        for way, axiom in ways[:_MOST_WAYS]:
            yield Lack(depth, "It would follow by {}", (axiom,))
            if isinstance(axiom, owl.SwrlRule):
                continue
            if self._holds(way):
                self.obstacles.append(owl.Not(name))
                yield Lack(depth + 1, "Closure would meet this, but other axioms stand against it.")
            else:
                yield from self._unmet(way, depth + 1)
        if len(ways) > _MOST_WAYS:
            yield Lack(depth, f"{len(ways) - _MOST_WAYS:,} more axioms could give it.")

    def _unmet(self, expression: Expression, depth: int) -> Iterator[Lack]:
        match expression:
            case str():
                verdict = "Unknown" if expression in self.unknown else "Missing"
                yield Lack(depth, verdict + ": {}", (expression,))
                fresh = expression not in self._explained and expression in self._ways
                if fresh and depth < _MOST_LEVELS:
                    yield from self._class(expression, depth + 1)
            case owl.And() | owl.Cardinality("exactly"):
                for part in self._parts(expression):
                    if not self._holds(part):
                        yield from self._unmet(part, depth)
            case owl.Or(operands):
                yield Lack(depth, "Any one of these would do:")
                for operand in operands[:_MOST_WAYS]:
                    yield from self._unmet(operand, depth + 1)
                if len(operands) > _MOST_WAYS:
                    yield Lack(depth + 1, "And so on: {}.", (operands[_MOST_WAYS:],))
            case owl.Not() | owl.Only() | owl.Cardinality("max"):
                if self._holds(other := opposite(expression)):
                    self.obstacles.append(other)
                    yield Lack(depth, "Ruled out: {}", (expression,))
                else:
                    yield Lack(depth, "Unknown: {}", (expression,))
                    yield from self._unmet(other, depth + 1)
            case owl.Some(property) | owl.HasValue(property) | owl.Cardinality(property=property):
                yield self._unmet_restriction(expression, property, depth)
            case _:
                yield Lack(depth, "Missing: {}", (expression,))

    def _unmet_restriction(self, restriction: Expression, property: object, depth: int) -> Lack:
        data = property in self.case.ontology.data_properties
        facts = [*self.case.cells, *([] if data else self._trial.known())]
        links = (fact for fact in facts if isinstance(fact, owl.PropertyAssertion))
        own = (self.case.individual, property)
        values = tuple(dict.fromkeys(f.value for f in links if (f.subject, f.property) == own))
        if values:
            return Lack(depth, "Missing: {}. It has {}.", (restriction, values))
        if data:
            return Lack(depth, "Unknown: {}. Its {} is blank.", (restriction, property))
        return Lack(depth, "Missing: {}. It has none.", (restriction,))


def _ways(axioms: Collection[Axiom]) -> dict[str, list[tuple[Expression, Axiom]]]:
    """For each class, what is enough for it, with the axiom that says so."""
    ways: dict[str, list[tuple[Expression, Axiom]]] = defaultdict(list)
    for axiom in axioms:
        pairs: list[tuple[Expression, object]] = []
        match axiom:
            case owl.SubClassOf(narrow, owl.And(operands)):
                pairs = [(narrow, wide) for wide in operands]
            case owl.SubClassOf(narrow, wide):
                pairs = [(narrow, wide)]
            case owl.EquivalentClasses(operands):
                pairs = [(one, other) for one in operands for other in operands if one != other]
            case owl.DisjointUnion(whole, operands):
                pairs = [(owl.Or(operands), whole)]
            case owl.Domain(property, domain):
                pairs = [(owl.Cardinality("min", 1, property, owl.THING), domain)]
            case owl.SwrlRule(_, head):
                pairs = [(owl.NOTHING, atom.predicate) for atom in head]
        for enough, name in pairs:
            if isinstance(name, str):
                ways[name].append((enough, axiom))
    return dict(ways)
