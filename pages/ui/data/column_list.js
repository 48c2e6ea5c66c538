// The list of columns. Users' text is only ever set as text, never as HTML.

const SVG = "http://www.w3.org/2000/svg";
const [WIDTH, HEIGHT] = [132, 30];

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(parent, tag, attributes) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  parent?.append(made);
  return made;
}

function canvas() {
  return shape(null, "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": "true" });
}

function bars({ counts, scale, has_blank }) {
  const [svg, most, step] = [canvas(), Math.max(...counts, 1), WIDTH / counts.length];
  counts.forEach((count, i) => {
    const height = count && Math.max((HEIGHT * count) / most, 1);
    const width = Math.min(step - (i < scale ? 1 : 3), 30);
    const place = { x: (i + 0.5) * step - width / 2, y: HEIGHT - height, width, height };
    shape(svg, "rect", { ...place, class: has_blank && i === counts.length - 1 ? "blank" : "" });
  });
  return svg;
}

function dots({ counts, rates, scale }, { top, colours, overall }) {
  const [svg, step] = [canvas(), WIDTH / counts.length];
  const y = (rate) => HEIGHT - 3 - ((HEIGHT - 6) * rate) / top;
  if (rates.length === 1) shape(svg, "path", { d: `M0 ${y(overall)}H${WIDTH}`, class: "guide" });
  rates.forEach((series, k) => {
    const points = [];
    series.forEach((rate, i) => {
      if (rate === null) return;
      shape(svg, "circle", { cx: (i + 0.5) * step, cy: y(rate), r: 2.2, fill: colours[k] });
      if (i < scale) points.push(`${(i + 0.5) * step},${y(rate)}`);
    });
    shape(svg, "polyline", { points: points.join(" "), stroke: colours[k] });
  });
  return svg;
}

function line(row, data, send) {
  const labelled = (control, role, label) => {
    control.dataset.place = `${role} ${row.name}`;
    control.setAttribute("aria-label", label);
    return control;
  };
  const open = () => send({ name: row.name, open: true });
  const use = element("input", { type: "checkbox", checked: row.used });
  use.onchange = () => send({ name: row.name, used: use.checked });
  const options = Object.entries(data.kinds).map(([value, text]) =>
    element("option", { value, selected: value === row.kind }, text),
  );
  const kind = element("select", { onchange: () => send({ name: row.name, kind: kind.value }) }, ...options);
  const button = element("button", { type: "button", onclick: open }, row.name);
  const small = (text) => element("small", { title: text }, text);
  const picture = (className, svg, text) =>
    element("div", { className, onclick: open }, ...(svg ? [svg] : []), small(text));
  const hasRates = row.sketch && row.pattern;
  return element(
    "li",
    { className: row.used || row.is_outcome ? "" : "unused" },
    element("label", { className: "use" }, row.is_outcome ? "" : labelled(use, "use", `Use ${row.name}`)),
    element("div", { className: "name" }, labelled(button, "open", `${row.name}: see and prepare`), small(row.note)),
    element("div", { className: "kind" }, row.is_outcome ? "" : labelled(kind, "kind", `Read ${row.name} as`)),
    picture("values", row.sketch && bars(row.sketch), row.holds),
    picture("rate", hasRates && dots(row.sketch, data), row.pattern),
  );
}

function focus(root, place) {
  for (const control of root.querySelectorAll("[data-place]")) {
    if (control.dataset.place === place) control.focus({ preventScroll: true });
  }
}

export default function ({ data, parentElement: root, setTriggerValue }) {
  // Quick clicks can outrun the server, so each edit is sent again until it has been answered.
  root.waiting = (root.waiting ?? []).filter((edit) => edit.id > data.answered);
  const send = (edit) => {
    if (edit.open) root.opened = edit.name;
    root.lastId = Math.max(root.lastId ?? 0, data.answered) + 1;
    root.waiting = [...root.waiting, { ...edit, id: root.lastId }];
    setTriggerValue("edits", { edits: root.waiting });
  };
  const rows = data.rows.map((row) =>
    Object.assign({}, row, ...root.waiting.filter((edit) => edit.name === row.name)),
  );
  const titles = { use: "Use", name: "Column", kind: "Read as", values: "Values", rate: data.title };
  const heads = Object.entries(titles).map(([className, text]) => element("div", { className }, text));
  data.legend.forEach((text, k) => {
    const dot = element("span", {}, " ●\u00a0");
    dot.style.color = data.colours[k];
    heads.at(-1).append(dot, text);
  });
  const focused = root.activeElement?.dataset.place;
  root.querySelector("header").replaceChildren(...heads);
  root.querySelector("ul").replaceChildren(...rows.map((row) => line(row, data, send)));
  focus(root, focused);
  // The button that opened the dialog has been drawn anew, so the browser cannot return to it.
  if (root.wasOpen && !data.is_open) setTimeout(() => focus(root, `open ${root.opened}`), 100);
  root.wasOpen = data.is_open;
}
