"""An ontology's triples by subject, and errors that name a triple."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from ontomine.base.errors import InputError
from ontomine.base.terms import STANDARD_PREFIXES, TYPE, Names, Term, Triple, is_blank
from ontomine.ontology.manchester import render
from ontomine.ontology.reserved import FIRST, NIL, REST, SWRL

Locate = Callable[[Triple], object]  # the file that states a triple


class Graph:
    def __init__(
        self, triples: Iterable[Triple], prefixes: Mapping[str, str], locate: Locate | None = None
    ) -> None:
        self.triples = list(dict.fromkeys(triples))
        self.about: dict[Term, dict[str, list[Term]]] = {}
        self.by_predicate: dict[str, list[Triple]] = {}
        for triple in self.triples:
            subject, predicate, value = triple
            self.about.setdefault(subject, {}).setdefault(predicate, []).append(value)
            self.by_predicate.setdefault(predicate, []).append(triple)
        self.names = Names({**STANDARD_PREFIXES, "swrl": SWRL, **prefixes})
        self._locate = locate

    def values(self, subject: Term, predicate: str) -> Sequence[Term]:
        return self.about.get(subject, {}).get(predicate, ())

    def stating(self, *predicates: str) -> list[Triple]:
        return [triple for p in predicates for triple in self.by_predicate.get(p, ())]

    def instances(self, type: str) -> list[str]:
        return [subject for subject, _, value in self.stating(TYPE) if value == type]

    def one(self, subject: Term, predicate: str) -> Term:
        values = self.values(subject, predicate)
        if len(values) != 1:
            name = self.names.short(predicate)
            found = f"{len(values)} values of {name}" if values else f"no {name}"
            raise self.node_error(subject, f"has {found}. Give it exactly one.")
        return values[0]

    def members(self, head: Term) -> list[Term]:
        """The members of an RDF list."""
        cells: dict[Term, Term] = {}
        while head != NIL:
            if head in cells:
                raise self.node_error(head, "is a list that never ends. End it with rdf:nil.")
            if not self.values(head, FIRST):
                raise self.node_error(head, "should be a list. Write it as ( … ).")
            cells[head] = self.one(head, FIRST)
            head = self.one(head, REST)
        return list(cells.values())

    def error(
        self, triple: Triple, trouble: str, kind: type[InputError] = InputError
    ) -> InputError:
        statement = " ".join(self.show(term) for term in triple)
        return kind(f"In `{statement}`: {trouble}", self._locate and self._locate(triple))

    def node_error(
        self, node: Term, trouble: str, kind: type[InputError] = InputError
    ) -> InputError:
        """An error about a node, placed by the nearest triple that a person can search for."""
        users = {triple[2]: triple for triple in reversed(self.triples)}
        triple = users.pop(node, None) if node not in self.about or is_blank(node) else None
        while triple and is_blank(triple[0]) and triple[0] in users:
            triple = users.pop(triple[0])
        triple = triple or next(t for t in self.triples if t[0] == node)
        return self.error(triple, f"{self.show(node)} {trouble}", kind)

    def show(self, term: Term, depth: int = 2) -> str:
        """The term much as Turtle has it."""
        if not is_blank(term):
            return "a" if term == TYPE else render(term, self.names.short)
        about = self.about.get(term, {})
        if FIRST in about:
            return "( … )"
        if not depth:
            return "[ … ]"
        said = [(p, value) for p, values in about.items() for value in values][:5]
        return f"[ {' ; '.join(f'{self.show(p)} {self.show(v, depth - 1)}' for p, v in said)} ]"
