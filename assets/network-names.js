// A network's names and labels are written as on a map: in one size at any zoom, the most important first, and never
// over each other. Whatever finds no room waits for a closer look.

const LINE_HEIGHT = 16;
const FEW_LINES = 16; // so few that even the faded ones are labelled
const MANY_DOTS = 40; // so many that only the lines in question are
const FAR = 0.55; // below this scale a name may cover lesser dots, and its own is ringed

// Returns the boxes that it wrote in, each with its node or line.
function writeNames(canvas, network, { nodes, lines, theme, size }, hovered) {
  const isInView = ({ x, y }, across = 0, down = 0) =>
    Math.min(x, size.width - x) > across && Math.min(y, size.height - y) > down;
  const dots = nodes
    .map((node) => ({ node, ...network.canvasToDOM(network.getPosition(node.id)), across: node.size * network.getScale() + 1 }))
    .map((dot) => ({ ...dot, down: dot.across }))
    .filter((dot) => isInView(dot));
  const [written, pulls, isFar] = [[], pullsOf(network, lines), network.getScale() < FAR];
  const ringed = dots.filter(({ node }) => isPinned(node));
  const meets = (box, others) =>
    others.some(({ x, y, across, down }) => Math.abs(box.x - x) < box.across + across && Math.abs(box.y - y) < box.down + down);
  const isFree = (box) => isInView(box, box.across, box.down) && !meets(box, written);

  function write(text, colour, { x, y }, angle = 0) {
    canvas.save();
    canvas.translate(x, y);
    canvas.rotate(angle);
    canvas.strokeText(text, 0, 0);
    Object.assign(canvas, { fillStyle: colour }).fillText(text, 0, 0);
    canvas.restore();
  }

  // The free boxes around a dot for its name, cut to a width, those away from its lines first.
  function boxesFor({ node, x, y, across: radius }, width) {
    const text = `${shortened(canvas, node.name, width)}  ${node.caption}`.trim();
    const [across, down] = [canvas.measureText(text).width / 2 + 4, LINE_HEIGHT / 2 + isFar];
    const [middle, pull] = [Math.min(Math.max(x, across + 1), size.width - across - 1), pulls.get(node.id) ?? { x: 0, y: 0 }];
    const spots = [1, -1].flatMap((side) => [
      { x: middle, y: y + side * (radius + down + 1), crossing: side * pull.y },
      { x: x + side * (radius + across + 1), y, crossing: side * pull.x + 0.8 },
    ]);
    spots.sort((one, other) => one.crossing - other.crossing);
    return spots.map((spot) => ({ node, text, across, down, ...spot })).filter(isFree);
  }

  function name(dot) {
    const { node } = dot;
    const isUrgent = urgency(node) > 1.4;
    if (isFar && !isUrgent && meets(dot, written)) return;
    const isStrong = isPinned(node) || node.isChosen;
    canvas.font = `${isStrong ? "600 14px" : "13px"} ${theme.face}`;
    const free = (isStrong || dots.length <= MANY_DOTS ? [190, 130, 85] : [130]).flatMap((width) => boxesFor(dot, width));
    const box = free.find((each) => !meets(each, isFar ? ringed : dots)) ?? (isUrgent && free[0]);
    if (!box) return;
    const colour = node.lit ? theme.accent : theme.thinned(theme.ink, node.isDim ? 0.45 : 1);
    written.push(box);
    write(box.text, colour, box);
    if (!isFar) return;
    ringed.push(dot);
    canvas.save();
    Object.assign(canvas, { strokeStyle: colour, lineWidth: 1.2 }).beginPath();
    canvas.arc(dot.x, dot.y, dot.across, 0, 2 * Math.PI);
    canvas.stroke();
    canvas.restore();
  }

  // It runs along its line, just above it, and takes up a row of small boxes.
  function label(line) {
    const at = (share) => network.canvasToDOM(pointOn(network, line.id, share));
    const room = Math.hypot(at(1).x - at(0).x, at(1).y - at(0).y) - 56;
    canvas.font = `13px ${theme.face}`;
    const counts = countWords(line);
    const left = room - canvas.measureText(counts).width;
    const text = shortened(canvas, line.label, Math.max(left, 80)) + counts;
    const half = canvas.measureText(text).width / 2;
    for (const share of 2 * half <= room + 20 ? [0.5, 0.62, 0.38, 0.72, 0.28] : []) {
      const [before, centre, after] = [share - 0.02, share, share + 0.02].map(at);
      const angle = Math.atan((after.y - before.y) / (after.x - before.x));
      const [cos, sin, lift] = [Math.cos(angle), Math.sin(angle), 9 + 2 * line.weight];
      const middle = { x: centre.x + lift * sin, y: centre.y - lift * cos };
      const offsets = Array.from({ length: Math.ceil(half / 5) + 1 }, (_, n) => Math.min(10 * n - half, half));
      const boxes = offsets.map((offset) => ({
        line,
        x: middle.x + offset * cos,
        y: middle.y + offset * sin,
        across: 6,
        down: 6,
      }));
      if (!boxes.every((box) => isFree(box) && !meets(box, dots))) continue;
      written.push(...boxes);
      return write(
        text,
        line.lit ? theme.accent : theme.thinned(theme.ink, line.faded || line.stroke === "context" ? 0.66 : 0.88),
        middle,
        angle,
      );
    }
  }

  function urgency(node) {
    const asked = 8 * (node.id === hovered || node.isChosen) + 1.5 * node.isNear - 8 * (node.isDim && node.id !== hovered);
    return asked + 4 * isPinned(node) + 2 * node.lit + 0.5 * node.isOpen + node.size / 40;
  }

  const isAsked = (line) => line.lit || line.isNear || line.from === hovered || line.to === hovered;
  const hasRoom = (line) => !line.isDim && (line.faded ? lines.length <= FEW_LINES : dots.length <= MANY_DOTS);
  const told = lines.filter((line) => line.label && (isAsked(line) || hasRoom(line)));
  const rank = (line) => 8 * line.lit + 4 * isAsked(line) + 2 * !line.faded + line.weight + line.facts / 1e6;
  dots.sort((one, other) => urgency(other.node) - urgency(one.node));
  canvas.save();
  canvas.setTransform(...[1, 0, 0, 1, 0, 0].map((value) => (value * canvas.canvas.width) / size.width));
  Object.assign(canvas, {
    textAlign: "center",
    textBaseline: "middle",
    strokeStyle: theme.paper,
    lineWidth: 4.5,
    lineJoin: "round",
  });
  dots.filter(({ node }) => urgency(node) >= 0).forEach(name);
  told.sort((one, other) => rank(other) - rank(one)).forEach(label);
  dots.filter(({ node }) => urgency(node) < 0).forEach(name);
  canvas.restore();
  return written;
}

// The mean direction in which each node's lines leave it. Its name goes on the other side.
function pullsOf(network, lines) {
  const angles = new Map();
  for (const [here, there] of lines.flatMap(({ from, to }) => [
    [from, to],
    [to, from],
  ])) {
    const [one, other] = [here, there].map((id) => network.getPosition(id));
    (angles.get(here) ?? angles.set(here, []).get(here)).push(Math.atan2(other.y - one.y, other.x - one.x));
  }
  return new Map([...angles].map(([id, each]) => [id, { x: mean(each.map(Math.cos)), y: mean(each.map(Math.sin)) }]));
}

// How many facts the label stands for, and how many others share its line.
function countWords({ count, facts, members }) {
  const more = facts ? facts - count : members.length - 1;
  return (
    (count > 1 ? ` ×${count.toLocaleString("en")}` : "") +
    (more ? `, ${more.toLocaleString("en")} other${more > 1 ? "s" : ""}` : "")
  );
}

function shortened(canvas, text, width) {
  const share = width / canvas.measureText(text).width;
  return share >= 1 ? text : `${text.slice(0, Math.floor(share * text.length) - 1).trimEnd()}…`;
}
