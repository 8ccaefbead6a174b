"""`ontomine explain`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ontomine.base.errors import InputError
from ontomine.commands.mine import published_rules
from ontomine.commands.recommend import published_settings
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    import pandas as pd

    from ontomine.workspace.stages import Workspace


def explain(
    work: Workspace,
    *,
    subscriber: Annotated[str | None, "An id: why these recommendations."] = None,
    offer: Annotated[
        str | None, "With --subscriber: why it, or why not. Alone: its features."
    ] = None,
    attribute: Annotated[
        str | None, "With --subscriber: why it holds or not. Alone: what gives it."
    ] = None,
    rule: Annotated[str | None, "An IRI, or ':A, :B -> :C': why it was kept or dropped."] = None,
    subscribers: Annotated[
        Path | str | pd.DataFrame | None, "Another table, in which --subscriber is."
    ] = None,
) -> Result:
    """Say why, down to rules, cells and axioms."""
    from ontomine.workspace import explanations, rule_explanations

    if rule is not None:
        if not (subscriber is offer is attribute is subscribers is None):
            raise InputError("--rule is about all subscribers. Give it alone.")
        return rule_explanations.of_rule(work, rule, published_settings(work), published_rules)
    if offer is not None and attribute is not None:
        raise InputError("Give --offer or --attribute, not both.")
    if subscriber is not None:
        subject = explanations.Subject(work, str(subscriber), subscribers)
        if attribute is not None:
            return subject.attribute(attribute)
        return subject.recommendations(published_settings(work), offer)
    if subscribers is not None or offer is attribute is None:
        raise InputError("Say what to explain: --subscriber ID, --offer, --attribute or --rule.")
    if offer is not None:
        return explanations.of_offer(work, offer)
    return explanations.of_attribute(work, str(attribute))
