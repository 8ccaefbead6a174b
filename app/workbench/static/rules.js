// The rules: a table and a plot that filter together, beside the chosen rule.

function rulesView() {
  const { rules } = content;
  const size = rules.count.length;
  if (!size) {
    const remedy = rules.found
      ? "`--keep all` shows them unfiltered"
      : "Lower `--min-support` or `--min-confidence`";
    return card(
      "No rules",
      note(`${counted(rules.found, "rule")} passed the thresholds, and none was kept. ${remedy}.`),
    );
  }
  const detail = h("aside.card.detail");
  const chosen = (r) => {
    history.replaceState(null, "", `#rules/${r}`);
    element.open(r);
    detail.scrollIntoView({ block: "nearest" });
  };
  const attributes = (r) => [...RULE.premise(r), RULE.conclusion(r)];
  const status = rules.marks?.status;
  const plot = rulePlot(size, chosen);
  const list = table({
    size,
    noun: "rule",
    columns: [
      {
        name: "Rule",
        value: (r) =>
          attributes(r)
            .map((a) => a.label)
            .join(" "),
        cell: ruleChips,
      },
      status && textColumn("status", status),
      numberColumn(
        "Support",
        RULE.support,
        percent,
        "The share of subscribers with premise and conclusion",
      ),
      numberColumn(
        "Confidence",
        RULE.confidence,
        percent,
        "The share of those with the premise who have the conclusion",
      ),
      numberColumn(
        "Lift",
        RULE.lift,
        (n) => n.toFixed(2),
        "Confidence over the conclusion's share among all",
      ),
      rules.extra.audience &&
        numberColumn(
          "Audience",
          (r) => rules.extra.audience[r],
          whole,
          "Who lack the conclusion and may take it",
        ),
    ].filter(Boolean),
    text: (r) =>
      attributes(r)
        .map((a) => `${a.label} ${a.term}`)
        .join(" "),
    facets: [
      { name: "Conclusion", value: (r) => RULE.conclusion(r).label },
      status && { name: "Status", value: (r) => status[r] },
    ].filter(Boolean),
    filtered: plot.show,
    chosen,
  });
  const cap = `This page has the best ${whole(size)} of ${counted(rules.total, "rule")} by ${rules.settings.sort}. rules.ttl has them all.`;
  const element = h(
    ".split",
    h(".stack", plot, card(null, size < rules.total && note(cap), list, roleLegend())),
    detail,
  );
  element.open = (argument) => {
    const r = Number(argument) in rules.count ? Number(argument) : 0;
    fill(detail, ruleDetail(r));
    list.select(r);
    plot.select(r);
  };
  return element;
}
