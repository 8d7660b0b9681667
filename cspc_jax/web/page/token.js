// The token in the page's address, as the server wants it with each request.

export const tokenHeader = { "X-Token": new URLSearchParams(location.search).get("token") ?? "" };
