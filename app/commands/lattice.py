"""`ontomine lattice` and `ontomine implications`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from ontomine.commands.options import ContextFile, ContextQuery, MinCount
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ontomine.workspace.stages import Workspace

MinSupport = Annotated[float | None, "The least support, 0 to 1 [0.05 or more; 0 with --input]."]
Attributes = Annotated[
    "str | Sequence[str] | None", "Attributes, or roles such as offers,features [all]."
]
Disjunctions = Annotated[bool | None, "Include groups, features and interests [yes]."]
MaxConcepts = Annotated[int | None, "Stop with an error past this many concepts [1000000]."]
_NO_SETTINGS = ("work", "query", "input")


def lattice(
    work: Workspace,
    *,
    min_support: MinSupport = None,
    min_count: MinCount = None,
    attributes: Attributes = None,
    disjunctions: Disjunctions = None,
    order: Annotated[bool | None, "Find the cover order, stability and diagram [yes]."] = None,
    max_concepts: MaxConcepts = None,
    query: ContextQuery = None,
    input: ContextFile = None,
) -> Result:
    """Find the formal concepts and their order.

    -o also writes the line diagram as .svg, and the context as .cxt.
    """
    options = {key: value for key, value in locals().items() if key not in _NO_SETTINGS}
    from ontomine.workspace import concepts

    return concepts.lattice(work, input, query, options)


def implications(
    work: Workspace,
    *,
    min_support: MinSupport = None,
    min_count: MinCount = None,
    attributes: Attributes = None,
    disjunctions: Disjunctions = None,
    max_concepts: MaxConcepts = None,
    query: ContextQuery = None,
    input: ContextFile = None,
) -> Result:
    """Find the canonical basis, and offer what the ontology lacks as candidate axioms.

    -o FILE.owl writes the candidate axioms.
    """
    options = {key: value for key, value in locals().items() if key not in _NO_SETTINGS}
    from ontomine.workspace import concepts

    return concepts.implications(work, input, query, options)
