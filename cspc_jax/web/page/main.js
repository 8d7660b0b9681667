import { byId } from "./dom.js";
import { showExplanation } from "./reasons.js";
import { classifyFile, describeModel, explainPatent } from "./service.js";
import { discard, failure, fileResults } from "./tables.js";

const NAMES = { ipc: "IPC", cpc: "CPC", subclass: "Subclass", group: "Main group", subgroup: "Subgroup" };
const MENUS = ["scheme", "level"];

let current = new AbortController();
let explainedDraft = null; // The pasted text that the explanation is of, if it is of one.
const columnsOf = new WeakMap(); // The user's choice for each file.
let lastQuestion = null; // Asked again when the scheme or the level changes.

const target = () => Object.fromEntries(MENUS.map((id) => [id, byId(id).value]).filter(([, value]) => value));

// A new question replaces the one before it. What is shown stays until there is an answer.
async function attempt(work) {
  current.abort();
  const { signal } = (current = new AbortController());
  byId("errors").replaceChildren();
  showProgress("Working…");
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) byId("errors").append(failure(error));
  }
  if (signal === current.signal) byId("working").hidden = true;
}

function showProgress(text, share) {
  byId("working").hidden = false;
  byId("status").textContent = text;
  if (share === undefined) byId("progress").removeAttribute("value");
  else byId("progress").value = share;
}

function showStaleness() {
  const isStale = explainedDraft !== null && explainedDraft !== byId("draft").value;
  byId("stale").hidden = !isStale;
  byId("single").classList.toggle("stale", isStale);
}

async function explain(patent, origin, row, draft, signal) {
  showExplanation(patent, await explainPatent(patent, target(), signal), origin, draft !== null, byId("level").length > 1);
  for (const other of document.querySelectorAll("tr[aria-current]")) other.ariaCurrent = null;
  if (row) row.ariaCurrent = "true";
  explainedDraft = draft;
  showStaleness();
}

// Returns the file's section and answer, or nothing where it shows an error instead.
async function read(file, chosen, signal) {
  let section;
  columnsOf.set(file, chosen);
  const again = (choice) => attempt(async (later) => {
    const result = await read(file, choice, later);
    if (!result) return;
    byId("files").insertBefore(result.section, section?.isConnected ? section : null);
    if (section) discard(section);
    byId("single").hidden = true;
  });
  try {
    showProgress(`Reading ${file.name}…`);
    const onProgress = ({ done, total }) => showProgress(`${file.name}: ${done} of ${total}`, done / total);
    const answer = await classifyFile(file, chosen, target(), onProgress, signal);
    section = fileResults(file.name, answer, chosen, again,
      (patent, origin, row) => attempt((later) => explain(patent, origin, row, null, later)));
    return { section, answer };
  } catch (error) {
    if (signal.aborted) throw error;
    byId("errors").append(failure(error, chosen, again));
  }
}

// `draft` is the pasted text, or null for files.
function classify(files, draft) {
  lastQuestion = [files, draft];
  attempt(async (signal) => {
    if (draft?.trim() === "") throw new Error("Paste a draft first, or choose a file.");
    const results = [];
    for (const file of files) {
      const result = await read(file, columnsOf.get(file) ?? {}, signal);
      if (!result) continue;
      if (!results.length) {
        [...byId("files").children].forEach(discard);
        byId("single").hidden = true;
      }
      byId("files").append(result.section);
      results.push(result);
    }
    const { section, answer } = results[0] ?? {};
    if (results.length !== 1 || answer.patents.length !== 1 || !answer.patents[0]) return;
    await explain(answer.patents[0], answer.origins[0], null, draft, signal);
    if (draft !== null && !answer.columns.length) discard(section);
  });
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  const draft = byId("draft").value;
  classify([new File([draft], "draft.txt")], draft);
};
byId("draft").oninput = showStaleness;
byId("draft").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
};
byId("cancel").onclick = () => current.abort();
byId("file").onchange = ({ target: input }) => {
  if (input.files.length) classify([...input.files], null);
  input.value = ""; // So that the same file can be chosen again after an edit.
};
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", kind === "dragover");
    if (kind === "drop") classify([...event.dataTransfer.files], null);
  });
}
describeModel().then((model) => {
  for (const id of MENUS) {
    const choices = model[`${id}s`];
    byId(id).append(...choices.map((name) => new Option(NAMES[name], name)));
    byId(id).parentNode.hidden = choices.length < 2;
    byId(id).onchange = () => lastQuestion && classify(...lastQuestion);
  }
});
