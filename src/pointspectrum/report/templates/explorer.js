// Connects the map to the pointer, the search box and the rest of the page. Users' text only ever becomes text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("map-data").textContent);
data.name = data.id.map((id, node) => data.name?.[node] || id);
const map = new NodeMap(data, byId("canvas"), byId("overlay"));
const everyNode = [...data.id.keys()];
const groupLegend = [...byId("legend").children];
const RAMP = ["#f2c230", "#6cc25a", "#1fa187", "#2f6f9f", "#5b3a9e"];
const LISTED = 60;
let selected = null;
let haystack = null;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatch(colour) {
  const dot = element("i", { className: "swatch" });
  dot.style.setProperty("--colour", colour);
  return dot;
}

function entry(key, value, colour, name, count, detail = "") {
  const made = element("button", { className: "entry" }, swatch(colour), element("b", {}, name));
  made.append(element("span", { className: "figure" }, count), element("small", {}, detail));
  made.dataset[key] = value;
  return made;
}

const note = (text) => element("p", { className: "note" }, text);
const commas = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;
const cells = (node) => data.columns.map((column) => column.cells[node]).filter((cell) => cell && cell !== data.name[node]);
const groupColour = (node) => data.colours[data.place[node]];
const byDegree = (a, b) => data.degree[b] - data.degree[a];

function nodeList(nodes) {
  const rows = nodes.slice(0, LISTED).map((node) =>
    entry("node", node, groupColour(node), data.name[node], counted(data.degree[node], "edge"), cells(node).join(" · ")));
  return nodes.length > LISTED ? [...rows, note(`and ${commas(nodes.length - LISTED)} more`)] : rows;
}

