"""Compare two periods of events, or two snapshots of subscribers."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ontomine.base.progress import counted
from ontomine.cases.context import Context
from ontomine.mining import offers
from ontomine.mining.fisher import Floats
from ontomine.mining.rules import mine
from ontomine.mining.sequential.change_report import ChangeReport
from ontomine.mining.sequential.history import History, prepare
from ontomine.mining.sequential.items import Alphabet, Taxonomy
from ontomine.mining.sequential.patterns import readable_support
from ontomine.mining.sequential.periods import rule_periods, sequence_periods
from ontomine.mining.sequential.report import CHOSEN_SUPPORT, thresholds
from ontomine.mining.sequential.settings import ChangeSettings
from ontomine.mining.settings import MiningSettings
from ontomine.mining.utility import prices

if TYPE_CHECKING:
    from ontomine.shapes.validator import Validator

UNEQUAL_LENGTHS = 1.15  # months differ by less


def compare_histories(
    histories: Sequence[History],
    taxonomy: Taxonomy,
    settings: ChangeSettings,
    mining: MiningSettings,
    identity: str,
) -> ChangeReport:
    alphabet, miners, notes = prepare(histories, taxonomy, settings)
    chosen = not settings.has_support
    if chosen:
        settings = settings.override(min_support=readable_support(miners, settings))
    periods = sequence_periods(miners[0], miners[1], settings)
    before, after = histories
    if before.days and after.days:
        shorter, longer = sorted((before.days, after.days))
        if longer > UNEQUAL_LENGTHS * shorter:
            notes.append(
                f"The periods span {before.days:,} and {after.days:,} days. More time alone raises "
                "supports, so compare periods of one length."
            )
    old, new = periods.holds.sum(axis=1)
    found = f"{old:,} patterns before and {new:,} after, {thresholds(settings)}."
    lines = [f"Before: {before.about}.", f"After: {after.about}.", *notes, found]
    worth, patterns = _values(alphabet, mining), periods.patterns
    if worth is not None:
        worth = np.diff(np.append(0, worth[patterns.codes >> 1].cumsum())[patterns.offsets])
    lines += [CHOSEN_SUPPORT] * chosen
    return ChangeReport(periods, alphabet, settings, identity, lines, worth)


def compare_snapshots(
    contexts: Sequence[Context],
    taxonomy: Taxonomy,
    settings: ChangeSettings,
    mining: MiningSettings,
    identity: str,
    about: Sequence[str],
    validator: "Validator",
) -> ChangeReport:
    search = partial(mine, settings=mining, reasoner=taxonomy.reasoner, validator=validator)
    periods, premise_counts = rule_periods(contexts, mining, search, settings.max_patterns)
    alphabet = Alphabet([attribute.iri for attribute in contexts[0].attributes], taxonomy)
    worth, patterns = _values(alphabet, mining), periods.patterns
    if worth is not None:
        worth = worth[patterns.codes[patterns.offsets[1:] - 1] >> 1]  # of the conclusion
    found = f"{counted(len(patterns), 'rule')} found in either, and counted in both."
    lines = [f"Before: {about[0]}.", f"After: {about[1]}.", found]
    return ChangeReport(periods, alphabet, settings, identity, lines, worth, premise_counts)


def _values(alphabet: Alphabet, mining: MiningSettings) -> Floats | None:
    """Each item's profit less its loss. A group or feature has the mean of its offers."""
    reasoner = alphabet.taxonomy.reasoner
    known = reasoner and prices(alphabet.taxonomy.ontology, reasoner.signature, mining)
    if not reasoner or not known:
        return None
    parts = (
        offers.parts(reasoner.signature, t) if isinstance(t, str) else () for t in alphabet.terms
    )
    return np.array(
        [sum(sum(map(known.net, p)) / len(p) for p in some if p) for some in parts], float
    )
