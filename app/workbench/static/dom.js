// Elements and figures. Strings only ever become text nodes, so a label is never markup.

const content = JSON.parse(document.getElementById("content").textContent);

/** h("a.chip", {href, onclick}, "text", otherElement). Empty children are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element[name] = value;
      else if (name === "style") Object.assign(element.style, value);
      else if (value != null) element.setAttribute(name, value);
    }
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child));
  return element;
}

const range = (size) => Array.from({ length: size }, (_, i) => i);
const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);
const whole = (n) => n.toLocaleString("en", { maximumFractionDigits: 0 });
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => (100 * share).toFixed(share && Math.abs(share) < 0.01 ? 2 : 1) + "%";

function figure(n) {
  const size = Math.abs(n);
  if (Number.isInteger(n) || size >= 1000) return whole(n);
  return size < 0.001 ? n.toExponential(1) : n.toFixed(size < 1 ? 3 : 2);
}

const ABBREVIATIONS = /\b(guha|ndcg|rmse|mae|euw|uw)\b/gi;

/** premise_count is "Premise count". The cells of a fourfold table keep their letters. */
function heading(name) {
  const words = name.replace(/[_-]/g, " ").replace(ABBREVIATIONS, (word) => word.toUpperCase());
  return words.length === 1 ? words : words.charAt(0).toUpperCase() + words.slice(1);
}

const card = (title, ...body) => h("section.card", title && h("h2", title), body);
const chip = (text, role) => h(`bdi.chip.${(role ?? "plain").toLowerCase()}`, text);
const between = (items, sign) => items.map((item, i) => [i > 0 && h("span.sign", sign), item]);

/** A sentence of ours, with `commands` set as code. */
function note(text) {
  return h(
    "p.note",
    text.split("`").map((part, i) => (i % 2 ? h("code", part) : part)),
  );
}

/** A bar of a length from 0 to 1, with an interval if there is one. */
function bar(length, strong = true, [low, high] = []) {
  const place = (share) => `${100 * share}%`;
  return h(
    "span.bar",
    h(strong ? "i.strong" : "i", { style: { width: place(length) } }),
    low != null && h("b", { style: { left: place(low), width: place(high - low) } }),
  );
}

/** Rows of [label, length, text, strong]. */
function bars(rows) {
  const row = ([label, length, text, strong]) => [
    h("bdi", label),
    bar(length, strong),
    h("span.number", text),
  ];
  return h(".bars", rows.map(row));
}

function chooser(label, options, onchange) {
  const select = h(
    "select",
    { "aria-label": label, onchange: () => onchange(select.selectedIndex) },
    options.map((option) => h("option", option)),
  );
  return select;
}
