export async function ask(route, question = {}) {
  const reply = await fetch(route, { method: "POST", body: JSON.stringify(question), headers: { "Content-Type": "application/json" } })
    .catch(() => { throw new Error("The server does not answer, so this was not saved. Start it again, and reload the page."); });
  const answer = await reply.json().catch(() => ({ detail: `The server failed (${reply.status}).` }));
  if (!reply.ok) throw new Error(answer.detail);
  return answer;
}
