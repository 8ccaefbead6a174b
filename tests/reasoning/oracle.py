"""What the built-in reasoner should say of a random problem, and where it says something else.

HermiT gives consistency and every positive fact. The classes that rest on closure are evaluated by
brute force over HermiT's facts, unless HermiT itself proves or refutes them.

    python -m tests.reasoning.oracle 1000
"""

import argparse
import json
import logging
import os
import sys
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

from ontomine.base.digest import digest
from ontomine.base.errors import InputError
from ontomine.cases import bits
from ontomine.cases.records import Cases, Naming
from ontomine.ontology import axioms as owl
from ontomine.ontology.manchester import render
from ontomine.ontology.walk import entities, parts
from ontomine.reasoning import hermit
from ontomine.reasoning.contradictions import InconsistentError
from ontomine.reasoning.reasoner import Reasoner
from tests.reasoning.random_ontologies import (
    CLOSED,
    PLANS,
    POSITIVE,
    SERVICES,
    STATED,
    VALUES,
    E,
    problem,
)

UNANSWERED = "ontologies on which HermiT gave no answer in time"


@dataclass
class Verdict:
    declined: str  # why the built-in reasoner gave no answer, if it gave none
    disagreements: list  # (case id, class or "consistent", our answer)
    compared: Counter


def check(problems, kept=None, patience=30):
    """A verdict on each problem. HermiT's answers are saved in the folder `kept` for reuse."""
    oracles = [_Oracle(given) for given in problems]
    file = kept and kept / f"{digest(repr([(o.given, o.questions) for o in oracles]))}.json"
    if file and file.exists():
        answers = json.loads(file.read_text())
    else:
        answers = hermit.entailed_each([oracle.job() for oracle in oracles], patience)
        if file:
            file.write_text(json.dumps(answers, default=sorted))
    return [oracle.judge(facts) for oracle, facts in zip(oracles, answers, strict=True)]


@mock.patch.object(hermit, "available", lambda: False)  # or HermiT might be compared with itself
def built_in(given):
    """Each case's classes, or None if it is set aside; or else why the reasoner declines."""
    cases = Cases.of(given.records, Naming(E))
    try:
        reasoner = Reasoner(given.ontology(), given.settings, E + "Subscriber")
        entailment = reasoner.entail(cases)
    except InconsistentError:
        return [None] * len(cases)
    except InputError as error:
        return str(error)
    if reasoner.beyond:
        return "beyond: " + "; ".join(render(axiom, _short) for axiom in reasoner.beyond)
    true = bits.unpack(entailment.true, len(cases))
    aside = {
        int(row) for f in entailment.findings if f.cause.severity == "Violation" for row in f.rows
    }
    return [
        None
        if row in aside
        else {a.iri for a, has in zip(reasoner.attributes, true[:, row], strict=True) if has}
        for row in range(len(cases))
    ]


class _Oracle:
    def __init__(self, given):
        self.given = given
        self.definitions = {
            axiom.operands[0]: axiom.operands[1]
            for axiom in given.axioms
            if isinstance(axiom, owl.EquivalentClasses) and axiom.operands[0] in CLOSED
        }
        questions = [owl.Not(name) for name in self.definitions]
        for part in parts(tuple(self.definitions.values())):
            if isinstance(part, owl.Not) and not isinstance(part.operand, str):
                questions.append(part.operand)
            if isinstance(part, owl.Only | owl.Cardinality) and part.property not in VALUES:
                questions += _holdings(part.property, owl.THING) + _holdings(
                    part.property, part.filler
                )
            if isinstance(part, owl.Cardinality) and part.kind == "exactly":
                questions.append(replace(part, kind="min"))
            if isinstance(part, owl.Cardinality) and part.kind != "min":
                questions.append(_one_more(part))
        self.questions = {q: f"{E}question{n}" for n, q in enumerate(dict.fromkeys(questions))}

    def job(self):
        asked = [owl.SubClassOf(question, name) for question, name in self.questions.items()]
        ontology = self.given.ontology(asked)
        return ontology, Cases.of(self.given.records, Naming(E)), ontology.classes

    def judge(self, answers):
        if not answers:
            return Verdict("", [], Counter([UNANSWERED]))
        ours, verdict = built_in(self.given), Verdict("", [], Counter())
        if isinstance(ours, str):
            return replace(verdict, declined=ours)
        for (id, record), facts, classes in zip(
            self.given.records.items(), answers, ours, strict=True
        ):
            verdict.compared["inconsistent cases" if facts is None else "consistent cases"] += 1
            if facts is None or classes is None:
                if facts is not classes:
                    verdict.disagreements.append((id, "consistent", classes is not None))
                continue
            blank = set(VALUES) - {property for property, _ in record} - {E + "price"}
            for name, expected in self._expected(facts, blank):
                verdict.compared["closed facts" if name in CLOSED else "positive facts"] += 1
                if expected != (name in classes):
                    verdict.disagreements.append((id, name, name in classes))
        return verdict

    def _expected(self, facts, blank):
        yield from ((name, name in facts) for name in POSITIVE + STATED)
        for name in self.definitions:
            # What rests on a blank value lies between these two readings. Unknown is not true.
            readings = {bool(self._value(name, facts, blank, wide)) for wide in (True, False)}
            if len(readings) == 1:
                yield name, readings.pop()

    def _value(self, expression, facts, blank, cautious):
        """On the closed case. None if it names a blank value or, if cautious, may need one."""

        def value(part):
            return self._value(part, facts, blank, cautious)

        def held(property, filler):
            return sum(self.questions[holding] in facts for holding in _holdings(property, filler))

        if self.questions.get(expression, expression) in facts:
            return True
        match expression:
            case str() if expression in self.definitions:
                refuted = self.questions[owl.Not(expression)] in facts
                return False if refuted else value(self.definitions[expression])
            case owl.Not(operand):
                return None if value(operand) is None else not value(operand)
            case owl.And(operands) | owl.Or(operands):
                values, decisive = list(map(value, operands)), isinstance(expression, owl.Or)
                return decisive if decisive in values else None if None in values else not decisive
            case owl.Only() | owl.Cardinality("max" | "exactly") if blank and cautious:
                return None  # a value might, by some axiom, bring an offer with it
            case owl.Cardinality("max" | "exactly") if (
                self.questions[_one_more(expression)] in facts
            ):
                return False
            case owl.Only(property, filler):
                return held(property, filler) == held(property, owl.THING)
            case owl.Cardinality("max" | "exactly" as kind, count, property, filler):
                enough = kind == "max" or self.questions[replace(expression, kind="min")] in facts
                return enough and held(property, filler) <= count
        if blank & set(entities(expression)):
            return None
        return None if blank and cautious else False


