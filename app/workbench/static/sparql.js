// Served only: YASGUI's editor. The page sends the query and shows the answer itself.

const MOST_ANSWER_ROWS = 100000;
const EXAMPLES = {
  "The strongest rules": `SELECT ?label ?confidence ?lift {
  ?rule a mine:Rule ; rdfs:label ?label ; mine:confidence ?confidence ; mine:lift ?lift
} ORDER BY DESC(?lift) LIMIT 20`,
  "Offers that give each feature": `SELECT ?feature (COUNT(?offer) AS ?offers) {
  ?offer mine:projection ?feature . ?feature mine:role mine:Feature
} GROUP BY ?feature ORDER BY DESC(?offers)`,
  "The most recommended offers": `SELECT ?offer (COUNT(*) AS ?times) { ?subscriber mine:recommended ?offer }
GROUP BY ?offer ORDER BY DESC(?times) LIMIT 20`,
  "Classes and their parents": `SELECT ?class ?parent { ?class rdfs:subClassOf ?parent FILTER(isIRI(?parent)) } LIMIT 100`,
};
let pendingQuery = null; // never from the address, so that a link cannot run a query

function openQuery(text) {
  pendingQuery = text;
  location.hash = "sparql";
}

function sparqlView() {
  const { prefixes, terms } = content.served;
  const [holder, answer] = [
    h("div"),
    h("div", note("Ctrl+Enter runs the query, and Ctrl+Space completes a name.")),
  ];
  let editor;

  function run() {
    const query = editor.getValue();
    showWhenDone(answer, (signal) => sparqlAnswer(query, signal));
  }

  function start() {
    Yasqe.registerAutocompleter({
      name: "terms",
      bulk: false,
      autoShow: true,
      isValidCompletionPosition: (e) => /^[\w-]*:/.test(e.getCompleteToken().string),
      get: (_, token) =>
        terms.filter((term) => term.toLowerCase().startsWith(token.string.toLowerCase())),
    });
    Yasqe.defaults.autocompleters = ["variables", "terms"];
    return new Yasqe(holder, {
      value: Object.values(EXAMPLES)[0],
      extraKeys: { "Ctrl-Enter": run, "Cmd-Enter": run },
      persistenceId: null,
      createShareableLink: null,
      consumeShareLink: null,
      showQueryButton: false,
      syntaxErrorCheck: false, // it would mark the prefixes that the server predeclares
      editorHeight: "220px",
    });
  }

  const example = (index) => index && (editor.setValue(Object.values(EXAMPLES)[index - 1]), run());
  const tools = h(
    ".tools",
    h("button.primary", { onclick: run }, "Run"),
    chooser("Examples", ["Examples", ...Object.keys(EXAMPLES)], example),
    h(
      "span.note",
      `Predeclared: ${Object.keys(prefixes)
        .map((prefix) => `${prefix}:`)
        .join("  ")}`,
    ),
  );
  const element = h(".stack", card(null, tools, holder), card(null, answer));
  element.open = () => {
    editor ??= start();
    if (pendingQuery) (editor.setValue(pendingQuery), run());
    pendingQuery = null;
  };
  return element;
}

async function sparqlAnswer(query, signal) {
  const send = (accept) =>
    request("sparql", {
      method: "POST",
      body: new URLSearchParams({ query }),
      headers: { accept },
      signal,
    });
  const response = await send("application/sparql-results+json, text/turtle");
  if (!response.headers.get("content-type").includes("json"))
    return h("pre", await response.text());
  const { head, results, boolean } = await response.json();
  if (!results) return h("p.audience", h("strong", String(boolean)));

  const rows = results.bindings.slice(0, MOST_ANSWER_ROWS);
  const column = (name) => {
    const value = (row) => (Object.hasOwn(rows[row], name) ? spelt(rows[row][name]) : null);
    const numeric = rows.every(
      (row) => !row[name] || /#(integer|decimal|double|float)$/.test(row[name].datatype),
    );
    if (!numeric) return { name, value };
    return { name, kind: "number", cell: value, value: (row) => value(row) && Number(value(row)) };
  };
  const columns = head.vars.map(column);
  const save = async () => {
    const href = URL.createObjectURL(await (await send("text/csv")).blob());
    h("a", { href, download: "answer.csv" }).click();
    URL.revokeObjectURL(href);
  };
  return [
    rows.length < results.bindings.length &&
      note(
        `The first ${whole(rows.length)} of ${whole(results.bindings.length)} rows. The CSV file has all.`,
      ),
    table({
      size: rows.length,
      columns,
      text: (row) => columns.map((c) => c.value(row)).join(" "),
      tools: h("button", { onclick: save }, "Save as CSV"),
    }),
  ];
}

function spelt({ type, value }) {
  if (type !== "uri") return type === "bnode" ? `_:${value}` : value;
  const fits = ([, namespace]) =>
    value.startsWith(namespace) && /^\w[\w-]*$/.test(value.slice(namespace.length));
  const [prefix, namespace] = Object.entries(content.served.prefixes).find(fits) ?? [];
  return namespace ? `${prefix}:${value.slice(namespace.length)}` : `<${value}>`;
}
