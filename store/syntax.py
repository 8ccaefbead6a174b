"""Which syntax a file is in. Its first bytes decide, since Protégé calls every syntax `.owl`."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import IO, Any

from ontomine.base.errors import InputError, LimitError, suggest

MAX_BYTES = 256 * 2**20  # of a file that is held in memory
MAX_DEPTH = 50  # of nested expressions
_HEAD_BYTES = 2**18


class Syntax(StrEnum):
    TURTLE = "Turtle"
    TRIG = "TriG"
    N_TRIPLES = "N-Triples"
    N_QUADS = "N-Quads"
    RDF_XML = "RDF/XML"
    JSON_LD = "JSON-LD"
    OWL_XML = "OWL/XML"
    FUNCTIONAL = "OWL functional syntax"
    MANCHESTER = "Manchester syntax"


_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

_LEADING_COMMENTS = re.compile(rb"(?:\s+|#[^\r\n]*)*+")
_XML = re.compile(rb"<[?!]|<[\w.:-]+\s[^<>]*=|<(?:rdf:RDF|Ontology|html)>")
_ROOT_ELEMENT = re.compile(rb"<!--.*?-->|<!ENTITY[^>]*>|<(?:[\w.-]+:)?([\w.-]+)[\s>/]", re.DOTALL)
_JSON = re.compile(rb"\{\s*[\"}]|\[\s*\{|\[\s*\]\s*$")
_FUNCTIONAL = re.compile(rb"(?:Prefix|Ontology)\s*\(")
_MANCHESTER = re.compile(rb"(?:Prefix|Ontology|Class|Individual|Datatype|\w+Property):(?:\s|<|$)")
_NODE = rb"(?:<[^<>\s]*>|_:\S+)"
_VALUE = rb'(?:%b|"(?:[^"\\\n]|\\.)*+"(?:@[\w-]+|\^\^<[^<>\s]*>)?)' % _NODE
_STATEMENT = rb"^[ \t]*%b[ \t]+%b[ \t]+%b[ \t]*" % (_NODE, _NODE, _VALUE)
_TRIPLE = re.compile(_STATEMENT + rb"\.")
_QUAD = re.compile(_STATEMENT + _NODE + rb"[ \t]*\.", re.MULTILINE)


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed, after any UTF-8 byte-order mark."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            if file.peek(3).startswith(codecs.BOM_UTF8):
                file.read(3)
            yield file
    except FileNotFoundError:
        near = suggest(path.name, (other.name for other in path.parent.glob("*")))
        raise InputError(f"There is no such file.{near or ' Check the path.'}", path) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"The file cannot be read ({reason}). Check the path.", path) from None


def read_bytes(path: Path) -> bytes:
    with opened(path) as file:
        return read_limited(file, path)


def read_limited(file: IO[bytes], place: object) -> bytes:
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise LimitError(
            f"The file is past the limit of {MAX_BYTES >> 20} MB for ontologies and shapes. "
            "If it holds subscribers, give them as the source under [subscribers].",
            place,
        )
    return content


def decode(content: bytes, place: object) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError("The text is not UTF-8. Save the file as UTF-8.", place, line) from None


def syntax_of_file(path: Path) -> Syntax:
    with opened(path) as file:
        return syntax_of(file.read(_HEAD_BYTES), path)


def syntax_of(content: bytes, place: object) -> Syntax:
    # XML may be in UTF-16, where ASCII is padded with zeros.
    head = content[:_HEAD_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    head = _LEADING_COMMENTS.sub(b"", head, count=1)
    if _XML.match(head):
        root = next((found[1] for found in _ROOT_ELEMENT.finditer(head) if found[1]), b"")
        if root.lower() == b"html":
            raise InputError("This is a web page. Download the raw ontology file.", place)
        return Syntax.OWL_XML if root == b"Ontology" else Syntax.RDF_XML
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("The text is UTF-16. Save the file as UTF-8.", place)
    if head.startswith(b"format-version:"):
        raise InputError("OBO format is not read. Save it from Protégé as Turtle.", place)
    for pattern, syntax in (
        (_JSON, Syntax.JSON_LD),
        (_FUNCTIONAL, Syntax.FUNCTIONAL),
        (_MANCHESTER, Syntax.MANCHESTER),
        (_QUAD, Syntax.N_QUADS),
    ):
        if pattern.match(head):
            return syntax
    if _TRIPLE.match(head):  # a first line that Turtle and N-Quads share
        if _QUAD.search(head) or ".nq" in Path(str(place)).suffixes:
            return Syntax.N_QUADS
        if ".nt" in Path(str(place)).suffixes and b"@prefix" not in head:
            return Syntax.N_TRIPLES
    return Syntax.TURTLE
