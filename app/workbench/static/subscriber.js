// Served only: one subscriber's facts and recommendations, each with its explanation.

/** The server's answer. Its refusal is thrown with its own message. */
async function request(path, options) {
  // From the origin, since a page's address may hold a password, which fetch refuses.
  const response = await fetch(new URL(path, location.origin + location.pathname), options).catch(
    (error) => {
      throw error.name === "AbortError"
        ? error
        : new Error("The server does not answer. Is it still running?");
    },
  );
  if (response.ok) return response;
  const json = response.headers.get("content-type")?.includes("json");
  throw new Error(json ? (await response.json()).error : await response.text());
}

/** Shows what `work` gives, or why it failed. A later call stops the one before. */
async function showWhenDone(element, work) {
  element.running?.abort();
  const { signal } = (element.running = new AbortController());
  fill(
    element,
    h(
      "p.note.waiting",
      "Working… ",
      h("button", { onclick: () => showWhenDone(element, () => null) }, "Stop"),
    ),
  );
  const shown = await Promise.resolve(work(signal)).catch((error) =>
    h("p.error", { role: "alert" }, error.message),
  );
  if (!signal.aborted) fill(element, shown);
}

function subscriberView() {
  const answer = h("div");
  const input = h("input", {
    type: "search",
    placeholder: "Subscriber id",
    "aria-label": "Subscriber id",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    history.pushState(null, "", `#subscriber/${encodeURIComponent(input.value)}`);
    element.open(input.value);
  };
  const form = h("form.tools", { onsubmit }, input, h("button.primary", "Look up"));
  const element = h(".stack", card(null, form), answer);
  element.open = (id) => {
    input.value = id || content.served.subscriber;
    showWhenDone(answer, (signal) => subscriber(input.value, signal));
  };
  return element;
}

async function subscriber(id, signal) {
  const ask = async (what, signal) =>
    (await request(`api/subscribers/${encodeURIComponent(id)}/${what}`, { signal })).json();
  const facts = await ask("facts", signal).catch(() => null);
  // Without facts they were set aside, or this fails too and says why.
  if (!facts)
    return card("Set aside", h("pre.explanation", (await ask("explanation", signal)).explanation));
  const [{ attributes, values }, { recommendations }] = [
    facts,
    await ask("recommendations", signal),
  ];
  const why = h(
    "div",
    note("Choose a recommendation or an attribute, to follow it down to rules, cells and axioms."),
  );
  const explain = (parameters) => () => {
    const explanation = async (signal) =>
      (await ask(`explanation?${new URLSearchParams(parameters)}`, signal)).explanation;
    showWhenDone(why, async (signal) => h("pre.explanation", await explanation(signal))).then(() =>
      why.scrollIntoView({ block: "nearest" }),
    );
  };
  const offer = (each) => [
    String(each.rank),
    [h("strong", h("bdi", each.label)), each.reasons.map((reason) => h(".sample", reason))],
    each.score.toFixed(2),
    h("button", { onclick: explain({ offer: each.offer }) }, "Why?"),
  ];
  const withRole = (role) => {
    const button = (a) =>
      h(
        `button.chip.${role.toLowerCase()}`,
        { onclick: explain({ attribute: a.term }) },
        h("bdi", a.label),
      );
    const own = attributes.filter((a) => a.role === role);
    return (
      own.length > 0 && [
        h("h3", role === "Behaviour" ? role : `${role}s`),
        h(".chips", own.map(button)),
      ]
    );
  };
  const record = new Map(values.map(({ label }) => [label, []]));
  for (const { label, value } of values) record.get(label).push(value);
  const entry = (label) => h("div", h("dt", label), h("dd", record.get(label).join(", ")));
  const recommended = recommendations.length
    ? plainTable(["", "Offer and its rules", "Relative score", ""], recommendations.map(offer), [
        "number",
        "wide",
        "number",
        "number",
      ])
    : note("There is no offer that this subscriber may take.");
  return h(
    ".halves",
    h(".stack", card("Recommended", recommended), card("Why", why)),
    h(
      ".stack",
      card(
        "What is true of them",
        ["Offer", "Feature", "Interest", "Group", "Behaviour"].map(withRole),
      ),
      card("Their record", h("dl", [...record.keys()].sort(COLLATOR.compare).map(entry))),
    ),
  );
}
