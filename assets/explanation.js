// An exported page. Each answer's pictures were drawn beforehand; what is selected within them is lit here.

const { table: ranking, answers, first } = JSON.parse(document.getElementById("data").textContent);
const [lanes, merged] = [".graph", ".network"].map((name) => document.querySelector(name));
const tabs = [...document.querySelectorAll("[role=tab]")];
let selected = first;

function select({ entity, answer = entity, path = 0, edge = 0, rule = 0 }) {
  const shown = answers.find((each) => each.entity === answer);
  const [answerRows, pathRows] = ["answers", "paths"].map((name) => document.getElementById(name));
  selected = { answer, path, edge, rule };
  document.querySelector(".reading").textContent = shown.readings[`${path} ${edge} ${rule}`];
  pathRows.hidden = !shown.walks.length;
  Object.assign(document.querySelector("h2"), { textContent: shown.title, hidden: pathRows.hidden });
  drawTable(answerRows, { ...ranking, lit: [answers.indexOf(shown)] }, (row) => select({ answer: answers[row].entity }));
  drawTable(pathRows, { ...shown.table, lit: [path - 1] }, (row) => select({ answer, path: row + 1 }));
  (lanes.hidden ? showNetwork : showLanes)(shown, selected);
}

// A name that is no answer has no history here, so it cannot be clicked.
function showLanes({ lanes: picture }, { answer, path, edge }) {
  const relit = ({ pick, ...item }) => {
    const isLit = path > 0 && pick?.answer === answer && pick.path === path && (!edge || pick.edge === edge);
    const isLive = pick?.entity === undefined || answers.some(({ entity }) => entity === pick.entity);
    return { ...item, pick: isLive ? pick : null, lit: item.lit || isLit };
  };
  drawGraph(lanes, { ...picture, nodes: picture.nodes.map(relit), edges: picture.edges.map(relit) }, select);
}

function showNetwork({ network: picture, walks }, { path }) {
  const walk = walks[path - 1];
  const isWalked = (link) => walk?.some((move) => lineId(move) === lineId(link) && move.label === link.label) ?? false;
  const links = picture.links.map((link) => ({ ...link, lit: isWalked(link) }));
  merged.view ??= new NetworkView(merged, picture.options, (_, pick) => select(pick));
  merged.view.show({
    ...picture,
    links,
    walk: walk ?? picture.walk,
    key: "page",
    subject: "",
    sight: "",
    description: document.title,
  });
}

function openTab(tab) {
  for (const each of tabs) each.ariaSelected = each === tab;
  [lanes.hidden, merged.hidden] = tabs.map((each) => each !== tab);
  select(selected);
}

for (const tab of tabs) tab.onclick = () => openTab(tab);
openTab(tabs[0]);
