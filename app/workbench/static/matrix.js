// Which offer gives which feature: the projection, as the reasoner found it.

function matrixView() {
  const { attributes, counts, joint } = content.catalogue;
  const offers = [...content.catalogue.offers].sort(
    (a, b) => counts[b.attribute] - counts[a.attribute],
  );
  const roles = ["Feature", "Interest", "Group"].filter((role) =>
    attributes.some((a) => a.role === role),
  );
  const gives = offers.map((offer) => new Set(offer.gives));
  const own = (row) => attributes[offers[row].attribute];
  const holder = h(".matrix");
  const roleChooser =
    roles.length > 1 &&
    chooser(
      "Columns",
      roles.map((role) => `By ${role.toLowerCase()}`),
      show,
    );

  function mark(a) {
    const { label, role } = attributes[a];
    const value = (row) => Number(gives[row].has(a));
    const dot = (row) =>
      h(`i.dot.${role.toLowerCase()}`, { role: "img", title: `${own(row).label} gives ${label}` });
    const hint = `${label}: ${counted(sum(range(offers.length).map(value)), "offer")}, ${counted(counts[a], "subscriber")}`;
    return { name: label, kind: "mark", hint, value, cell: (row) => value(row) && dot(row) };
  }

  function show(index) {
    const shown = range(attributes.length).filter((a) => attributes[a].role === roles[index]);
    shown.sort((a, b) => COLLATOR.compare(attributes[a].label, attributes[b].label));
    const name = (row) => [h("bdi", own(row).label), offers[row].withdrawn && chip("withdrawn")];
    const several = joint.filter((a) => shown.includes(a)).map((a) => attributes[a].label);
    const columns = [
      { name: "Offer", value: (row) => own(row).label, cell: name },
      numberColumn("Holders", (row) => counts[offers[row].attribute]),
      ...(content.scoring ? [numberColumn("Recommended", (row) => offers[row].recommended)] : []),
      ...shown.map(mark),
    ];
    const text = (row) =>
      [own(row).term, own(row).label, ...offers[row].gives.map((a) => attributes[a].label)].join(
        " ",
      );
    fill(
      holder,
      table({ size: offers.length, noun: "offer", perPage: 50, columns, text, tools: roleChooser }),
      several.length > 0 &&
        note(`These take several offers together, so no row has them: ${several.join(", ")}.`),
    );
  }

  show(0);
  return card(
    "What each offer gives",
    note(
      "A dot means that the ontology entails it for everyone who holds the offer. Search for offers or what they give; a heading sorts.",
    ),
    holder,
  );
}
