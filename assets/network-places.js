// Where a network's nodes go. A node that has a place is never moved, except by hand.

const CELL = { x: 112, y: 52 }; // the room for a dot and its name
const MARGIN = { side: 85, top: 40, bottom: 40 };
const WIDENING = 1.9; // a network grows as wide as screens are
const GOLDEN_ANGLE = 2.39996;

// Gives each node that has no place the nearest free one to its wish. A latecomer wishes to be among those that it is
// linked to, and in view.
function placeNodes(places, { nodes, links }, size, view) {
  const { width, height } = withinMargins(size);
  const stretch = Math.max(1, Math.sqrt((1.7 * nodes.length * CELL.x * CELL.y) / (width * height)));
  const frame = { left: -1, right: stretch * width + 1, top: -1, bottom: stretch * height + 1 };
  const isLate = nodes.some(({ id }) => places.has(id));
  const tracks = links.filter(({ stroke, faded }) => stroke !== "context" && !faded).slice(0, 60);
  const fresh = nodes.filter(({ id }) => !places.has(id));
  for (const { id, place } of fresh.sort((one, other) => isPinned(other) - isPinned(one))) {
    const others = links.filter(({ from, to }) => isLate && (from === id || to === id)).map(({ from, to }) => from + to - id);
    const beside = others.map((other) => places.get(other)).filter(Boolean);
    const wish = beside.length
      ? { x: mean(beside.map(({ x }) => x)), y: mean(beside.map(({ y }) => y)) }
      : { x: stretch * width * place[0], y: stretch * height * place[1] };
    const segments = tracks.map(({ from, to }) => [places.get(from), places.get(to)]).filter((ends) => ends.every(Boolean));
    places.set(id, freeSpot(wish, [...places.values()], segments, isLate ? view : frame));
  }
}

function mean(values) {
  return values.reduce((sum, value) => sum + value) / values.length;
}

function withinMargins({ width, height }) {
  return { width: width - 2 * MARGIN.side, height: height - MARGIN.top - MARGIN.bottom };
}

// Searches outwards in a spiral. Lying on a line or outside the view counts as being further away.
function freeSpot(wish, taken, segments, view) {
  let best = { cost: Infinity };
  for (let turn = 0, reach = 0; reach < best.cost; reach = 8 * Math.sqrt(++turn)) {
    const [x, y] = [wish.x + WIDENING * reach * Math.cos(turn * GOLDEN_ANGLE), wish.y + reach * Math.sin(turn * GOLDEN_ANGLE)];
    if (taken.some((other) => Math.abs(other.x - x) < CELL.x && Math.abs(other.y - y) < CELL.y)) continue;
    const isOutside = x < view.left || x > view.right || y < view.top || y > view.bottom;
    const cost = reach + 260 * isOutside + 70 * segments.some((segment) => distanceTo(segment, x, y) < 16);
    if (cost < best.cost) best = { x, y, cost };
  }
  return { x: Math.round(best.x), y: Math.round(best.y) };
}

function distanceTo([from, to], x, y) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const along = Math.min(Math.max(((x - from.x) * across + (y - from.y) * down) / (across ** 2 + down ** 2 || 1), 0), 1);
  return Math.hypot(from.x + along * across - x, from.y + along * down - y);
}

// The position and scale at which all of these nodes can be seen, with room for their names.
function fitted(places, nodes, size) {
  const [xs, ys] = ["x", "y"].map((axis) => nodes.map(({ id }) => places.get(id)[axis]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const { width, height } = withinMargins(size);
  const scale = Math.min(width / (right - left), height / (bottom - top), 1.15);
  return { position: { x: (left + right) / 2, y: (top + bottom + (MARGIN.bottom - MARGIN.top) / scale) / 2 }, scale };
}

// Gives a bend to each line that has none: lines between the same two nodes curve apart, and none seems to end at a
// node that it only passes.
function bendLines(bends, lines, places) {
  const order = ["fact", "loose", "predicted", "context"];
  const turnOf = (line) => order.indexOf(line.stroke) - line.weight / 2;
  for (const line of lines.toSorted((one, other) => turnOf(one) - turnOf(other))) {
    const pair = lineId({ ...line, stroke: "context" });
    const turns = bends.get(pair) ?? bends.set(pair, new Map()).get(pair);
    const ends = [places.get(line.from), places.get(line.to)];
    if (!turns.has(line.id)) {
      const isBlocked = [...places.values()].some((other) => !ends.includes(other) && distanceTo(ends, other.x, other.y) < 12);
      turns.set(line.id, Math.max(Number(isBlocked), ...[...turns.values()].map((turn) => turn + 1)));
    }
    const turn = turns.get(line.id);
    const roundness = Math.min(75 / Math.hypot(ends[1].x - ends[0].x, ends[1].y - ends[0].y), 0.3); // as far apart at any length
    line.bend = roundness * Math.ceil(turn / 2) * (turn % 2 ? 1 : -1) * (line.from < line.to ? 1 : -1);
  }
}