def _one_more(limit):
    return replace(limit, kind="min", count=limit.count + 1)


def _holdings(property, filler):
    offers = (owl.OneOf((offer,)) for offer in PLANS + SERVICES)
    return [owl.Some(property, owl.And((offer, filler))) for offer in offers]


def shrink(given, id, name):
    """The problem with one case, and without any axiom or cell that the disagreement can spare."""
    given = replace(given, records={id: given.records[id]})

    def keeping(pieces):
        record = [given.records[id][0], *(piece for piece in pieces if isinstance(piece, tuple))]
        axioms = tuple(piece for piece in pieces if not isinstance(piece, tuple))
        return replace(given, axioms=axioms, records={id: record})

    def disagree(trials):
        verdicts = check([keeping(trial) for trial in trials])
        return [any(found[1] == name for found in verdict.disagreements) for verdict in verdicts]

    pieces = [*given.axioms, *given.records[id][1:]]
    while True:
        still = disagree([pieces[:n] + pieces[n + 1 :] for n in range(len(pieces))])
        spare = [piece for piece, agrees in zip(pieces, still, strict=True) if agrees]
        if not spare:
            return keeping(pieces)
        trials = [[p for p in pieces if p not in spare[: n + 1]] for n in range(len(spare))]
        pieces = [trial for trial, kept in zip(trials, disagree(trials), strict=True) if kept][-1]


def describe(given, id, name, answer):
    cells = ", ".join(f"{_short(p)} {render(value, _short)}" for p, value in given.records[id])
    axioms = "; ".join(render(axiom, _short) for axiom in given.axioms)
    return f"seed {given.seed}: we say {_short(name)} is {answer} for [{cells}], given {axioms}"


def _short(iri):
    return iri.rpartition("#")[2]


def main():
    parser = argparse.ArgumentParser(description="Compare the built-in reasoner with HermiT.")
    parser.add_argument("count", type=int, help="how many ontologies")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--shrink", type=int, default=3, help="how many disagreements to shrink")
    parser.add_argument("--keep", type=Path, help="a folder for HermiT's answers")
    parser.add_argument("--patience", type=float, default=30, help="HermiT's seconds an ontology")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # the runs are short
    problems = [problem(options.first + number) for number in range(options.count)]
    totals = Counter()
    batches = (problems[at : at + 50] for at in range(0, len(problems), 50))
    verdicts = (
        verdict for batch in batches for verdict in check(batch, options.keep, options.patience)
    )
    for given, verdict in zip(problems, verdicts, strict=True):
        outcome = (
            "declined" if verdict.declined else "disagree" if verdict.disagreements else "agree"
        )
        totals += verdict.compared + Counter(
            [f"ontologies {outcome}"] * (not verdict.compared[UNANSWERED])
        )
        if verdict.declined:
            print(f"seed {given.seed} declined: {verdict.declined}")
        for id, name, answer in verdict.disagreements[:1]:
            small = totals["ontologies disagree"] <= options.shrink
            print(
                describe(shrink(given, id, name) if small else given, id, name, answer), flush=True
            )
    print(*(f"{count:,} {what}" for what, count in sorted(totals.items())), sep="\n")
    sys.exit(totals["ontologies disagree"] > 0)


if __name__ == "__main__":
    main()
