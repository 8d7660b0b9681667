// Draws one patent's subclasses, and the reasons for the one that is chosen.

import { bestCodes, groupTree, isCaption, linked, meaning, sentence } from "./codes.js";
import { byId, editionOf, element, note, percent, remarksOn, withMarks } from "./dom.js";
import { showSearch, tickBox } from "./search.js";

const FULL_SHADE = 16; // Doublings of the odds.

function labelCard(label, subclass, hasGroups, onChoice) {
  const { assigned } = label;
  const path = subclass.path.slice(0, -1).map((step) => `${step.symbol} ${sentence(step.title)}`);
  const choice = element("input", { type: "radio", name: "subclass", ariaLabel: `Reasons for ${label.symbol}`, onchange: onChoice });
  const onclick = ({ target }) => target.closest("input, label, .groups") || choice.click();
  return element("li", { className: assigned ? "assigned" : "", onclick },
    element("div", { className: "headline" },
      choice,
      linked(label),
      element("progress", { value: label.score, ariaLabel: `Confidence in ${label.symbol}` }),
      percent(label.score) + (assigned ? ", assigned" : ""),
      element("label", { className: "note on-screen" }, tickBox(label.symbol), "search")),
    element("p", {}, meaning(label)),
    note(path.join(" › ")),
    element("a", { className: "to-reasons", href: "#reasons" }, "Go to its reasons"),
    groupTree(subclass.groups, hasGroups));
}

// Neighbouring words share one mark, and so read as a phrase.
function marked(text, words) {
  const word = `(?:${words.flatMap((each) => each.spellings).join("|")})`; // They are letters only.
  return words.length ? withMarks(text, `${word}(?:[ -]${word})*`) : [text];
}

// [1, 2, 3, 5] gives "1–3, 5".
function ranges(numbers) {
  const starts = numbers.filter((number) => !numbers.includes(number - 1));
  const ends = numbers.filter((number) => !numbers.includes(number + 1));
  return starts.map((start, at) => (start === ends[at] ? start : `${start}–${ends[at]}`)).join(", ");
}

function partNode(part, { symbol, words }, stray) {
  const evidence = part.evidence[symbol] ?? 0;
  const names = { title: "Title: ", abstract: "Abstract: ", claim: "" };
  const figure = !part.selected ? "not read" : evidence ? `${evidence < 0 ? "−" : "+"}${Math.abs(evidence).toFixed(0)}` : "";
  const parents = part.parents.length ? element("i", { className: "note" }, `Depends on ${ranges(part.parents)}`) : "";
  const missing = stray.filter(([claim]) => claim === part.number).map(([, cited]) => cited);
  const flag = missing.length ? element("i", { className: "stray" }, `Cites claim ${ranges(missing)}, which does not come before it`) : "";
  const text = element("span", {}, parents, flag, names[part.kind], ...marked(part.text, part.selected ? words : []));
  const box = element("details", { className: !part.selected ? "unread" : evidence < 0 ? "against" : "" },
    element("summary", {}, text, element("b", {}, figure)));
  box.style.setProperty("--shade", `${40 * Math.min(1, Math.abs(evidence) / FULL_SHADE)}%`);
  return element("li", {}, box, element("ul", {}));
}

// A claim hangs under its first parent, and names them all.
function partTree(parts, subclass, stray) {
  const claims = new Map();
  const roots = [];
  for (const part of parts) {
    const node = partNode(part, subclass, stray);
    const parent = claims.get(part.parents[0]);
    if (parent) parent.lastChild.append(node);
    else roots.push(node);
    if (part.kind === "claim") claims.set(part.number, node);
  }
  return roots;
}

function showReasons(parts, subclass, stray) {
  const terms = [...subclass.phrases.slice(0, 3), ...subclass.words.slice(0, 8).map((word) => word.text)];
  byId("reasons-heading").textContent = `What speaks for ${subclass.symbol}`;
  byId("words").replaceChildren(...(terms.length ? terms.flatMap((term) => [element("mark", {}, term), " "]) : ["No word stands out."]));
  byId("parts").replaceChildren(...partTree(parts, subclass, stray));
}

export function showExplanation(patent, prediction, origin, { target, isPasted, hasGroups }) {
  const { labels, explanation } = prediction;
  const place = isPasted ? "The pasted text" : origin.place;
  byId("title").textContent = patent.title || patent.id;
  byId("origin").textContent = origin.understood ? `${place}, read as ${origin.understood}` : `${patent.id} · ${place}`;
  byId("edition").textContent = editionOf(prediction);
  byId("guesses").open = !prediction.unsure;
  byId("guesses").firstElementChild.hidden = !prediction.unsure;
  byId("warnings").replaceChildren(...remarksOn(prediction, origin));
  const subclasses = new Map(labels.map((label) => label.parents?.[0] ?? label).map((label) => [label.symbol, label]));
  byId("codes").replaceChildren(...bestCodes(prediction));
  byId("labels").replaceChildren(...explanation.subclasses.map((subclass) =>
    labelCard(subclasses.get(subclass.symbol), subclass, hasGroups, () => showReasons(explanation.parts, subclass, origin.stray))));
  showSearch(prediction, target);
  byId("labels").querySelector("input").click();
  byId("captions").hidden = ![...subclasses.values(), ...labels, ...explanation.subclasses.flatMap((each) => each.groups)].some(isCaption);
  byId("similar-heading").hidden = !explanation.similar.length;
  byId("similar").replaceChildren(...explanation.similar.map((other) =>
    element("li", {}, sentence(other.title),
      note(`${other.id} · similarity ${other.similarity.toFixed(2)} · ${other.codes.slice(0, 4).join(", ")}`))));
  byId("single").hidden = false;
  if (document.activeElement.matches("#form select")) return; // An arrow key may be on its way to the next choice.
  byId("title").focus({ preventScroll: true });
  byId("title").scrollIntoView();
}
