// How the dots and lines of a network look.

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

function lineTooltip({ members }, names, moments) {
  const rows = members.slice(0, TOOLTIP_ROWS).map(({ from, to, label, title, times, count }) => {
    const last = moments.get(times[count - 1]);
    const when = count > 1 ? `${count.toLocaleString("en")} times, the latest: ${last}` : last;
    return title || `${names.get(from)} · ${label} · ${names.get(to)}${last ? ` (${when})` : ""}`;
  });
  return [...rows, ...(members.length > rows.length ? [`and ${members.length - rows.length} more`] : [])].join("\n");
}

function dotLook(node, { blue, orange, green, paper, ink, thinned }) {
  const colour = node.lit ? orange : node.role === "neighbour" ? green : blue;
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

function lineLook(line, isCrowded, { blue, orange, green, grey, ink, thinned }) {
  const isContext = line.stroke === "context";
  const colour = line.lit ? orange : { fact: blue, predicted: ink, context: green }[line.stroke] ?? grey;
  const strength = line.isDim ? 0.14 : line.lit ? 1 : line.isNear ? 0.8 : isCrowded ? 0.33 : line.faded ? 0.42 : isContext ? 0.55 : 0.9;
  const color = thinned(colour, strength);
  const head = (enabled) => ({ enabled, scaleFactor: isContext ? 0.35 : 0.5 });
  return {
    from: line.from,
    to: line.to,
    width: isContext ? 0.7 + 0.7 * Math.log10(line.facts || line.members.length) : 1.4 + 4 * line.weight,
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
