"""From a signature to what is asked about each subscriber, and what records will probably say."""

from collections.abc import Collection, Iterator

from ontomine.base.terms import TYPE
from ontomine.ontology.axioms import Range
from ontomine.ontology.signature import Attribute, Role
from ontomine.reasoning.catalogue import Catalogue
from ontomine.reasoning.holding import Holding
from ontomine.reasoning.model import Questions
from ontomine.reasoning.roles import Roles
from ontomine.reasoning.theory import Input


def all_attributes(catalogue: Catalogue, roles: Roles) -> Iterator[Attribute]:
    """Those of the signature, then the other classes that a subscriber may be in."""
    yield from roles.attributes
    taken = {attribute.iri for attribute in roles.attributes}
    for iri in roles.possible:
        if iri not in taken and (iri in roles.related or not catalogue.members.get(iri)):
            yield Attribute(iri, None, catalogue.ontology.names.label(iri))


def questions_for(
    catalogue: Catalogue,
    roles: Roles,
    holding: Holding,
    subscriber: str | None,
    supplied: Collection[str] | None,
) -> Questions:
    rules, iris = catalogue.rules, [a.iri for a in all_attributes(catalogue, roles)]
    links = {offer: holding.properties[offer] for offer in roles.linked}
    groups = {a.iri: roles.groups[a.iri] for a in roles.attributes if a.role == Role.GROUP}
    groups = {group: offers for group, offers in groups.items() if offers[0] in links}
    if supplied is None:
        of_offers = {assertion.property for assertion, _ in rules.assertions}
        supplied = rules.regions.keys() - of_offers - rules.uncountable
    blanks = [property for property in rules.regions if property in supplied]
    return Questions(catalogue, subscriber, iris, links, groups, blanks)


def expected_inputs(questions: Questions, supplied: Collection[str] | None) -> Iterator[Input]:
    """A record that says anything else makes the model grow, which takes a moment."""
    catalogue, rules = questions.catalogue, questions.catalogue.rules
    yield from ((property, offer) for offer, each in questions.links.items() for property in each)
    if questions.subscriber:
        yield TYPE, questions.subscriber
    for property in questions.blanks:
        yield from ((property, (region, 0)) for region in rules.regions[property].sizes)
    others = set(supplied or ()).intersection(rules.roles).difference(*questions.links.values())
    for property in sorted(others):
        ranges = [
            catalogue.members.get(str(axiom.range), set())
            for axiom in catalogue.ontology.axioms
            if isinstance(axiom, Range) and axiom.property in rules.properties_above(property)
        ]
        listed = set.intersection(*ranges) if ranges else rules.names.keys()
        yield from ((property, individual) for individual in sorted(listed))
