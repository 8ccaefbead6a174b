"""What was learnt from the ratings, as tables and as RDF. Nothing in it is about one user."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from ontomine.base.digest import digest
from ontomine.base.progress import counted
from ontomine.base.terms import LABEL, MINE, PROV, Literal, Term
from ontomine.base.text import columns
from ontomine.mining import measures
from ontomine.mining.descriptions import Column, Descriptions, Graph
from ontomine.mining.rdf import cut_note, property_of, rule_iri, run_iri, run_triples
from ontomine.mining.sequential.items import item_name
from ontomine.recommending.ratings.design import USER as THE_USER
from ontomine.recommending.ratings.model import RatingModel
from ontomine.recommending.ratings.pedigree import CTX
from ontomine.recommending.ratings.ranking import LEAST_SHOWN
from ontomine.recommending.ratings.rules import CONTEXT, EFFECT, USER, ContextRules, Part
from ontomine.recommending.ratings.wording import Sides, sides, weights_text

_MEASURES = ("count", "premise_count", "support", "confidence", "lift")
_SHOWN = 8
_TEXTS = pa.list_(pa.string())


class RatingReport:
    def __init__(self, model: RatingModel, identity: str) -> None:
        self.model, self.design, self.identity = model, model.design, identity
        self.mined = ContextRules.mine(self.design, model.settings, identity)
        rules, parts = self.mined.rules, self.mined.parts
        self.premises = [[parts[a] for a in rules.premise(rule)] for rule in range(len(rules))]
        self.products = [parts[a].concept for a in rules.conclusions.tolist()]
        self.figures = {name: measures.measure(rules, name) for name in _MEASURES}
        self.figures["context_weight"] = np.array(list(map(self._weight, self.premises)), float)

    def _weight(self, premise: Sequence[Part]) -> float:
        return float(sum(self.model.weights[p.factor] for p in premise if p.factor is not None))

    @cached_property
    def adjusting(self) -> list[tuple[Sides, float, int]]:
        """The rules that move predictions, with their adjustments and counts, largest first."""
        fitted, rows, found = self.model.fitted, self.design.training, []
        for effect in fitted.effects:
            if any(facet == THE_USER or facet[0] == "period" for facet in effect.family):
                continue
            adjustments = fitted.adjustments(effect, rows)
            shown = np.flatnonzero(abs(adjustments) > LEAST_SHOWN * (fitted.high - fitted.low))
            codes = np.column_stack([rows.codes(f)[effect.examples[shown]] for f in effect.family])
            for rule, own in zip(shown.tolist(), codes.tolist(), strict=True):
                figures = float(adjustments[rule]), int(effect.counts[rule])
                found.append((sides(self.design, rows, effect.family, own), *figures))
        return sorted(found, key=lambda rule: -abs(rule[1]))

    def table(self) -> pa.Table:
        names = self.design.pedigree.ontology.names
        premises = [[item_name(p.concept.term, names) for p in some] for some in self.premises]
        texts = {
            "label": pa.array(self.mined.rules.labels(), pa.string()),
            "premise": pa.array(premises, _TEXTS),
            "conclusion": pa.array([item_name(c.term, names) for c in self.products], pa.string()),
        }
        return pa.table(texts | self.figures)

    def extras(self) -> dict[str, pa.Table]:
        factors, entropies = self.design.factors, self.model.entropies
        weights = {
            "attribute": pa.array([factor.name for factor in factors], pa.string()),
            "question": pa.array([factor.question for factor in factors], pa.string()),
            "weight": self.model.weights,
            "entropy": entropies.given,
            "gain": entropies.of_choice - entropies.given,
        }
        adjustments = {
            "label": pa.array([str(rule) for rule, _, _ in self.adjusting], pa.string()),
            "adjustment": np.array([adjustment for _, adjustment, _ in self.adjusting]),
            "count": np.array([count for _, _, count in self.adjusting], np.int64),
        }
        return {
            "weights": pa.table(weights).sort_by([("weight", "descending")]),
            "adjustments": pa.table(adjustments),
        }

    def summary(self) -> str:
        design, rules, figures = self.design, self.mined.rules, self.figures
        lines = [
            f"{counted(len(design.rating), 'rating')} by {counted(len(design.users), 'user')} of "
            f"{counted(len(design.items), 'item')}, with "
            f"{counted(len(design.users.traits.concepts), 'trait')} of users and "
            f"{len(design.items.traits.concepts):,} of items.",
            weights_text(self.model),
            f"{counted(len(rules), 'rule')} of what is chosen.",
        ]
        best = [
            [label, f"{figures['count'][n]:,}", f"{figures['lift'][n]:.2f}"]
            for n, label in enumerate(rules.first(_SHOWN).labels())
        ]
        lines += [columns(["rule", "ratings", "lift"], best)] * bool(best)
        lines.append(f"{counted(len(self.adjusting), 'rule')} of how ratings move, for any user.")
        best = [[str(r), f"{n:,}", f"{change:+.2f}"] for r, change, n in self.adjusting[:_SHOWN]]
        lines += [columns(["rule", "ratings", "adjustment"], best)] * bool(best)
        return "\n".join(lines)

    def graph(self, most: int | None = None) -> Graph:
        settings = self.model.settings.model_dump(mode="json")
        run = run_iri("ratings", self.identity, settings)
        tables = [self._weights(), self._context_rules(most), self._rating_rules(most)]
        caps = [
            *self.mined.rules.account.caps,
            *cut_note(len(tables[1].subjects), len(self.products), "context rules"),
            *cut_note(len(tables[2].subjects), len(self.adjusting), "rating rules"),
        ]
        users = len(self.design.users)
        head = run_triples(run, "ratings", users, settings, caps, ["ontology"], self.identity)
        return Graph(list(head), [generated(table, run) for table in tables])

    def _weights(self) -> Descriptions:
        factors = self.design.factors
        subjects = [
            "urn:ontomine:attribute:" + digest(self.identity, f.question, f.name) for f in factors
        ]
        described: dict[str, Column] = {
            LABEL: [(Literal(factor.name),) for factor in factors],
            MINE + "question": [(CTX + factor.question.title(),) for factor in factors],
            MINE + "contextValue": [tuple(c.term for c in factor.concepts) for factor in factors],
            MINE + "contextWeight": self.model.weights,
            MINE + "conditionalEntropy": self.model.entropies.given,
        }
        return Descriptions(MINE + "ContextAttribute", subjects, described)

    def _context_rules(self, most: int | None) -> Descriptions:
        premises, products = self.premises[:most], self.products[:most]

        def terms(*kinds: str) -> list[tuple[Term, ...]]:
            return [tuple(p.concept.term for p in some if p.kind in kinds) for some in premises]

        rules = [
            Sides(tuple(part.concept for part in some), product)
            for some, product in zip(premises, products, strict=True)
        ]
        described: dict[str, Column] = {
            f"{MINE}{k}Premise": terms(k) for k in (CONTEXT, USER, EFFECT)
        }
        described |= {property_of(name): column[:most] for name, column in self.figures.items()}
        return self._rules("ContextRule", rules, described)

    def _rating_rules(self, most: int | None) -> Descriptions:
        some = self.adjusting[:most]
        described: dict[str, Column] = {
            MINE + "adjustment": np.array([adjustment for _, adjustment, _ in some]),
            MINE + "count": np.array([count for _, _, count in some], np.int64),
        }
        return self._rules("RatingRule", [rule for rule, _, _ in some], described)

    def _rules(self, kind: str, rules: Sequence[Sides], more: dict[str, Column]) -> Descriptions:
        subjects = [
            rule_iri(self.identity, map(repr, rule.premise), repr(rule.conclusion), MINE + kind)
            for rule in rules
        ]
        described: dict[str, Column] = {
            LABEL: [(Literal(str(rule)),) for rule in rules],
            MINE + "premise": [tuple(c.term for c in rule.premise) for rule in rules],
            MINE + "conclusion": [(r.conclusion.term,) if r.conclusion else () for r in rules],
        }
        return Descriptions(MINE + kind, subjects, described | more)


def generated(table: Descriptions, run: str) -> Descriptions:
    origin = {PROV + "wasGeneratedBy": [(run,)] * len(table.subjects)}
    return Descriptions(table.type, table.subjects, {**table.columns, **origin})
