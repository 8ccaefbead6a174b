"""The rules of a GUHA task as a table, as RDF and as a summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ontomine.base import xsd
from ontomine.base.digest import digest
from ontomine.base.progress import counted
from ontomine.base.terms import LABEL, MINE, PROV, Literal, Term
from ontomine.base.text import columns, listed
from ontomine.mining import rdf
from ontomine.mining.descriptions import Column, Descriptions, Graph
from ontomine.mining.fisher import Floats
from ontomine.mining.guha import deduction, quantifiers
from ontomine.mining.guha.formulas import Basic, Cedent, members
from ontomine.mining.guha.marks import SHOWN
from ontomine.mining.guha.search import SIDES
from ontomine.mining.guha.settings import KnowledgeSettings, TaskSettings
from ontomine.mining.guha.suggestions import suggestions
from ontomine.mining.guha.task import Answer

RULE = MINE + "GuhaRule"
_USUAL = {"support": "support", "confidence": "founded_implication", "lift": "lift"}
_BLANKS = {
    "secured": "Each rule is true however they are filled in",
    "deleting": "Each table leaves out the subscribers that it is unknown of",
    "optimistic": "They count in favour of each rule",
}


@dataclass(frozen=True)
class Report:
    name: str
    task: TaskSettings
    knowledge: KnowledgeSettings
    answer: Answer
    heading: str  # of the subscribers
    basis: str  # a digest of the inputs

    @cached_property
    def labels(self) -> list[str]:
        sign = "≈" if deduction.is_symmetric(self.task.quantifiers.chosen()) else "⇒"
        texts = ([x.text() for x in cedents] for cedents, _ in self.answer.found.cedents)
        return [
            f"{antecedent} {sign} {succedent}{condition and ' / ' + condition}"
            for condition, antecedent, succedent in self._by_rule(list(texts))
        ]

    @cached_property
    def measures(self) -> dict[str, Floats]:
        """The usual three, and what each of the task's other quantifiers tests."""
        chosen, table = self.task.quantifiers.chosen(), self.answer.found.table
        own = [
            name for name in chosen if name != "base" and not name.endswith(("support", "average"))
        ]
        names = _USUAL | {name: name for name in own if name != "founded_implication"}
        return {
            k: quantifiers.measure(name, chosen.get(name, 0), table) for k, name in names.items()
        }

    @cached_property
    def nodes(self) -> list[list[str]]:
        """The IRIs of the cedents in use; empty for no condition."""
        return [
            [
                self._node(x.disjunction, sorted(map(self._literals.__getitem__, x.literals)))
                if x.literals
                else ""
                for x in cedents
            ]
            for cedents, _ in self.answer.found.cedents
        ]

    @cached_property
    def iris(self) -> list[str]:
        identity = self.answer.matrix.context.identity
        kind = digest(RULE, self.task.quantifiers.model_dump(), self.task.blanks)
        return [rdf.rule_iri(identity, [a], s, kind, c) for c, a, s in self._by_rule(self.nodes)]

    def _by_rule(self, texts: Sequence[Sequence[str]]) -> "zip[tuple[str, ...]]":
        sides = zip(texts, self.answer.found.cedents, strict=True)
        return zip(*([each[n] for n in at.tolist()] for each, (_, at) in sides), strict=True)

    def _node(self, *content: object) -> str:
        """Each task has its own, so that no triple is in two graphs."""
        return "urn:ontomine:formula:" + digest(self.name, *content)

    @cached_property
    def _literals(self) -> dict[Basic, str]:
        used = {
            x: 0 for cedents, _ in self.answer.found.cedents for c in cedents for x in c.literals
        }
        return {x: self._node(x.column.iri, repr(_categories(x)), x.positive) for x in used}

    def table(self) -> pa.Table:
        found, names = self.answer.found, self.answer.columns.ontology.names
        sides = {
            side: pa.array(
                [[x.text(names) for x in c.literals] for c in cedents], pa.list_(pa.string())
            ).take(at)
            for side, (cedents, at) in zip(SIDES, found.cedents, strict=True)
        }
        marks = self.answer.marks.table()
        return pa.table({
            "label": pa.array(self.labels, pa.string()),
            **{side: sides[side] for side in ("antecedent", "succedent", "condition")},
            **found.table._asdict(),
            **{name: pa.array(x, from_pandas=True) for name, x in self.measures.items()},
            **dict(zip(marks.column_names, marks.columns, strict=True)),
            "rule": pa.array(self.iris, pa.string()),
        })  # fmt: skip

    def graph(self, most: int | None = None) -> Graph:
        found, shown = self.answer.found, slice(most)
        settings = {**self.task.model_dump(mode="json"), "knowledge": self.knowledge.model_dump()}
        run, subjects = rdf.run_iri("guha", self.basis, self.name, settings), self.iris[shown]
        caps = rdf.cut_note(len(subjects), len(found), "rules")
        size = self.answer.matrix.context.size
        head = [*rdf.run_triples(run, "guha", size, settings, caps, basis=self.basis)]
        head.insert(3, (run, MINE + "task", Literal(self.name)))
        about: dict[str, Column] = {LABEL: [(Literal(label),) for label in self.labels[shown]]}
        used: dict[str, Cedent] = {}
        for side, nodes, (cedents, at) in zip(SIDES, self.nodes, found.cedents, strict=True):
            terms = [(node,) if node else () for node in nodes]
            about[MINE + side] = [terms[n] for n in at[shown].tolist()]
            used |= {nodes[n]: cedents[n] for n in np.unique(at[shown]).tolist() if nodes[n]}
        about |= {MINE + cell: counts[shown] for cell, counts in found.table._asdict().items()}
        about |= {rdf.property_of(name): values[shown] for name, values in self.measures.items()}
        about |= self.answer.marks.take(shown).properties()
        about[PROV + "wasGeneratedBy"] = [(run,)] * len(subjects)
        return Graph(head, [Descriptions(RULE, subjects, about), *self._formulas(used)])

    def _formulas(self, used: dict[str, Cedent]) -> list[Descriptions]:
        described = []
        for kind, disjunction in (("Conjunction", False), ("Disjunction", True)):
            chosen = {node: x for node, x in used.items() if x.disjunction == disjunction}
            about: dict[str, Column] = {
                LABEL: [(Literal(x.text()),) for x in chosen.values()],
                MINE + "literal": [
                    tuple(map(self._literals.__getitem__, x.literals)) for x in chosen.values()
                ],
            }
            described.append(Descriptions(MINE + kind, list(chosen), about))
        literals = list({x: 0 for cedent in used.values() for x in cedent.literals})
        about = {
            MINE + "attribute": [(x.column.iri,) for x in literals],
            MINE + "category": [_categories(x) for x in literals],
            MINE + "negated": [(xsd.literal(not x.positive),) for x in literals],
        }
        return [
            *described,
            Descriptions(MINE + "Literal", list(map(self._literals.__getitem__, literals)), about),
        ]

    def summary(self) -> str:
        answer, task, found = self.answer, self.task, self.answer.found
        tests = ", ".join(
            f"{k.replace('_', ' ')} {v:.12g}" for k, v in task.quantifiers.chosen().items()
        )
        lines = [
            f"{self.heading}.",
            f"Task {self.name} ({tests}): {counted(found.tested, 'table')} tested, "
            f"{counted(answer.true, 'rule')} true: {answer.counts}.",
        ]
        if len(found) != answer.true:
            lines.append(f"{counted(len(found), 'rule')} kept by --keep {','.join(task.keep)}.")
        if blanks := [f"{column.label} ({n:,})" for column, n in answer.matrix.blanks.items()]:
            lines.append(f"Unknown for some subscribers: {listed(blanks)}. {_BLANKS[task.blanks]}.")
        if not answer.true:
            lines.append("Loosen the quantifiers to find some.")
        header = ("a", "b", "c", "d", "Confidence", "Lift", "Rule")
        lines.append(answer.marks.text(header, self._row, self._varied()))
        if suggested := suggestions(answer, self.knowledge.alpha):
            lines.append("\nBeliefs that the new rules suggest:")
            lines.append(columns(("Rules", "Belief"), ((f"{n:,}", x) for n, x in suggested[:5])))
        if not answer.beliefs:
            lines.append(
                "\nThe ontology states no beliefs. Add them with mine:raises and mine:lowers."
            )
        return "\n".join(filter(None, lines))

    def _varied(self) -> list[int]:
        """The best new rules, without those that only add to the antecedent of a better one."""
        shown: dict[int, tuple[Cedent, set[Basic]]] = {}
        for number in self.answer.marks.new()[: 100 * SHOWN].tolist():
            antecedent, succedent, condition = self.answer.found.rule(number)
            literals = {*antecedent.literals, *condition.literals}
            if not any(x == succedent and some <= literals for x, some in shown.values()):
                shown[number] = succedent, literals
        return list(shown)[:SHOWN]

    def _row(self, rule: int) -> list[str]:
        confidence, lift = self.measures["confidence"][rule], self.measures["lift"][rule]
        cells = (f"{cell[rule]:,}" for cell in self.answer.found.table)
        figures = (
            text.replace("nan%", "").replace("nan", "")
            for text in (f"{confidence:.1%}", f"{lift:.2f}")
        )
        return [*cells, *figures, self.labels[rule]]


def _categories(literal: Basic) -> tuple[Term, ...]:
    column = literal.column
    if column.is_class:
        return ()
    terms = column.values or tuple(map(Literal, column.categories))
    return tuple(terms[number] for number in members(literal.mask))
