"""An attribute that rests on a property which nothing supplies would be false for everyone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from ontomine.base.errors import InputError
from ontomine.base.terms import TYPE
from ontomine.ontology import axioms as owl
from ontomine.ontology.signature import Signature
from ontomine.ontology.walk import entities
from ontomine.reasoning.catalogue import Catalogue
from ontomine.reasoning.graphs import reach


def check_supplied(catalogue: Catalogue, signature: Signature, supplied: Collection[str]) -> None:
    ontology, short = catalogue.ontology, catalogue.ontology.names.short
    rests_on: dict[str, list[str]] = defaultdict(list)
    gives: dict[str, list[str]] = defaultdict(list)
    sources = [TYPE, *supplied]
    for axiom in ontology.axioms:
        match axiom:
            case owl.EquivalentClasses(operands):
                for name in (name for name in operands if isinstance(name, str)):
                    rests_on[name] += _at_top(operands)
            case owl.SubClassOf(narrow, wide):
                if isinstance(wide, str) and not isinstance(narrow, str):
                    rests_on[wide] += _at_top([narrow])
                sources += _at_top([wide], (owl.HasValue,))
            case owl.SubPropertyOf((str(first), *_), str(wide)):
                gives[first].append(wide)
            case owl.SubPropertyOf(_, wide):
                sources += entities(wide)
            case owl.EquivalentProperties() | owl.InverseProperties():
                for property in entities(axiom):
                    gives[property] += entities(axiom)
            case owl.SwrlRule(_, head):
                sources += entities(head)
    for iri, offer in signature.offers.items():
        rests_on[iri].append(offer.property)
    properties = ontology.object_properties | ontology.data_properties
    lacking = properties.difference(reach(sources, gives.get))
    # Axioms may give a subscriber such a link from the other end.
    lacking -= {a.property for a, _ in catalogue.rules.assertions if a.property in gives}
    iris = [attribute.iri for attribute in signature.attributes]
    if missing := sorted(lacking.intersection(reach(iris, rests_on.get))):
        user = next(iri for iri in iris if missing[0] in reach([iri], rests_on.get))
        others = f" Nor does it supply {', '.join(map(short, missing[1:9]))}." * (len(missing) > 1)
        raise InputError(
            f"{short(user)} depends on {short(missing[0])}, which the subscribers' source does not "
            f"supply.{others} Add a column of that name, map one to it under "
            "[subscribers.columns], or leave the class out of the signature."
        )


def _at_top(
    expressions: Iterable[owl.Expression],
    kinds: tuple[type, ...] = (str, owl.Some, owl.Only, owl.HasValue, owl.Cardinality),
) -> Iterator[str]:
    """The classes and properties that they ask of the subscriber itself."""
    for expression in expressions:
        if isinstance(expression, owl.And | owl.Or):
            yield from _at_top(expression.operands, kinds)
        elif isinstance(expression, owl.Not):
            yield from _at_top([expression.operand], kinds)
        elif isinstance(expression, kinds):
            name = getattr(expression, "property", expression)
            yield from [name] if isinstance(name, str) else ()
