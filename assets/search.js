// A box that searches names as you type. The server does the matching, so a list of any size costs nothing here.

function buildSearch(root) {
  const label = root.appendChild(element("label"));
  label.append(element("span"));
  const input = label.appendChild(element("input"));
  const list = root.appendChild(element("ul"));
  Object.assign(input, { role: "combobox", autocomplete: "off", spellcheck: false });
  Object.assign(list, { role: "listbox", hidden: true });
  const ask = () => root.send("typed", root.wanted);
  const choose = (name) => {
    root.chosen = name;
    input.blur();
    root.send("pick", name);
  };
  const show = () => {
    const { typed, matches } = root.data;
    const fresh = typed === root.wanted;
    if (fresh && root.entered && matches.length) return choose(matches[0]);
    list.hidden = document.activeElement !== input || (typed === null && !list.children.length);
    input.ariaExpanded = !list.hidden;
    list.classList.toggle("upwards", input.getBoundingClientRect().top > 0.6 * innerHeight);
    if (!fresh) return;
    list.replaceChildren(
      ...matches.map((name, place) =>
        Object.assign(element("li", "", name), { role: "option", ariaSelected: place === root.place }),
      ),
    );
    if (!matches.length) list.append(element("li", "empty", "No name is like that"));
    list.children[root.place]?.scrollIntoView({ block: "nearest" });
  };
  const want = (text, delay) => {
    Object.assign(root, { wanted: text, place: 0, entered: false });
    clearTimeout(root.timer);
    root.timer = setTimeout(ask, delay);
    show();
  };
  input.onfocus = () => (input.select(), want("", 200));
  input.oninput = () => want(input.value, 90);
  input.onblur = () => {
    clearTimeout(root.timer);
    const cleared = root.data.clearable && !input.value && root.chosen;
    if (cleared) root.send("pick", (root.chosen = ""));
    Object.assign(root, { entered: false, wanted: undefined });
    input.value = root.chosen;
    list.replaceChildren();
    list.hidden = true;
  };
  input.onkeydown = (event) => {
    const { typed, matches } = root.data;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && matches.length) root.place = (root.place + step + matches.length) % matches.length;
    else if (event.key === "Escape" || (event.key === "Enter" && !root.wanted && !root.place)) return input.blur();
    else if (event.key !== "Enter") return;
    else if (typed !== root.wanted) root.entered = true; // take the best match when it arrives
    else if (matches.length) return choose(matches[root.place]);
    event.preventDefault();
    show();
  };
  list.onmousedown = (event) => {
    event.preventDefault();
    if (event.target.role === "option") choose(event.target.textContent);
  };
  Object.assign(root, { input, show });
}

function search({ parentElement, data, setTriggerValue }) {
  const root = rootOf(parentElement, "search");
  if (!root.input) buildSearch(root);
  // Typing refreshes the data too, and that must not undo a choice that is still on its way.
  if (root.data?.value !== data.value || data.typed === null) root.chosen = data.value;
  Object.assign(root, { data, send: setTriggerValue });
  root.querySelector("span").textContent = data.label;
  root.input.placeholder = data.placeholder;
  if (document.activeElement !== root.input) root.input.value = root.chosen;
  root.show();
}
