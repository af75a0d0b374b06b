// Every request and event stream goes through here, so another host need replace only this file.
// A path is written from the talk's root with no leading slash, and the page's <base> does the rest.

import { lang, langInAddress, say } from "./words.js";

/** Has no `status` if nothing answered. */
class RequestError extends Error {
  constructor(status, body) {
    super(body?.detail ?? say(status ? "server-error" : "no-answer"));
    Object.assign(this, { status, body });
  }
}

/** So that what comes back is in the words of this page. */
function inOurLanguage(path) {
  if ((lang === "en" && !langInAddress) || /[?&]lang=/.test(path)) return path;
  return `${path}${path.includes("?") ? "&" : "?"}lang=${lang}`;
}

async function exchange(path, options) {
  const response = await fetch(inOurLanguage(path), options);
  const { ok, status, headers } = response;
  const isJson = status !== 204 && headers.get("Content-Type")?.includes("json");
  return { ok, status, body: await (isJson ? response.json() : response.text()) };
}

/** Gives the reply's JSON or text, or throws with the server's own words for what went wrong. */
export async function request(path, { json, ...options } = {}) {
  if (json) {
    options.body = JSON.stringify(json);
    options.headers = { "Content-Type": "application/json" };
  }
  const { ok, status, body } = await exchange(path, options).catch(() => {
    throw new RequestError();
  });
  if (!ok) throw new RequestError(status, body);
  return body;
}

/** Gives the reply's text, to a caller that cannot wait for a promise. */
export function requestBlocking(path) {
  const blocking = new XMLHttpRequest();
  blocking.open("GET", inOurLanguage(path), false);
  blocking.send();
  return blocking.responseText;
}

/**
 * Hands each event's JSON to `onMessage`, and gives the function that ends the stream.
 * After a network error the browser tries again by itself, but not after a refusal.
 */
export function subscribe(path, onMessage, onError) {
  const events = new EventSource(inOurLanguage(path));
  events.onmessage = ({ data }) => onMessage(JSON.parse(data));
  events.onerror = () => onError({ isRefused: events.readyState === EventSource.CLOSED });
  return () => events.close();
}

/** A file that is the same on any host, such as a font, as a Blob. */
export async function staticFile(url) {
  return (await fetch(url)).blob();
}
