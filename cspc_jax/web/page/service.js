// Asks the server.

import { tokenHeader } from "./token.js";

async function post(route, body, type, signal) {
  const reply = await fetch(route, { method: "POST", body, headers: { "Content-Type": type, ...tokenHeader }, signal })
    .catch(() => { throw new Error("The server does not answer, or the file can't be opened."); });
  if (reply.ok) return reply;
  const refusal = await reply.json().catch(() => ({ detail: `The server failed (${reply.status}).` }));
  throw Object.assign(new Error(refusal.detail), { columns: refusal.columns });
}

const postJson = (route, body, signal) => post(route, JSON.stringify(body), "application/json", signal);

async function* jsonLines(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

export const describeModel = async () => (await fetch("v1/model")).json();

// `chosen` maps fields to the user's columns. `target` has the scheme and the level.
export async function classifyFile(file, chosen, target, onProgress, signal) {
  const query = new URLSearchParams({ name: file.name, progress: true, sheets: true, ...target });
  for (const [field, name] of Object.entries(chosen)) query.append("column", `${field}=${name}`);
  const reply = await post(`v1/classify-file?${query}`, file, "application/octet-stream", signal);
  for await (const line of jsonLines(reply)) {
    if (line.predictions) return line;
    onProgress(line);
  }
  throw new Error("The server stopped before it had an answer.");
}

export const fetchTitles = (signal) => postJson("v1/titles", {}, signal);

export const searchQueries = async (codes, scheme, words, signal) => (await postJson("v1/queries", { codes, scheme, words }, signal)).json();

export async function explainPatent(patent, target, signal) {
  const reply = await postJson("v1/explain", { patents: [patent], ...target }, signal);
  const [prediction] = (await reply.json()).predictions;
  if (prediction.error) throw new Error(`Not classified: ${prediction.error}.`);
  return prediction;
}
