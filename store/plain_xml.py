"""XML as plain UTF-8, with entities expanded within limits and nothing fetched.

Oxigraph's RDF/XML parser takes only UTF-8, expands entities without bound and gives no line with
an error. One pass through Expat mends all three.
"""

import io
import re
from collections.abc import Iterator
from html import escape
from typing import IO, Any
from xml.parsers import expat

from ontomine.base.errors import InputError, LimitError

MAX_ENTITY_LENGTH = 1_000
MAX_ELEMENT_DEPTH = 1_000
_REFERENCE = re.compile(r"&([^#;&\s]+);")
_BREAKS = str.maketrans({"\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})


class GuardedParser:
    """An Expat parser for untrusted files. Subclasses say what becomes of elements and text."""

    def __init__(self, place: object) -> None:
        self.place = place
        self.prefixes: dict[str, str] = {}
        self._depth = 0
        self._entities: dict[str, int] = {}  # the expanded length of each
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartDoctypeDeclHandler = self._doctype
        self._expat.EntityDeclHandler = self._entity
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self.text

    @property
    def line(self) -> int:
        return self._expat.CurrentLineNumber

    def feed(self, chunk: bytes, last: bool = True) -> None:
        try:
            self._expat.Parse(chunk, last)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            message = f"The XML is faulty at column {error.offset + 1}: {reason}. Correct it there."
            raise InputError(message, self.place, error.lineno) from None
        except (ValueError, LookupError):
            raise InputError("The encoding is not read. Save it as UTF-8.", self.place) from None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """An element opens."""

    def end(self, tag: str) -> None:
        """An element closes."""

    def text(self, text: str) -> None:
        """Some of the text of the open element."""

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._depth:
            for key, namespace in attributes.items():
                if key.partition(":")[0] == "xmlns" and key != "xmlns:xml":
                    self.prefixes[key[6:]] = namespace
        self._depth += 1
        if self._depth > MAX_ELEMENT_DEPTH:
            message = f"Elements nest past the limit of {MAX_ELEMENT_DEPTH:,}. Flatten them."
            raise LimitError(message, self.place, self.line)
        self.start(tag, attributes)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        self.end(tag)

    def _doctype(self, _name: str, system_id: str | None, *_: object) -> None:
        if system_id:
            message = "External DTDs are not read. Put its entities in the DOCTYPE itself."
            raise InputError(message, self.place, self.line)

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter:
            message = f"The entity '{name}' is external or a parameter. Write its text in place."
            raise InputError(message, self.place, self.line)
        length = len(value)
        for other in _REFERENCE.findall(value):
            if other not in self._entities and other not in ("amp", "lt", "gt", "quot", "apos"):
                message = f"The entity '{name}' uses '{other}'. Declare '{other}' before it."
                raise InputError(message, self.place, self.line)
            length += self._entities.get(other, 0)
        if length > MAX_ENTITY_LENGTH:
            raise LimitError(
                f"The entity '{name}' expands past the limit of {MAX_ENTITY_LENGTH:,} characters. "
                "Write its text in place.",
                self.place,
                self.line,
            )
        self._entities[name] = length


class PlainXml(GuardedParser, io.RawIOBase):
    """The plain XML, a tag at a time, so that `line_read` places the reader's errors."""

    def __init__(self, file: IO[bytes], place: object) -> None:
        super().__init__(place)
        self.line_read = 1
        self._pending: list[tuple[int, str]] = []
        self._text = ""
        self._rest = memoryview(b"")
        self._pieces = self._rewrite(file)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        written = (f' {key}="{escape(v).translate(_BREAKS)}"' for key, v in attributes.items())
        self._emit(f"<{tag}{''.join(written)}>")

    def end(self, tag: str) -> None:
        self._emit(f"</{tag}>")

    def text(self, text: str) -> None:
        self._text += escape(text, quote=False).replace("\r", "&#13;")

    def readinto(self, buffer: Any) -> int:
        if not self._rest:
            self.line_read, piece = next(self._pieces, (self.line_read, ""))
            self._rest = memoryview(piece.encode())
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def _emit(self, tag: str) -> None:
        self._pending.append((self.line, self._text + tag))
        self._text = ""

    def _rewrite(self, file: IO[bytes]) -> Iterator[tuple[int, str]]:
        while True:
            chunk = file.read(2**18)
            self.feed(chunk, last=not chunk)
            yield from self._pending
            self._pending.clear()
            if not chunk:
                return
