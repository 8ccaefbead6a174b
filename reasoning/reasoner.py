"""What is true of subscribers: the ontology is reasoned about once, then run on bit columns."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ontomine.base.memory import uncollected
from ontomine.base.terms import TYPE
from ontomine.cases import bits
from ontomine.cases.bits import Bits, Mask
from ontomine.cases.cells import Cells
from ontomine.cases.findings import Finding
from ontomine.cases.records import Cases, Naming
from ontomine.ontology import axioms as owl
from ontomine.ontology.model import Ontology
from ontomine.ontology.signature import Offer, Role, Signature, SignatureSettings
from ontomine.reasoning import contradictions, links
from ontomine.reasoning.asking import all_attributes, expected_inputs, questions_for
from ontomine.reasoning.catalogue import SUBJECT, Catalogue, solve_each
from ontomine.reasoning.fallback import Fallback
from ontomine.reasoning.holding import Holding
from ontomine.reasoning.inputs import Encoded, encode
from ontomine.reasoning.model import Model
from ontomine.reasoning.named import named_rows
from ontomine.reasoning.outcomes import Outcomes, Trials
from ontomine.reasoning.premises import Premises
from ontomine.reasoning.rewriting import rewritings
from ontomine.reasoning.roles import find_roles
from ontomine.reasoning.solver import by_row, only_row, rows_of
from ontomine.reasoning.supply import check_supplied
from ontomine.reasoning.theory import Input

_GROWING = threading.Lock()
_PROJECTED = (Role.GROUP, Role.FEATURE, Role.INTEREST)
_EXPLAINED = 3


class Entailment(NamedTuple):
    true: Bits  # attribute × word; meaningless in the rows of a Violation
    unknown: dict[int, Bits]  # of the attributes that have any
    findings: list[Finding]


class Reasoner:
    """It can be pickled, and used from many threads."""

    @uncollected()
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
            raise contradictions.inconsistent_ontology(ontology)
        self.beyond = tuple(ontology.axioms[number] for number in catalogue.rules.beyond)
        roles = find_roles(catalogue, settings, subscriber)
        holding = Holding(catalogue, roles, settings, supplied, single)
        offers = holding.offers
        if supplied is not None:
            check_supplied(catalogue, Signature(roles.attributes, offers), supplied)
        wanted = {a.iri for a in roles.attributes}.union(*holding.properties.values())
        self.fallback = Fallback(catalogue, subscriber, supplied, wanted)
        self.attributes = tuple(all_attributes(catalogue, roles))
        self.questions = questions = questions_for(catalogue, roles, holding, subscriber, supplied)
        taking = [(offer.property, iri) for iri, offer in offers.items()]
        self._model = model = Model(questions, [*taking, *expected_inputs(questions, supplied)])
        self._trials: Trials | None = None

        entailed = dict(zip(offers, self._project(offers), strict=True))
        self._premises = Premises(questions, entailed)
        projected = {a.iri for a in roles.attributes if a.role in _PROJECTED}
        projections = {o: found & projected for o, found in entailed.items() if found is not None}
        atoms = zip(questions.attributes, model.atoms, strict=True)
        self.signature = Signature(
            roles.attributes,
            offers,
            {offer: projections.get(offer, frozenset()) for offer in offers},
            rewritings(
                model.theory, {i: a for i, a in atoms if i in projected}, offers, projections
            ),
        )
        # The classes that nobody can be in, and the offers that nobody can hold.
        self.impossible = [*roles.unsatisfiable, *(o for o in offers if o not in projections)]
        self._doubts = holding.notes

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_trials": None}

    def _project(self, offers: Mapping[str, Offer]) -> Iterator[frozenset[str] | None]:
        """What is entailed for a subscriber of whom only the offer is known."""
        model, iris = self._model, self.questions.attributes
        premises = [[model.theory.inputs[offer.property, iri]] for iri, offer in offers.items()]
        answers = list(solve_each(model.solver, premises))
        found = [numbers for numbers, _ in answers]
        if offers and (self.fallback.relevant or not all(decided for _, decided in answers)):
            typed = [(TYPE, self.subscriber)] if self.subscriber else []
            records = {f"a holder of {o}": [*typed, (offers[o].property, o)] for o in offers}
            cases, rows = Cases.of(records, Naming(SUBJECT)), bits.everyone(len(offers))
            encoded = encode(cases, self.catalogue)
            solved = model.solver.solve(model.given(encoded), rows)
            self.fallback.complete(cases, encoded, rows, model, solved)
            void, each = set(rows_of(solved.conflict)), by_row(solved.true, len(offers))
            found = [None if row in void else numbers for row, numbers in enumerate(each)]
        for numbers in found:
            yield None if numbers is None else frozenset(iris[n] for n in numbers if n < len(iris))

    @cached_property
    def notes(self) -> list[str]:
        """What the user should know, though the run can go on."""
        notes, names = [*self.fallback.notes(), *self._doubts], self.ontology.names
        first = self.impossible[:_EXPLAINED]
        being = [
            owl.And((self.subscriber or owl.THING, self.questions.expression(i))) for i in first
        ]
        for iri, axioms in zip(first, contradictions.impossible(self.ontology, being), strict=True):
            reasons = (
                f", by these axioms:\n{contradictions.listing(axioms, names)}" if axioms else "."
            )
            notes.append(f"No subscriber can have {names.short(iri)}{reasons}")
        if more := len(self.impossible) - len(first):
            notes.append(f"Nor can anyone have {more:,} more, which `ontomine inspect` lists.")
        return notes

    def model_for(self, keys: Iterable[Input]) -> Model:
        """A model of which all this can be said."""
        with _GROWING:
            known = self._model.theory.inputs
            if new := [key for key in keys if key not in known]:
                self._model = Model(self.questions, [*known, *new])
            return self._model

    def entail(self, cases: Cases) -> Entailment:
        encoded = encode(cases, self.catalogue)
        return self._entail_all(cases, encoded, self.model_for(encoded.keys), explained=True)

    def _entail_all(
        self, cases: Cases, encoded: Encoded, model: Model, explained: bool
    ) -> Entailment:
        rows, named = bits.everyone(len(cases)), named_rows(cases, self.ontology)
        for row in named:
            rows &= ~only_row(row, len(rows))
        whole = self._entail(cases, encoded, model, rows, explained)
        for row, iri in named.items():
            one = cases.select(np.arange(len(cases)) == row)
            said = encode(one, self.catalogue)
            own = Model(self.questions, said.keys, iri)
            part, bit = (
                self._entail(one, said, own, bits.everyone(1), explained),
                np.uint64(row & 63),
            )
            whole.true[:, row >> 6] |= part.true[:, 0] << bit
            for number, column in part.unknown.items():
                whole.unknown.setdefault(number, np.zeros_like(rows))[row >> 6] |= column[0] << bit
            whole.findings.extend(replace(f, rows=f.rows + np.int32(row)) for f in part.findings)
        return whole

    def _entail(
        self, cases: Cases, encoded: Encoded, model: Model, rows: Bits, explained: bool
    ) -> Entailment:
        complete = partial(self.fallback.complete, cases, encoded, rows)
        answer = model.answer(model.given(encoded), rows, model.blank(encoded, rows), complete)
        findings: list[Finding] = []
        if explained:
            names = self.ontology.names
            findings += model.conflicts.findings(encoded, answer.conflict, names)
            findings += model.unmet.findings(answer.derived, answer.conflict, encoded.valued, names)
        return Entailment(answer.true, answer.unknown, findings)

    def outcomes(self, cases: Cases) -> Outcomes:
        encoded = encode(cases, self.catalogue)
        trials = self._trials_for(encoded)
        present = self._entail_all(cases, encoded, trials.model, explained=False).true
        found = trials.outcomes(encoded, len(cases), present)
        for offer, column in found.undecided.items():
            rows, blocked = rows_of(column).tolist(), np.zeros(len(cases), np.bool_)
            blocked[rows] = self.contradicts(cases, rows, [offer] * len(rows))
            found.blocked[offer] |= bits.pack(blocked)
        return found

    def beyond_outcomes(self, cases: Cases) -> Mask:
        """The rows in which an offer may contradict more than `outcomes` sees."""
        found = np.full(len(cases), self.fallback.may_contradict)
        found[list(named_rows(cases, self.ontology))] = True
        return found

    def contradicts(self, cases: Cases, rows: Sequence[int], offers: Sequence[int]) -> Mask:
        """Whether each row contradicts any axiom once it takes its offer. This one is slow."""
        found = np.zeros(len(rows), np.bool_)
        if rows:
            after = self._trials_for(encode(cases, self.catalogue)).changed(cases, rows, offers)
            for finding in self.entail(after).findings:
                found[finding.rows] |= finding.cause.severity == "Violation"
        return found

    def _trials_for(self, encoded: Encoded) -> Trials:
        model = self.model_for(encoded.keys)
        with _GROWING, uncollected():
            if self._trials is None or self._trials.model is not model:
                self._trials = Trials(model, self.signature)
            return self._trials

    @cached_property
    def linked(self) -> frozenset[str]:
        """The properties to which `links` may add values."""
        supplied = self.ontology.data_properties if self._supplied is None else self._supplied
        return links.linked(self._model.theory, supplied)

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
        """The attributes that the axioms give everyone with these; all, if there can be nobody."""
        return self.consequences_of_each([premise])[0]

    def consequences_of_each(self, premises: Iterable[Iterable[str]]) -> list[frozenset[str]]:
        found = self._premises.following(list(map(frozenset, premises)))
        return [frozenset(self.questions.attributes) if each is None else each for each in found]

    def possible(self, premise: Iterable[str]) -> bool:
        """Whether one subscriber can have all these attributes."""
        return self._premises.following([frozenset(premise)]) != [None]

    def inputs(self, attribute: str) -> frozenset[str]:
        """The properties of a record that the attribute is derived from."""
        return self._model.inputs(attribute)
