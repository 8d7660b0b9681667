// Draws a file's results, and lets the user say which column is which.

import { editionOf, element, note, percent, warning, remarksOn } from "./dom.js";

const FIELDS = { id: "Number", title: "Title", abstract: "Abstract", claims: "Claims", ipc: "IPC codes" };
const SHEETS = { xlsx: "Excel", csv: "CSV" };

// `read` has the column of each field now; `onChoice` gets all that the user has chosen.
function columnPicker(columns, read, chosen, onChoice) {
  const choice = { ...chosen };
  const menus = Object.entries(FIELDS).map(([field, label]) => {
    const options = columns.filter(Boolean).map((name) => new Option(name, name, false, name === read[field]));
    const onchange = ({ target }) => (target.value ? (choice[field] = target.value) : delete choice[field]);
    return element("label", {}, label, element("select", { onchange, ariaLabel: label }, new Option("(automatic)", ""), ...options));
  });
  return element("div", { className: "picker" }, ...menus, element("button", { onclick: () => onChoice(choice) }, "Read again"));
}

export function failure(error, chosen, onChoice) {
  const picker = error.columns?.length ? [note("Say which column is which:"), columnPicker(error.columns, chosen, chosen, onChoice)] : [];
  return element("div", { className: "error", role: "alert" }, error.message, ...picker);
}

function download(name, kind, base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const link = { href: URL.createObjectURL(new Blob([bytes])), download: `${name.replace(/\.\w+$/, "")}-classified.${kind}` };
  return element("a", link, `Download as ${SHEETS[kind]}`);
}

function resultRow(prediction, patent, origin, onExplain) {
  const { id, labels, error } = prediction;
  const assigned = labels.filter((label) => label.assigned).map((label) => element("span", { className: "symbol" }, label.symbol));
  const cells = error
    ? [[id], [warning(`Not classified: ${error}`)], [], [], []]
    : [
      [id],
      [patent.title, origin.understood ? note(`Read as ${origin.understood}`) : "", ...remarksOn(prediction, origin)],
      assigned.flatMap((symbol) => [", ", symbol]).slice(1),
      [percent(labels[0].score)],
      [element("button", { ariaLabel: `Explain ${id}`, onclick: () => onExplain(row) }, "Explain")],
    ];
  const row = element("tr", { title: origin.place }, ...cells.map((cell) => element("td", {}, ...cell)));
  return row;
}

export function fileResults(name, answer, chosen, onChoice, onExplain) {
  const { patents, predictions, origins, notes, columns, fields, sheets } = answer;
  const read = patents.filter(Boolean).length;
  const rows = predictions.map((prediction, at) =>
    resultRow(prediction, patents[at], origins[at], (row) => onExplain(patents[at], origins[at], row)));
  const headings = ["Patent", "Title", "Assigned", "Score", "Reasons"].map((text) => element("th", {}, text));
  const links = Object.entries(sheets).map(([kind, base64]) => download(name, kind, base64));
  return element("section", {},
    element("div", { className: "actions" }, element("h2", {}, name), element("span", { className: "actions downloads" }, ...links)),
    note(`Read ${read} patent${read === 1 ? "" : "s"}, skipped ${patents.length - read}. ${editionOf(predictions.find((each) => each.edition))}`),
    ...notes.map(warning),
    columns.length ? element("details", {}, element("summary", {}, "Choose columns"), columnPicker(columns, fields, chosen, onChoice)) : "",
    element("div", { className: "scroll" },
      element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...rows))));
}

export function discard(section) {
  for (const link of section.querySelectorAll("a[download]")) URL.revokeObjectURL(link.href);
  section.remove();
}
