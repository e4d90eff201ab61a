// A still vis-network picture. core/report/pictures/lanes.py fixes every position; the look follows the theme.

function drawGraph(root, data, onPick) {
  if (!root.network) {
    const network = new vis.Network(root.appendChild(element("div")), {}, data.options);
    const pickAt = ({ node, edge }) => root.picks.get(node ?? edge);
    network.on("click", ({ pointer }) => {
      const pick = pickAt({ node: network.getNodeAt(pointer.DOM), edge: network.getEdgeAt(pointer.DOM) });
      network.unselectAll();
      if (pick) root.onPick(pick);
    });
    for (const event of ["hoverNode", "hoverEdge"]) {
      network.on(event, (item) => (root.style.cursor = pickAt(item) ? "pointer" : ""));
    }
    network.on("afterDrawing", (canvas) => root.edges?.forEach((edge) => edge.arrow && arrowhead(canvas, network, edge)));
    for (const event of ["blurNode", "blurEdge"]) network.on(event, () => (root.style.cursor = ""));
    Object.assign(root, { network, role: "img", observer: watch(root, () => paintGraph(root)) });
  }
  const unchanged = JSON.stringify(root.data) === JSON.stringify(data);
  const picks = new Map([...data.nodes, ...data.edges].map((item) => [item.id, item.pick]));
  Object.assign(root, { data, onPick, picks, ariaLabel: data.description ?? "" });
  if (!unchanged) paintGraph(root);
}

// vis makes its own heads too faint on thin lines and too long on thick ones. Every edge ends level.
function arrowhead(canvas, network, { arrow, from, to, width, color }) {
  const [{ x, y }, way] = arrow === "to" ? [network.getPosition(to), 1] : [network.getPosition(from), -1];
  const [length, half] = [9 + width, 4 + 0.7 * width];
  canvas.fillStyle = color;
  canvas.beginPath();
  canvas.moveTo(x + way * width * 0.4, y);
  for (const side of [-1, 1]) canvas.lineTo(x + way * (width * 0.4 - length), y + side * half);
  canvas.fill();
}

function paintGraph(root) {
  const { data, network } = root;
  const { blue, orange, grey } = data.palette;
  const style = getComputedStyle(root);
  const ink = style.color;
  const [paper, accent] = ["--paper", "--accent"].map((name) => style.getPropertyValue(name).trim());
  const dim = Number(ink.match(/\d+/)[0]) > 128 ? "#5d6773" : "#b0b7c0"; // solid, or overlaps would show
  const faint = (opacity) => ink.replace(/rgba?\((\d+, \d+, \d+).*/, `rgba($1, ${opacity})`);
  const font = (color, size = 14) => ({ color, size, face: style.fontFamily });
  const box = (node, background, border, text) => ({
    shape: "box",
    margin: { top: 6, bottom: 6, left: 3, right: 3 },
    widthConstraint: { minimum: node.span - 10 },
    borderWidth: node.lit ? 3 : 1.5,
    color: { background, border: node.lit ? orange : border },
    font: text,
  });
  const words = (node, color, size) => ({ shape: "text", margin: 1, font: font(node.lit ? accent : color, size) });
  const looks = {
    start: (node) => box(node, "#1b6aa5", "#1b6aa5", font("#fff", 15)),
    end: (node) => box(node, paper, blue, font(ink, 15)),
    stop: (node) => box(node, paper, grey, font(node.faded ? faint(0.7) : ink, 13)),
    label: (node) => words(node, node.faded ? faint(0.7) : ink, 14),
    figure: (node) => words(node, node.faded ? faint(0.7) : ink, 15),
    caption: (node) => words(node, faint(0.68), 13),
    port: () => ({ shape: "dot", size: 0.01, borderWidth: 0, color: "rgba(0,0,0,0)" }),
  };
  const nodes = data.nodes.map(({ group, ...node }) => ({ ...node, chosen: false, ...looks[group](node), title: node.title ?? undefined }));
  const edges = data.edges.map((edge) => {
    const color = edge.lit ? orange : edge.stroke === "predicted" ? ink : edge.faded ? dim : edge.stroke === "loose" ? grey : blue;
    return {
      ...edge,
      chosen: false,
      color,
      dashes: { predicted: [7, 6], loose: [1, 5] }[edge.stroke] ?? false,
      arrows: { to: false },
      smooth: edge.curved ? { type: "cubicBezier", forceDirection: "horizontal", roundness: 0.6 } : false,
    };
  });
  for (const node of nodes) if (node.shape === "dot") delete node.label;
  const scale = Math.min(root.clientWidth / (data.width + 6), 1.35) || 1;
  network.setSize(`${root.clientWidth}px`, `${Math.ceil(data.height * scale)}px`);
  root.edges = edges;
  network.setData({ nodes, edges });
  network.moveTo({ position: { x: data.width / 2, y: data.height / 2 }, scale });
}

function graph({ parentElement, data, setTriggerValue }) {
  const root = rootOf(parentElement, "graph");
  root.latest = data;
  root.style.aspectRatio = root.network ? "" : `${data.width} / ${data.height}`; // hold the room while the library loads
  library("vis").then(() => {
    root.style.aspectRatio = "";
    if (root.isConnected) drawGraph(root, root.latest, (pick) => setTriggerValue("pick", pick));
  });
  return () => {
    root.observer?.disconnect();
    root.network?.destroy();
    root.remove();
  };
}
