"""What a broken constraint says: a sentence for people, and statements for a SHACL report."""

from collections.abc import Iterator
from itertools import count

from ontomine.base import xsd
from ontomine.base.terms import RDF, SH, Literal, Names, Term, Triple, is_blank, local_name
from ontomine.base.text import listed
from ontomine.cases.findings import Cause
from ontomine.shapes import model
from ontomine.shapes.model import Constraint, Path, Shape

RESULT = "_:result"  # blank nodes that start so are made anew for each result
_DEMANDS = {
    "class": "must be an instance of {}",
    "datatype": "must be a well-formed {}",
    "nodeKind": "must be of the kind {}",
    "minCount": "must have at least {}",
    "maxCount": "must have at most {}",
    "minExclusive": "must be more than {}",
    "minInclusive": "must be at least {}",
    "maxExclusive": "must be less than {}",
    "maxInclusive": "must be at most {}",
    "minLength": "must have a length of at least {}",
    "maxLength": "must have a length of at most {}",
    "pattern": "must match {}",
    "languageIn": "must be in one of the languages {}",
    "uniqueLang": "must have at most one value in each language",
    "equals": "must have the same values as {}",
    "disjoint": "must share no value with {}",
    "lessThan": "must be less than {}",
    "lessThanOrEquals": "must be at most {}",
    "in": "must be one of {}",
    "hasValue": "must include {}",
    "closed": "is not allowed by a closed shape",
    "node": "must conform to {shapes}",
    "not": "must not conform to {shapes}",
    "and": "must conform to all of {shapes}",
    "or": "must conform to at least one of {shapes}",
    "xone": "must conform to exactly one of {shapes}",
    "qualifiedMinCount": "must have at least {} conforming to {shapes}",
    "qualifiedMaxCount": "must have at most {} conforming to {shapes}",
    model.DELEGATED: "must meet its constraints",
}


def term_text(term: Term, names: Names) -> str:
    if isinstance(term, str):
        return "a blank node" if is_blank(term) else names.short(term)
    if term.datatype in (*xsd.NUMBERS, *xsd.INSTANTS) and xsd.value_of(term) is not None:
        return term.lexical
    return f'"{term.lexical}"' + (f"@{term.language}" if term.language else "")


def path_text(path: Path, names: Names) -> str:
    """As SPARQL writes it."""
    if isinstance(path, str):
        return names.short(path)
    members = [
        path_text(m, names) if isinstance(m, str) else f"({path_text(m, names)})"
        for m in path.members
    ]
    if path.kind in model.REPEATS:
        return members[0] + model.REPEATS[path.kind]
    if path.kind == model.INVERSE:
        return "^" + members[0]
    return ("/" if path.kind == model.SEQUENCE else "|").join(members)


def shape_text(shape: Shape, names: Names, depth: int = 0) -> str:
    """A shape's name or, if it has none, what it demands."""
    if not is_blank(shape.node):
        return names.short(shape.node)
    if depth > 2:
        return "[…]"
    demands = listed([_demand(c, names, depth + 1) for c in shape.constraints], 3)
    return f"[{demands}]" if shape.path is None else f"[{path_text(shape.path, names)} {demands}]"


def _demand(constraint: Constraint, names: Names, depth: int = 0) -> str:
    kind, argument = constraint.kind, constraint.argument
    shown = constraint.shapes[: 1 if kind in model.QUALIFIED else None]
    shapes = listed([shape_text(shape, names, depth) for shape in shown], 4)
    if kind == "property":
        return shapes.removeprefix("[").removesuffix("]")
    if kind.endswith("Count"):
        argument = f"{argument} value{'' if argument == 1 else 's'}"
    elif kind == "in":
        argument = listed([term_text(member, names) for member in argument])
    elif kind in ("nodeKind", "languageIn"):
        argument = (" or " if kind == "nodeKind" else ", ").join(argument)
    elif kind == "pattern":
        argument = argument.written
    elif isinstance(argument, Term):
        argument = term_text(argument, names)
    return _DEMANDS[kind].format(argument, shapes=shapes)


def preferred(messages: tuple[Literal, ...]) -> str:
    """The message without a language, else the English one, else the first; empty if none."""
    ranked = sorted(messages, key=lambda m: (m.language != "", not m.language.startswith("en")))
    return ranked[0].lexical if ranked else ""


def broken(shape: Shape, constraint: Constraint, path: Path | None, names: Names) -> Cause:
    subject = "The node" if path is None else path_text(path, names)
    sentence = f"{subject} {_demand(constraint, names)}."
    return cause(shape, constraint.component, path, sentence)


def cause(shape: Shape, component: str, path: Path | None, sentence: str, *more: Triple) -> Cause:
    statements: list[Triple] = [
        (RESULT, SH + "resultSeverity", shape.severity),
        (RESULT, SH + "sourceShape", shape.node),
        (RESULT, SH + "sourceConstraintComponent", component),
        *((RESULT, SH + "resultMessage", m) for m in shape.messages or [Literal(sentence)]),
        *more,
    ]
    if path is not None:
        statements.append((RESULT, SH + "resultPath", _written(path, statements, count())))
    own = preferred(shape.messages)
    # A severity of the user's own is treated as the gravest.
    mild = shape.severity in (SH + "Warning", SH + "Info")
    return Cause(
        f"{own} ({sentence.removesuffix('.')})" if own else sentence,
        local_name(shape.severity) if mild else "Violation",
        "shape",
        tuple(dict.fromkeys(model.properties(path))),
        tuple(statements),
    )


def _written(path: Path, triples: list[Triple], numbers: Iterator[int]) -> str:
    """The path's node, once its triples are added."""
    if isinstance(path, str):
        return path
    members = [_written(member, triples, numbers) for member in path.members]
    inner = members[0] if members else ""
    if path.kind in (model.SEQUENCE, model.ALTERNATIVE):
        inner = RDF + "nil"
        for member in reversed(members):
            cell = f"{RESULT}p{next(numbers)}"
            triples += [(cell, RDF + "first", member), (cell, RDF + "rest", inner)]
            inner = cell
    if path.kind == model.SEQUENCE:
        return inner
    triples.append((f"{RESULT}p{next(numbers)}", SH + path.kind, inner))
    return triples[-1][0]
