import { byId, showExplanation, showTable } from "./view.js";

let current = new AbortController();

async function post(route, body, type, signal) {
  const reply = await fetch(route, { method: "POST", body, headers: { "Content-Type": type }, signal })
    .catch(() => { throw new Error("The server does not answer. Is cspc serve still running?"); });
  const answer = await reply.json().catch(() => ({ detail: `The server failed (${reply.status}).` }));
  if (!reply.ok) throw new Error(answer.detail);
  return answer;
}

// A new question replaces the one before it, so that a late answer is never shown for it.
async function attempt(work) {
  current.abort();
  const { signal } = (current = new AbortController());
  byId("error").hidden = byId("single").hidden = true;
  byId("status").textContent = "Working…";
  try {
    byId("status").textContent = (await work(signal)) ?? "";
  } catch (error) {
    if (signal.aborted) return;
    byId("status").textContent = "";
    Object.assign(byId("error"), { hidden: false, textContent: error.message });
  }
}

async function explain(patent, signal) {
  const answer = await post("v1/explain", JSON.stringify({ patents: [patent] }), "application/json", signal);
  const [prediction] = answer.predictions;
  if (prediction.error) throw new Error(`Not classified: ${prediction.error}.`);
  showExplanation(patent, prediction);
}

function classify(content, name, pasted) {
  byId("batch").hidden = true;
  attempt(async (signal) => {
    if (pasted && !content.trim()) throw new Error("Paste a draft first, or choose a file.");
    const route = `v1/classify-file?name=${encodeURIComponent(name)}`;
    const answer = await post(route, content, "application/octet-stream", signal);
    const single = answer.patents.length === 1 && answer.patents[0];
    if (!pasted || !single) showTable(answer, (patent) => attempt((later) => explain(patent, later)));
    if (single) await explain(single, signal);
    if (pasted && single) return answer.account.split("\n").slice(1).join(" ");
  });
}

byId("form").onsubmit = (event) => {
  event.preventDefault();
  classify(byId("draft").value, "draft.txt", true);
};
byId("draft").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
};
byId("file").onchange = ({ target }) => {
  const [file] = target.files;
  if (file) classify(file, file.name, false);
  target.value = ""; // So that the same file can be chosen again after an edit.
};
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", kind === "dragover");
    const [file] = event.dataTransfer.files;
    if (kind === "drop" && file) classify(file, file.name, false);
  });
}
