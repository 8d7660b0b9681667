// Users' text only ever enters the page as text nodes.

// In Chinese, Japanese and Korean a word may begin and end anywhere.
const SPACED_LETTER = "[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}]";

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// `pattern` matches whole words, in any case, and has no capturing group.
export function withMarks(text, pattern) {
  const pieces = text.split(new RegExp(`(?<!${SPACED_LETTER})(${pattern})(?!${SPACED_LETTER})`, "iu"));
  return pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
}

export const percent = (score) => `${Math.round(100 * score)}%`;
export const note = (text) => element("p", { className: "note" }, text);
export const warning = (text) => element("p", { className: "warning" }, text[0].toUpperCase() + text.slice(1));

export function editionOf(prediction) {
  const levels = ["Subclasses", "Main groups", "Subgroups"];
  return prediction ? `${levels[prediction.labels[0].parents?.length ?? 0]} of the ${prediction.edition}.` : "";
}

export function remarksOn({ advice, unsure, language }, { notes }) {
  const name = new Intl.DisplayNames("en", { type: "language" }).of(language);
  const foreign = language === "en" || unsure ? [] : [note(`Read as ${name}. Answers are less reliable than in English.`)];
  const trust = !advice ? "" : unsure ? warning(advice) : element("p", { className: "advice" }, advice);
  return [...foreign, trust, ...notes.map(warning)];
}
