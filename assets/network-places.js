// Where a network's nodes go. A node that has a place is never moved, except by hand.

const CELL = { x: 112, y: 52 }; // the room for a dot and its name
const MARGIN = { left: 75, right: 75, top: 22, bottom: 40 };
const END_NAMES = 105; // more room on the right, where the names of ends are written
const GOLDEN_ANGLE = 2.39996;

// Gives a place to each node that has none: the nearest free one to its wish, or else to the node that it came from.
function placeNodes(places, nodes, lines, size, view) {
  const right = MARGIN.right + END_NAMES * nodes.some((node) => node.role === "end");
  const [width, height] = [size.width - MARGIN.left - right, size.height - MARGIN.top - MARGIN.bottom];
  const wishful = nodes.filter((node) => node.place);
  const stretch = Math.max(1, Math.sqrt((1.7 * wishful.length * CELL.x * CELL.y) / (width * height)));
  const fresh = nodes.filter((node) => !places.has(node.id));
  for (const node of fresh.sort((one, other) => isPinned(other) - isPinned(one))) {
    const wish = node.place
      ? { x: stretch * width * (node.place[0] - 0.5), y: stretch * height * (node.place[1] - 0.5) }
      : places.get(node.parent);
    const taken = nodes.map(({ id }) => places.get(id)).filter(Boolean);
    const isExact = isPinned(node) && taken.every((other) => Math.hypot(other.x - wish.x, other.y - wish.y) > 24);
    const tracks = lines.filter(({ from, to, stroke }) => stroke !== "context" && places.has(from) && places.has(to));
    const segments = tracks.slice(0, 60).map(({ from, to }) => [places.get(from), places.get(to)]);
    places.set(node.id, isExact ? wish : freeSpot(wish, taken, segments, view));
  }
}

function isPinned({ role }) {
  return role === "start" || role === "end";
}

// Searches outwards in a spiral. Lying on a line or outside the view counts as being further away.
function freeSpot(wish, taken, segments, view) {
  let best = { cost: Infinity };
  for (let turn = 0, reach = 0; reach < best.cost; reach = 9 * Math.sqrt(++turn)) {
    const [x, y] = [wish.x + 1.4 * reach * Math.cos(turn * GOLDEN_ANGLE), wish.y + reach * Math.sin(turn * GOLDEN_ANGLE)];
    if (taken.some((other) => Math.abs(other.x - x) < CELL.x && Math.abs(other.y - y) < CELL.y)) continue;
    const isOutside = x < view.left || x > view.right || y < view.top || y > view.bottom;
    const cost = reach + 150 * isOutside + 70 * segments.some((segment) => distanceTo(segment, x, y) < 16);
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
  const beside = MARGIN.right + END_NAMES * nodes.some((node) => node.role === "end");
  const scale = Math.min(
    (size.width - MARGIN.left - beside) / (right - left),
    (size.height - MARGIN.top - MARGIN.bottom) / (bottom - top),
    1.15,
  );
  const x = (left + right + (beside - MARGIN.left) / scale) / 2;
  return { position: { x, y: (top + bottom + (MARGIN.bottom - MARGIN.top) / scale) / 2 }, scale };
}