function facts(node) {
  const rows = [
    ["id", data.name[node] !== data.id[node] && data.id[node]],
    [{ cluster: "cluster", label: "predicted" }[data.kind], data.group[node]],
    ["confidence", data.confidence?.[node].toFixed(2)],
    ["known label", data.label?.[node]],
    ["edges", commas(data.degree[node])],
    ...data.columns.map((column) => [column.name, column.cells[node]]),
  ].filter(([name, value]) => name && value);
  const list = element("dl", {}, ...rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  return element("div", { className: "facts" }, element("h3", {}, swatch(groupColour(node)), data.name[node]), list);
}

// Colouring

function rampColour(share) {
  const at = Math.min(share, 0.9999) * (RAMP.length - 1);
  const [from, to] = [RAMP[Math.floor(at)], RAMP[Math.floor(at) + 1]];
  const channel = (hex, start) => parseInt(hex.slice(start, start + 2), 16);
  return `rgb(${[1, 3, 5].map((start) => Math.round(channel(from, start) + (at % 1) * (channel(to, start) - channel(from, start))))})`;
}

function rampColouring(values, meaning, stretch) {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const ramp = element("div", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${RAMP})`;
  const colours = values.map((value) => rampColour((stretch(value) - stretch(low)) / (stretch(high) - stretch(low) || 1)));
  return { colours, legend: [element("p", { className: "facts" }, `${meaning}, from ${commas(low)} to ${commas(high)}`), ramp] };
}

function labelColouring() {
  const colours = new Map(data.classes.map(({ name, colour }) => [name, colour]));
  const legend = data.classes.map(({ name, colour, size }, place) => entry("label", place, colour, name || "no label", commas(size)));
  return { colours: data.label.map((name) => colours.get(name) ?? "#9aa3b2"), legend };
}

const COLOURINGS = {
  group: () => ({ colours: everyNode.map(groupColour), legend: groupLegend }),
  label: labelColouring,
  confidence: () => rampColouring(data.confidence, "Confidence", (value) => value),
  degree: () => rampColouring(data.degree, "Edges of a node", Math.log1p),
};

function colourBy(name) {
  const { colours, legend } = COLOURINGS[name]();
  map.colours = colours;
  byId("legend").replaceChildren(...legend);
  for (const button of document.querySelectorAll("[data-colouring]")) button.ariaPressed = button.dataset.colouring === name;
  show({});
}

// What the side shows: the legend, the matches of a search, or one node

function show({ lit = null, node = null, panel = null, pressed = null }) {
  selected = node;
  map.lit = lit && new Set(lit);
  map.mark(node === null ? [] : [node]);
  map.redraw();
  if (!panel) byId("search").value = "";
  byId("panel").replaceChildren(...(panel ?? []));
  byId("panel").hidden = !panel;
  byId("panel").scrollTop = 0;
  byId("legend").hidden = Boolean(panel);
  for (const button of byId("legend").querySelectorAll("button")) button.ariaPressed = button === pressed;
}

function overview() {
  show({});
  map.look(0.5, 0.5, 1);
}

function select(node) {
  const [others, suggested] = [map.neighbours[node].toSorted(byDegree), map.suggestions[node]];
  const panel = [element("button", { className: "note", onclick: overview }, "← Back"), facts(node)];
  if (suggested.length) panel.push(note("Likely missing edges, dashed on the map"), ...nodeList(suggested));
  if (others.length) panel.push(note(data.all_edges ? "Neighbours" : "Neighbours in the sample"), ...nodeList(others));
  show({ node, panel, lit: [node, ...others, ...suggested] });
}

function toggle(button, belongs) {
  map.look(0.5, 0.5, 1);
  show(button.ariaPressed === "true" ? {} : { lit: everyNode.filter(belongs), pressed: button });
}

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function search() {
  const typed = byId("search").value.trim();
  if (!typed) return show({});
  const wanted = folded(typed);
  haystack ??= everyNode.map((node) => folded(["", data.id[node], data.name[node], data.label?.[node], ...cells(node), ""].join("\n")));
  const rank = (node) => {
    const text = haystack[node];
    return [data.id[node] === typed, text.startsWith(`\n${wanted}\n`), text.includes(`\n${wanted}\n`), text.startsWith(`\n${wanted}`), true].indexOf(true);
  };
  const found = everyNode.filter((node) => haystack[node].includes(wanted)).map((node) => [rank(node), node]);
  const nodes = found.sort((a, b) => a[0] - b[0] || byDegree(a[1], b[1])).map(([, node]) => node);
  if (nodes.some((node) => !map.inView(map.point(node)))) map.look(0.5, 0.5, 1);
  show({ lit: nodes, panel: [note(`${counted(nodes.length, "node")} found${data.sampled ? " in the sample" : ""}`), ...nodeList(nodes)] });
}

// Events

function hover(node, x, y) {
  const tip = byId("tip");
  tip.hidden = node === null;
  map.overlay.classList.toggle("pointing", node !== null);
  map.mark([selected, node].filter((marked) => marked !== null));
  if (node === null) return;
  tip.replaceChildren(facts(node));
  tip.style.left = `${Math.max(x + 18 + tip.offsetWidth < map.width ? x + 18 : x - 18 - tip.offsetWidth, 4)}px`;
  tip.style.top = `${Math.max(Math.min(y + 14, map.height - tip.offsetHeight - 6), 4)}px`;
}

let drag = null;
Object.assign(map.overlay, {
  onpointerdown(event) {
    drag = { x: event.clientX, y: event.clientY, travel: 0 };
    map.overlay.setPointerCapture(event.pointerId);
  },
  onpointermove({ clientX: x, clientY: y, offsetX, offsetY }) {
    if (!drag) return hover(map.nodeAt(offsetX, offsetY), offsetX, offsetY);
    hover(null);
    map.pan(x - drag.x, y - drag.y);
    drag = { x, y, travel: drag.travel + Math.hypot(x - drag.x, y - drag.y) };
  },
  onpointerup({ offsetX, offsetY }) {
    if (drag?.travel < 4) {
      const node = map.nodeAt(offsetX, offsetY);
      if (node === null) show({});
      else select(node);
    }
    drag = null;
  },
  onpointercancel() { drag = null; },
  onpointerleave() { hover(null); },
  ondblclick({ offsetX, offsetY }) { map.zoom(2, offsetX, offsetY); },
  // A plain scroll belongs to the page. Browsers send a trackpad's pinch as a scroll with Ctrl held.
  onwheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    hover(null);
    map.zoom(Math.exp(-Math.min(Math.max(event.deltaY, -30), 30) / 90), event.offsetX, event.offsetY);
  },
  onkeydown(event) {
    const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
    if (step) map.pan(...step);
    if (factor) map.zoom(factor);
    if (step || factor) event.preventDefault();
  },
});

byId("zoom-in").onclick = () => map.zoom(1.6);
byId("zoom-out").onclick = () => map.zoom(1 / 1.6);
byId("fit").onclick = () => map.look(0.5, 0.5, 1);
byId("edges").onclick = () => {
  byId("edges").ariaPressed = map.showEdges = !map.showEdges;
  map.redraw();
};
byId("search").oninput = search;
byId("search").onkeydown = ({ key }) => {
  if (key === "Enter") byId("panel").querySelector("[data-node]")?.click();
};
document.onkeydown = ({ key }) => {
  if (key === "Escape") overview();
};
document.onclick = ({ target }) => {
  const button = target.closest("[data-node], [data-group], [data-label], [data-colouring]");
  if (!button) return;
  const { node, group, label, colouring: name } = button.dataset;
  if (name) colourBy(name);
  if (node) {
    select(Number(node));
    map.frame(map.lit);
  }
  if (label) toggle(button, (member) => data.label[member] === data.classes[label].name);
  if (group) {
    if (!groupLegend.includes(button)) colourBy("group");
    toggle(groupLegend[group], (member) => data.place[member] === Number(group));
  }
  byId("map").scrollIntoView({ block: "nearest" });
};

map.captions = data.captions.map(({ text, at }) => ({ text: shorten(text, 30), at }));
colourBy(document.querySelector("[data-colouring]").dataset.colouring);
