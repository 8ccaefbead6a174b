"""RDF files in and out, with literals as they were written."""

import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

import pyoxigraph as ox

from ontomine.base.errors import InputError, LimitError
from ontomine.base.terms import Triple
from ontomine.store.convert import from_oxigraph, to_oxigraph
from ontomine.store.plain_xml import PlainXml
from ontomine.store.syntax import (
    MAX_DEPTH,
    Syntax,
    decode,
    opened,
    read_bytes,
    syntax_of,
    syntax_of_file,
)

RDF_EXTENSIONS = {
    ".ttl": Syntax.TURTLE, ".trig": Syntax.TRIG, ".nt": Syntax.N_TRIPLES, ".nq": Syntax.N_QUADS,
    ".rdf": Syntax.RDF_XML, ".owl": Syntax.RDF_XML, ".jsonld": Syntax.JSON_LD,
}  # fmt: skip
_FORMATS = {syntax: getattr(ox.RdfFormat, syntax.name) for syntax in RDF_EXTENSIONS.values()}
_JSON_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"|([][{}])')
_TRIPLE_BRACKET = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"|(<<\(|\)>>)')
_MAX_BRACKETS = 5 * MAX_DEPTH
_POSITION = re.compile(r"^Parser error (?:at|between) line [^:]*: ")


@dataclass(frozen=True)
class Document:
    triples: list[Triple]
    prefixes: dict[str, str]


@dataclass(frozen=True)
class Download:
    """Remote graphs in an N-Triples file. Messages name `place`."""

    file: Path
    place: str

    def document(self) -> Document:
        """Sorted, as a store keeps no order. It keeps no prefixes either."""
        lines = sorted(read_bytes(self.file).splitlines(keepends=True))
        return parse_bytes(b"".join(lines), self.place)


def parse(source: Path, base: str | None = None) -> Document:
    """The triples of all the graphs in a file. Relative IRIs resolve against the file's own."""
    return parse_bytes(read_bytes(source), source, base or source.resolve().as_uri())


def parse_bytes(content: bytes, place: object, base: str | None = None) -> Document:
    """Blank nodes are named after the content: the same on every run, and apart between files."""
    syntax = syntax_of(content, place)
    if syntax is Syntax.JSON_LD:
        _check_depth(content, _JSON_BRACKET, place)
    elif b"<<(" in content:
        _check_depth(content, _TRIPLE_BRACKET, place)
    if syntax is not Syntax.RDF_XML and not content.isascii():
        content = decode(content, place).encode()
    stem = blank_stem(content)
    terms: dict[object, Any] = {}

    def term(node: object) -> Any:
        known = terms.get(node)
        if known is None:
            if isinstance(node, ox.Triple):
                raise InputError(f"{node} is an RDF 1.2 triple term. Use an owl:Axiom node.", place)
            blank = isinstance(node, ox.BlankNode)
            known = terms[node] = f"{stem}{len(terms)}" if blank else from_oxigraph(node)
        return known

    prefixes: dict[str, str] = {}
    quads = _quads(io.BytesIO(content), syntax, place, base, prefixes)
    triples = dict.fromkeys((term(q.subject), term(q.predicate), term(q.object)) for q in quads)
    return Document(list(triples), dict(sorted(prefixes.items())))


def blank_stem(content: bytes) -> str:
    return f"_:b{hashlib.sha256(content).hexdigest()[:12]}n"


def stream(path: Path) -> Iterator[ox.Quad]:
    """The quads of a file of any size. Blank nodes keep the file's labels."""
    syntax = syntax_of_file(path)
    with opened(path) as file:
        if syntax is Syntax.JSON_LD:  # its parser holds the whole file anyway
            content = file.read()
            _check_depth(content, _JSON_BRACKET, path)
            file = io.BytesIO(content)
        yield from _quads(file, syntax, path, path.resolve().as_uri(), {})


def _quads(
    file: IO[bytes], syntax: Syntax, place: object, base: str | None, prefixes: dict[str, str]
) -> Iterator[ox.Quad]:
    if syntax not in _FORMATS:
        raise InputError(f"This is {syntax}, and RDF is needed. Save it as Turtle.", place)
    xml = PlainXml(file, place) if syntax is Syntax.RDF_XML else None
    source: Any = xml or file
    format = _FORMATS[Syntax.TRIG if syntax is Syntax.TURTLE else syntax]  # TriG includes Turtle
    parser = ox.parse(source, format, base_iri=base)
    try:
        yield from parser
    except SyntaxError as error:
        raise _syntax_error(error, syntax, place, xml.line_read if xml else error.lineno) from None
    prefixes.update(xml.prefixes if xml else parser.prefixes)


def _syntax_error(error: SyntaxError, syntax: Syntax, place: object, line: int | None) -> Exception:
    reason = _POSITION.sub("", error.msg).rstrip(".")
    if syntax is Syntax.JSON_LD and "remote context" in reason.lower():
        return InputError("Remote JSON-LD contexts are not fetched. Put it in the file.", place)
    column = f" at column {error.offset}" if error.offset and syntax is not Syntax.RDF_XML else ""
    return InputError(f"This is not valid {syntax}{column}: {reason}. Correct it.", place, line)


def _check_depth(content: bytes, brackets: re.Pattern[bytes], place: object) -> None:
    """Oxigraph recurses on nested JSON and triple terms, and an overflow would end the process."""
    steps = (1 if found[:1] in b"[{<" else -1 for found in brackets.findall(content) if found)
    if max(accumulate(steps), default=0) > _MAX_BRACKETS:
        raise LimitError(f"Brackets nest past the limit of {_MAX_BRACKETS}. Flatten them.", place)


def write(
    path: Path,
    triples: Iterable[Triple],
    prefixes: Mapping[str, str],
    syntax: Syntax | None = None,
) -> None:
    """Write the triples in the order given, by default in the syntax of the extension."""
    syntax = syntax or RDF_EXTENSIONS.get(path.suffix.lower())
    if syntax is None:
        raise InputError(f"RDF needs one of the extensions {', '.join(RDF_EXTENSIONS)}.", path)
    statements = (ox.Triple(to_oxigraph(s), ox.NamedNode(p), to_oxigraph(o)) for s, p, o in triples)
    ox.serialize(statements, path, _FORMATS[syntax], prefixes=dict(sorted(prefixes.items())))
