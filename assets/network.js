// A network to explore. The page gives its nodes and links; what the reader does with them stays in the browser.

const HOP_MS = 900;
const REST_MS = 900;
const GROWTH_MS = 6000;

class NetworkView {
  // `send(event, value)` tells the page of a pick, or asks it for an expansion.
  constructor(root, options, send) {
    Object.assign(this, { root, send, dots: new vis.DataSet(), strokes: new vis.DataSet(), written: [] });
    root.style.setProperty("--above", `${Math.max(root.getBoundingClientRect().top, 60)}px`);
    this.buildControls();
    const network = (this.network = new vis.Network(this.paper, { nodes: this.dots, edges: this.strokes }, options));
    network.on("click", ({ pointer }) => this.click(this.itemAt(pointer.DOM)));
    network.on("doubleClick", ({ pointer }) => this.expand(this.itemAt(pointer.DOM).node?.id));
    network.on("hoverNode", ({ node }) => (this.hovered = node));
    network.on("blurNode", () => (this.hovered = undefined));
    network.on("dragEnd", ({ nodes }) => {
      for (const id of nodes) this.memory.places.set(id, network.getPosition(id));
      network.unselectAll();
      this.paint();
    });
    network.on("afterDrawing", (canvas) => this.scene && this.overlay(canvas));
    this.paper.onpointermove = ({ offsetX: x, offsetY: y }) => {
      const { node, line } = this.itemAt({ x, y });
      this.paper.style.cursor = node || line?.pick ? "pointer" : "";
    };
    this.observer = new ResizeObserver(() => this.resize());
    this.observer.observe(this.paper);
    root.addEventListener("transitionend", (event) => event.target === root && this.paint());
  }

  buildControls() {
    const [top, bottom] = [element("div", "network-bar"), element("div", "network-bar")];
    const add = (bar, tag, settings) => bar.appendChild(Object.assign(element(tag), settings));
    const button = (textContent, title, onclick) => add(top, "button", { textContent, title, onclick });
    const sign = (bar, textContent, title, onclick) => add(bar, "button", { textContent, title, ariaLabel: title, onclick });
    this.finder = add(top, "select", { ariaLabel: "Find in the network", onchange: () => this.find(Number(this.finder.value)) });
    this.expander = button("Expand", "Add the chosen node's strongest neighbours", () => this.expand(this.expandable?.id));
    this.undoer = button("Undo", "Take back the last expansion", () => this.undo());
    this.player = button("", "Follow the path hop by hop", () => (this.walk?.isPlaying ? this.pause() : this.hop(true)));
    this.stepper = button("Next hop", "Follow the path by one hop", () => this.hop(false));
    add(top, "span", { className: "network-gap" });
    this.fitter = button("Fit", "Bring everything into view", () => this.fit());
    sign(top, "−", "Zoom out", () => this.glide({ scale: this.network.getScale() / 1.4 }));
    sign(top, "+", "Zoom in", () => this.glide({ scale: this.network.getScale() * 1.4 }));
    button("Full screen", "", () => (document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen()));
    this.status = add(bottom, "span", { className: "network-status", ariaLive: "polite" });
    this.timeline = add(bottom, "span", { className: "network-time" });
    this.grower = sign(this.timeline, "", "Watch the facts arrive", () => this.grow());
    this.slider = add(this.timeline, "input", { type: "range", ariaLabel: "Facts up to" });
    this.slider.oninput = () => this.slide(Number(this.slider.value));
    this.moment = add(this.timeline, "span");
    this.paper = Object.assign(element("div", "network-paper"), { role: "img" });
    this.root.append(top, this.paper, bottom);
  }

  show({ reply, ...data }) {
    const isAnswered = reply && reply.to === this.memory?.asked?.number;
    if (!isAnswered && JSON.stringify(data) === JSON.stringify(this.data)) return;
    const memories = (window.networks ??= {}); // they outlive a change of tab
    if (memories[data.key]?.subject !== data.subject)
      memories[data.key] = { subject: data.subject, places: new Map(), bends: new Map() };
    const [memory, isNew] = [memories[data.key], memories[data.key] !== this.memory];
    if (memory.sight !== data.sight) Object.assign(memory, { sight: data.sight, expansions: [], until: Infinity, asked: null });
    if (isNew || data.sight !== this.data.sight || JSON.stringify(data.walk) !== JSON.stringify(this.data.walk)) this.stop();
    Object.assign(this, { data, memory });
    this.paper.ariaLabel = data.description;
    if (isAnswered && memory.asked) {
      if (reply.links.length) memory.expansions.push({ ...reply, parent: memory.asked.node });
      [this.said, memory.asked] = [reply.words, null];
    }
    const camera = memory.camera;
    this.paint();
    if (isNew) this.network.moveTo(camera ?? fitted(memory.places, this.scene.nodes, this.size));
  }

  get size() {
    return { width: this.paper.clientWidth, height: this.paper.clientHeight };
  }

