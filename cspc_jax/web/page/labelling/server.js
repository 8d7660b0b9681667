import { tokenHeader } from "../token.js";

export async function ask(route, body = {}) {
  const reply = await fetch(route, { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json", ...tokenHeader } })
    .catch(() => { throw new Error("The program behind this page has stopped. Start it again, and open its new address."); });
  const answer = await reply.json().catch(() => ({ detail: `That failed (${reply.status}). The window in which you started the page says why.` }));
  if (!reply.ok) throw new Error(answer.detail);
  return answer;
}
