"""Why an ontology is inconsistent, or why nobody can be in a class: a minimal set of axioms."""

from collections.abc import Iterable, Sequence

from ontomine.base.errors import InputError
from ontomine.base.terms import Names, Term, is_blank
from ontomine.ontology import axioms as owl
from ontomine.ontology.axioms import Axiom, Expression
from ontomine.ontology.manchester import render
from ontomine.ontology.model import Ontology
from ontomine.ontology.reserved import is_reserved
from ontomine.reasoning.justification import assertions, justify, justify_with_hermit

ANYTHING = "_:anything"  # which may be a named individual
SOMEONE = "urn:ontomine:someone"  # who is none of them


class InconsistentError(InputError):
    """The ontology contradicts itself, so everything would follow from it."""


def inconsistent_ontology(ontology: Ontology) -> InconsistentError:
    """The error to raise for an ontology that is known to be inconsistent."""
    axioms = _contradiction(ontology, [], ANYTHING)
    if axioms is None:
        return InconsistentError(
            "The ontology is inconsistent. Check it with a reasoner in Protégé."
        )
    return InconsistentError(
        "The ontology is inconsistent. These axioms contradict each other, with different names "
        f"taken as different things. Correct or remove one:\n{listing(axioms, ontology.names)}"
    )


def impossible(ontology: Ontology, expressions: Iterable[Expression]) -> list[list[Axiom] | None]:
    """For each class, axioms by which nobody can be in it; None if somebody can."""

    def why(expression: Expression) -> list[Axiom] | None:
        for individual in (ANYTHING, SOMEONE):
            member = owl.ClassAssertion(individual, expression)
            if (axioms := justify(ontology, [member], individual, None)) is not None:
                break
        else:
            axioms = justify_with_hermit(ontology, [member], individual, None)
        return axioms and [axiom for axiom in axioms if axiom != member]

    return list(map(why, expressions))


def conflict(
    ontology: Ontology, individual: str, record: Iterable[tuple[str, Term]]
) -> list[Axiom] | None:
    """Cells, as assertions, and axioms that contradict each other; None if there are none."""
    return _contradiction(ontology, assertions(ontology, individual, record), individual)


def _contradiction(
    ontology: Ontology, given: Sequence[Axiom], individual: str
) -> list[Axiom] | None:
    found = justify(ontology, given, individual, None)
    return justify_with_hermit(ontology, given, individual, None) if found is None else found


def listing(axioms: Iterable[Axiom], names: Names, indent: str = "  ") -> str:
    return "\n".join(indent + spell(axiom, names) for axiom in axioms)


def spell(node: object, names: Names) -> str:
    """Manchester syntax with labels, quoted as Protégé quotes them."""

    def name(iri: str) -> str:
        if is_blank(iri):
            return "something"
        if is_reserved(iri):
            return names.short(iri)
        label = " ".join(names.label(iri).split())
        return (
            label
            if label.replace("-", "_").isidentifier()
            else "'" + label.replace("'", "\\'") + "'"
        )

    return render(node, name)