  // Seen from afar, dots and lines are drawn larger, in a few steps since each costs a painting.
  get boost() {
    return Math.min(Math.max(Math.round(0.6 / this.network.getScale()), 1), 3);
  }

  get expandable() {
    return this.scene.chosen ?? this.scene.nodes.find(({ role }) => role === "start");
  }

  get layers() {
    return [this.data, ...this.memory.expansions];
  }

  paint() {
    const { memory, size, walk, boost } = this;
    const whole = (this.whole = gather(this.layers));
    placeNodes(memory.places, whole, size, this.bounds());
    const scene = sceneOf(whole, memory, walk && this.data.walk.slice(0, walk.hop + 1));
    const { nodes, lines, names } = scene;
    bendLines(memory.bends, lines, memory.places);
    for (const node of nodes) node.size *= Math.sqrt(boost);
    const theme = themeOf(this.root, this.data.palette);
    const dots = nodes.map((node) => ({ id: node.id, ...memory.places.get(node.id), ...dotLook(node, theme) }));
    const depth = (line) => 8 * line.lit + 4 * line.isNear + 2 * (line.stroke !== "context") + !line.faded - 16 * line.isDim;
    const strokes = lines
      .toSorted((one, other) => depth(one) - depth(other))
      .map((line) => ({
        id: line.id,
        title: lineTooltip(line, names, whole.moments),
        ...lineLook(line, lines.length, boost, theme),
      }));
    this.scene = null; // vis draws after each change to its sets
    synchronise(this.dots, dots);
    synchronise(this.strokes, strokes);
    this.network.body.edgeIndices = strokes.map(({ id }) => id); // the order of drawing: what matters goes on top
    this.scene = { ...scene, theme, size, boost };
    this.network.redraw();
    this.updateControls();
  }

  updateControls() {
    const { memory, data, walk, scene } = this;
    const options = scene.nodes
      .toSorted((one, other) => one.name.localeCompare(other.name))
      .map(({ id, name }) => new Option(name, id));
    this.finder.replaceChildren(Object.assign(new Option(`Find among ${options.length}…`, ""), { hidden: true }), ...options);
    this.finder.value = scene.chosen?.id ?? "";
    Object.assign(this.expander, { hidden: !data.expands, disabled: !this.expandable });
    Object.assign(this.undoer, { hidden: !data.expands, disabled: !memory.expansions.length });
    this.player.hidden = this.stepper.hidden = !data.walk.length;
    this.player.textContent = walk?.isPlaying ? "Pause" : "Play the path";
    this.stops = [...this.whole.moments.keys()].sort((one, other) => one - other);
    const stop = Math.max(this.stops.filter((time) => time <= memory.until).length - 1, 0);
    this.grower.textContent = this.isGrowing ? "■" : "▶";
    this.timeline.hidden = this.stops.length < 2;
    this.moment.textContent = `up to ${this.whole.moments.get(this.stops[stop])}`;
    Object.assign(this.slider, { max: this.stops.length - 1, value: stop, ariaValueText: this.moment.textContent });
    const hop = walk && `Hop ${walk.hop + 1} of ${data.walk.length}: ${data.walk[walk.hop].words}`;
    this.status.textContent = hop || this.said || data.words;
    this.status.classList.toggle("network-told", Boolean(hop || this.said));
  }

  overlay(canvas) {
    const { network, walk, scene } = this;
    if (walk) drawWalker(canvas, network, scene.theme, this.data.walk[walk.hop], walk.share);
    if (scene.boost !== this.boost) queueMicrotask(() => this.scene.boost === this.boost || this.paint());
    this.written = writeNames(canvas, network, scene, this.hovered);
    this.memory.camera = { position: network.getViewPosition(), scale: network.getScale() };
    const { left, right, top, bottom } = this.bounds(0);
    const unseen = scene.nodes
      .map(({ id }) => network.getPosition(id))
      .filter(({ x, y }) => x < left || x > right || y < top || y > bottom);
    this.fitter.dataset.unseen = unseen.length || "";
  }

  // What is in view, in the network's own units. Before its first drawing, the view will be fitted to it.
  bounds(inset = 1) {
    if (!this.memory.camera) return {};
    const corner = this.network.DOMtoCanvas({ x: 55 * inset, y: 18 * inset });
    const opposite = this.network.DOMtoCanvas({ x: this.size.width - 55 * inset, y: this.size.height - 30 * inset });
    return { left: corner.x, top: corner.y, right: opposite.x, bottom: opposite.y };
  }

  resize() {
    const [size, old] = [this.size, this.scene.size];
    if (!size.width || (size.width === old.width && size.height === old.height)) return;
    const { position, scale } = this.memory.camera;
    this.network.setSize("100%", "100%");
    this.paint();
    this.network.moveTo({ position, scale: scale * Math.min(size.width / old.width, 2) });
  }

