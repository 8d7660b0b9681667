import { byId, note } from "../dom.js";
import { choicesOf, isPressed, showChoices, showPatent } from "./patent.js";
import { ask } from "./server.js";
import { showCategories, showFilters, showList, showProgress } from "./tables.js";

let state = null;
let list = []; // The keys that are left of a search or a review.
let isSaving = false;
const picked = new Set();
const isFromList = () => byId("strategy").value === "list";
const turn = (show) => ({ strategy: isFromList() ? "useful" : byId("strategy").value, show });

async function attempt(work) {
  try {
    await work();
    byId("error").hidden = true;
  } catch (error) {
    Object.assign(byId("error"), { hidden: false, textContent: error.message });
  }
}

// The next patent appears only once the label is on disk. Until then, keys do nothing.
async function change(route, question) {
  if (isSaving) return;
  isSaving = true;
  await attempt(async () => show(await ask(route, question)));
  isSaving = false;
}

function show(newState) {
  state = newState;
  picked.clear();
  const { audit, patent } = state;
  if (isFromList() && !list.includes(patent?.key)) byId("strategy").value = "useful";
  const isAudit = byId("strategy").value === "audit";
  byId("project").textContent = document.title = state.project;
  byId("tally").textContent = `${state.labelled} of ${state.patents} patents labelled and saved.` + (audit?.waiting ? ` The audit has ${audit.waiting} of ${audit.drawn} to go.` : "");
  byId("strategy").querySelector("[value=audit]").disabled = !audit;
  showChoices(choicesOf(state), picked, choose);
  showPatent(patent, isAudit ? "The audit is done. Its figures are under Progress." : "Every patent is labelled.");
  showFilters(state.categories);
  showCategories(state.categories, (naming) => change("category", { ...turn(patent?.key), ...naming }));
}

function choose(choice, event) {
  if (!choice.isCategory || !(event.shiftKey || byId("several").checked || picked.size)) return label(choice.names);
  if (!picked.delete(choice.text)) picked.add(choice.text);
  showChoices(choicesOf(state), picked, choose);
}

function label(names) {
  if (!state.patent) return;
  const { key } = state.patent;
  change("label", { ...turn(isFromList() ? list[list.indexOf(key) + 1] : null), key, names });
}

async function openList(keys) {
  list = keys;
  byId("strategy").value = "list";
  await change("state", turn(keys[0]));
  showView("label");
}

async function search(earlier = []) {
  const [query, given, answer, added] = ["query", "given", "answer", "added"].map((id) => byId(id).value);
  const { total, rows } = await ask("search", { query, given, answer, only_new: added === "new", offset: earlier.length });
  const all = [...earlier, ...rows];
  showList("found", { total, rows: all }, openList, () => attempt(() => search(all)));
}

const LOADERS = {
  search,
  async review() {
    byId("doubtful").replaceChildren(note("Checking each label…"));
    showList("doubtful", await ask("doubtful"), openList);
  },
  async progress() {
    byId("figures").replaceChildren(note("Counting…"));
    showProgress(await ask("progress"));
  },
};

function showView(name) {
  for (const button of document.querySelectorAll("nav button")) {
    button.ariaCurrent = String(button.dataset.view === name);
    byId(`${button.dataset.view}-view`).hidden = button.dataset.view !== name;
  }
  if (LOADERS[name]) attempt(() => LOADERS[name]());
}

for (const button of document.querySelectorAll("nav button")) button.onclick = () => showView(button.dataset.view);
byId("save").onclick = () => label([...picked]);
byId("undo").onclick = () => change("undo", turn());
byId("strategy").onchange = ({ target }) => {
  target.blur(); // So that the next key labels, and does not choose here.
  change("state", turn());
};
byId("search").onchange = byId("search").onsubmit = (event) => {
  event.preventDefault();
  if (event.type === "submit" || event.target.id !== "query") attempt(() => search());
};
byId("draw").onsubmit = (event) => {
  event.preventDefault();
  if (state.audit && !confirm("Replace the last audit? Its labels stay, and its figures go.")) return;
  attempt(async () => {
    const drawn = await ask("audit", { count: Number(byId("sample").value) });
    byId("strategy").value = "audit";
    show(drawn);
    showView("label");
  });
};
document.onkeydown = (event) => {
  if (!state || byId("label-view").hidden || event.repeat || event.altKey || event.target.matches("select")) return;
  const choice = !event.ctrlKey && !event.metaKey && choicesOf(state).find(({ key }) => isPressed(key, event));
  if (choice) choose(choice, event);
  else if (event.key.toLowerCase() === "z") change("undo", turn());
  else if (event.key === "Enter" && picked.size) label([...picked]);
  else return;
  event.preventDefault();
};

await change("state", turn());
if (state?.audit?.waiting) {
  byId("strategy").value = "audit";
  await change("state", turn());
}
showView(state?.categories.length === 0 ? "categories" : "label");
