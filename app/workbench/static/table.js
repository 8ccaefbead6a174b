// A searchable, sortable table. Only one page of rows is ever in the document.

const COLLATOR = new Intl.Collator("en", { numeric: true });

/**
 * columns: {name, value(row), cell(row), kind}, where kind is a class such as "number".
 * text(row) is what a search looks in. facets: {name, value(row)}, each with a chooser.
 */
function table({ size, columns, text, facets = [], tools, noun = "row", perPage = 25, ...on }) {
  const [head, body, foot] = [h("tr"), h("tbody"), h(".pager")];
  const wanted = new Map(); // facet → value
  let order = range(size);
  let rows = order;
  let [start, sorted, ascending, selected, texts] = [0, null, true, null, null];

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) texts ??= range(size).map((row) => text(row).toLowerCase());
    const tests = [...wanted];
    rows = order.filter(
      (row) =>
        words.every((word) => texts[row].includes(word)) &&
        tests.every(([facet, value]) => facet.value(row) === value),
    );
    turn(0);
    on.filtered?.(rows);
  }

  function sort(column) {
    ascending = column === sorted ? !ascending : !column.kind;
    sorted = column;
    const values = range(size).map(column.value);
    const compare = column.kind ? (a, b) => (a > b) - (a < b) : COLLATOR.compare;
    const sign = ascending ? 1 : -1;
    const known = range(size).filter((row) => values[row] != null);
    known.sort((a, b) => sign * compare(values[a], values[b]));
    order = known.concat(range(size).filter((row) => values[row] == null));
    columns.forEach((each, i) => {
      const state = each !== column ? "none" : ascending ? "ascending" : "descending";
      head.children[i].setAttribute("aria-sort", state);
    });
    filter();
  }

  function line(row) {
    const cells = columns.map((c) => h(c.kind ? `td.${c.kind}` : "td", (c.cell ?? c.value)(row)));
    if (!on.chosen) return h("tr", cells);
    const onclick = () => on.chosen(row);
    const onkeydown = (event) => event.key === "Enter" && on.chosen(row);
    return h("tr.choice", { tabindex: 0, onclick, onkeydown }, cells);
  }

  function mark() {
    [...body.children].forEach((tr, i) =>
      tr.classList.toggle("selected", rows[start + i] === selected),
    );
  }

  function turn(to) {
    start = to;
    const end = Math.min(start + perPage, rows.length);
    const step = (label, target, possible) =>
      h("button", { onclick: () => turn(target), disabled: possible ? null : "" }, label);
    const paged = rows.length > perPage;
    const matching = rows.length < size ? `${whole(rows.length)} matching, of ` : "";
    body.closest(".scroll")?.scrollTo({ top: 0 });
    fill(body, rows.slice(start, end).map(line));
    fill(
      foot,
      h(
        "span",
        { role: "status" },
        paged && `${whole(start + 1)}–${whole(end)} of `,
        matching,
        counted(size, noun),
      ),
      paged && [step("Previous", start - perPage, start > 0), step("Next", end, end < rows.length)],
    );
    mark();
  }

  function facetChooser(facet) {
    const distinct = [...new Set(range(size).map(facet.value))].filter((value) => value != null);
    const options = [`${facet.name}: any`, ...distinct.sort(COLLATOR.compare)];
    const choose = (index) => {
      if (index) wanted.set(facet, options[index]);
      else wanted.delete(facet);
      filter();
    };
    return distinct.length > 1 && chooser(facet.name, options, choose);
  }

  const label = `Search ${noun}s`;
  const search = h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    oninput: filter,
  });
  const title = (column) =>
    h(
      column.kind ? `th.${column.kind}` : "th",
      { scope: "col", title: column.hint },
      h("button", { onclick: () => sort(column) }, column.name),
    );
  fill(head, columns.map(title));
  turn(0);
  const element = h(
    ".table",
    h(".tools", search, facets.map(facetChooser), tools),
    h(".scroll", h("table", h("thead", head), body)),
    foot,
  );
  element.select = (row) => {
    selected = row;
    const place = rows.indexOf(row);
    if (place < 0 || (place >= start && place < start + perPage)) mark();
    else turn(place - (place % perPage));
  };
  return element;
}

function numberColumn(name, value, format = figure, hint = null) {
  const cell = (row) => (value(row) == null ? "" : format(value(row)));
  return { name, value, cell, kind: "number", hint };
}

/** A table of a few rows, with nothing to sort or search. `kinds` are the columns' classes. */
function plainTable(header, rows, kinds = []) {
  const cells = (tag, row) => row.map((cell, i) => h(kinds[i] ? `${tag}.${kinds[i]}` : tag, cell));
  const body = h(
    "tbody",
    rows.map((row) => h("tr", cells("td", row))),
  );
  return h(".scroll", h("table", h("thead", h("tr", cells("th", header))), body));
}
