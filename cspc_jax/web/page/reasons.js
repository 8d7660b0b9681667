// Draws answers. Users' text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const percent = (score) => `${Math.round(100 * score)}%`;

const note = (text) => element("p", { className: "note" }, text);

function sentence(title) {
  const words = title.replace(/\b(e\.g|i\.e)\./g, "");
  if (words !== words.toUpperCase()) return title;
  return title.toLowerCase().replace(/^.|\b[a-h]\d\d[a-z]\b/g, (kept) => kept.toUpperCase());
}

const isCaption = (label) => label.title_source === "model-written";

function labelCard(label, subclass, unsure) {
  const assigned = label.assigned && !unsure;
  const symbol = label.link
    ? element("a", { href: label.link, target: "_blank", rel: "noreferrer", title: "WIPO's entry" }, label.symbol)
    : label.symbol;
  const path = subclass.path.slice(0, -1).map((step) => `${step.symbol} ${sentence(step.title)}`);
  const groups = subclass.groups.map((group) =>
    element("li", {}, element("b", {}, group.symbol), group.scheme === "CPC" ? " (CPC) " : " ", group.title));
  return element("li", { className: assigned ? "assigned" : "" },
    element("div", { className: "headline" },
      element("b", {}, symbol),
      element("progress", { value: label.score, ariaLabel: `Confidence in ${label.symbol}` }),
      percent(label.score) + (assigned ? ", assigned" : "")),
    element("p", {}, sentence(label.title), isCaption(label) ? " †" : ""),
    note(path.join(" › ")),
    groups.length ? element("ul", { className: "groups", ariaLabel: "Likeliest main groups" }, ...groups) : "");
}

function partNode(part, symbol, strongest) {
  const points = 100 * (part.influence[symbol] ?? 0);
  const names = { title: "Title: ", abstract: "Abstract: ", claim: "" };
  const figure = part.selected ? `${points < -0.05 ? "−" : "+"}${Math.abs(points).toFixed(1)}` : "not selected";
  const box = element("details", { className: !part.selected ? "unread" : points < 0 ? "against" : "" },
    element("summary", {}, element("span", {}, names[part.kind] + part.text), element("b", {}, figure)));
  box.style.setProperty("--shade", `${55 * Math.sqrt(Math.abs(points) / strongest)}%`);
  return element("li", {}, box, element("ul", {}));
}

// A claim with several parents hangs under its first.
function partTree(parts, symbol) {
  const strongest = Math.max(1, ...parts.map((part) => Math.abs(100 * (part.influence[symbol] ?? 0))));
  const claims = new Map();
  const roots = [];
  for (const part of parts) {
    const node = partNode(part, symbol, strongest);
    const parent = claims.get(part.parents[0]);
    if (parent) parent.lastChild.append(node);
    else roots.push(node);
    if (part.kind === "claim") claims.set(part.number, node);
  }
  return roots;
}

export function showExplanation(patent, { labels, explanation, unsure }) {
  const best = labels[0].symbol;
  byId("title").textContent = patent.title || patent.id;
  Object.assign(byId("unsure"), { hidden: !unsure, textContent: `Too unsure to assign: ${unsure}.` });
  byId("labels").replaceChildren(...labels.map((label, rank) => labelCard(label, explanation.subclasses[rank], unsure)));
  byId("captions").hidden = !labels.some(isCaption);
  byId("influence-heading").textContent = `What speaks for ${best}`;
  byId("parts").replaceChildren(...partTree(explanation.parts, best));
  byId("similar-heading").hidden = !explanation.similar.length;
  byId("similar").replaceChildren(...explanation.similar.map((other) =>
    element("li", {}, sentence(other.title),
      note(`${other.id} · similarity ${other.similarity.toFixed(2)} · ${other.ipc.slice(0, 4).join(", ")}`))));
  byId("single").hidden = false;
  byId("title").focus();
}

export function showTable({ patents, predictions, account, csv }, explain) {
  byId("rows").replaceChildren(...predictions.map(({ id, labels, error, unsure }, row) => {
    const assigned = labels.filter((label) => label.assigned).map((label) => label.symbol);
    const button = element("button", { ariaLabel: `Explain ${id}`, onclick: () => explain(patents[row]) }, "Explain");
    const cells = error
      ? [id, `Not classified: ${error}`, "", "", ""]
      : [id, patents[row].title, unsure ? `Too unsure: ${unsure}` : assigned.join(", "), percent(labels[0].score), button];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  }));
  const [summary, ...details] = account.split("\n");
  byId("account-summary").textContent = summary;
  byId("account").textContent = details.join("\n") || "Nothing looked odd.";
  URL.revokeObjectURL(byId("download").href);
  byId("download").href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
  byId("batch").hidden = false;
}
