"""Items of domain knowledge: influence formulas, read from the ontology's annotations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ontomine.base.errors import InputError, suggest
from ontomine.base.terms import LABEL, MINE, Literal, Term, is_blank
from ontomine.mining.guha.columns import LEVELS, Columns
from ontomine.mining.guha.formulas import Basic, Column
from ontomine.mining.guha.settings import INFLUENCES

Block = tuple[int, int]  # the categories of the cause and of the effect
_PAIRS = {
    "raises": (("low", "low"), ("medium", "medium"), ("high", "high")),
    "lowers": (("low", "high"), ("high", "low")),
}
_MIRROR = {"low": "high", "high": "low"}
_LEVEL = {"no": "low", "yes": "high"}


class Scale(NamedTuple):
    """A column as one side of a belief. A class has the categories no and yes."""

    column: Column

    @property
    def size(self) -> int:
        return 2 if self.column.is_class else len(self.column.categories)

    @property
    def everything(self) -> int:
        return (1 << self.size) - 1

    def literal(self, mask: int) -> Basic:
        return (
            Basic(self.column, 1, mask == 2) if self.column.is_class else Basic(self.column, mask)
        )

    def categories(self) -> list[Basic]:
        return [self.literal(1 << number) for number in range(self.size)]


@dataclass(frozen=True, eq=False)
class Belief:
    label: str
    stated_by: str  # the subject of the annotation
    cause: Scale
    effect: Scale
    blocks: Sequence[Block]  # A(α) ≈ B(β) is atomic if α and β lie in one
    opposite: Sequence[Block]
    min_confidence: float = 0

    @property
    def is_boolean(self) -> bool:
        """φ →⁺ ψ or φ →⁻ ψ, which speak of lift."""
        return self.cause.column.is_class and self.effect.column.is_class


def levels(column: Column, columns: Columns) -> dict[str, int]:
    """The low, medium and high categories. Unless stated, two fifths at each end."""
    if column.is_class:
        return {"low": 1, "medium": 0, "high": 2}
    ontology, size = columns.ontology, len(column.categories)
    name, found = ontology.names.short(column.iri), dict.fromkeys(LEVELS, 0)
    for level in LEVELS:
        for given in ontology.annotation(column.iri, MINE + level):
            found[level] |= columns.categories(column, given, f"mine:{level} of {name}")
    low, medium, high = found.values()
    if low & medium or low & high or medium & high:
        raise InputError(
            "A category is in two of mine:low, mine:medium and mine:high. Choose one.", name
        )
    if not (low or high or column.ordered):
        remedy = "Annotate it with mine:order, or with mine:low and mine:high."
        raise InputError(
            f"A belief speaks of its low and high values, but it has no order. {remedy}", name
        )
    if column.ordered:
        end, taken = (2 * size + 2) // 5, low | medium | high
        low = low or ((1 << end) - 1) & ~taken
        high = high or ((1 << end) - 1) << size - end & ~taken
    return {"low": low, "medium": medium or column.everything & ~(low | high), "high": high}


def read_beliefs(columns: Columns) -> list[Belief]:
    beliefs = (x for subject in sorted(columns.ontology.annotations) for x in _of(subject, columns))
    return sorted(beliefs, key=lambda belief: belief.label)


def _of(subject: str, columns: Columns) -> Iterator[Belief]:
    ontology = columns.ontology
    said = ontology.annotations[subject]
    causes = said.get(MINE + "cause", ())
    effects = [(kind, x) for kind in INFLUENCES for x in said.get(MINE + kind, ())]
    if not (causes or effects):
        return
    place = ontology.names.short(subject)
    if not effects:
        raise InputError(
            "It has a mine:cause, but no effect. Add mine:raises or mine:lowers.", place
        )
    for kind, effect in effects:
        where = f"mine:{kind} of {place}"
        for cause in causes or [subject]:
            a, b = _scale(cause, columns, where), _scale(effect, columns, where)
            if a == b:
                raise InputError("The cause and the effect are the same. Change one.", where)
            label = formula(kind, a.column, b.column)
            if causes and said.get(LABEL):
                label = f"{ontology.names.label(subject)} ({label})"
            pairs = [_pair(text, place) for text in said.get(MINE + "pair", ())]
            blocks = _blocks(kind, pairs, a, b, columns)
            least = _confidence(said.get(MINE + "minConfidence", ()), place)
            yield Belief(label, "" if is_blank(subject) else subject, a, b, *blocks, least)


def formula(kind: str, cause: Column, effect: Column) -> str:
    """As Rauch writes it."""
    if kind in _PAIRS:
        ends = "⁺⁻" if effect.is_class else "↑↓"
        sign = ("→" if cause.is_class else "↑") + ends[kind == "lowers"]
    else:
        sign = "influences" if kind == "influences" else "is independent of"
    return f"{cause.label} {sign} {effect.label}"


def _scale(term: Term, columns: Columns, place: str) -> Scale:
    names = columns.ontology.names
    if isinstance(term, Literal):  # as Protégé saves what is typed into its first tab
        term = columns.ontology.resolve(term.lexical.strip(), place)
    if term not in columns.labels and not columns.is_property(term):
        near = suggest(names.short(term), map(names.short, columns.labels))
        problem = f"{names.short(term)} is no property, offer or class of subscribers."
        raise InputError(problem + (near or " Name one of those."), place)
    return Scale(columns.get(term))


def _blocks(
    kind: str, pairs: Sequence[tuple[str, str]], a: Scale, b: Scale, columns: Columns
) -> tuple[list[Block], list[Block]]:
    """Those of the belief, and those of its opposite."""
    if a.size < 2 or b.size < 2:  # only the data have its values, and no rule here speaks of it
        return [], []
    if kind not in _PAIRS:
        every = [(a.everything, b.everything)]
        return (every, []) if kind == "influences" else ([], every)
    left, right, pairs = levels(a.column, columns), levels(b.column, columns), pairs or _PAIRS[kind]
    mirrored = [(left[x], right[_MIRROR[y]]) for x, y in pairs if y in _MIRROR]
    return [(left[x], right[y]) for x, y in pairs], mirrored


def _pair(given: Term, place: str) -> tuple[str, str]:
    text = given.lexical if isinstance(given, Literal) else given
    words = [_LEVEL.get(word, word) for word in re.findall(r"\w+", text.lower())]
    if len(words) != 2 or not set(words) <= set(LEVELS):
        remedy = 'Write two of low, medium, high, yes and no, such as "high -> low".'
        raise InputError(f"'{text}' is no pair of levels. {remedy}", f"mine:pair of {place}")
    return words[0], words[1]


def _confidence(given: Sequence[Term], place: str) -> float:
    texts = [x.lexical.strip() if isinstance(x, Literal) else x for x in given] or ["0"]
    number = re.fullmatch(r"\d*\.?\d{1,12}([eE]-?\d)?", texts[0])
    if len(texts) > 1 or not number or float(texts[0]) > 1:
        raise InputError(
            "Give one number from 0 to 1, such as 0.8.", f"mine:minConfidence of {place}"
        )
    return float(texts[0])
