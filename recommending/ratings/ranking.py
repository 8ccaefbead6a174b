"""The best items for one user in one situation, with the rules behind each prediction."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ontomine.base import xsd
from ontomine.base.digest import digest
from ontomine.base.progress import counted
from ontomine.base.terms import LABEL, MINE, OWL, TYPE, Literal, Term, Triple
from ontomine.base.text import columns
from ontomine.cases.events import Coded, Events
from ontomine.mining.sequential.items import item_name
from ontomine.ontology.axioms import THING
from ontomine.recommending.ratings import reading
from ontomine.recommending.ratings.design import Design
from ontomine.recommending.ratings.fitted import matches
from ontomine.recommending.ratings.model import RatingModel
from ontomine.recommending.ratings.wording import sides, weights_text

LEAST_SHOWN = 0.005  # of the ratings' range; smaller adjustments are summed as "other rules"
_SCHEMA = pa.schema(
    {"subscriber": pa.string(), "rank": pa.int32(), "item": pa.string()}
    | dict.fromkeys(("prediction", "base", "adjustment"), pa.float64())
    | {"rules": pa.list_(pa.string()), "adjustments": pa.list_(pa.float64())}
    | {"weights": pa.list_(pa.float64())}
)


@dataclass(frozen=True)
class Reason:
    rule: str
    adjustment: float
    ratings: int | None = None  # 0 if the rule comes from like tastes alone
    weight: float | None = None  # of its context attributes together


class Ranking:
    def __init__(
        self,
        model: RatingModel,
        asked: Events,
        most: int,
        least: float | None,
        repeat: bool,
        barred: Collection[str],
        identity: str,
    ) -> None:
        """`asked` is one row with the user and the context. The user may not take the `barred`."""
        self.model, design, self.identity = model, model.design, identity
        self.user = "".join(asked.subscriber.names.to_pylist())
        candidates = _candidates(design, None if repeat else self.user)
        self.terms = [term for term in candidates if term not in barred]
        every = asked.select(np.zeros(len(self.terms), np.int32))
        item = Coded(np.arange(len(self.terms), dtype=np.int32), asked.item.names)
        self.rows = design.encode(replace(every, item=item, terms=self.terms))
        self.situation = design.encode(asked)
        self.notes = [*asked.notes, *reading.unknown(design, asked, self.situation, items=False)]
        if out := len(candidates) - len(self.terms):
            self.notes.append(f"Left out as held or not eligible: {counted(out, 'offer')}.")
        self.base, terms = model.fitted.parts(self.rows)
        self.adjustments = list(terms)
        self.total = sum(self.adjustments, self.base)
        self.prediction = self.total.clip(model.fitted.low, model.fitted.high)
        order = np.argsort(-self.total, kind="stable")
        self.best = (order if least is None else order[self.prediction[order] >= least])[:most]
        self.reasons = self._reasons()

    def _reasons(self) -> list[list[Reason]]:
        fitted, found = self.model.fitted, [list[Reason]() for _ in self.best]
        for effect, adjustment in zip(fitted.effects, self.adjustments, strict=True):
            counts = np.append(effect.counts, 0)[matches(effect, self.rows)]
            codes = [self.rows.codes(facet) for facet in effect.family]
            own = [self.model.weights[n] for kind, n in effect.family if kind == "context"]
            for reasons, row in zip(found, self.best.tolist(), strict=True):
                if abs(adjustment[row]) > LEAST_SHOWN * (fitted.high - fitted.low):
                    rule = sides(
                        self.model.design, self.rows, effect.family, [c[row] for c in codes]
                    )
                    weight = float(sum(own)) if own else None
                    reasons.append(Reason(str(rule), adjustment[row], int(counts[row]), weight))
        for reasons, row in zip(found, self.best.tolist(), strict=True):
            reasons.sort(key=lambda reason: -abs(reason.adjustment))
            rest = self.total[row] - self.base[row] - sum(r.adjustment for r in reasons)
            reasons += [Reason("other rules", rest)] * bool(abs(rest) > 1e-9)
        return found

    def table(self) -> pa.Table:
        names, best = self.model.design.pedigree.ontology.names, self.best
        cells = [
            [self.user] * len(best),
            range(1, len(best) + 1),
            [item_name(self.terms[row], names) for row in best],
            self.prediction[best],
            self.base[best],
            (self.total - self.base)[best],
            [[reason.rule for reason in some] for some in self.reasons],
            [[reason.adjustment for reason in some] for some in self.reasons],
            [[reason.weight for reason in some] for some in self.reasons],
        ]
        return pa.table(dict(zip(_SCHEMA.names, cells, strict=True)), schema=_SCHEMA)

    def text(self) -> str:
        lines = []
        for rank, (row, reasons) in enumerate(zip(self.best, self.reasons, strict=True), 1):
            label = self.model.design.item(self.terms[row]).label
            lines.append([f"{rank}", label, f"{self.prediction[row]:.2f}", "", ""])
            lines.append(["", "  base, from tastes and traits", f"{self.base[row]:.2f}", "", ""])
            for r in (r for r in reasons if r.ratings is not None or abs(r.adjustment) >= 0.005):
                weight = "" if r.weight is None else f"{r.weight:.2f}"
                count = "" if r.ratings is None else f"{r.ratings:,}"
                lines.append(["", f"  {r.rule}", f"{r.adjustment:+.2f}", count, weight])
        return (
            columns(["", "item and rules", "rating", "ratings", "weight"], lines) if lines else ""
        )

    def summary(self) -> str:
        now = [
            factor.concepts[codes[0]].label if codes[0] >= 0 else ""
            for factor, codes in zip(self.model.design.factors, self.situation.context, strict=True)
        ]
        head = f"The best {len(self.best):,} of {counted(len(self.terms), 'item')} for {self.user}."
        return "\n".join([*self.notes, head, weights_text(self.model, now)])

    def triples(self) -> Iterator[Triple]:
        asked = [self.user, [int(codes[0]) for codes in self.situation.context]]
        for rank, (row, reasons) in enumerate(zip(self.best, self.reasons, strict=True), 1):
            prediction = float(self.prediction[row])
            node = "urn:ontomine:rating:" + digest(self.identity, asked, rank, prediction)
            yield node, TYPE, MINE + "PredictedRating"
            yield node, MINE + "rater", Literal(self.user)
            yield node, MINE + "item", self.terms[row]
            yield node, MINE + "position", xsd.literal(rank)
            yield node, MINE + "prediction", xsd.literal(prediction)
            for number, reason in enumerate(reasons, 1):
                yield node, MINE + "adjustedBy", f"{node}:{number}"
                yield f"{node}:{number}", LABEL, Literal(reason.rule)
                yield f"{node}:{number}", MINE + "adjustment", xsd.literal(float(reason.adjustment))


def _candidates(design: Design, user: str | None) -> list[Term]:
    """The rated items and others of their classes, less the withdrawn and those `user` rated."""
    ontology, schema = design.pedigree.ontology, design.pedigree.schema
    terms: list[Term] = list(design.items.terms)
    kinds = {kind for term in terms if isinstance(term, str) for kind in schema.types(term)}
    terms += sorted(set().union(*map(schema.members, kinds - {THING})) - set(terms))
    rows = design.training
    own = set(rows.items.codes[rows.users.codes == design.users.number.get(user, -1)].tolist())

    def withdrawn(term: Term) -> bool:
        marks = ontology.annotation(term, OWL + "deprecated") if isinstance(term, str) else ()
        return any(isinstance(mark, Literal) and mark.lexical in ("true", "1") for mark in marks)

    return [term for n, term in enumerate(terms) if n not in own and not withdrawn(term)]
