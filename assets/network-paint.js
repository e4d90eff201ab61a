// How a network looks. vis draws the dots and lines. Names are written as on a map: in one size at any zoom, the most
// important first, and never over each other.

const TOOLTIP_ROWS = 6;

function themeOf(root, palette) {
  const style = getComputedStyle(root);
  const channels = (colour) => (colour[0] === "#" ? colour.match(/\w\w/g).map((hex) => parseInt(hex, 16)) : colour.match(/\d+/g));
  const [ink, paper, accent] = [style.color, style.backgroundColor, style.getPropertyValue("--accent").trim()];
  // Solid, or overlaps would show.
  const thinned = (colour, share) =>
    `rgb(${[0, 1, 2].map((n) => Math.round(share * channels(colour)[n] + (1 - share) * channels(paper)[n]))})`;
  return { ...palette, ink, paper, accent, thinned, face: style.fontFamily };
}

function lineId({ from, to, stroke }) {
  return stroke === "context" ? `${Math.min(from, to)} ${Math.max(from, to)} context` : `${from} ${to} ${stroke}`;
}

// The links that have happened by `until`, as one line for each pair of ends and stroke.
function linesOf(links, until) {
  const lines = new Map();
  for (const link of links) {
    const count = link.times.findLastIndex((time) => time <= until) + 1;
    if (link.times.length && !count) continue;
    const id = lineId(link);
    (lines.get(id) ?? lines.set(id, []).get(id)).push({ ...link, count });
  }
  return [...lines].map(([id, members]) => {
    members.sort((one, other) => other.lit - one.lit || one.faded - other.faded || other.weight - one.weight || other.count - one.count);
    const sum = (key) => members.reduce((total, member) => total + member[key], 0);
    const isMutual = members.some(({ from }) => from !== members[0].from);
    return { ...members[0], id, members, isMutual, weight: Math.min(sum("weight"), 1), facts: sum("count") };
  });
}

function lineLabel({ label, count, facts, members }) {
  const more = facts ? facts - count : members.length - 1;
  return shortened(label, 34) + (count > 1 ? ` ×${count.toLocaleString("en")}` : "") + (more ? ` +${more.toLocaleString("en")}` : "");
}

function lineTooltip({ members }, names, moments) {
  const rows = members.slice(0, TOOLTIP_ROWS).map(({ from, to, label, title, times, count }) => {
    const last = moments.get(times[count - 1]);
    const when = count > 1 ? `${count.toLocaleString("en")} times, the latest: ${last}` : last;
    return title || `${names.get(from)} · ${label} · ${names.get(to)}${last ? ` (${when})` : ""}`;
  });
  return [...rows, ...(members.length > rows.length ? [`and ${members.length - rows.length} more`] : [])].join("\n");
}

function shortened(text, letters) {
  return text.length > letters ? `${text.slice(0, letters - 1).trimEnd()}…` : text;
}

function dotLook(node, { blue, orange, grey, paper, ink, thinned }) {
  const colour = node.lit ? orange : node.role === "neighbour" ? grey : blue;
  const border = thinned(colour, node.isDim ? 0.3 : 1);
  const background = isPinned(node) ? border : node.isOpen ? thinned(colour, node.isDim ? 0.2 : 0.7) : thinned(colour, 0.15);
  const color = { background, border: node.isChosen ? ink : isPinned(node) ? paper : border };
  return {
    shape: "dot",
    size: node.size,
    borderWidth: node.isChosen ? 3 : 2,
    color: { ...color, highlight: color, hover: { background, border: ink } },
    title: `${node.name}\n${node.caption}`.trim(),
  };
}

function lineLook(line, isCrowded, { blue, orange, grey, ink, thinned }) {
  const isContext = line.stroke === "context";
  const colour = line.lit ? orange : { fact: blue, predicted: ink }[line.stroke] ?? grey;
  const strength = line.isDim ? 0.14 : line.lit || line.isNear ? 1 : line.faded ? 0.38 : isCrowded ? 0.4 : isContext ? 0.6 : 0.9;
  const color = thinned(colour, strength);
  const head = (enabled) => ({ enabled, scaleFactor: isContext ? 0.35 : 0.5 });
  return {
    from: line.from,
    to: line.to,
    width: isContext ? 0.8 + 0.9 * Math.log10(line.facts || line.members.length) : 1.4 + 4 * line.weight,
    color: { color, highlight: color, hover: colour },
    dashes: { predicted: [7, 6], loose: [1.5, 5] }[line.stroke] ?? false,
    arrows: { to: head(line.stroke !== "loose"), from: head(line.isMutual) },
    arrowStrikethrough: false,
    selectionWidth: 0,
    hoverWidth: 0.5,
    selfReference: { size: 13, renderBehindTheNode: false },
    smooth: { enabled: line.bend !== 0, type: line.bend > 0 ? "curvedCW" : "curvedCCW", roundness: Math.abs(line.bend) },
  };
}

// Lines between the same two nodes curve apart.
function bendLines(lines) {
  const seen = new Map();
  const order = ["fact", "loose", "predicted", "context"];
  for (const line of lines.toSorted((one, other) => order.indexOf(one.stroke) - order.indexOf(other.stroke))) {
    const pair = lineId({ ...line, stroke: "context" });
    const earlier = seen.get(pair) ?? 0;
    seen.set(pair, earlier + 1);
    line.bend = 0.13 * Math.ceil(earlier / 2) * (earlier % 2 ? 1 : -1) * (line.from < line.to ? 1 : -1);
  }
}

