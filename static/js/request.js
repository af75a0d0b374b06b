// fetch, with the server's own words for what went wrong.

export const asJson = (data) => ({
  body: JSON.stringify(data),
  headers: { "Content-Type": "application/json" },
});

export async function request(url, { json, ...options } = {}) {
  if (json) Object.assign(options, asJson(json));
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server is not answering.");
  });
  const isJson = response.status !== 204 && response.headers.get("Content-Type")?.includes("json");
  const body = await (isJson ? response.json() : response.text());
  const { ok, status } = response;
  if (!ok)
    throw Object.assign(new Error(body.detail ?? "The server hit an error."), { body, status });
  return body;
}
