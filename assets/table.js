// A table whose rows can be picked, by mouse or keyboard.

function drawTable(root, data, onPick) {
  const table = element("table");
  const header = table.createTHead().insertRow();
  for (const { name, numeric } of data.columns) header.append(element("th", numeric ? "number" : "", name));
  const body = table.createTBody();
  for (let number = 0; number < data.rows; number++) {
    const row = body.insertRow();
    for (const { cells, numeric, bars } of data.columns) {
      const size = cells.every((text) => text.length <= 16) ? "short" : cells[number].length > 80 ? "long" : "";
      const [words, ...remarks] = cells[number].split("\n");
      const cell = row.appendChild(element("td", numeric ? "number" : size));
      // A date is not broken at its hyphens.
      cell.append(...words.split(/(\(?\d{4}-\d\d-\d\d)/).map((part, odd) => (odd % 2 ? element("time", "", part) : part)));
      cell.append(...remarks.map((remark) => element("small", "", remark)));
      if (!bars) continue;
      cell.classList.add("bar");
      cell.style.setProperty("--share", `${100 * bars[number]}%`);
    }
    row.ariaSelected = data.lit?.includes(number) ?? false;
    if (!onPick || data.picks?.[number] === null) continue;
    row.tabIndex = 0;
    row.onclick = () => onPick(number);
    row.onkeydown = (event) => event.key === "Enter" && onPick(number);
  }
  const focused = [...root.querySelectorAll("tbody tr")].indexOf(document.activeElement);
  root.style.maxHeight = data.height ? `${data.height}px` : "";
  root.replaceChildren(table);
  body.rows[focused]?.focus({ preventScroll: true });
}

// A table that is too wide for its place closes up, and then breaks its words, rather than hide its last figures.
function fitTable(root) {
  root.classList.remove("tight", "cramped");
  for (const look of ["tight", "cramped"]) root.classList.toggle(look, root.scrollWidth > root.clientWidth);
}

function table({ parentElement, data, setTriggerValue }) {
  const root = rootOf(parentElement, "table");
  const drawn = JSON.stringify(data);
  if (root.drawn === drawn) return;
  // Other rows, such as a new page's, start at the top. A new selection or a switch turned leaves the reader in place.
  const rows = JSON.stringify(data.picks ?? data.columns.map(({ cells }) => cells[0]));
  if (root.rows !== rows) root.scrollTop = 0;
  Object.assign(root, { drawn, rows });
  drawTable(root, data, data.picks && ((row) => setTriggerValue("pick", data.picks[row])));
  fitTable(root);
  root.observer ??= watch(root, () => fitTable(root));
}
