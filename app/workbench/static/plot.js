// Rules by support and confidence, coloured by lift. A canvas, as there may be 100,000.

const LIFT_COLOURS = ["#e9b949", "#8fc15a", "#35b092", "#2494bd", "#4a6fdc", "#8a4fd6"];

function rulePlot(size, chosen) {
  const margin = { left: 46, right: 14, top: 10, bottom: 38 };
  const [canvas, tip] = [
    h("canvas", { role: "img", "aria-label": "Rules by support and confidence" }),
    h(".tip"),
  ];
  const extent = (values) =>
    values.reduce(([a, b], v) => [Math.min(a, v), Math.max(b, v)], [Infinity, -Infinity]);
  const support = range(size).map((r) => Math.log10(RULE.support(r)));
  const confidence = range(size).map(RULE.confidence);
  const lift = range(size).map((r) => Math.log(RULE.lift(r)));
  const [[least, most], [weakest], [lowest, highest]] = [support, confidence, lift].map(extent);
  const [left, right, floor] = [
    least - 0.1,
    most + 0.1,
    Math.max(0, Math.ceil(weakest * 10 - 1.05) / 10),
  ];
  const shade = lift.map((l) =>
    Math.round(((l - lowest) / (highest - lowest || 1)) * (LIFT_COLOURS.length - 1)),
  );
  let [rows, selected, width, height] = [range(size), null, 0, 0];
  const x = (s) =>
    margin.left + ((s - left) / (right - left)) * (width - margin.left - margin.right);
  const y = (c) => margin.top + ((1 - c) / (1 - floor)) * (height - margin.top - margin.bottom);

  function axes(pen, style) {
    const label = (text, across, down) => {
      pen.fillStyle = style.color;
      pen.fillText(text, across, down);
      pen.fillStyle = style.borderColor;
    };
    pen.font = `11px ${style.fontFamily}`;
    [pen.textAlign, pen.textBaseline] = ["right", "middle"];
    for (let tenth = 10; tenth >= floor * 10 - 0.01; tenth--) {
      label(`${tenth * 10}%`, margin.left - 8, y(tenth / 10));
      pen.fillRect(margin.left, Math.round(y(tenth / 10)), x(right) - margin.left, 1);
    }
    pen.textAlign = "center";
    const perDecade =
      x(1) - x(0) > 600 ? [1, 1.5, 2, 3, 5, 7] : x(1) - x(0) > 130 ? [1, 2, 5] : [1];
    for (let decade = Math.floor(left); decade <= 0; decade++) {
      for (const tick of perDecade.map((n) => decade + Math.log10(n))) {
        if (tick < left || tick > Math.min(right, 0)) continue;
        label(`${Number((100 * 10 ** tick).toPrecision(2))}%`, x(tick), y(floor) + 13);
        pen.fillRect(Math.round(x(tick)), margin.top, 1, y(floor) - margin.top);
      }
    }
    label("Support", (x(left) + x(right)) / 2, height - 7);
  }

  function draw() {
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!width) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const [pen, style] = [canvas.getContext("2d"), getComputedStyle(canvas)];
    pen.scale(devicePixelRatio, devicePixelRatio);
    axes(pen, style);
    const radius = rows.length > 5000 ? 1.5 : rows.length > 300 ? 3 : 5;
    const circle = (r, size) => {
      pen.beginPath();
      pen.arc(x(support[r]), y(confidence[r]), size, 0, 2 * Math.PI);
    };
    pen.globalAlpha = 0.8;
    LIFT_COLOURS.forEach((colour, n) => {
      pen.fillStyle = colour;
      for (const r of rows) {
        if (shade[r] !== n) continue;
        if (radius < 2) pen.fillRect(x(support[r]) - 1, y(confidence[r]) - 1, 2, 2);
        else (circle(r, radius), pen.fill());
      }
    });
    if (selected == null) return;
    [pen.globalAlpha, pen.lineWidth, pen.strokeStyle] = [1, 2, style.outlineColor];
    circle(selected, radius + 3);
    pen.stroke();
  }

  function nearest({ offsetX, offsetY }) {
    let [best, gap] = [null, 14 ** 2];
    for (const r of rows) {
      const distance = (x(support[r]) - offsetX) ** 2 + (y(confidence[r]) - offsetY) ** 2;
      if (distance < gap) [best, gap] = [r, distance];
    }
    return best;
  }

  canvas.onmousemove = (event) => {
    const r = nearest(event);
    canvas.style.cursor = r == null ? "" : "pointer";
    fill(tip, r != null && ruleChips(r)).classList.toggle("low", event.offsetY < height / 2);
  };
  canvas.onmouseleave = () => fill(tip);
  canvas.onclick = (event) => nearest(event) != null && chosen(nearest(event));
  new ResizeObserver(draw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);

  const scale = h("i", { style: { background: `linear-gradient(90deg, ${LIFT_COLOURS})` } });
  const [low, high] = [lowest, highest].map((l) => Math.exp(l).toFixed(1));
  const legend = h(
    ".legend",
    h("h2", "Confidence by support"),
    h(".tools", `Lift ${low}`, scale, high),
  );
  const element = h("section.card.plot", legend, canvas, tip);
  element.show = (some) => ((rows = some), draw());
  element.select = (r) => ((selected = r), draw());
  return element;
}
