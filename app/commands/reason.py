"""The `reason` command."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated

from ontomine.base.errors import InputError
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace


def reason(
    work: Workspace,
    *,
    limit: Annotated[int | None, "Write the facts of the first N subscribers only."] = None,
    verify: Annotated[int | None, "Check a sample of N subscribers with HermiT."] = None,
) -> Result:
    """Work out what is true of each subscriber, and count the holders of each attribute.

    With -o, an RDF file gets the stated and entailed facts, as an ontology that Protégé opens. A
    table gets a row for each subscriber and attribute. If HermiT disagrees, the exit status is 1.
    """
    from ontomine.reasoning.verification import verify_sample
    from ontomine.workspace.entailments import Entailments

    for option, number in (("limit", limit), ("verify", verify)):
        if number is not None and number < 1:
            raise InputError(f"--{option} is {number}. Give 1 or more.")
    population = work.population
    accepted = work.accept(population)
    facts = Entailments(work, limit)
    lines, failed = [f"{accepted}. {facts.summary()}"], False
    if verify is not None:
        checked = verify_sample(work.reasoner, work.source.cases, verify)
        lines.append(checked.text(work.names))
        failed = bool(checked.disagreements)
    return Result(
        table=facts.table,
        summary="\n".join(lines),
        triples=facts.triples,
        prefixes=work.names.prefixes,
        writers={end: partial(facts.write, turtle=end == ".ttl") for end in (".ttl", ".nt")},
        text=facts.text(),
        failed=failed,
    )
