// The tabs. An address such as #rules/3 names a view and what it shows; each is built when first opened.

const VIEWS = new Map(
  [
    ["overview", "Overview", overviewView],
    content.rules && ["rules", "Rules", rulesView],
    content.catalogue?.offers.length && ["offers", "Offers", matrixView],
    content.catalogue?.offers.length && ["evaluation", "Evaluation", evaluationView],
    ...content.analyses.map((each) => [each.name, heading(each.name), () => analysisView(each)]),
    content.served?.subscriber && ["subscriber", "Subscriber", subscriberView],
    content.served && ["sparql", "SPARQL", sparqlView],
  ]
    .filter(Boolean)
    .map(([name, label, build]) => [name, { build, link: h("a", { href: `#${name}` }, label) }]),
);
const main = h("main");

function route() {
  const [name, argument] = location.hash.slice(1).split("/");
  const view = VIEWS.get(name) ?? VIEWS.get("overview");
  for (const each of VIEWS.values())
    each.link.setAttribute("aria-current", each === view && "page");
  fill(main, (view.element ??= view.build()));
  view.link.scrollIntoView({ block: "nearest", inline: "nearest" });
  view.element.open?.(new URLSearchParams(`is=${argument ?? ""}`).get("is"));
}

document.body.append(
  h(
    "header",
    h("h1", h("span", "ontomine"), h("bdi", content.title)),
    h(
      "nav",
      [...VIEWS.values()].map((view) => view.link),
    ),
  ),
  main,
);
addEventListener("hashchange", route);
route();
