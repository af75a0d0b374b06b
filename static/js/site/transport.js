// Takes the place of ../transport.js on an exported site, where a worker answers and no server.

import { say } from "../words.js";
import { keptProgram } from "./kept-program.js";
import { runtime } from "./runtime.js";

const REPORT_MS = 400; // drawing a report takes time from the run
const FRAME = /^parts\/(slides|lab|embed)\/([^/?]+)\?(?:lang=[\w-]+&?)?(?:stage=(\d+))?$/;

const { suffix } = document.documentElement.dataset; // of the files in this page's language
const files = new Map();

/** A slide's opening state was drawn at export, at each of its first stages. */
async function drawnBeforehand(path) {
  const [, deck, slug, stage = ""] = path.match(FRAME) ?? [];
  const isLive = runtime.state === "live";
  if (keptProgram.text) return;
  if (!slug || runtime.hasModels || (deck === "embed" && runtime.state !== "failed")) return;
  const file = `parts/${deck === "lab" ? deck : "slides"}/${slug}${suffix}.json`;
  if (!files.has(file)) {
    const forget = () => void files.delete(file);
    files.set(
      file,
      fetch(file)
        .then((response) => response.json())
        .catch(forget),
    );
  }
  const frames = await files.get(file);
  // A figure without stages ignores the stage. A film shows its end until Python has started.
  const standsIn = frames && (!isLive || !("0" in frames));
  return frames?.[stage] ?? (standsIn ? frames[""] : undefined);
}

async function ask(method, path, content) {
  const sent = content && new Uint8Array(await new Blob([content]).arrayBuffer());
  const { status, type, bytes } = await runtime.ask(method, path, sent);
  if (type === "application/octet-stream") return new Blob([bytes]);
  const text = new TextDecoder().decode(bytes);
  const body = type.includes("json") ? JSON.parse(text) : text;
  if (status >= 400)
    throw Object.assign(new Error(body.detail ?? say("python-error")), { status, body });
  return body;
}

/** One frame at a time, and none while a real key waits. */
async function guess(path, queries) {
  const frames = [];
  for (const query of queries) {
    if (runtime.state !== "live" || runtime.isBusy) break;
    const wanted = `${path}?${query}`;
    frames.push((await drawnBeforehand(wanted)) ?? (await ask("GET", wanted).catch(() => null)));
  }
  return frames;
}

export async function request(path, { method = "GET", json, body } = {}) {
  if (method === "POST" && path.startsWith("parts/")) return guess(path, json);
  return (await drawnBeforehand(path)) ?? ask(method, path, json ? JSON.stringify(json) : body);
}

/** Nothing can wait for a worker. So Print gets the handout as exported, which names its state. */
export function requestBlocking(path) {
  if (!path.startsWith("print?")) return "{}";
  const blocking = new XMLHttpRequest();
  blocking.open("GET", `print/index${suffix}.html`, false);
  blocking.send();
  return blocking.responseText;
}

/** The only stream here is a run's, and each request for it gives the latest report. */
export function subscribe(path, onMessage, onError) {
  let isOpen = true;
  (async () => {
    while (isOpen) {
      await Promise.race([runtime.trained, new Promise((done) => setTimeout(done, REPORT_MS))]);
      const report = await request(path).catch(() => null);
      if (!isOpen) return;
      if (!report) return onError({ isRefused: true });
      onMessage(report);
    }
  })();
  return () => {
    isOpen = false;
  };
}

export async function staticFile(url) {
  return (await fetch(url)).blob();
}

addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]");
  // A link within the page keeps the page's query, or following it would load the page again.
  if (link?.hash && link.pathname === location.pathname) link.search = location.search;
  const path = link?.getAttribute("href");
  if (!path?.startsWith("api/models/")) return;
  event.preventDefault();
  const href = URL.createObjectURL(await request(path));
  const download = `${decodeURIComponent(path.split("/").at(-1))}.safetensors`;
  Object.assign(document.createElement("a"), { href, download }).click();
});
