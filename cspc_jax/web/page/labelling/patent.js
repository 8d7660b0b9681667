// One patent, and a key for each label that it can get.

import { SPACED_LETTER, byId, element, note } from "../dom.js";

// By place on the keyboard, since Shift and the layout change what a digit's key types.
const DIGITS = [..."1234567890"].map((digit) => ({ shown: digit, code: `Digit${digit}` }));
const LETTERS = [..."ABCDEFGHIJKLMOPQRSTVWXY"].map((letter) => ({ shown: letter }));
const KEYS = [...DIGITS, ...LETTERS];

export const shownLabel = (text) => (text === "none" ? "irrelevant" : text);

export function choicesOf({ categories, counts }) {
  return [
    ...categories.map(({ name, description, count }, at) => ({ text: name, description, count, names: [name], key: KEYS[at], isCategory: true })),
    { text: "irrelevant", count: counts.none, names: [], key: { shown: "N" } },
    { text: "unsure", count: counts.unsure, names: ["unsure"], key: { shown: "U" } },
  ];
}

export const isPressed = (key, event) => key && (event.key.toUpperCase() === key.shown || event.code === key.code);

export function showChoices(choices, picked, onChoice) {
  byId("choices").replaceChildren(...choices.map((choice) => element(
    "button",
    { title: choice.description ?? "", ariaPressed: String(choice.isCategory === true && picked.has(choice.text)), onclick: (event) => onChoice(choice, event) },
    ...(choice.key ? [element("kbd", {}, choice.key.shown)] : []),
    element("span", {}, choice.text),
    element("small", {}, String(choice.count)),
  )));
  byId("save").hidden = !picked.size;
}

function marked(text, terms) {
  const singular = (term) => term.replace(/(?<=.{2}[^siu])s$/, "");
  const words = terms.filter((term) => /^[\p{L}\p{M} ]+$/u.test(term)).map(singular).sort((a, b) => b.length - a.length);
  if (!words.length) return [text];
  const pieces = text.split(new RegExp(`(?<!${SPACED_LETTER})((?:${words.join("|")})s?)(?!${SPACED_LETTER})`, "iu"));
  return pieces.map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
}

export function showPatent(patent, whenDone) {
  byId("patent").dataset.key = patent?.key ?? "";
  if (!patent) return byId("patent").replaceChildren(element("p", {}, whenDone));
  const paragraph = (text) => element("p", {}, ...marked(text, patent.terms));
  const isCut = patent.claims.length < patent.claim_count;
  const claims = element(
    "details",
    { open: !patent.abstract },
    element("summary", {}, isCut ? `The first ${patent.claims.length} of ${patent.claim_count} claims` : "Claims"),
    ...patent.claims.map(paragraph),
  );
  byId("patent").replaceChildren(
    element("h2", {}, ...marked(patent.title || "Without a title", patent.terms)),
    note([patent.id, ...patent.facts].join(" · ")),
    paragraph(patent.abstract),
    ...(patent.claims.length ? [claims] : []),
    ...(patent.history.length ? [note(`Your label: ${patent.history.join(" → ")}`)] : []),
    ...(patent.answer ? [note(`The model's guess: ${shownLabel(patent.answer)}`)] : []),
  );
}
