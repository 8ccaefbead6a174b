// What ran, and what was set aside.

function overviewView() {
  const { validation, rules, catalogue } = content;
  if (!validation) return h(".stack", resultsCard());
  const kept = validation.subscribers - validation.setAside;
  const withRole = (role) => catalogue.attributes.filter((a) => a.role === role).length;
  const tile = (label, n, detail) =>
    h(".card.tile", h("h2", label), h("strong", whole(n)), h("span", detail));
  return h(
    ".stack",
    h(
      ".tiles",
      tile("Subscribers", kept, `${whole(validation.setAside)} more set aside`),
      tile(
        "Offers",
        withRole("Offer"),
        `${counted(withRole("Feature"), "feature")}, ${counted(withRole("Interest"), "interest")}`,
      ),
      tile("Rules", rules.total, `of ${whole(rules.found)} over the thresholds`),
      tile(
        "Axioms",
        content.ontology.axioms,
        `${counted(withRole("Behaviour"), "behaviour")} defined`,
      ),
    ),
    h(
      ".halves",
      h(".stack", bestRulesCard(), validationCard()),
      h(".stack", miningCard(), recommendedCard()),
    ),
    resultsCard(),
  );
}

function bestRulesCard() {
  const row = (r) => [
    h("a.plain", { href: `#rules/${r}` }, ruleChips(r)),
    percent(RULE.confidence(r)),
    RULE.lift(r).toFixed(2),
  ];
  const rows = range(Math.min(6, content.rules.total)).map(row);
  const shown = plainTable(["Rule", "Confidence", "Lift"], rows, ["wide", "number", "number"]);
  return (
    rows.length > 0 && card(`Best rules by ${content.rules.settings.sort}`, shown, roleLegend())
  );
}

function miningCard() {
  const { settings, found, removed, total, notes, query, size } = content.rules;
  const steps = [
    ["Over the thresholds", found, false],
    ...removed.map(([reason, n]) => [`− ${reason}`, n, false]),
    ["Kept", total, true],
  ];
  return card(
    "How the rules were chosen",
    note(
      `A count of at least ${whole(settings.least)}, confidence of at least ` +
        `${percent(settings.confidence)} and at most ${counted(settings.length, "attribute")} in a premise.`,
    ),
    query && note(`A context query chose the attributes and ${counted(size, "subscriber")}.`),
    bars(steps.map(([label, n, strong]) => [label, n / (found || 1), whole(n), strong])),
    notes.map(note),
  );
}

function validationCard() {
  const { subscribers, setAside, causes, notes } = content.validation;
  const row = ({ severity, count, noun, message, samples }) =>
    h(
      ".cause",
      chip(`${severity}, ${counted(count, noun)}`, severity === "Violation" ? "bad" : "doubtful"),
      " ",
      h("bdi", message),
      samples?.map((sample) => h(".sample", sample)),
    );
  return card(
    "What was set aside",
    note(
      `${counted(subscribers, "subscriber")} checked against the shapes and axioms, and ${whole(setAside)} set aside.` +
        (causes.length
          ? " A violation keeps a subscriber out of every result; `ontomine validate` lists the rows."
          : ""),
    ),
    causes.length > 0 && h(".causes", causes.map(row)),
    notes.map(note),
  );
}

function recommendedCard() {
  const { attributes, offers } = content.catalogue;
  if (!content.scoring)
    return (
      offers.length > 0 && card("Recommendations", note("None are current. Run `ontomine run`."))
    );
  const ranked = offers.filter((o) => o.recommended).sort((a, b) => b.recommended - a.recommended);
  const row = (o) => [
    attributes[o.attribute].label,
    o.recommended / ranked[0].recommended,
    whole(o.recommended),
  ];
  const total = counted(sum(ranked.map((o) => o.recommended)), "recommendation");
  return card(
    "Most recommended",
    note(`${total} of ${counted(ranked.length, "offer")}. ${content.scoring}`),
    bars(ranked.slice(0, 8).map(row)),
  );
}

function resultsCard() {
  const link = ({ name, tables }) =>
    h("a.result", { href: `#${name}` }, heading(name), h(".note", counted(tables[0].total, "row")));
  const { analyses, stale } = content;
  return card(
    "Other analyses",
    analyses.length > 0
      ? h(".tools", analyses.map(link))
      : note(
          "None is current. Those of `lattice`, `implications`, `guha`, `sequences`, `changes` and `ratings` appear here.",
        ),
    stale.length > 0 &&
      note(`Left out, as the inputs have changed since they were made: ${stale.join(", ")}.`),
  );
}
