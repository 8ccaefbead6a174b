"""Names, and yes and no, as people type them."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Generic, TypeVar

T = TypeVar("T")
D = TypeVar("D")

_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---")
_GAPS = re.compile(r"[\s_-]+")
_BETWEEN_WORDS = re.compile(r"(?<=\D) | (?=\D)")  # "1-2" is not "12"

_YES = ("yes", "y", "true", "t", "1", "1.0", "x", "✓", "ja", "wahr", "oui", "vrai", "sí", "да")
_NO = ("no", "n", "false", "f", "0", "0.0", "-", "nein", "falsch", "non", "faux", "нет")
_TRUTH = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


def tidy(text: str) -> str:
    """Without the differences that nobody can see."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def fold(name: str) -> str:
    """What is left of a name without letter case, spacing and typography."""
    plain = unicodedata.normalize("NFKC", name).translate(_TYPOGRAPHY).casefold().strip()
    sign = "-" if re.match(r"-\d", plain) else ""
    return sign + _BETWEEN_WORDS.sub("", _GAPS.sub(" ", plain).strip()) or plain


def truth(cell: str) -> bool | None:
    """Whether the cell says yes; None if it says neither yes nor no."""
    return _TRUTH.get(fold(cell))


class Replacements(Generic[T]):
    """A column's `values`. A key also stands for its other spellings, and Yes for true."""

    def __init__(self, values: Mapping[str, T] = {}) -> None:
        self.values = dict(values)
        self._folded = {fold(key): value for key, value in values.items()}
        self._truths = {truth(key): value for key, value in values.items()}

    def __bool__(self) -> bool:
        return bool(self.values)

    def get(self, cell: str, default: D) -> T | D:
        if cell in self.values or not self.values:
            return self.values.get(cell, default)
        folded = fold(cell)
        # 1 and 0 may be codes beside 2 and 3, but a word for yes can only mean yes.
        if folded not in self._folded and folded.isalpha() and len(folded) > 1 and folded in _TRUTH:
            return self._truths.get(_TRUTH[folded], default)
        return self._folded.get(folded, default)
