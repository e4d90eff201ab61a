// Runs before Streamlit's own script, on every screen.

// Otherwise a link to a screen first asks for /explain/_stcore/health, and logs the failure.
window.__streamlit = { BACKEND_BASE_URL: new URL(".", location).href };

// One action of the user makes one entry in the history. Streamlit makes one for each change of the address, such as
// each half of a jump between screens, or a default filled in on arrival; Back would land on those.
{
  let acted = false;
  for (const type of ["pointerdown", "click", "keydown"]) addEventListener(type, () => (acted = true), true);
  addEventListener("popstate", () => (acted = false));
  history.pushState = (...entry) => {
    History.prototype[acted ? "pushState" : "replaceState"].apply(history, entry);
    acted = false;
  };
}

// Streamlit's date box ignores Enter. It applies a typed date when its calendar closes, or else when it is left.
function applyDate({ key, target }) {
  if (key !== "Enter" || !target.matches("[data-testid=stDateInputField] [role=spinbutton]")) return;
  target.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
  setTimeout(() => document.activeElement.blur());
}
addEventListener("keydown", applyDate, true);
