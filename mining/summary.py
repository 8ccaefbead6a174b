"""The rules, for a person to read."""

from collections import defaultdict

from ontomine.base.progress import counted
from ontomine.base.text import columns, listed
from ontomine.mining import measures
from ontomine.mining.offers import parts
from ontomine.mining.ruleset import Rules
from ontomine.mining.settings import MiningSettings
from ontomine.ontology.signature import Role, Signature

SHOWN = 10
REMOVED = {
    "entailed": "follow from the axioms",
    "enforced": "restate a prerequisite that the shapes enforce",
    "leakage": "rest on behaviour that reveals the offers held",
    "redundant": "have a premise part that another part entails",
    "insignificant": "do not significantly improve on a more general rule",
    "echo": "only echo a kept rule",
    "where": "do not meet --where",
    "top": "are past --top",
}


def summary(
    rules: Rules,
    settings: MiningSettings,
    signature: Signature | None = None,
    best: Rules | None = None,
) -> str:
    """`best` are the rules to show, whose shares give each one's best single offer."""
    least = max(1, settings.least_count(rules.size))
    lines = [
        f"{counted(rules.account.found, 'rule')} with a count of at least {least:,}, confidence of "
        f"at least {settings.min_confidence * 100:g}% and premises of at most "
        f"{counted(settings.max_length, 'attribute')}."
    ]
    if skipped := rules.account.skipped:
        lines.append(
            f"Not searched or counted: longer rules with any of {counted(skipped, 'pair')} of "
            "attributes where one entails the other."
        )
    removed = rules.account.removed
    if removed and rules.account.found:
        rows = [(f"{count:,}", REMOVED[name]) for name, count in removed.items() if count]
        lines += [columns(("Removed", "because they"), rows)] if rows else []
        risk = f" The chance that any is a false discovery is at most {settings.alpha * 100:g}%."
        tested = settings.keep == "significant" and len(rules) > 0
        lines.append(f"{counted(len(rules), 'rule')} kept.{risk if tested else ''}")
    lines += [*rules.account.caps, *notes(rules)]
    if len(rules):
        lines += [f"\nBest by {settings.sort or measures.DEFAULT_SORT}:"]
        lines += [_best(best or rules.first(SHOWN), settings, signature)]
    elif rules.account.found and not (removed.get("where") or removed.get("top")):
        lines.append("Use --keep all to see them unfiltered.")
    elif not rules.account.found:
        lines.append("Lower --min-support or --min-confidence to find some.")
    return "\n".join(lines)


def notes(rules: Rules) -> list[str]:
    noted = rules.account.leaks.keys() | rules.account.unknown.keys()
    labels = {a.iri: a.label for a in rules.attributes if a.iri in noted} if noted else {}
    by_reason = defaultdict(list)
    for attribute, reason in rules.account.leaks.items():
        by_reason[reason].append(labels[attribute])
    lines = [
        f"Left out as leakage, since {reason}: {listed(leaks, 3)}. Use --leakage keep to mine them."
        for reason, leaks in by_reason.items()
    ]
    if unknown := [f"{labels[a]} ({count:,})" for a, count in rules.account.unknown.items()]:
        lines.append(f"Unknown for some subscribers, and counted as false: {listed(unknown)}.")
    return lines


def _best(best: Rules, settings: MiningSettings, signature: Signature | None) -> str:
    formats = {"count": "{:,}", "confidence": "{:.1%}", "lift": "{:.2f}"}
    formats |= {"audience": "{:,}"} if "audience" in best.extra else {}
    if settings.sort:
        formats.setdefault(measures.known(settings.sort), "{:,.6g}")
    figures = [map(form.format, measures.measure(best, n).tolist()) for n, form in formats.items()]
    rows = list(zip(*figures, best.labels(), strict=True))
    header, *lines = columns(
        [*(name.replace("_", " ").capitalize() for name in formats), "Rule"], rows
    ).split("\n")
    text = [header]
    for rule, line in enumerate(lines[: len(best)]):
        text.append(line)
        if signature and (offers := offers_line(best, rule, signature)):
            text.append(" " * (header.rindex("Rule") + 2) + offers)
    return "\n".join(text)


def offers_line(rules: Rules, rule: int, signature: Signature) -> str:
    """The offers behind a conclusion, and the confidence that the best of them has alone."""
    conclusion = rules.attributes[rules.conclusions[rule]]
    if conclusion.role in (Role.OFFER, Role.BEHAVIOUR, None):
        return ""
    needed = parts(signature, conclusion.iri)
    if not needed:
        return "no offer supplies this"
    shares = rules.offer_counts(rule)
    labels = {a.iri: a.label for a in rules.attributes}
    held = {rules.attributes[offer].iri: count for offer, count in shares}
    ranked = (sorted(part, key=lambda offer: -held.get(offer, 0)) for part in needed)
    line = " and ".join(_either([labels.get(o, o) for o in part], len(needed)) for part in ranked)
    if shares and len(needed) == 1 and len(needed[0]) > 1:
        alone = shares[0][1] / rules.premise_count[rule]
        line += f"; best single offer {alone:.1%} ({rules.attributes[shares[0][0]].label})"
    return f"by {line}"


def _either(offers: list[str], parts: int) -> str:
    text = " ∨ ".join(offers if len(offers) <= 4 else [*offers[:3], f"{len(offers) - 3:,} more"])
    return f"({text})" if parts > 1 and len(offers) > 1 else text
