"""What is true of subscribers: the ontology is reasoned about once, then run on bit columns."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ontomine.base.errors import InputError
from ontomine.base.terms import TYPE
from ontomine.cases import bits
from ontomine.cases.bits import Bits
from ontomine.cases.cells import Cells
from ontomine.cases.findings import Finding
from ontomine.cases.records import Cases
from ontomine.ontology.axioms import Range
from ontomine.ontology.model import Ontology
from ontomine.ontology.signature import Attribute, Role, Signature, SignatureSettings
from ontomine.reasoning import links
from ontomine.reasoning.catalogue import Catalogue, InconsistentError, solve_each
from ontomine.reasoning.conflicts import conflicts
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.holding import Holding
from ontomine.reasoning.inputs import Encoded, encode
from ontomine.reasoning.model import Answer, Model, Questions
from ontomine.reasoning.outcomes import Outcomes, Trials
from ontomine.reasoning.rewriting import rewritings
from ontomine.reasoning.roles import Roles, find_roles
from ontomine.reasoning.theory import Input

_GROWING = threading.RLock()
_PROJECTED = (Role.GROUP, Role.FEATURE, Role.INTEREST)


class Entailment(NamedTuple):
    true: Bits  # attribute × word; meaningless in the rows of a Violation
    unknown: dict[int, Bits]  # of the attributes that have any
    findings: list[Finding]


class Reasoner:
    """It can be pickled, and used from many threads."""

    def __init__(
        self,
        ontology: Ontology,
        settings: SignatureSettings,
        subscriber: str | None = None,
        supplied: Collection[str] | None = None,
        single: Collection[str] = (),
    ) -> None:
        """Records have the `supplied` properties, and by the shapes one value of each `single`."""
        self.ontology, self.subscriber, self._supplied = ontology, subscriber, supplied
        self.catalogue = catalogue = Catalogue(ontology)
        if catalogue.consistent is False:
            raise InconsistentError("The ontology is inconsistent.")
        self.beyond = tuple(ontology.axioms[number] for number in catalogue.rules.beyond)
        self.notes: list[str] = []
        roles = find_roles(catalogue, settings, subscriber)
        holding = Holding(catalogue, roles, settings, supplied, single)
        self.attributes = (*roles.attributes, *self._other_classes(roles))
        held = {offer: holding.properties[offer] for offer in roles.linked}
        groups = {a.iri: roles.groups[a.iri] for a in roles.attributes if a.role == Role.GROUP}
        groups = {group: offers for group, offers in groups.items() if offers[0] in held}
        iris = [attribute.iri for attribute in self.attributes]
        self.questions = Questions(catalogue, subscriber, iris, held, groups, self._blanks())
        self._taking = {iri: (offer.property, iri) for iri, offer in holding.offers.items()}
        self._model = Model(self.questions, [*self._taking.values(), *self._expected(held)])
        self._trials: Trials | None = None
        self._follows: dict[frozenset[str], frozenset[str] | None] = {}
        self._asking: dict[bool, Model] = {}

        self._solve_premises(self._model, [frozenset([offer]) for offer in holding.offers])
        projected = {a.iri for a in roles.attributes if a.role in _PROJECTED}
        entailed = {offer: self._follows[frozenset([offer])] for offer in holding.offers}
        projections = {o: found & projected for o, found in entailed.items() if found is not None}
        atoms = {iri: a for iri, a in zip(iris, self._model.atoms, strict=True) if iri in projected}
        self.signature = Signature(
            roles.attributes,
            holding.offers,
            {offer: projections.get(offer, frozenset()) for offer in holding.offers},
            rewritings(self._model.theory, atoms, holding.offers, projections),
        )
        self.impossible = (*roles.unsatisfiable, *(o for o in entailed if o not in projections))

    def __getstate__(self) -> dict[str, Any]:
        with _GROWING:
            return vars(self) | {"_trials": None, "_asking": {}, "_follows": self._follows.copy()}

    def _other_classes(self, roles: Roles) -> Iterator[Attribute]:
        taken, members = {a.iri for a in roles.attributes}, self.catalogue.members
        for iri in roles.possible:
            if iri not in taken and (iri in roles.related or not members.get(iri)):
                yield Attribute(iri, None, self.ontology.names.label(iri))

    def _blanks(self) -> list[str]:
        rules = self.catalogue.rules
        if self._supplied is not None:
            return [property for property in rules.regions if property in self._supplied]
        others = {assertion.property for assertion, _ in rules.assertions} | rules.uncountable
        return [property for property in rules.regions if property not in others]

    def _expected(self, held: Mapping[str, Sequence[str]]) -> Iterator[Input]:
        """What records will probably say. Anything else makes the model grow."""
        rules, members = self.catalogue.rules, self.catalogue.members
        yield from ((property, offer) for offer, each in held.items() for property in each)
        if self.subscriber:
            yield TYPE, self.subscriber
        for property in self.questions.blanks:
            yield from ((property, (region, 0)) for region in rules.regions[property].sizes)
        others = set(self._supplied or ()).intersection(rules.roles).difference(*held.values())
        for property in sorted(others):
            ranges = [
                members.get(str(axiom.range), set())
                for axiom in self.ontology.axioms
                if isinstance(axiom, Range) and axiom.property in rules.properties_above(property)
            ]
            listed = set.intersection(*ranges) if ranges else rules.names.keys()
            yield from ((property, individual) for individual in sorted(listed))

    def model_for(self, keys: Iterable[Input]) -> Model:
        """A model of which all this can be said."""
        with _GROWING:
            known = self._model.theory.inputs
            if new := [key for key in keys if key not in known]:
                self._model = Model(self.questions, [*known, *new])
            return self._model

    def _answer(self, cases: Cases) -> tuple[Encoded, Model, Answer]:
        encoded, rows = encode(cases, self.catalogue), bits.everyone(len(cases))
        model = self.model_for(encoded.keys)
        complete = lambda *_: None
        answer = model.answer(model.given(encoded), rows, model.blank(encoded, rows), complete)
        return encoded, model, answer

    def entail(self, cases: Cases) -> Entailment:
        encoded, model, answer = self._answer(cases)
        names = self.ontology.names
        findings = list(conflicts(model.theory, encoded, answer.conflict, names))
        findings += model.unmet.findings(answer.derived, answer.conflict, encoded.valued, names)
        return Entailment(answer.true, answer.unknown, findings)

    def outcomes(self, cases: Cases) -> Outcomes:
        encoded, model, answer = self._answer(cases)
        with _GROWING:
            if self._trials is None or self._trials.model is not model:
                self._trials = Trials(model, self.signature)
            trials = self._trials
        return trials.outcomes(encoded, len(cases), answer.true)

    @cached_property
    def linked(self) -> frozenset[str]:
        """The properties to which `links` may add values."""
        supplied = self._supplied
        return links.linked(self._model.theory, self.ontology.data_properties if supplied is None else supplied)

    def links(
        self, cases: Cases, properties: Iterable[str] | None = None
    ) -> dict[str, tuple[Cells, ...]]:
        """All values of the properties, asserted and entailed alike."""
        encoded = encode(cases, self.catalogue)
        model, individuals = self.model_for(encoded.keys), sorted(self.ontology.individuals)
        return {
            property: links.values(model.theory, model.given(encoded), cases, property, individuals)
            for property in (sorted(self.linked) if properties is None else properties)
        }

    def consequences(self, premise: Iterable[str]) -> frozenset[str]:
        """The attributes that the axioms give everyone with these; all, if nobody can have these."""
        found = self._following(frozenset(premise))
        return frozenset(self.questions.attributes) if found is None else found

    def possible(self, premise: Iterable[str]) -> bool:
        """Whether one subscriber can have all these attributes."""
        return self._following(frozenset(premise)) is not None

    def _following(self, premise: frozenset[str]) -> frozenset[str] | None:
        questions = self.questions
        with _GROWING:
            if premise in self._follows:
                return self._follows[premise]
            if len(premise) == 1 and (offers := questions.groups.get(min(premise))):
                each = (self._follows[frozenset([offer])] for offer in offers)
                found = [attributes for attributes in each if attributes is not None]
                self._follows[premise] = frozenset.intersection(*found) if found else None
                return self._follows[premise]
            # A model without the offers is far smaller, and enough for premises that have none.
            holds = any(iri in questions.links or iri in questions.groups for iri in premise)
            premises = [premise]
            if holds not in self._asking:
                keys: list[Input] = [(TYPE, iri) for iri in questions.classes]
                if holds:
                    keys += [(p, offer) for offer, each in questions.links.items() for p in each]
                    keys += [(TYPE, group) for group in questions.groups]
                else:
                    premises += [frozenset([iri]) for iri in questions.classes]
                self._asking[holds] = Model(questions, keys)
            self._solve_premises(self._asking[holds], premises)
            return self._follows[premise]

    def _solve_premises(self, model: Model, premises: Sequence[frozenset[str]]) -> None:
        inputs, iris = model.theory.inputs, self.questions.attributes
        rows = [
            [model.premises.get(iri) or inputs[self._taking.get(iri, (TYPE, iri))] for iri in premise]
            for premise in premises
        ]
        for premise, (found, _) in zip(premises, solve_each(model.solver, rows), strict=True):
            named = (iris[number] for number in found or () if number < len(iris))
            self._follows[premise] = None if found is None else premise.union(named)

    def inputs(self, attribute: str) -> frozenset[str]:
        """The properties of a record that the attribute is derived from."""
        model = self._model
        open, number = model.theory.open, self.questions.attributes.index(attribute)
        opposite = {each.atom: each.opposite for each in model.closure.closables}

        def sources(atom: int) -> list[int]:
            found = [source for body in open.giving.get(atom, ()) for source in body]
            return [*found, opposite[atom]] if atom in opposite else found

        atoms = reach([model.atoms[number]], sources)
        return frozenset(model.properties[atom] for atom in atoms if atom in model.properties)
