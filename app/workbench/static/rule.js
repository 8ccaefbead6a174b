// One rule: its measures, fourfold table, offers and audience.

const RULE = {
  premise: (r) =>
    content.rules.premises.map((place) => content.rules.attributes[place[r]]).filter(Boolean),
  conclusion: (r) => content.rules.attributes[content.rules.conclusion[r]],
  count: (r) => content.rules.count[r],
  support: (r) => RULE.count(r) / content.rules.size,
  confidence: (r) => RULE.count(r) / content.rules.premiseCount[r],
  baseRate: (r) => content.rules.conclusionCount[r] / content.rules.size,
  lift: (r) => RULE.confidence(r) / RULE.baseRate(r),
};

function ruleChips(r) {
  const one = (attribute) => chip(attribute.label, attribute.role);
  return h(
    "span.chips",
    between([between(RULE.premise(r).map(one), "∧"), one(RULE.conclusion(r))], "→"),
  );
}

function roleLegend() {
  const roles = new Set(
    content.rules.attributes.map((attribute) => attribute.role).filter(Boolean),
  );
  return h(
    ".chips.note",
    "Colours:",
    [...roles].map((role) => chip(role.toLowerCase(), role)),
  );
}

function ruleDetail(r) {
  const measure = (label, text) => h("div", h("strong", text), h("span", label));
  const others = Object.entries(content.rules.extra).filter(
    ([name, values]) => name !== "audience" && values[r] != null,
  );
  return [
    h("h2.rule", ruleChips(r)),
    h(
      ".measures",
      measure("confidence", percent(RULE.confidence(r))),
      measure("base rate", percent(RULE.baseRate(r))),
      measure("lift", RULE.lift(r).toFixed(2)),
      measure("support", percent(RULE.support(r))),
    ),
    belief(r),
    h("h3", "Fourfold table"),
    fourfold(r),
    offersOfRule(r),
    h("h3", "Audience"),
    audience(r),
    others.length > 0 && h("h3", "More measures"),
    h(
      "dl",
      others.map(([name, values]) =>
        h("div", h("dt", heading(name)), h("dd", figure(Number(values[r])))),
      ),
    ),
  ];
}

/** How the rule stands to the beliefs that the ontology states. */
function belief(r) {
  const { marks } = content.rules;
  if (!marks) return null;
  const [status, item, consequence] = [marks.status[r], marks.item[r], marks.consequence[r]];
  const relation =
    status === "known" ? `${heading(consequence)} consequence of` : "It goes against";
  const text = item ? `${relation} the belief “${item}”.` : "No stated belief accounts for it.";
  return h("p.note", chip(status, TONES.get(status)), " ", text);
}

function fourfold(r) {
  const { size, premiseCount, conclusionCount } = content.rules;
  const [a, met, held] = [RULE.count(r), premiseCount[r], conclusionCount[r]];
  const row = (label, yes, all) => [label, whole(yes), whole(all - yes), whole(all)];
  const rows = [
    row("Premise", a, met),
    row("No premise", held - a, size - met),
    row("All", held, size),
  ];
  return h(
    ".fourfold",
    plainTable(["", "Conclusion", "No conclusion", "All"], rows, [
      "",
      "number",
      "number",
      "number",
    ]),
  );
}

/** No offer alone makes a strong rule, but the feature that they share does. */
function offersOfRule(r) {
  const { attributes, supply, shares, premiseCount, conclusion } = content.rules;
  const [{ label, role }, parts] = [RULE.conclusion(r), supply[conclusion[r]]];
  if (["Offer", "Behaviour", null].includes(role)) return null;
  const title = h("h3", `Confidence of the ${role.toLowerCase()}, and of each offer`);
  if (!parts.length)
    return [title, note("No offer supplies this, so the rule drives no recommendation.")];
  const giving =
    parts.length > 1
      ? `It takes an offer from each of ${parts.length} sets; an offer's bar counts those who have the rest too.`
      : `${counted(parts[0], "offer")} ${parts[0] > 1 ? "give" : "gives"} it.`;
  if (!shares)
    return [
      title,
      note(`${giving} Their confidences are counted by \`ontomine mine --audience\`.`),
    ];
  const held = shares[r] ?? [];
  const row = (name, count, strong) => [
    name,
    count / premiseCount[r],
    percent(count / premiseCount[r]),
    strong,
  ];
  const rows = held.map(([offer, count]) => row(attributes[offer].label, count, false));
  const cut =
    held.length < sum(parts) ? ` The ${held.length} most held under this premise are shown.` : "";
  return [
    title,
    h(".offers", bars([row(label, RULE.count(r), true), ...rows])),
    note(giving + cut),
  ];
}

function audience(r) {
  const { premiseCount, extra, query } = content.rules;
  const lacking = `${counted(premiseCount[r] - RULE.count(r), "subscriber")} with the premise and without the conclusion`;
  const eligible = extra.audience?.[r];
  const list = () => openQuery(audienceQuery(r));
  return [
    eligible == null
      ? note(`${lacking}. \`ontomine mine --audience\` counts who may take an offer that gives it.`)
      : h(
          "p.audience",
          h("strong", whole(eligible)),
          ` may take an offer that gives it, of ${lacking}.`,
        ),
    content.served && !query && h("button", { onclick: list }, "List those without it in SPARQL"),
  ];
}

function audienceQuery(r) {
  const term = (attribute) =>
    attribute.term.split(":")[0] in content.served.prefixes
      ? attribute.term
      : `<${attribute.term}>`;
  return `SELECT ?subscriber {
  ?subscriber mine:has ${RULE.premise(r).map(term).join(", ")}
  FILTER NOT EXISTS { ?subscriber mine:has ${term(RULE.conclusion(r))} }
} LIMIT 1000`;
}
