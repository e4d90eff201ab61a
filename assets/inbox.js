// Sends what is entered in a search box. As state, an entry goes with every later rerun too, so none overtakes it.

function inbox({ data, setStateValue }) {
  (window.inboxes ??= {})[data.box] = (entry) => setStateValue("entry", entry);
}
