"""Ratings as numbers: users, items, their traits and the context, learnt from the training rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations as pairs_of
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ontomine.base.terms import Literal, Term
from ontomine.cases.bits import Rows
from ontomine.cases.event_times import SECOND
from ontomine.cases.events import Events
from ontomine.recommending.ratings.concepts import Concept, Factor, Lifted, combinations
from ontomine.recommending.ratings.effects import Keys
from ontomine.recommending.ratings.pedigree import Pedigree, factors
from ontomine.recommending.ratings.settings import Choice
from ontomine.recommending.ratings.traits import Describer, Extents, Traits, of_owners

# A facet is a kind and a number: ("context", 0) is the first factor, ("group", 2) a layer of item
# traits, ("profile", 1) one of user traits, and ("period", 60) the minute. A family crosses some.
Facet = tuple[str, int]
Family = tuple[Facet, ...]
USER, ITEM = ("user", 0), ("item", 0)
PERIODS = {1: "second", 60: "minute", 3600: "hour", 86_400: "day", 30 * 86_400: "30 days"}
WIDEST_LAYERS = 3  # of each side, for rules with both a user's and an item's trait
MOST_PAIRED = 6  # factors; the ones with most weight are also taken two at a time
_MIX = np.int64(0x5851F42D4C957F2D)


@dataclass(frozen=True)
class Owners:
    """The users or the items of some rows. Those of the training rows come first."""

    codes: Rows
    terms: Sequence[Any]
    traits: sparse.csr_array
    layers: Sequence[Rows]


@dataclass(frozen=True)
class Encoded:
    users: Owners
    items: Owners
    context: Sequence[Rows]
    seconds: NDArray[np.int64]  # on the zone's clocks, from the year 1; -1 where unknown

    def __len__(self) -> int:
        return len(self.seconds)

    def codes(self, facet: Facet) -> NDArray[np.integer]:
        kind, number = facet
        if kind == "context":
            return self.context[number]
        if kind == "period":
            return self.seconds // number
        owners = self.users if kind in ("user", "profile") else self.items
        return owners.codes if facet in (USER, ITEM) else owners.layers[number].take(owners.codes)

    def keys(self, family: Family) -> Keys:
        """A 63-bit hash of each row's combination, or -1 where a part is unknown."""
        keys, least = np.zeros(len(self), np.int64), np.zeros(len(self), np.int64)
        for codes in map(self.codes, family):
            keys += codes
            keys *= _MIX
            least |= codes
        return keys & np.iinfo(np.int64).max | least >> 63


class Roster:
    """The rated users or items, and their traits."""

    def __init__(
        self,
        codes: Rows,
        terms: Sequence[Any],
        describe: Callable[[Sequence[Any]], Extents],
        lifted: Lifted,
        asked: Sequence[Factor],
    ) -> None:
        codes_by_use, examples = combinations([codes], len(codes))
        self.terms = [terms[code] for code in codes[examples].tolist()]
        self._describe, size = describe, len(self.terms)
        own = {f: of_owners(f.concepts, f.codes(lifted), codes_by_use, size) for f in asked}
        # A column that never differs between the rows of one user describes the user.
        self.factors = [factor for factor, extents in own.items() if extents is not None]
        extents = dict(describe(self.terms))
        for some in filter(None, own.values()):
            extents |= some
        self.traits = Traits(extents, size)
        self.training = self._owners(codes_by_use, self.terms, self.traits.known)

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def number(self) -> dict[Any, int]:
        return {term: number for number, term in enumerate(self.terms)}

    def encode(self, codes: Rows, terms: Sequence[Any], lifted: Lifted) -> Owners:
        """A stranger counts once for each description, so that no row affects another."""
        numbers = np.array([self.number.get(term, -1) for term in terms], np.int32)[codes]
        new = np.flatnonzero(numbers < 0)
        described = [factor.codes(lifted)[new] for factor in self.factors]
        kinds, examples = combinations([codes[new], *described], len(new))
        numbers[new] = len(self) + kinds
        strangers = [terms[code] for code in codes[new[examples]].tolist()]
        extents = dict(self._describe(strangers))
        for factor, values in zip(self.factors, described, strict=True):
            extents |= of_owners(factor.concepts, values, kinds, len(examples)) or {}
        traits = sparse.vstack([self.traits.known, self.traits.matrix(extents, len(examples))])
        return self._owners(numbers, [*self.terms, *strangers], traits.tocsr())

    def _owners(self, codes: Rows, terms: Sequence[Any], traits: sparse.csr_array) -> Owners:
        return Owners(codes, terms, traits, list(self.traits.layer_codes(traits)))


