const MOST_EDGES = 25000; // In one frame; of more, an even sample is drawn.

// Draws the nodes on one canvas and whatever the pointer changes on another, so hovering never repaints them all.
class NodeMap {
  constructor(data, canvas, overlay) {
    Object.assign(this, { data, canvas, overlay, size: data.id.length });
    this.neighbours = NodeMap.adjacency(this.size, data.edges);
    this.suggestions = NodeMap.adjacency(this.size, data.links.flat());
    this.colours = [];
    this.captions = [];
    this.lit = null; // The set of nodes to keep bright, or null for all.
    this.marked = []; // Nodes drawn with a ring and their edges.
    this.showEdges = true;
    this.moving = false;
    this.stale = false;
    this.view = { x: 0.5, y: 0.5, zoom: 1 };
    this.span = [data.x, data.y].map((values) => 2 * values.reduce((most, v) => Math.max(most, v - 0.5), 0.2));
    // Resizing wipes a canvas, so waiting for the next frame would show a blank one.
    new ResizeObserver(() => { this.resize(); this.draw(); }).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    this.resize();
  }

  static adjacency(size, ends) {
    const lists = Array.from({ length: size }, () => []);
    for (let at = 0; at < ends.length; at += 2) {
      lists[ends[at]].push(ends[at + 1]);
      lists[ends[at + 1]].push(ends[at]);
    }
    return lists;
  }

  resize() {
    ({ clientWidth: this.width, clientHeight: this.height } = this.canvas);
    this.unit = Math.min((this.width - 56) / this.span[0], (this.height - 84) / this.span[1]);
    for (const layer of [this.canvas, this.overlay]) {
      layer.width = this.width * devicePixelRatio;
      layer.height = this.height * devicePixelRatio;
    }
  }

  get scale() { return this.unit * this.view.zoom; }
  get radius() { return Math.min(Math.max(this.data.radius * this.unit * this.view.zoom ** 0.6, 1.1), 8); }
  toX(x) { return this.width / 2 + (x - this.view.x) * this.scale; }
  toY(y) { return this.height / 2 + 16 + (y - this.view.y) * this.scale; }
  point(node) { return [this.toX(this.data.x[node]), this.toY(this.data.y[node])]; }
  inView([x, y]) { return x > -12 && y > -12 && x < this.width + 12 && y < this.height + 12; }

  nodeAt(x, y) {
    let [found, nearest] = [null, this.radius + 6];
    for (const node of this.lit ?? this.data.id.keys()) {
      const distance = Math.hypot(this.toX(this.data.x[node]) - x, this.toY(this.data.y[node]) - y);
      if (distance < nearest) [found, nearest] = [node, distance];
    }
    return found;
  }

  look(x, y, zoom) {
    const within = (value) => Math.min(Math.max(value, 0), 1);
    this.view = { x: within(x), y: within(y), zoom };
    // Edges are the slow part, so a crowd of them waits until the view rests.
    this.moving = this.size + this.data.edges.length > 12000;
    clearTimeout(this.rest);
    this.rest = setTimeout(() => { this.moving = false; this.redraw(); }, 160);
    this.redraw();
  }

  // Moves the view so that these nodes fill about half of it.
  frame(nodes) {
    const [[x, across], [y, down]] = [this.data.x, this.data.y].map((values) => {
      const sorted = Float64Array.from(nodes, (node) => values[node]).sort();
      return [(sorted[0] + sorted.at(-1)) / 2, sorted.at(-1) - sorted[0]];
    });
    const zoom = Math.min(0.6 * this.span[0] / across, 0.6 * this.span[1] / down, Math.sqrt(this.size) / 8);
    if (zoom > 1.3) this.look(x, y, zoom);
    else this.look(0.5, 0.5, 1);
  }

