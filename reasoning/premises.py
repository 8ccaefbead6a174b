"""What the axioms give everyone who has some attributes, whatever the data."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from ontomine.base.terms import TYPE
from ontomine.reasoning.catalogue import solve_each
from ontomine.reasoning.model import Model, Questions
from ontomine.reasoning.theory import Input

Attributes = frozenset[str]
_SOLVING = threading.Lock()


class Premises:
    def __init__(self, questions: Questions, offers: Mapping[str, Attributes | None]) -> None:
        """`offers` has what follows from each offer, which is known already."""
        self._questions, self._offers = questions, offers
        self._known = {frozenset([offer]): found for offer, found in offers.items()}
        self._models: dict[bool, Model] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Premises, (self._questions, self._offers)

    def following(self, premises: Sequence[Attributes]) -> list[Attributes | None]:
        """None where nobody can have the premise. Many at once cost little more than one."""
        links, groups = self._questions.links, self._questions.groups
        with _SOLVING:
            new: dict[bool, list[Attributes]] = {}
            for premise in (p for p in dict.fromkeys(premises) if p not in self._known):
                if len(premise) == 1 and (offers := groups.get(min(premise))):
                    found = [each for offer in offers if (each := self._offers[offer]) is not None]
                    self._known[premise] = frozenset.intersection(*found) if found else None
                else:
                    holding = any(iri in links or iri in groups for iri in premise)
                    new.setdefault(holding, []).append(premise)
            for holding, some in new.items():
                self._find(some, holding)
            return [self._known[premise] for premise in premises]

    def _find(self, premises: list[Attributes], holding: bool) -> None:
        """A model without the offers is far smaller, and enough for premises that have none."""
        questions = self._questions
        if holding not in self._models:
            keys: list[Input] = [(TYPE, iri) for iri in questions.classes]
            if holding:
                keys += [(p, offer) for offer, each in questions.links.items() for p in each]
            else:
                premises += [
                    frozenset([iri]) for iri in questions.classes if iri not in self._offers
                ]
            self._models[holding] = Model(questions, keys, group_premises=holding)
        self._solve(self._models[holding], premises)

    def _solve(self, model: Model, premises: Sequence[Attributes]) -> None:
        iris, links = self._questions.attributes, self._questions.links

        def atom(iri: str) -> int:
            return model.premises.get(iri) or model.theory.inputs[links.get(iri, [TYPE])[0], iri]

        rows = [list(map(atom, premise)) for premise in premises]
        for premise, (found, _) in zip(premises, solve_each(model.solver, rows), strict=True):
            named = (iris[number] for number in found or () if number < len(iris))
            self._known[premise] = None if found is None else premise.union(named)
