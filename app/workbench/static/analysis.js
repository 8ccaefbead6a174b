// The evaluation, and one view that serves every other analysis.

function evaluationView() {
  const rows = content.evaluation;
  if (!rows) {
    const advice =
      "Run `ontomine evaluate`" +
      (content.served ? " and reload this page." : ", then `ontomine report`.");
    return card(
      "No evaluation is current",
      note(
        `It measures the recommendations on unseen subscribers, beside simpler rankings. ${advice}`,
      ),
    );
  }
  const group = (name) => {
    const own = rows.filter((row) => row.offers === name);
    const [{ k, subscribers }] = own;
    const cell = (row, measure) => {
      const [value, low, high] = ["", "_low", "_high"].map((end) => row[measure + end]);
      const best = own.every((other) => other[measure] <= value);
      const title = `95% interval: ${low.toFixed(3)} to ${high.toFixed(3)}`;
      return h(
        ".estimate",
        { title },
        h("span.number", value.toFixed(3)),
        bar(value, best, [low, high]),
      );
    };
    const lines = own.map((row) => [
      heading(row.method),
      ...["hit_rate", "ndcg", "coverage"].map((m) => cell(row, m)),
    ]);
    const header = ["Method", `Hit rate at ${k}`, `NDCG at ${k}`, "Coverage"];
    return card(
      `${heading(name)}, ${counted(subscribers, "subscriber")}`,
      h(".evaluation", plainTable(header, lines)),
    );
  };
  const about =
    "One offer of each unseen subscriber was hidden. The hit rate is how often a method ranks it among its first few; " +
    "NDCG also rewards its place; coverage is the share of offers ever recommended. Lines are 95% intervals, and the highest bar is coloured.";
  return h(
    ".stack",
    card("Recommendations beside baselines", note(about)),
    [...new Set(rows.map((row) => row.offers))].map(group),
  );
}

function analysisView({ name, summary, pictures, tables }) {
  // As an image, an SVG runs no script and fetches nothing.
  const picture = (svg) =>
    h("img", {
      alt: `${heading(name)} diagram`,
      src: `data:image/svg+xml,${encodeURIComponent(svg)}`,
    });
  return h(
    ".stack",
    card(heading(name), summaryBlocks(summary)),
    pictures.map((svg) => card(null, h(".scroll.picture", picture(svg)))),
    tables
      .filter((each) => each.total)
      .map((each, n) => analysisTable({ ...each, caption: each.caption || (n ? "findings" : "") })),
  );
}

/** A summary opens with sentences. What follows is laid out for a terminal, and mostly repeats the table. */
function summaryBlocks(summary) {
  const [, opening, rest] = summary.match(/^(.*?)(?:\n(?=[\n ])(.*))?$/s);
  const printed =
    rest?.trim() &&
    h("details", h("summary", "The rest of the summary"), h("pre", rest.replace(/^\n+/, "")));
  return [note(opening), printed];
}

function analysisTable({ caption, total, columns }) {
  const size = columns[0][1].length;
  const tells = (value) => value != null && value.length !== 0 && !/^urn:ontomine:/.test(value);
  const telling = columns.filter(([, values]) => values.some(tells));
  const texts = telling.filter(([, values]) => !values.every(isNumber));
  const prose = texts.filter(([, values]) => !isCategory(values));
  const labelled = prose.some(([name]) => name === "label");
  const own = telling
    .filter((column) => !(labelled && prose.includes(column)))
    .map(([name, values]) => (values.every(isNumber) ? figureColumn : textColumn)(name, values));
  const list = table({
    size,
    columns: labelled ? [labelColumn(new Map(prose)), ...own] : own,
    text: (row) => texts.map(([, values]) => values[row]).join(" "),
    facets: texts
      .filter(([, values]) => isCategory(values) && new Set(values).size < size)
      .map(([name, values]) => ({ name: heading(name), value: (row) => values[row] })),
  });
  const cap = `This page has the first ${whole(size)} of ${whole(total)} rows. The command's \`-o FILE.csv\` writes all.`;
  return card(caption && heading(caption), size < total && note(cap), list);
}

/** A label spells out its row's lists of terms. Long texts that it lacks go under it. */
function labelColumn(texts) {
  const value = (row) => texts.get("label")[row];
  const under = (row) =>
    [...texts]
      .filter(([, values]) => typeof values[row] === "string" && !value(row)?.includes(values[row]))
      .map(([name, values]) => h(".sample", `${heading(name)}: ${values[row]}`));
  return { name: "Finding", value, cell: (row) => h(".finding", h("bdi", value(row)), under(row)) };
}

const isNumber = (value) =>
  value == null || typeof value === "number" || /^-?Infinity$/.test(value);
const isCategory = (values) =>
  !values.every(isNumber) &&
  values.every((v) => v == null || (typeof v === "string" && v.length < 24)) &&
  new Set(values).size <= 8;

function figureColumn(name, values) {
  const numbers = values.map((value) => (value == null ? null : Number(value)));
  const finite = numbers.filter(Number.isFinite);
  const largest = Math.max(...finite.map(Math.abs));
  const digits = finite.every(Number.isInteger) || largest >= 1000 ? 0 : largest >= 10 ? 2 : 3;
  const alike = new Intl.NumberFormat("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  }).format;
  const format = /^(support|confidence)(_|$)|share$/.test(name)
    ? percent
    : name === "p_value"
      ? figure
      : alike;
  return numberColumn(heading(name), (row) => numbers[row], format);
}

const TONES = new Map(Object.entries({ new: "feature", conflicting: "bad" }));
const ROLES = new Map(content.catalogue?.attributes.map(({ label, role }) => [label, role]));

/** A list is a set of terms, and a list of lists is a sequence of them. */
function textColumn(name, values) {
  const category = isCategory(values);
  const cell = (value) => {
    if (!Array.isArray(value))
      return value && (category ? chip(value, TONES.get(value)) : h("bdi", value));
    const steps = value.every(Array.isArray) ? value : [value];
    return h(
      "span.chips",
      between(
        steps.map((step) => step.map((term) => chip(String(term), ROLES.get(term)))),
        "→",
      ),
    );
  };
  return {
    name: heading(name),
    value: (row) => values[row]?.toString(),
    cell: (row) => cell(values[row]),
  };
}
