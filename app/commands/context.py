from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ontomine.base.progress import counted
from ontomine.commands.options import ContextQuery
from ontomine.workspace.result import Result

if TYPE_CHECKING:
    from ontomine.workspace.stages import Workspace


def context(work: Workspace, *, query: ContextQuery = None) -> Result:
    """The formal context: which attributes are true of which subscribers.

    -o writes it as .csv, .parquet, .json, .cxt or .basket.
    """
    from ontomine.query.context_files import context_table, write_baskets, write_cxt

    accepted = work.accept(work.population)
    chosen = work.context(query)
    summary = (
        f"{accepted}.\nThe context has {counted(chosen.size, 'subscriber')} and "
        f"{counted(len(chosen.attributes), 'attribute')}, with "
        f"{counted(int(chosen.counts.sum()), 'true cell')}."
    )
    writers = {".cxt": write_cxt, ".basket": write_baskets}
    return Result(
        partial(context_table, chosen, work.names),
        summary,
        writers={suffix: partial(write, chosen, work.names) for suffix, write in writers.items()},
    )
