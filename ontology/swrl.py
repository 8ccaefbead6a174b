"""SWRL rules, from their triples (https://www.w3.org/submissions/SWRL/#5)."""

from ontomine.base.terms import TYPE, Literal, Term
from ontomine.ontology import axioms as owl
from ontomine.ontology.expressions import ExpressionReader
from ontomine.ontology.reserved import DIFFERENT_FROM, SAME_AS, SWRL, terms
from ontomine.ontology.walk import ordered

PARTS = terms(
    SWRL,
    "body head classPredicate propertyPredicate dataRange builtin argument1 argument2 arguments",
)
TYPES = terms(
    SWRL,
    "Variable AtomList Builtin ClassAtom DataRangeAtom IndividualPropertyAtom "
    "DatavaluedPropertyAtom SameIndividualAtom DifferentIndividualsAtom BuiltinAtom",
)
_EQUALITIES = {
    SWRL + "SameIndividualAtom": SAME_AS,
    SWRL + "DifferentIndividualsAtom": DIFFERENT_FROM,
}


def read_rule(reader: ExpressionReader, node: str) -> owl.SwrlRule:
    reader.read.add(node)
    body, head = (
        ordered(_atom(reader, a) for a in reader.graph.members(reader.graph.one(node, SWRL + side)))
        for side in ("body", "head")
    )
    return owl.SwrlRule(body, head)


def _atom(reader: ExpressionReader, node: Term) -> owl.Atom:
    graph = reader.graph
    reader.read.add(node)

    def part(name: str) -> Term:
        return graph.one(node, SWRL + name)

    def atom(predicate: owl.Expression | owl.Inverse, *arguments: Term) -> owl.Atom:
        return owl.Atom(predicate, tuple(_argument(reader, argument) for argument in arguments))

    if graph.values(node, SWRL + "builtin"):
        return atom(str(part("builtin")), *graph.members(part("arguments")))
    if graph.values(node, SWRL + "classPredicate"):
        return atom(reader.class_(part("classPredicate")), part("argument1"))
    if graph.values(node, SWRL + "dataRange"):
        return atom(reader.expression(part("dataRange"), data=True), part("argument1"))
    equality = _EQUALITIES.get(str(graph.one(node, TYPE)))
    predicate = equality or reader.property(part("propertyPredicate"))
    return atom(predicate, part("argument1"), part("argument2"))


def _argument(reader: ExpressionReader, node: Term) -> Term | owl.Variable:
    if isinstance(node, Literal):
        return reader.literal(node)
    is_variable = SWRL + "Variable" in reader.graph.values(node, TYPE)
    return owl.Variable(node) if is_variable else reader.individual(node)
