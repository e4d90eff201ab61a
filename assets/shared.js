// What the components share. Names reach the page through textContent or a canvas, never as markup.

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// A component's own element, made on the first call.
function rootOf(parent, className) {
  return parent.querySelector(`:scope > .${className}`) ?? parent.appendChild(element("div", className));
}

// One of the libraries that the app serves from its installed packages.
function library(name) {
  window.libraries ??= {};
  return (window.libraries[name] ??= new Promise((resolve, reject) => {
    document.head.append(Object.assign(element("script"), { src: `vendor/${name}.js`, onload: resolve, onerror: reject }));
  }));
}

// Calls back when the element's width or the theme changes. parts.css gives `color` a transition for this.
function watch(root, redraw) {
  let width = root.clientWidth;
  const observer = new ResizeObserver(() => {
    if (root.clientWidth && root.clientWidth !== width) redraw();
    width = root.clientWidth;
  });
  observer.observe(root);
  root.addEventListener("transitionend", (event) => event.target === root && redraw());
  return observer;
}
