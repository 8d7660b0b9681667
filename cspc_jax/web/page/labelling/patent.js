// One patent, and a key for each label that it can get.

import { byId, element, note, withMarks } from "../dom.js";

// By place on the keyboard, since Shift and the layout change what a digit's key types.
const DIGITS = [..."1234567890"].map((digit) => ({ shown: digit, code: `Digit${digit}` }));
const LETTERS = [..."ABCDEFGHIJKLMOPQRSTVWXY"].map((letter) => ({ shown: letter }));
const KEYS = [...DIGITS, ...LETTERS];

export const shownLabel = (text) => (text === "none" ? "irrelevant" : text);
export const namesOf = (text) => (text === "none" ? [] : text.split("; "));

// Where the two have categories in common, only what differs.
export function shownDoubt(guess, label) {
  if (guess === "unsure") return label === "none" ? guess : `not ${label}, but unsure what else`;
  const only = (first, second) => namesOf(first).filter((name) => !namesOf(second).includes(name));
  const [added, dropped] = [only(guess, label), only(label, guess)];
  if (added.length === namesOf(guess).length) return shownLabel(guess);
  return [added.length && `also ${added.join("; ")}`, dropped.length && `not ${dropped.join("; ")}`].filter(Boolean).join(", but ") || "the same";
}

export function choicesOf({ categories, counts }) {
  return [
    ...categories.map(({ name, description, count }, at) => ({ text: name, description, count, names: [name], key: KEYS[at], isCategory: true })),
    { text: "irrelevant", count: counts.none, names: [], key: { shown: "N" } },
    { text: "unsure", count: counts.unsure, names: ["unsure"], key: { shown: "U" } },
  ];
}

export const isPressed = (key, event) => key && (event.key.toUpperCase() === key.shown || event.code === key.code);

// Many categories scroll, and the other two stay in view.
export function showChoices(choices, picked, onChoice) {
  const buttons = () => [...byId("choices").querySelectorAll("button")];
  const focused = buttons().findIndex((button) => button.matches(":focus-visible"));
  const buttonOf = (choice) => element(
    "button",
    { title: choice.description ?? "", ariaPressed: String(choice.isCategory === true && picked.has(choice.text)), onclick: (event) => onChoice(choice, event) },
    ...(choice.key ? [element("kbd", {}, choice.key.shown)] : []),
    element("span", {}, choice.text),
    element("small", {}, String(choice.count)),
  );
  byId("own-choices").replaceChildren(...choices.filter((choice) => choice.isCategory).map(buttonOf));
  byId("other-choices").replaceChildren(...choices.filter((choice) => !choice.isCategory).map(buttonOf));
  buttons()[focused]?.focus({ preventScroll: true });
  byId("save").hidden = !picked.size;
}

function marked(text, terms) {
  const singular = (term) => term.replace(/(?<=.{2}[^siu])s$/, "");
  const words = terms.filter((term) => /^[\p{L}\p{M} ]+$/u.test(term)).map(singular).sort((a, b) => b.length - a.length);
  return words.length ? withMarks(text, `(?:${words.join("|")})s?`) : [text];
}

const step = ({ label, is_confirmed, source, day }) => `${shownLabel(label) || "no label"}${is_confirmed ? ", confirmed" : ""} (${source}, ${day})`;

// With `doubt`, the guess of a model that had not seen the patent's label.
export function showPatent(patent, doubt, whenDone) {
  const article = byId("patent");
  article.dataset.key = patent?.key ?? "";
  article.replaceChildren(...(patent ? partsOf(patent, doubt) : [element("p", {}, whenDone)]));
  if (article.getBoundingClientRect().top < 0) article.scrollIntoView();
}

function partsOf(patent, doubt) {
  const paragraph = (text) => element("p", {}, ...marked(text, patent.terms));
  const folded = (title, open, parts) => (parts.length ? [element("details", { open }, element("summary", {}, title), ...parts)] : []);
  const isCut = patent.claims.length < patent.claim_count;
  const yours = `Your label: ${shownLabel(patent.label)}.`;
  return [
    element("h2", {}, ...marked(patent.title || "Without a title", patent.terms)),
    note([patent.id, ...patent.facts].join(" · ")),
    ...(patent.label ? [element("p", { className: "verdict" }, doubt ? `${yours} The model says: ${shownDoubt(doubt, patent.label)}.` : yours)] : []),
    paragraph(patent.abstract),
    ...(patent.answer && !patent.label ? [note(`The model's guess: ${shownLabel(patent.answer)}`)] : []),
    ...folded(isCut ? `The first ${patent.claims.length} of ${patent.claim_count} claims` : "Claims", !patent.abstract, patent.claims.map(paragraph)),
    ...folded("Your other columns", false, patent.cells.map(([name, text]) => element("p", {}, element("b", {}, `${name}: `), text))),
    ...(patent.history.length ? [note(`History: ${patent.history.map(step).join(" → ")}`)] : []),
  ];
}
