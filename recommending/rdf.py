"""Scoring rules in the mine: vocabulary."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ontomine.base.terms import LABEL, MINE, PROV, Literal, Triple
from ontomine.mining.descriptions import Column, Descriptions, Graph
from ontomine.mining.rdf import rule_iri, run_iri, run_triples
from ontomine.ontology.signature import Attribute
from ontomine.recommending.rules import NONE, UNIT, ScoringRules

SCORING_RULE = MINE + "ScoringRule"


def sides(rules: ScoringRules) -> list[tuple[list[int], int]]:
    premises = ([a for a in row if a != NONE] for row in rules.premises[:, ::-1].tolist())
    return list(zip(premises, rules.conclusions.tolist(), strict=True))


def iris(rules: ScoringRules, attributes: Sequence[Attribute], population: str) -> list[str]:
    named = [attribute.iri for attribute in attributes]
    return [
        rule_iri(population, [named[a] for a in premise], named[conclusion], SCORING_RULE)
        for premise, conclusion in sides(rules)
    ]


def label(premise: Sequence[int], conclusion: int, attributes: Sequence[Attribute]) -> str:
    left = " ∧ ".join(attributes[a].label for a in premise) or "Anyone"
    return f"{left} → {attributes[conclusion].label}"


def graph(
    rules: ScoringRules,
    subjects: Sequence[str],
    attributes: Sequence[Attribute],
    size: int,
    settings: Mapping[str, Any],
    basis: str,
    definitions: Iterable[Triple],
) -> Graph:
    """The rules with their run. `size` counts the subscribers that they were fitted on."""
    run, both = run_iri("recommend", basis, settings), sides(rules)
    alone = [(attribute.iri,) for attribute in attributes]
    columns: dict[str, Column] = {
        LABEL: [(Literal(label(*rule, attributes)),) for rule in both],
        MINE + "premise": [tuple(attributes[a].iri for a in premise) for premise, _ in both],
        MINE + "conclusion": [alone[conclusion] for _, conclusion in both],
        MINE + "weight": rules.weights / UNIT,
        PROV + "wasGeneratedBy": [(run,)] * len(rules),
    }
    head = [*run_triples(run, "recommend", size, settings, basis=basis), *definitions]
    return Graph(head, [Descriptions(SCORING_RULE, subjects, columns)])