  itemAt(point) {
    const box = this.written.find(({ x, y, across, down }) => Math.abs(point.x - x) < across && Math.abs(point.y - y) < down);
    const [dot, edge] = [this.network.getNodeAt(point), this.network.getEdgeAt(point)];
    if (dot !== undefined) return { node: this.scene.nodes.find(({ id }) => id === dot) };
    return box ?? { line: this.scene.lines.find(({ id }) => id === edge) };
  }

  click({ node, line }) {
    this.network.unselectAll();
    this.stop();
    this.memory.chosen = node?.id;
    this.said = line && !line.pick ? this.strokes.get(line.id).title.split("\n")[0] : "";
    this.paint();
    const pick = (node ?? line)?.pick;
    if (pick) this.send("pick", pick);
  }

  find(id) {
    this.click({ node: this.scene.nodes.find((node) => node.id === id) });
    const [{ x, y }, { left, right, top, bottom }] = [this.memory.places.get(id), this.bounds()];
    const isSmall = this.network.getScale() < 0.8;
    if (isSmall || x < left || x > right || y < top || y > bottom)
      this.glide({ position: { x, y }, ...(isSmall && { scale: 1 }) });
  }

  fit() {
    this.glide(fitted(this.memory.places, this.scene.nodes, this.size));
  }

  glide(camera) {
    this.network.moveTo({ ...camera, animation: { duration: 250 } });
  }

  expand(node) {
    const { memory, data } = this;
    if (node === undefined || !data.expands) return;
    const [shown, until] = [this.whole.nodes.map(({ id }) => id), memory.until === Infinity ? null : memory.until];
    memory.chosen = node;
    memory.asked = { number: Date.now(), of: [data.subject, data.sight], node, shown, until };
    this.send("asked", memory.asked);
  }

  undo() {
    const { memory } = this;
    const { nodes, parent } = memory.expansions.pop();
    memory.asked = null;
    const left = new Set(gather(this.layers).nodes.map(({ id }) => id));
    for (const { id } of nodes) if (!left.has(id)) memory.places.delete(id);
    this.said = `Took back the expansion of ${nodes.find(({ id }) => id === parent).name}.`;
    memory.chosen = undefined;
    this.paint();
  }

  slide(stop, isGrowing = false) {
    this.stop();
    this.memory.until = stop < this.stops.length - 1 ? this.stops[stop] : Infinity;
    this.isGrowing = isGrowing && this.memory.until < Infinity;
    this.paint();
  }

  // Runs the slider from its first stop to its last, or halts it.
  grow() {
    if (this.isGrowing) return this.slide(Number(this.slider.value));
    const stride = Math.ceil(this.stops.length / 40);
    const step = (stop) => {
      this.slide(stop, true);
      if (this.isGrowing)
        this.timer = setTimeout(step, Math.min((GROWTH_MS * stride) / this.stops.length, REST_MS), stop + stride);
    };
    step(0);
  }

  // The walker takes its next hop, or starts again after its last.
  hop(isPlaying) {
    const [hop, began] = [((this.walk?.hop ?? -1) + 1) % this.data.walk.length, performance.now()];
    this.stop();
    const walk = (this.walk = { hop, share: 0, isPlaying });
    this.memory.until = Infinity;
    this.paint();
    const advance = () => {
      if (this.walk !== walk) return;
      const time = Math.min((performance.now() - began) / HOP_MS, 1);
      walk.share = time * time * (3 - 2 * time);
      this.network.redraw();
      if (time < 1) requestAnimationFrame(advance);
      else if (walk.isPlaying && hop + 1 < this.data.walk.length) this.timer = setTimeout(() => this.hop(true), REST_MS);
      else this.pause();
    };
    advance();
  }

  pause() {
    clearTimeout(this.timer);
    this.walk.isPlaying = false;
    this.paint();
  }

  stop() {
    clearTimeout(this.timer);
    Object.assign(this, { walk: null, isGrowing: false, said: "" });
  }

  destroy() {
    this.stop();
    this.observer.disconnect();
    this.network.destroy();
  }
}

// Only what has changed is touched, since vis is slow to take an update.
function synchronise(set, items) {
  const ids = new Set(items.map(({ id }) => id));
  set.remove(set.getIds().filter((id) => !ids.has(id)));
  const stamped = items.map((item) => ({ ...item, stamp: JSON.stringify(item) }));
  set.update(stamped.filter(({ id, stamp }) => set.get(id)?.stamp !== stamp));
}

function network({ parentElement, data, setStateValue, setTriggerValue }) {
  const root = rootOf(parentElement, "network");
  root.latest = data;
  library("vis").then(() => {
    if (!root.isConnected) return;
    root.view ??= new NetworkView(root, data.options);
    root.view.send = (event, value) => (event === "pick" ? setTriggerValue : setStateValue)(event, value);
    root.view.show(root.latest);
  });
  return () => {
    root.view?.destroy();
    root.remove();
  };
}
