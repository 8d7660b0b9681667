// Users' text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const percent = (score) => `${Math.round(100 * score)}%`;
export const note = (text) => element("p", { className: "note" }, text);
export const warning = (text) => element("p", { className: "warning" }, text[0].toUpperCase() + text.slice(1));

// An answer that is too unsure for its language needs no second note on that.
export function warningsOf({ unsure }, { notes }) {
  const others = notes.filter((text) => !(unsure?.includes("English") && text.startsWith("not English")));
  return [...(unsure ? [`Too unsure to assign: ${unsure}.`] : []), ...others].map(warning);
}
