"""Writes a first project for a table."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ontomine.base.errors import InputError, as_input_errors
from ontomine.base.progress import counted
from ontomine.cases import baskets
from ontomine.cases.draft import Draft, quoted
from ontomine.cases.lines import extension
from ontomine.cases.outline import outline
from ontomine.cases.settings import FormatSettings
from ontomine.cases.survey import survey
from ontomine.cases.tables import TABLE_EXTENSIONS, find_files, open_table
from ontomine.store.files import RDF_EXTENSIONS

FILES = ("ontology.ttl", "shapes.ttl", "ontomine.toml")

_PROJECT = """# Drafted by `ontomine init`. `ontomine run` in this folder does the whole job.
# Paths are relative to this file, and terms use the ontology's own prefixes.

ontology = ["ontology.ttl"]
shapes = ["shapes.ttl"]

[subscribers]
{subscribers}

# What each column means. Under values, "" stands for nothing.
[subscribers.columns]
{columns}

# What rules are about. A class gives its subclasses or individuals, and a property its values.
[signature]
behaviour = [{behaviour}]
offers = [{offers}]
# features = [":ByFeature"]  # once it has subclasses; its comment in ontology.ttl says how

# The options of `ontomine mine`.
[mining]
min_support = {support}
min_confidence = {confidence}
"""


def draft_project(
    folder: Path,
    source: str | Path,
    format: FormatSettings,
    id: str | None = None,
    offers: Sequence[str] = (),
    namespace: str | None = None,
) -> str:
    """Writes three new files, or none, and tells what it chose."""
    for name in FILES:
        if os.path.lexists(folder / name):
            raise InputError(
                "This exists, and is never overwritten. Name another folder.", folder / name
            )
    namespace = _namespace(namespace, folder)
    paths = find_files(source, Path(), TABLE_EXTENSIONS + baskets.BASKET_EXTENSIONS)
    if extension(paths[0]) in RDF_EXTENSIONS:
        raise InputError("This is RDF, which has its terms already. Give a table.", paths[0])
    in_baskets = extension(paths[0]) in baskets.BASKET_EXTENSIONS
    tables = [
        baskets.open_baskets(p, format) if in_baskets else open_table(p, format, id) for p in paths
    ]
    first = tables[0]
    id, offers = id and first.require(id), [first.require(name) for name in offers]
    plan = outline(survey(tables, id), id, offers, first.file)
    draft = Draft(plan)
    keys = {"source": _relative(source, folder), "class": ":Subscriber"}
    if plan.id:  # an IRI of their own keeps subscriber 12 apart from offer 12
        keys |= {"id": plan.id.name, "iri": ":subscriber-{id}"}
    keys |= {"layout": "long"} if plan.long else {}
    keys |= format.model_dump(exclude_unset=True)
    texts = draft.ontology(namespace), draft.shapes(namespace), _project(draft, keys)
    _create(folder, dict(zip(FILES, texts, strict=True)))
    made = f"{counted(draft.offers, 'offer')} and {counted(draft.bands, 'band')}"
    return "\n".join([
        *first.notes,
        f"Drafted {', '.join(FILES)} in {folder} from {counted(plan.rows, 'row')}, with {made}.",
        *(f"  {choice}" for choice in plan.choices()),
        f"Next: ontomine run {folder}",
        "Then open ontology.ttl in Protégé: the class 'By feature' says how to add features.",
    ])  # fmt: skip


def _namespace(given: str | None, folder: Path) -> str:
    if given is None:
        name = "-".join(re.findall(r"[a-z0-9]+", folder.resolve().name.lower())) or "project"
        return f"https://example.org/{name}#"
    if not re.fullmatch(r'[a-zA-Z][\w+.-]*:[^\s<>"{}|\\^`]+', given):
        raise InputError(f"--namespace: '{given}' is no IRI, such as https://example.org/shop#.")
    return given if given.endswith(("#", "/", ":")) else given + "#"


def _relative(source: str | Path, folder: Path) -> str:
    """Relative if the table is in or beside the folder, so that both can be moved together."""
    path, folder = Path(source).expanduser().resolve(), folder.resolve()
    near = path.is_relative_to(folder.parent)
    return (Path(os.path.relpath(path, folder)) if near else path).as_posix()


def _project(draft: Draft, keys: dict[str, str]) -> str:
    plan = draft.outline
    behaviour = [":ByBehaviour"] * bool(draft.bands) + draft.scaled
    subscribers = plan.id.distinct if plan.id else plan.rows
    few = draft.offers < 100  # each is then held by many, so rules about it can be strong
    return _PROJECT.format(
        subscribers="\n".join(f"{key} = {quoted(value)}" for key, value in keys.items()),
        columns="\n".join(f"{quoted(name)} = {entry}" for name, entry in draft.columns.items()),
        behaviour=", ".join(map(quoted, behaviour)),
        # Under :Offer the kinds would be groups, and "holds some contract" is no finding.
        offers=", ".join(map(quoted, draft.kinds)),
        support=0.01 if few or subscribers < 5000 else 0.001,
        confidence=0.5 if few else 0.2,
    )


@as_input_errors()
def _create(folder: Path, texts: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    created = []
    try:
        for name, text in texts.items():
            with (folder / name).open("x", encoding="utf-8") as file:
                created.append(folder / name)
                file.write(text)
    except BaseException:
        for path in created:
            path.unlink()
        raise
