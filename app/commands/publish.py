"""`ontomine publish`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

from ontomine.base.errors import InputError, suggest
from ontomine.base.progress import counted
from ontomine.base.terms import Triple
from ontomine.base.text import columns
from ontomine.commands.mine import published_rules
from ontomine.commands.recommend import project_recommendations, published_settings
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace


def publish(
    work: Workspace,
    *,
    facts: Annotated[bool, "Also each subscriber's entailed classes and links."] = False,
    recommendations: Annotated[bool, "Also each subscriber's recommended offers."] = False,
    ontology: Annotated[bool, "Also the ontology and the shapes."] = False,
    also: Annotated[str | Sequence[str] | None, "Other .ttl results: sequences,lattice."] = None,
    dry_run: Annotated[bool, "Count what would be sent, and send nothing."] = False,
) -> Result:
    """Send the rules and projections to the store, in place of those sent before.

    Readers see the old results or the new. No subscriber's data is sent unless you ask.
    """
    import pyarrow as pa

    from ontomine.store import remote_publishing as publishing
    from ontomine.store.embedded import graph_name
    from ontomine.workspace.remote import endpoint_of

    store = work.settings.store
    if store is None or store.update is None:
        remedy = "Add a [store] section, with the addresses for query and update."
        raise InputError(f"There is no store to publish to. {remedy}", work.inputs.place)
    endpoint, parts = endpoint_of(store), _other_results(work, also)
    parts["rules"] = published_rules(work).triples()
    for part in ("signature", "vocabulary", *(("ontology", "shapes") if ontology else ())):
        parts[part] = work.store.triples(graph_name(part))
    least = 0  # triples: too many are refused before any is sent
    if facts:
        least += int(work.population.context.counts.sum())
        parts["facts"] = work.dataset.subscribers.entailed()
    if recommendations:
        found = project_recommendations(work, published_settings(work))
        least += sum(found.counts.values())
        parts["recommendations"] = found.triples()
    publishing.check_size(least)
    work.inputs.check_steady()
    if dry_run:
        sizes = {part: sum(1 for _ in triples) for part, triples in parts.items()}
        counts = {publishing.published_name(store.name, part): n for part, n in sizes.items()}
    else:
        counts = publishing.publish(endpoint, parts)
    rows = sorted(counts.items())
    summary = "Would send" if dry_run else "Published"
    summary += f" {counted(sum(counts.values()), 'triple')} to {endpoint.place}.\n\n"
    summary += columns(("Graph", "Triples"), [(graph, f"{n:,}") for graph, n in rows])
    return Result(pa.Table.from_pylist([{"graph": g, "triples": n} for g, n in rows]), summary)


def _other_results(
    work: Workspace, names: str | Sequence[str] | None
) -> dict[str, Iterable[Triple]]:
    from ontomine.store import files

    current = {path.stem: path for path in work.current().values() if path.suffix == ".ttl"}
    parts: dict[str, Iterable[Triple]] = {}
    for given in names.split(",") if isinstance(names, str) else names or ():
        if (name := given.strip().removesuffix(".ttl")) not in current:
            remedy = suggest(name, current) or " Run the command that makes it."
            raise InputError(f"There is no current result {name}.ttl.{remedy}", "--also")
        parts[name] = files.parse(current[name]).triples
    return parts
