"""Which classes and individuals the [signature] section names, and the role of each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ontomine.base.errors import InputError
from ontomine.base.terms import TYPE, is_blank
from ontomine.ontology import axioms as owl
from ontomine.ontology.signature import Attribute, Role, SignatureSettings
from ontomine.reasoning.catalogue import Catalogue, solve_each
from ontomine.reasoning.concepts import conjuncts
from ontomine.reasoning.contradictions import InconsistentError, impossible, listing
from ontomine.reasoning.graphs import reach
from ontomine.reasoning.solver import Solver

_KEYS = {Role.OFFER: "offers", Role.FEATURE: "features", Role.INTEREST: "interests",
         Role.BEHAVIOUR: "behaviour"}  # fmt: skip


@dataclass
class Roles:
    attributes: tuple[Attribute, ...]
    groups: dict[str, list[str]]  # the offers in each class of offers, the roots among them
    linked: list[str]  # the offers that are individuals
    related: set[str]  # the classes above and below the subscriber class
    possible: list[str]  # the classes that a subscriber can be in
    everyone: set[str]  # those that every subscriber is stated to be in
    unsatisfiable: list[str]


class Taxonomy:
    """What follows from being in each class."""

    def __init__(self, catalogue: Catalogue, subscriber: str) -> None:
        self.rules, self.subscriber = catalogue.rules, subscriber
        self.classes = sorted(catalogue.ontology.classes - {owl.THING, owl.NOTHING})
        self.theory = catalogue.theory((TYPE, name) for name in self.classes)

    def above(
        self, premises: Sequence[Iterable[str]], among: Sequence[str]
    ) -> list[set[str] | None]:
        """None where no individual outside the catalogue can be in all classes of the premise."""
        theory = self.theory
        solver = Solver(theory, [theory.atom(self.rules.recognised[name]) for name in among])
        rows = [[theory.inputs[TYPE, c] for c in premise if c != owl.THING] for premise in premises]
        return [
            None if found is None else {among[number] for number in found}
            for found, _ in solve_each(solver, rows)
        ]


def find_roles(catalogue: Catalogue, settings: SignatureSettings, subscriber: str | None) -> Roles:
    ontology, members, short = catalogue.ontology, catalogue.members, catalogue.ontology.names.short
    roots = {r: role for role, key in _KEYS.items() for r in named(catalogue, settings, key)}
    who = subscriber or owl.THING
    taxonomy = Taxonomy(catalogue, who)
    classes = taxonomy.classes
    premises = [*([name] for name in classes), *([name, who] for name in classes), [who]]
    *found, of_subscribers = taxonomy.above(premises, [*roots, who])
    if of_subscribers is None and subscriber:
        (axioms,) = impossible(ontology, [who])
        raise InconsistentError(
            f"The ontology is inconsistent with there being any {short(who)}. Correct or remove "
            f"one of these axioms:\n{listing(axioms or (), ontology.names)}"
        )
    above = dict(zip(classes, found, strict=False))
    possible = [
        c for c, both in zip(classes, found[len(classes) :], strict=True) if both is not None
    ]
    stated = _Stated(ontology.axioms, who)
    everyone, placed = set(stated.above(who)), stated.roles(roots)
    role = _entailed(taxonomy, placed, roots, above, (of_subscribers or set()) - {who})
    role = {c: r for c, r in role.items() if c in above and c not in roots and c not in everyone}

    offer_roots = [root for root in roots if roots[root] == Role.OFFER]
    by_class = [
        r for r in offer_roots if (who in (above[r] or ()) and subscriber) or not members.get(r)
    ]
    by_link = [root for root in offer_roots if root not in by_class]
    listed = {name for root in by_link for name in members[root] if not is_blank(name)}
    linked = [name for name in sorted(listed) if _first_name(catalogue, name)]
    groups = {root: sorted(members[root].intersection(linked)) for root in by_link}
    kept, allowed = {}, set(possible)
    for name in classes:
        # A class that lists its members admits nobody else, so nothing is known to be above it.
        closed = above[name] is None and members.get(name) and members[name] <= listed
        if name not in roots and (closed or not (above[name] or set()).isdisjoint(by_link)):
            if role.get(name, Role.OFFER) == Role.OFFER and listed & members.get(name, set()):
                groups[name], kept[name] = sorted(members[name].intersection(linked)), Role.GROUP
            if role.get(name) == Role.OFFER:
                continue
        if name in role and name in allowed:
            kept[name] = role[name]
    held = [name for name in kept if kept[name] == Role.OFFER]
    universal = sorted(c for c in everyone - {*roots} if placed.get(c) == Role.OFFER)
    for name, offers in _leaves(taxonomy, held, [*by_class, *universal]).items():
        # A service that needs a plan is entailed to be under Plan, but is not one of the plans.
        below = set(stated.below(name)).intersection(offers)
        groups[name] = [o for o in offers if not below or o in below or o not in placed]
        if name in kept:
            kept[name] = Role.GROUP
    kept |= dict.fromkeys(linked, Role.OFFER)

    for root, given in roots.items():
        under = (c for c in kept if root in (above.get(c) or ()))
        if not groups.get(root) and (given == Role.OFFER or not any(under)):
            what = "individuals or subclasses" if given == Role.OFFER else "subclasses"
            raise InputError(
                f"[signature] {_KEYS[given]}: {short(root)} has no {what} that a subscriber can "
                "have. Name the class above those that you want."
            )
    order = {each: number for number, each in enumerate(Role)}
    ordered = sorted(kept, key=lambda name: (order[kept[name]], name))
    attributes = tuple(Attribute(iri, kept[iri], ontology.names.label(iri)) for iri in ordered)
    related = {c for c in classes if who in (above[c] or ())} | everyone
    empty = [c for c in classes if above[c] is None and not members.get(c)]
    empty += [c for c in role if c not in allowed and role[c] != Role.OFFER and c not in empty]
    return Roles(attributes, groups, linked, related, possible, everyone, sorted(empty))


def _entailed(
    taxonomy: Taxonomy,
    stated: dict[str, Role],
    roots: dict[str, Role],
    above: Mapping[str, set[str] | None],
    universal: set[str],
) -> dict[str, Role]:
    """The stated roles, and for other classes that of the first root that they entail.

    A covering axiom can put every subscriber under a root. Then a class must entail one below it.
    """
    role, unplaced = dict(stated), [name for name in above if name not in stated]
    marks = {root: given for root, given in roots.items() if root not in universal}
    found = [above[name] for name in unplaced]
    if covered := {roots[root] for root in universal & roots.keys()}:
        below = [c for c in stated if c in above and stated[c] in covered]
        (everyones,) = taxonomy.above([[taxonomy.subscriber]], below)
        marks |= {c: stated[c] for c in below if c not in (everyones or ())}
        found = taxonomy.above([[name] for name in unplaced], list(marks))
    for name, wider in zip(unplaced, found, strict=True):
        if under := [given for mark, given in marks.items() if mark in (wider or ())]:
            role[name] = under[0]
    return role


def named(catalogue: Catalogue, settings: SignatureSettings, key: str) -> Iterator[str]:
    for name in getattr(settings, key) or ():
        try:
            iri = catalogue.ontology.resolve(name)
        except InputError as error:
            raise InputError(f"[signature] {key}: {error.message}") from None
        if iri not in catalogue.ontology.classes or iri in (owl.THING, owl.NOTHING):
            raise InputError(f"[signature] {key}: {name} is not a class of the ontology. Name one.")
        yield iri


def _first_name(catalogue: Catalogue, name: str) -> bool:
    """Of the names that owl:sameAs joins, the offer is the one that most is said about."""
    aliases = catalogue.aliases.get(catalogue.rules.same.find(name))
    return not aliases or name == aliases[0]


def _leaves(taxonomy: Taxonomy, classes: list[str], roots: list[str]) -> dict[str, list[str]]:
    """Where offers are classes: each class that has others below it, with the lowest of those."""
    if not classes:
        return {}
    found = taxonomy.above([[name] for name in classes], [*classes, *roots])
    above = {name: wider or set() for name, wider in zip(classes, found, strict=True)}
    inner = {c for name in classes for c in above[name] if name not in above.get(c, ())}
    groups = defaultdict(list)
    for name in (name for name in classes if name not in inner):
        for group in above[name] & inner:
            groups[group].append(name)
    return groups


class _Stated:
    """The class hierarchy as it is written. Nothing passes down through the subscriber class."""

    def __init__(self, axioms: Iterable[owl.Axiom], subscriber: str) -> None:
        self._below: dict[str, list[str]] = defaultdict(list)
        self._above: dict[str, list[str]] = defaultdict(list)
        for axiom in axioms:
            pairs: Iterable[tuple[owl.Expression, owl.Expression]] = ()
            if isinstance(axiom, owl.SubClassOf):
                pairs = ((axiom.narrow, wide) for wide in conjuncts(axiom.wide))
            elif isinstance(axiom, owl.DisjointUnion):
                pairs = ((part, axiom.whole) for part in axiom.operands)
            for narrow, wide in pairs:
                if isinstance(narrow, str) and isinstance(wide, str):
                    self._below[wide] += [narrow] * (narrow != subscriber)
                    self._above[narrow].append(wide)

    def above(self, name: str) -> list[str]:
        return reach([name], self._above.get)

    def below(self, name: str) -> list[str]:
        return reach([name], self._below.get)

    def roles(self, roots: dict[str, Role]) -> dict[str, Role]:
        """Offers come first, since they are stated to have features. Else the nearest root wins."""
        role = dict(roots)
        offers = [root for root in roots if roots[root] == Role.OFFER]
        for pending in (offers, [root for root in roots if root not in offers]):
            for name in pending:
                for narrow in self._below.get(name, ()):
                    if narrow not in role:
                        role[narrow] = role[name]
                        pending.append(narrow)
        return role
