"""Reads OWL functional syntax (https://www.w3.org/TR/owl2-syntax/)."""

from ontomine.ontology.structure import Argument, Element, add_ontology
from ontomine.ontology.tokens import Tokens
from ontomine.store.files import Document


def parse(content: bytes, place: object) -> Document:
    tokens = Tokens(content, place)
    while tokens.accept("Prefix"):
        tokens.expect("(")
        tokens.prefix("=")
        tokens.expect(")")
    tokens.expect("Ontology")
    ontology = _element(tokens, "Ontology")
    if tokens.text:
        raise tokens.unexpected("the end of the file", " Check the brackets before it.")
    return add_ontology(ontology, tokens.builder)


def _element(tokens: Tokens, name: str) -> Element:
    element = Element(name, [], tokens.line)
    tokens.expect("(")
    with tokens.nested():
        while not tokens.accept(")"):
            if not tokens.text:
                raise tokens.unexpected(f"the ')' that closes {name} of line {element.line}")
            element.arguments.append(_argument(tokens))
    return element


def _argument(tokens: Tokens) -> Argument:
    if tokens.kind == "string":
        return tokens.quoted()
    if tokens.text == "(":  # the two groups of a key
        return _element(tokens, "")
    if tokens.text.isdecimal() and len(tokens.text) < 10:
        return int(tokens.take())
    if tokens.kind == "word" and ":" not in tokens.text:
        return _element(tokens, tokens.take())
    return tokens.name()
