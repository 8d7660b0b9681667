// Draws whole codes: the best ones, and a subclass's groups to unfold.

import { element, note, percent } from "./dom.js";
import { tickBox } from "./search.js";

const PATH_SEPARATOR = " › ";

export const isCaption = (code) => code.title_source === "model-written";

export function sentence(title) {
  const words = title.replace(/\b(e\.g|i\.e)\./g, "");
  if (words !== words.toUpperCase()) return title;
  return title.toLowerCase().replace(/^.|\b[a-h]\d\d[a-z]\b/g, (kept) => kept.toUpperCase());
}

export const meaning = (code) => code.title.split(PATH_SEPARATOR).map(sentence).join(PATH_SEPARATOR) + (isCaption(code) ? "\u00a0†" : "");

export function linked({ symbol, link }) {
  const properties = { href: link, target: "_blank", rel: "noreferrer", title: "Its entry in the official scheme" };
  return element("b", {}, link ? element("a", properties, symbol) : symbol);
}

function trust(score) {
  const word = score >= 0.5 ? "likely" : score >= 0.2 ? "possible" : "a guess";
  return element("span", { className: score >= 0.5 ? "trust likely" : "trust" }, `${percent(score)}, ${word}`);
}

const scoredLine = (code, text) => [tickBox(code.symbol), linked(code), " ", trust(code.score), " ", text];

// Nothing where the prediction stops at the subclass.
export function bestCodes({ labels }) {
  const [{ parents }] = labels;
  if (!parents) return [];
  const item = (label) => element("li", { className: label.assigned ? "assigned" : "" }, ...scoredLine(label, meaning(label)));
  return [
    element("h3", {}, parents.length > 1 ? "Subgroups" : "Main groups"),
    element("ol", {}, ...labels.map(item)),
    ...(labels.some((label) => label.assigned) ? [note("A blue bar marks those that are assigned.")] : []),
  ];
}

function unfolding(summary, items) {
  return element("details", {}, element("summary", {}, summary), element("ol", {}, ...items));
}

// Its main group stands above it, and a caption says no more than that.
function subgroupItem(subgroup) {
  const own = subgroup.title.split(PATH_SEPARATOR).slice(1).join(PATH_SEPARATOR);
  const text = subgroup.symbol.endsWith("/00") ? "The main group itself" : isCaption(subgroup) ? "" : own || subgroup.title;
  return element("li", {}, ...scoredLine(subgroup, text));
}

function mainGroupItem(group) {
  const subgroups = group.subgroups?.length > 1 ? unfolding(`Subgroups of ${group.symbol}`, group.subgroups.map(subgroupItem)) : "";
  return element("li", {}, ...scoredLine(group, meaning(group)), subgroups);
}

// A model of subclasses alone has only hints, whose scores are no probabilities.
export function groupTree(groups, areScored) {
  if (!groups.length) return "";
  const hint = (group) => element("li", {}, linked(group), group.scheme === "CPC" ? " (CPC) " : " ", meaning(group));
  const tree = unfolding("Likeliest main groups", groups.map(areScored ? mainGroupItem : hint));
  return Object.assign(tree, { className: "groups", open: !areScored });
}