// Returns the boxes that it wrote in, each with its node or line.
function writeNames(canvas, network, { nodes, lines, theme, size }, hovered) {
  const scale = network.getScale();
  const dots = nodes.map((node) => ({ node, ...network.canvasToDOM(network.getPosition(node.id)), radius: node.size * scale + 2 }));
  const inView = dots.filter(({ x, y }) => x > 0 && y > 0 && x < size.width && y < size.height);
  const boxOf = ({ x, y, radius }) => ({ x, y, width: 2 * radius - 2, height: 2 * radius - 2 });
  const overlap = (one, other) =>
    2 * Math.abs(one.x - other.x) < one.width + other.width && 2 * Math.abs(one.y - other.y) < one.height + other.height;
  const [obstacles, written] = [inView.map(boxOf), []];

  function write(item, text, font, colour, spots, isUrgent) {
    canvas.font = `${font} ${theme.face}`;
    const [width, height] = [canvas.measureText(text).width + 8, 17];
    const open = spots(width / 2, height / 2)
      .map(([x, y]) => ({ ...item, text, x, y, width, height }))
      .filter(({ x, y }) => Math.min(x, size.width - x) > width / 2 && Math.min(y, size.height - y) > height / 2)
      .filter((box) => !written.some((other) => overlap(box, other)));
    const box = open.find((each) => !obstacles.some((other) => overlap(each, other))) ?? (isUrgent && open[0]);
    if (!box) return;
    written.push(box);
    Object.assign(canvas, { fillStyle: theme.paper, globalAlpha: 0.86 }).beginPath();
    canvas.roundRect(box.x - width / 2 + 1, box.y - height / 2 + 1, width - 2, height - 2, 5);
    canvas.fill();
    Object.assign(canvas, { fillStyle: colour, globalAlpha: 1 }).fillText(text, box.x, box.y + 0.5);
  }

  function name({ node, x, y, radius }) {
    const isStrong = isPinned(node) || node.isChosen;
    const text = `${shortened(node.name, isStrong ? 26 : 22)}  ${node.caption}`.trim();
    const colour = node.lit ? theme.accent : theme.thinned(theme.ink, node.isDim ? 0.45 : 1);
    const spots = (across, down) => {
      const [below, above] = [1, -1].map((side) => [Math.min(Math.max(x, across + 1), size.width - across - 1), y + side * (radius + down)]);
      const [right, left] = [1, -1].map((side) => [x + side * (radius + across), y]);
      return node.role === "end" ? [right, below, above, left] : [below, above, right, left];
    };
    write({ node }, text, isStrong ? "600 14px" : "13px", colour, spots, urgency(node) > 1);
  }

  function label(line) {
    const points = [0.5, 0.62, 0.38, 0.74, 0.26].map((share) => network.canvasToDOM(pointOn(network, line.id, share)));
    const length = Math.hypot(points[3].x - points[4].x, points[3].y - points[4].y) / 0.48;
    const colour = line.lit ? theme.accent : theme.thinned(theme.ink, 0.74);
    const spots = (across) => (length > across || line.lit ? points.map(({ x, y }) => [x, y]) : []);
    write({ line }, lineLabel(line), "12.5px", colour, spots, line.lit);
  }

  const urgency = (node) =>
    8 * (node.id === hovered || node.isChosen) + 4 * isPinned(node) + 2 * node.lit + 1.5 * node.isNear + 0.5 * node.isOpen + node.size / 40 - 8 * node.isDim;
  const isAsked = (line) => line.lit || line.isNear || line.from === hovered || line.to === hovered;
  const isTold = (line) => isAsked(line) || (!line.isDim && !line.faded && inView.length <= 40);
  inView.sort((one, other) => urgency(other.node) - urgency(one.node));
  canvas.save();
  canvas.setTransform(...[1, 0, 0, 1, 0, 0].map((value) => (value * canvas.canvas.width) / size.width));
  Object.assign(canvas, { textAlign: "center", textBaseline: "middle" });
  inView.filter(({ node }) => !node.isDim).forEach(name);
  const told = lines.filter((line) => line.label && isTold(line));
  told.sort((one, other) => other.lit - one.lit || isAsked(other) - isAsked(one) || other.weight - one.weight || other.facts - one.facts).forEach(label);
  inView.filter(({ node }) => node.isDim).forEach(name);
  canvas.restore();
  return written;
}

function pointOn(network, line, share) {
  return network.body.edges[line].edgeType.getPoint(share);
}

function drawWalker(canvas, network, { orange, paper }, move, share) {
  const { x, y } = pointOn(network, lineId(move), move.backwards ? 1 - share : share);
  for (const [radius, fillStyle, globalAlpha] of [[17, orange, 0.25], [9, paper, 1], [7, orange, 1]]) {
    Object.assign(canvas, { fillStyle, globalAlpha }).beginPath();
    canvas.arc(x, y, radius / network.getScale(), 0, 2 * Math.PI);
    canvas.fill();
  }
}
