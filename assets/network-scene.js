// What a network shows at a moment: the page's layer and the expansions, cut off by the slider, with one thing in focus.

// Every node and link, whatever the slider says. Two expansions may bring the same link.
function gather(layers) {
  const [nodes, links, moments] = [new Map(), new Map(), new Map()];
  for (const layer of layers) {
    for (const node of layer.nodes) if (!nodes.has(node.id)) nodes.set(node.id, node);
    for (const link of layer.links) links.set(`${link.from} ${link.to} ${link.stroke} ${link.label} ${link.title}`, link);
    for (const [time, words] of layer.moments) moments.set(time, words);
  }
  return { nodes: [...nodes.values()], links: [...links.values()], moments };
}

function isPinned({ role }) {
  return role === "start" || role === "end";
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
    members.sort(
      (one, other) => other.lit - one.lit || one.faded - other.faded || other.weight - one.weight || other.count - one.count,
    );
    const sum = (key) => members.reduce((total, member) => total + member[key], 0);
    const isMutual = members.some(({ from }) => from !== members[0].from);
    return { ...members[0], id, members, isMutual, weight: Math.min(sum("weight"), 1), facts: sum("count") };
  });
}

// The moves `walked` so far, or else the chosen node, are brought out by dimming the rest.
function sceneOf(whole, { until, chosen: chosenId, expansions }, walked) {
  const [happened, facts] = [linesOf(whole.links, until), new Map()];
  for (const line of happened.filter(({ stroke }) => stroke !== "loose")) {
    for (const end of [line.from, line.to]) facts.set(end, (facts.get(end) ?? 0) + (line.facts || line.members.length));
  }
  const present = whole.nodes.filter((node) => isPinned(node) || facts.has(node.id) || until === Infinity);
  const names = new Map(present.map(({ id, name }) => [id, name]));
  const lines = happened.filter(({ from, to }) => names.has(from) && names.has(to));
  const chosen = present.find(({ id }) => id === chosenId);
  // Picking a node selects it on the page, whose own links then show what belongs to it.
  const sparesPage = !walked && chosen?.pick && expansions.at(-1)?.parent !== chosenId;
  const dims = (isExtra) => Boolean(walked || chosen) && (isExtra || !sparesPage);
  for (const line of lines) {
    const move = walked?.findLast((each) => lineId(each) === line.id);
    line.isNear = walked ? Boolean(move) : [line.from, line.to].includes(chosenId);
    if (walked) line.lit = Boolean(move);
    line.isDim = dims(line.stroke === "context") && !line.isNear && !line.lit;
    if (move) Object.assign(line, { label: move.label, count: line.members.find(({ label }) => label === move.label).count });
  }
  const near = new Set(lines.filter((line) => line.isNear).flatMap(({ from, to }) => [from, to]));
  const sizeOf = ({ id, role, weight }) =>
    ({ start: 14, neighbour: 5.5 + 2 * Math.log10(facts.get(id) ?? 1) })[role] ?? 7.5 + 8 * weight;
  const nodes = present.map((node) => ({
    ...node,
    size: sizeOf(node),
    isChosen: node === chosen,
    isNear: near.has(node.id),
    isDim: dims(node.role === "neighbour") && !near.has(node.id) && node !== chosen && !node.lit && node.role !== "start",
    isOpen: expansions.some(({ parent }) => parent === node.id),
  }));
  return { nodes, lines, names, chosen };
}