  pan(right, down) { this.look(this.view.x - right / this.scale, this.view.y - down / this.scale, this.view.zoom); }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const zoom = Math.min(Math.max(this.view.zoom * factor, 0.7), 80);
    const shift = (1 - this.view.zoom / zoom) / this.scale;
    this.look(this.view.x + (x - this.toX(this.view.x)) * shift, this.view.y + (y - this.toY(this.view.y)) * shift, zoom);
  }

  redraw() {
    if (this.stale) return;
    this.stale = true;
    requestAnimationFrame(() => { this.stale = false; this.draw(); });
  }

  clear(layer) {
    const pen = layer.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    pen.globalAlpha = 1;
    return pen;
  }

  draw() {
    const style = getComputedStyle(this.canvas);
    this.theme = Object.fromEntries(["ink", "soft", "card", "line"].map((key) => [key, style.getPropertyValue(`--${key}`)]));
    this.font = style.fontFamily;
    const pen = this.clear(this.canvas);
    const points = this.data.id.map((_, node) => this.point(node));
    const visible = [...points.keys()].filter((node) => this.inView(points[node]));
    if (this.showEdges && !this.moving) this.drawEdges(pen, points);
    if (this.lit) {
      pen.globalAlpha = 0.14;
      this.drawDots(pen, visible.filter((node) => !this.lit.has(node)), this.radius);
    }
    const bright = visible.filter((node) => this.lit?.has(node) ?? true);
    pen.globalAlpha = 1;
    this.drawDots(pen, bright, this.lit?.size < 200 ? Math.max(this.radius, 4) : this.radius);
    const taken = [];
    if (bright.length <= 160) this.drawNames(pen, bright, taken);
    else if (!this.lit && this.view.zoom < 4) this.drawCaptions(pen, taken);
    this.drawMarks();
  }

  drawEdges(pen, points) {
    const { edges } = this.data;
    const wanted = [];
    for (let at = 0; at < edges.length; at += 2) {
      const [from, to] = [edges[at], edges[at + 1]];
      const lit = !this.lit || this.lit.has(from) || this.lit.has(to);
      if (lit && (this.inView(points[from]) || this.inView(points[to]))) wanted.push(at);
    }
    const stride = Math.ceil(wanted.length / MOST_EDGES);
    pen.lineWidth = 1 / devicePixelRatio;
    pen.globalAlpha = Math.min(Math.max(28 / Math.sqrt(edges.length), 0.1), 1);
    for (let at = 0; at < wanted.length; at += stride) {
      const [from, to] = [edges[wanted[at]], edges[wanted[at] + 1]];
      pen.strokeStyle = this.colours[from] === this.colours[to] ? this.colours[from] : this.theme.soft;
      this.drawLines(pen, from, [to]);
    }
    // Fading them all at once keeps the thickest bundle lighter than the nodes on top of it.
    Object.assign(pen, { globalCompositeOperation: "destination-in", globalAlpha: 0.42, fillStyle: "#000" });
    pen.fillRect(0, 0, this.width, this.height);
    pen.globalCompositeOperation = "source-over";
  }

  drawLines(pen, from, others) {
    pen.beginPath();
    for (const to of others) {
      pen.moveTo(...this.point(from));
      pen.lineTo(...this.point(to));
    }
    pen.stroke();
  }

  drawDots(pen, nodes, radius) {
    const asSquares = nodes.length > 8000 && (this.moving || radius < 1.6); // Much quicker, and as good at this size.
    for (const node of nodes) {
      pen.fillStyle = this.colours[node];
      const [x, y] = this.point(node);
      pen.beginPath();
      if (asSquares) pen.fillRect(x - 0.85 * radius, y - 0.85 * radius, 1.7 * radius, 1.7 * radius);
      else pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  // Reserves a box for a piece of text, unless earlier text is in the way.
  claim(taken, x, y, width, height) {
    const free = taken.every((box) => Math.abs(box.x - x) * 2 > box.width + width || Math.abs(box.y - y) * 2 > box.height + height);
    if (free) taken.push({ x, y, width, height });
    return free;
  }

  drawNames(pen, nodes, taken) {
    Object.assign(pen, { font: `500 11px ${this.font}`, textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    Object.assign(pen, { lineWidth: 3, strokeStyle: this.theme.card, fillStyle: this.theme.ink });
    for (const node of nodes.toSorted((a, b) => this.data.degree[b] - this.data.degree[a])) {
      const [x, y] = this.point(node);
      const name = shorten(this.data.name[node], 24);
      const above = y - Math.max(this.radius, 4) - 8;
      if (!this.claim(taken, x, above, pen.measureText(name).width + 10, 22)) continue;
      pen.strokeText(name, x, above);
      pen.fillText(name, x, above);
    }
  }

  drawCaptions(pen, taken) {
    Object.assign(pen, { font: `600 12px ${this.font}`, textAlign: "center", textBaseline: "middle", lineWidth: 1.5 });
    for (const { text, at } of this.captions) {
      const [x, y, width] = [this.toX(at[0]), this.toY(at[1]), pen.measureText(text).width + 18];
      if (!this.claim(taken, x, y, width + 6, 28)) continue;
      Object.assign(pen, { fillStyle: this.theme.card, strokeStyle: this.theme.line, globalAlpha: 0.94 });
      pen.beginPath();
      pen.roundRect(x - width / 2, y - 11, width, 22, 11);
      pen.fill();
      pen.stroke();
      Object.assign(pen, { fillStyle: this.theme.ink, globalAlpha: 1 });
      pen.fillText(text, x, y + 0.5);
    }
  }

  mark(nodes) {
    this.marked = nodes;
    if (this.theme) this.drawMarks();
  }

  drawMarks() {
    const pen = this.clear(this.overlay);
    const radius = Math.max(this.radius, 2.5);
    for (const node of this.marked) {
      const others = this.neighbours[node];
      Object.assign(pen, { strokeStyle: this.theme.ink, lineWidth: 1, globalAlpha: others.length > 40 ? 0.22 : 0.5 });
      this.drawLines(pen, node, others);
      Object.assign(pen, { lineWidth: 1.6, globalAlpha: 1 });
      pen.setLineDash([5, 4]);
      this.drawLines(pen, node, this.suggestions[node]);
      pen.setLineDash([]);
      this.drawDots(pen, [...others, ...this.suggestions[node]], radius + 0.6);
      this.drawDots(pen, [node], radius + 3);
      pen.lineWidth = 2;
      pen.stroke();
    }
  }
}

function shorten(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}