class Design:
    def __init__(self, events: Events, pedigree: Pedigree, describer: Describer) -> None:
        assert events.rating is not None
        self.events, self.rating, self.pedigree = events, events.rating, pedigree
        self.bands = pedigree.bands(events)
        lifted = pedigree.circumstances(events, self.bands)
        found = factors(lifted)
        who, what = ([f for f in found if f.question == asked] for asked in ("who", "what"))
        ids = events.subscriber.names.to_pylist()
        self.users = Roster(events.subscriber.codes, ids, describer.users, lifted, who)
        self.items = Roster(events.item.codes, events.terms, describer.items, lifted, what)
        self.factors = [f for f in found if f not in self.users.factors + self.items.factors]
        context = [factor.codes(lifted) for factor in self.factors]
        self.training = Encoded(self.users.training, self.items.training, context, _seconds(events))

    def encode(self, events: Events) -> Encoded:
        """Other rows. Their ratings are not looked at. A blank user or item is a stranger."""
        lifted = self.pedigree.circumstances(events, self.bands)
        ids = [*events.subscriber.names.to_pylist(), ""]
        return Encoded(
            self.users.encode(events.subscriber.codes, ids, lifted),
            self.items.encode(events.item.codes, [*events.terms, Literal("")], lifted),
            [factor.codes(lifted) for factor in self.factors],
            _seconds(events),
        )

    def choices(self, choice: Choice) -> Rows:
        """What the entropies are of. A class is all of an item's traits together."""
        items = self.training.items
        kinds = [layer[items.codes] for layer in items.layers] or [items.codes]
        columns: dict[Choice, Sequence[NDArray[np.integer]]] = {
            "item": [items.codes],
            "class": kinds,
            "rating": [np.unique(self.rating, return_inverse=True)[1]],
            "verdict": [*kinds, (self.rating > self.rating.mean()).astype(np.int32)],
        }
        return combinations(columns[choice], len(self.rating))[0]

    def families(self, weights: Sequence[float]) -> Iterator[Family]:
        """Of context rules: the general before the particular, so that it gets the credit."""
        context = [("context", int(n)) for n in np.argsort(np.negative(weights), kind="stable")]
        groups = [("group", n) for n in range(len(self.items.traits.layers))]
        profiles = [("profile", n) for n in range(len(self.users.traits.layers))]
        twos = list(pairs_of(context[:MOST_PAIRED], 2))
        if (
            self.training.seconds >= 0
        ).any():  # first, or one sitting's mood would pass for a habit
            yield from ((("period", span), USER) for span in reversed(PERIODS))
            yield from ((("period", span), ITEM) for span in list(PERIODS)[-2:])
        context.sort(key=lambda facet: len(self.factors[facet[1]].concepts))
        yield from ((c,) for c in context)
        yield from ((c, trait) for c in context for trait in groups + profiles)
        yield from twos
        for profile in profiles[:WIDEST_LAYERS]:
            yield from ((c, profile, group) for c in context for group in groups[:WIDEST_LAYERS])
        yield from ((c, owner) for c in context for owner in (USER, ITEM))
        yield from ((c, USER, trait) for c in context for trait in (*groups[:WIDEST_LAYERS], ITEM))
        yield from ((*two, USER) for two in twos if len(context) > 2)
        if len(context) > 1:
            yield from ((*context, owner) for owner in (USER, ITEM))

    def concept(self, rows: Encoded, facet: Facet, code: int) -> Concept:
        kind, number = facet
        if kind == "context":
            return self.factors[number].concepts[code]
        if kind in ("profile", "group"):
            return (self.users if kind == "profile" else self.items).traits.concepts[code]
        if kind == "item":
            return self.item(rows.items.terms[code])
        label = "this user" if kind == "user" else f"the same {PERIODS[number]}"
        return Concept(Literal(label), label)

    def item(self, term: Term) -> Concept:
        names = self.pedigree.ontology.names
        return Concept(term, term.lexical if isinstance(term, Literal) else names.label(term))


def _seconds(events: Events) -> NDArray[np.int64]:
    if events.times is None or not events.times.dated:
        return np.full(len(events), -1)
    since_year_one = events.times.local().view(np.int64) // SECOND + 719_162 * 86_400
    return np.where(events.times.known, since_year_one, -1)
