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
    input.value = name;
    root.edited = true;
    input.blur();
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
  input.oninput = () => ((root.edited = true), want(input.value, 90));
  input.onblur = () => {
    if (document.activeElement === input) return; // only the window was left, perhaps to look the name up
    clearTimeout(root.timer);
    if (root.edited) inboxes[root.data.key]((root.pending = { text: input.value, at: Date.now() }));
    Object.assign(root, { edited: false, entered: false, wanted: undefined });
    input.value = root.pending?.text ?? root.data.value;
    list.replaceChildren();
    list.hidden = true;
  };
  input.onkeydown = (event) => {
    const { typed, matches } = root.data;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && matches.length) root.place = (root.place + step + matches.length) % matches.length;
    else if (event.key === "Escape") return (root.edited = false), input.blur();
    else if (event.key === "Enter" && !root.wanted && !root.place) return input.blur();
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
  if (root.pending?.at === data.taken?.at) root.pending = null;
  Object.assign(root, { data, send: setTriggerValue });
  root.querySelector("span").textContent = data.label;
  root.input.placeholder = data.placeholder;
  if (document.activeElement !== root.input) root.input.value = root.pending?.text ?? data.value;
  root.show();
}
