"""From the triples of a shapes graph to shapes. An ill-formed shape is refused, by name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ontomine.base import xsd
from ontomine.base.errors import InputError, LimitError, suggest
from ontomine.base.terms import OWL, RDF, RDFS, SH, TYPE, Literal, Names, Term, Triple, is_blank
from ontomine.shapes import model
from ontomine.shapes.graph import Graph
from ontomine.shapes.model import DELEGATED, Constraint, Path, Route, Shape, Target
from ontomine.shapes.patterns import pattern
from ontomine.shapes.terms import order_key
from ontomine.shapes.wording import term_text

MAX_NESTING = 50  # of shapes in shapes, and of paths in paths
TARGETS = ("targetClass", "targetNode", "targetSubjectsOf", "targetObjectsOf")
_DESCRIPTIVE = (
    "path", "severity", "message", "deactivated", "sparql", "name", "description", "order", "group",
    "defaultValue", "optional", "prefixes", "declare", "rule", "labelTemplate", "parameter",
    "validator", "nodeValidator", "propertyValidator", "select", "ask",
)  # fmt: skip
_KNOWN = frozenset({*TARGETS, *model.CORE_PARAMETERS, *_DESCRIPTIVE})
_EXTENSIONS = ("target", "expression", "js", "values")
_NEED_A_PATH = ("minCount", "maxCount", "uniqueLang", "lessThan", "lessThanOrEquals")
_COUNTS = ("minCount", "maxCount", "minLength", "maxLength", *model.QUALIFIED)
_SINGLE = (*_COUNTS, *model.RANGES, "datatype", "nodeKind", "in", "languageIn", "uniqueLang")
_NODE_KINDS = (
    "IRI",
    "Literal",
    "BlankNode",
    "BlankNodeOrIRI",
    "BlankNodeOrLiteral",
    "IRIOrLiteral",
)
_TRUE = Literal("true", xsd.BOOLEAN)


class ShapesGraph:
    """`targeting` are the active shapes that have targets, and `idle` those that nothing uses."""

    def __init__(self, triples: Sequence[Triple], names: Names) -> None:
        self.triples, self.names = triples, names
        self.about: dict[str, dict[str, list[Term]]] = {}
        self.parents: dict[Term, list[str]] = defaultdict(list)
        for subject, property, value in dict.fromkeys(triples):
            self.about.setdefault(subject, {}).setdefault(property, []).append(value)
            if property == SH + "property":
                self.parents[value].append(subject)
        hierarchy = Graph(triple for triple in triples if triple[1] == RDFS + "subClassOf")
        self._classes = hierarchy.subclasses(RDFS + "Class") | {OWL + "Class"}
        components = self._instances(hierarchy.subclasses(SH + "ConstraintComponent"))
        self._custom = [self._required(c) for c in components if not c.startswith(SH)]
        self.shapes: dict[str, Shape] = {}
        self._open: list[str] = []
        self._recursive: set[str] = set()
        self._heights: dict[str, int] = {}
        declared = self._instances(frozenset({SH + "NodeShape", SH + "PropertyShape"}))
        aimed = [
            n for n, said in self.about.items() if any(p.startswith(SH + "target") for p in said)
        ]
        roots = [self._shape(node) for node in dict.fromkeys([*aimed, *declared])]
        active = [shape for shape in roots if self._one(shape.node, "deactivated") != _TRUE]
        self.targeting = [shape for shape in active if shape.targets]
        mentioned = {value for _, _, value in triples}
        self.idle = [s for s in active if not s.targets and s.node not in mentioned]

    def values(self, node: Term, name: str) -> list[Term]:
        """What a node has for a property of the sh: namespace."""
        return self._said(node).get(SH + name, [])

    def _said(self, node: Term) -> dict[str, list[Term]]:
        return self.about.get(node, {}) if isinstance(node, str) else {}

    def _instances(self, classes: frozenset[Term]) -> list[str]:
        return [n for n, said in self.about.items() if not classes.isdisjoint(said.get(TYPE, ()))]

    def _required(self, component: str) -> set[Term]:
        """The parameters by which a shape uses a component that the shapes graph defines."""
        parameters = self.values(component, "parameter")
        needed = [p for p in parameters if _TRUE not in self.values(p, "optional")] or parameters
        return {path for parameter in needed for path in self.values(parameter, "path")}

    def _shape(self, node: Term) -> Shape:
        if not isinstance(node, str):
            raise self._error(f"has {self._text(node)} where a shape belongs. Name a shape.")
        if node in self._open:
            self._recursive.update(self._open[self._open.index(node) :])
            return Shape(node)
        if node not in self.shapes:
            self._open.append(node)
            self._limit(len(self._open))
            shape = self.shapes[node] = self._read(node)
            inner = (self._heights.get(s.node, 0) for c in shape.constraints for s in c.shapes)
            self._heights[node] = 1 + max(inner, default=0)
            self._limit(self._heights[node])
            self._open.pop()
        return self.shapes[node]

    def _read(self, node: str) -> Shape:
        if self._flag(node, "deactivated"):
            return Shape(node)
        self._check_spelling(node)
        written = self._one(node, "path")
        path = None if written is None else self._path(written, 0)
        if path is None and SH + "PropertyShape" in self._said(node).get(TYPE, ()):
            raise self._error("is a property shape without sh:path. Add one.")
        constraints = tuple(self._constraints(node, path))
        if node in self._recursive:
            constraints = (Constraint(DELEGATED),)
        severity = self._iri("severity", self._one(node, "severity") or SH + "Violation")
        messages = sorted(self._literal("message", m) for m in self.values(node, "message"))
        return Shape(node, path, constraints, tuple(self._targets(node)), severity, tuple(messages))

    def _check_spelling(self, node: str) -> None:
        for name in (p.removeprefix(SH) for p in self._said(node) if p.startswith(SH)):
            if name in _EXTENSIONS:
                remedy = "Say it with SHACL Core or sh:sparql."
                raise self._error(f"uses sh:{name}, an extension that is not supported. {remedy}")
            if name not in _KNOWN:
                remedy = suggest(f"sh:{name}", (f"sh:{known}" for known in _KNOWN))
                raise self._error(f"uses sh:{name}, which SHACL lacks.{remedy or ' Remove it.'}")

    def _targets(self, node: str) -> Iterator[Target]:
        for kind in TARGETS:
            for term in self.values(node, kind):
                yield Target(kind, term if kind == "targetNode" else self._iri(kind, term))
        if not self._classes.isdisjoint(self._said(node).get(TYPE, ())):
            yield Target("targetClass", node)

    def _constraints(self, node: str, path: Path | None) -> Iterator[Constraint]:
        said = self._said(node)
        left: list[str] = []
        for kind in (kind for kind in model.CORE_PARAMETERS if SH + kind in said):
            if path is None and kind in _NEED_A_PATH:
                raise self._error(f"has sh:{kind} but no sh:path. Move it to a property shape.")
            if kind in _SINGLE:
                self._one(node, kind)
            for value in said[SH + kind]:
                if kind in model.RANGES and not order_key(self._literal(kind, value)):
                    left.append(kind)  # such as a duration
                elif constraint := self._constraint(node, kind, value):
                    yield constraint
        if left or SH + "sparql" in said or any(c and c <= said.keys() for c in self._custom):
            yield Constraint(DELEGATED, tuple(left))

    def _constraint(self, node: str, kind: str, value: Term) -> Constraint | None:
        if kind in ("node", "not", "property"):
            if kind == "property" and not self.values(value, "path"):
                if _TRUE in self.values(value, "deactivated"):
                    return None
                raise self._error(
                    f"has a sh:property, {self._text(value)}, with no sh:path. Add one."
                )
            return Constraint(kind, shapes=(self._shape(value),))
        if kind in model.LOGICAL:
            return Constraint(kind, shapes=tuple(map(self._shape, self._list(kind, value))))
        if kind in model.QUALIFIED:
            shapes = tuple(map(self._shape, self._qualifiers(node)))
            return Constraint(kind, self._count(kind, value), shapes) if shapes else None
        if kind in ("uniqueLang", "closed") and not self._flag(node, kind):
            return None
        argument = self._argument(node, kind, value)
        return None if argument is None else Constraint(kind, argument)

    def _argument(self, node: str, kind: str, value: Term) -> Any:
        """None for a parameter that only goes with another."""
        if kind in _COUNTS:
            return self._count(kind, value)
        if kind in ("class", "datatype", *model.PAIRS):
            return self._iri(kind, value)
        if kind == "in":
            return dict.fromkeys(self._list(kind, value))
        if kind == "languageIn":
            return tuple(self._literal(kind, tag).lexical for tag in self._list(kind, value))
        if kind == "nodeKind":
            if value not in [SH + name for name in _NODE_KINDS]:
                raise self._expected(kind, value, "one of sh:" + ", sh:".join(_NODE_KINDS))
            return str(value).removeprefix(SH).split("Or")
        if kind == "pattern":
            flags = self._literal("flags", self._one(node, "flags") or Literal(""))
            try:
                return pattern(self._literal(kind, value).lexical, flags.lexical)
            except re.error as error:
                raise self._expected(kind, value, f"a regular expression ({error.msg})") from None
        if kind == "closed":
            ignored = self._list("ignoredProperties", self._one(node, "ignoredProperties"))
            shapes = self.values(node, "property")
            return frozenset([*ignored, *(p for s in shapes for p in self.values(s, "path"))])
        return value if kind in ("hasValue", "uniqueLang", *model.RANGES) else None

    def _qualifiers(self, node: str) -> list[Term]:
        own = self._one(node, "qualifiedValueShape")
        found = [] if own is None else [own]
        if found and self._flag(node, "qualifiedValueShapesDisjoint"):
            siblings = (s for parent in self.parents[node] for s in self.values(parent, "property"))
            found += [
                q for sibling in siblings for q in self.values(sibling, "qualifiedValueShape")
            ]
        return list(dict.fromkeys(found))

    def _path(self, node: Term, depth: int) -> Path:
        self._limit(depth)
        if not is_blank(node):
            return self._iri("path", node)
        kinds = [
            k for k in (model.INVERSE, model.ALTERNATIVE, *model.REPEATS) if self.values(node, k)
        ]
        if RDF + "first" in self._said(node):
            kind, members = model.SEQUENCE, self._list("path", node)
        elif len(kinds) == 1:
            kind, members = kinds[0], [self._one(node, kinds[0]) or ""]
            members = self._list(kind, members[0]) if kind == model.ALTERNATIVE else members
        else:
            raise self._expected("path", node, "a property, a list, or one kind of SHACL path")
        return Route(kind, tuple(self._path(member, depth + 1) for member in members))

    def _list(self, name: str, head: Term | None) -> list[Term]:
        members: dict[Term, Term] = {}
        cell = head
        while cell is not None and cell != RDF + "nil":
            first, rest = (self._said(cell).get(RDF + part, []) for part in ("first", "rest"))
            if len(first) != 1 or len(rest) != 1 or cell in members:
                raise self._expected(name, cell, "a list, written ( a b )")
            members[cell], cell = first[0], rest[0]
        return list(members.values())

    def _one(self, node: Term, name: str) -> Term | None:
        found = self.values(node, name)
        if len(found) > 1:
            raise self._error(f"has {len(found)} values for sh:{name}. Keep one.", node)
        return found[0] if found else None

    def _flag(self, node: str, name: str) -> bool:
        value = self._one(node, name)
        if value is not None and not (isinstance(value, Literal) and value.datatype == xsd.BOOLEAN):
            raise self._expected(name, value, "true or false, without quotes")
        return value == _TRUE  # SHACL does not take "1" for true

    def _count(self, name: str, value: Term) -> int:
        whole = isinstance(value, Literal) and value.datatype in xsd.INTEGERS
        number = xsd.value_of(self._literal(name, value)) if whole else None
        if not isinstance(number, int) or number < 0:
            raise self._expected(name, value, "a whole number from 0 up, without quotes")
        return number

    def _iri(self, name: str, value: Term) -> str:
        if not isinstance(value, str) or is_blank(value):
            raise self._expected(name, value, "an IRI")
        return value

    def _literal(self, name: str, value: Term) -> Literal:
        if not isinstance(value, Literal) or xsd.value_of(value) is None:
            raise self._expected(name, value, "a well-formed literal")
        return value

    def _limit(self, depth: int) -> None:
        if depth > MAX_NESTING:
            problem = f"nests more than {MAX_NESTING} deep, or has a path that contains itself."
            raise LimitError(self._error(f"{problem} Flatten it.").message)

    def _text(self, term: Term) -> str:
        return term_text(term, self.names)

    def _expected(self, name: str, value: Term, wanted: str) -> InputError:
        return self._error(f"has {self._text(value)} for sh:{name}. Give it {wanted}.")

    def _error(self, problem: str, node: Term = "_:") -> InputError:
        """A shape without a name is found by its path and by the named shape around it."""
        trail = self._open or [str(node)]
        named = [self._text(each) for each in trail if not is_blank(each)][-1:]
        paths = [p for each in trail for p in self.values(each, "path") if not is_blank(p)][-1:]
        if not is_blank(trail[-1]):
            return InputError(f"The shape {named[0]} {problem}")
        places = [f" for {self._text(path)}" for path in paths] + [f" in {name}" for name in named]
        return InputError(f"A shape{''.join(places)} {problem}")
