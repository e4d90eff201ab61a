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

function lineTooltip({ members }, names, moments) {
  const rows = members.slice(0, TOOLTIP_ROWS).map(({ from, to, label, title, times, count }) => {
    const last = moments.get(times[count - 1]);
    const when = count > 1 ? `${count.toLocaleString("en")} facts, the latest: ${last}` : last;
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

function lineLook(line, lineCount, boost, { blue, orange, green, grey, ink, thinned }) {
  const isContext = line.stroke === "context";
  const colour = line.lit ? orange : ({ fact: blue, predicted: ink, context: green }[line.stroke] ?? grey);
  const crowding = lineCount > 250 ? 0.45 : lineCount > 80 ? 0.7 : 1; // the more lines there are, the fainter the lesser ones
  const atRest = isContext ? 0.55 * crowding : line.faded ? 0.48 : 0.9;
  const strength = line.isDim ? 0.14 * Math.sqrt(crowding) : line.lit ? 1 : line.isNear ? 0.85 : atRest;
  const color = thinned(colour, strength);
  const head = (enabled) => ({ enabled, scaleFactor: isContext ? 0.35 : 0.5 });
  const width = isContext ? 0.7 + 0.5 * line.isNear + 0.7 * Math.log10(line.facts || line.members.length) : 1.4 + 4 * line.weight;
  return {
    from: line.from,
    to: line.to,
    width: boost * width,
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
  for (const [radius, fillStyle, globalAlpha] of [
    [17, orange, 0.25],
    [9, paper, 1],
    [7, orange, 1],
  ]) {
    Object.assign(canvas, { fillStyle, globalAlpha }).beginPath();
    canvas.arc(x, y, radius / network.getScale(), 0, 2 * Math.PI);
    canvas.fill();
  }
}
