// The page's side of the worker that runs the talk's Python, and what the viewer is told of it.

import { lang, say } from "../words.js";
import { keptProgram } from "./kept-program.js";

const page = document.documentElement;
const isEmbedded = document.body.classList.contains("embedded");
const PROGRAM_REFUSED = 424; // as in app/browser/host.py
const HANDOVER_MS = 2000;
const FIRST_ANSWERS_MS = 2000; // they get the network and the cores first

/** Only the languages that have been used here are copied. */
function keepForOffline() {
  const workers = navigator.serviceWorker;
  if (workers?.controller) workers.controller.postMessage({ lang });
  else workers?.register(`offline.js?lang=${lang}`).catch(() => {});
}

/** If a newer export has been copied since the last visit, the page changes to it as it opens. */
async function changeToNewerExport() {
  const workers = navigator.serviceWorker;
  const waiting = workers?.controller && (await workers.getRegistration())?.waiting;
  if (!waiting) return;
  workers.addEventListener("controllerchange", () => location.reload());
  waiting.postMessage("take over");
  // The old worker gives way only when it is idle, and starting Python would keep it busy.
  await new Promise((resolve) => setTimeout(resolve, HANDOVER_MS));
}

class Runtime {
  /** "idle", "starting", "live" or "failed" */
  state = "idle";
  /** Whether this browser has models of its own, which no frame drawn beforehand knows of. */
  hasModels = false;
  /** Settles when no model is training. */
  trained = Promise.resolve();
  #endTraining;
  #worker;
  #progress = "";
  #failure = "";
  #warning = "";
  /** Sent one at a time, so that each meets the program that is kept by then. */
  #requests = [];
  #sent = null;
  #notice = Object.assign(document.createElement("p"), { id: "runtime", role: "status" });

  constructor() {
    document.body.append(this.#notice);
    this.#notice.addEventListener("click", () => this.#notice.remove());
    addEventListener("program-changed", () => this.#sent?.program && this.#restart());
    this.#show();
  }

  get isBusy() {
    return this.#requests.length > 0;
  }

  start() {
    if (this.state !== "idle") return;
    this.state = "starting";
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onerror = ({ message }) => this.#fail(message ?? say("no-script"));
    this.#worker.onmessage = ({ data }) => this.#hear(data);
    const root = new URL(".", document.baseURI).href;
    this.#worker.postMessage({ root, lang, folder: root + page.dataset.runtime });
    if (keptProgram.text) dispatchEvent(new Event("program-changed"));
    this.#show();
  }

  /** Gives `{ status, type, bytes }`, once Python has started. */
  ask(method, path, body) {
    return new Promise((resolve) => this.#queue({ message: { method, path, body }, resolve }));
  }

  /** Gives what the worker makes of the editor's code, or `{ ended }` if it was cut short. */
  tryCode(path, code, onGood) {
    const message = { method: "POST", path, body: new TextEncoder().encode(code) };
    return new Promise((done) => {
      const resolve = (reply) => {
        const outcome = reply.ended ? reply : JSON.parse(new TextDecoder().decode(reply.bytes));
        if (outcome.is_good) onGood();
        done(outcome);
      };
      this.#queue({ message, resolve, isTrial: true });
    });
  }

  /** Ends whichever of the viewer's code is running or waiting. */
  stop(ended = "stopped") {
    for (const { isTrial, resolve } of this.#requests) if (isTrial) resolve({ ended });
    this.#requests = this.#requests.filter(({ isTrial }) => !isTrial);
    if (this.#sent?.isTrial) this.#restart();
    else if (this.#sent?.program) keptProgram.setAside();
  }

  /** Nothing else interrupts Python. The requests that remain go to the new worker. */
  #restart() {
    this.#endWorker();
    this.state = "idle";
    this.#progress = "";
    this.start();
  }

  #endWorker() {
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#takeBack();
    if (this.#endTraining) this.#setTraining(false);
  }

  #queue(request) {
    this.#requests.push(request);
    if (this.state === "failed") return this.#fail();
    this.#sendNext();
    if (this.state !== "live") this.#show();
  }

  #sendNext() {
    const [next] = this.#requests;
    if (!next || this.#sent || this.state !== "live") return;
    const program = next.isTrial ? "" : keptProgram.text;
    this.#sent = { ...next, program };
    if (program) keptProgram.isRunning = true;
    this.#worker.postMessage({ ...next.message, program });
  }

  #takeBack() {
    if (this.#sent?.program) keptProgram.isRunning = false;
    this.#sent = null;
  }

  #hear({ reply, progress, failure, words, isLive, hasModels, isUnstored, isTraining }) {
    if (reply) {
      this.#takeBack();
      if (reply.status === PROGRAM_REFUSED) keptProgram.setAside();
      else this.#requests.shift().resolve(reply);
      this.#sendNext();
      if (!page.classList.contains("unanswered")) return;
    }
    if (failure && (this.#sent?.isTrial || this.#sent?.program)) return this.stop("crashed");
    if (failure) return this.#fail(words ? say(words, { file: failure }) : failure);
    if (isUnstored) this.#warning = say("unstored");
    if (progress) this.#progress = say("progress", progress);
    if (isLive) this.state = "live";
    if (isLive) this.#sendNext();
    if (isLive && !isEmbedded) setTimeout(keepForOffline, FIRST_ANSWERS_MS);
    if (isTraining !== undefined) this.#setTraining(isTraining);
    if (hasModels !== undefined && (hasModels || this.hasModels)) {
      this.hasModels = hasModels;
      dispatchEvent(new Event("models-changed"));
    }
    this.#show();
  }

  #setTraining(isTraining) {
    // A run lives in this page, so leaving would lose it.
    window.onbeforeunload = isTraining ? () => true : null;
    if (!isTraining) return this.#endTraining();
    this.trained = new Promise((resolve) => {
      this.#endTraining = resolve;
    });
  }

  #fail(reason) {
    this.state = "failed";
    this.#endWorker();
    keptProgram.doWithout();
    this.#failure ||= say("failed", { why: reason.replace(/http\S*\//, "") });
    const detail = say("not-running");
    const bytes = new TextEncoder().encode(JSON.stringify({ detail }));
    for (const { resolve } of this.#requests.splice(0))
      resolve({ status: 503, type: "application/json", bytes });
    this.#show();
  }

  get #awaitsAFrame() {
    const isFrame = ({ message }) => !/^(api|parts\/(inspector|trainer))/.test(message.path);
    return this.#requests.some(isFrame);
  }

  #show() {
    const wasUnanswered = page.classList.contains("unanswered");
    const isUnanswered = this.#awaitsAFrame && (this.state !== "live" || wasUnanswered);
    const news = {
      idle: isUnanswered ? say("idle") : "",
      starting: `${say("starting")} ${this.#progress}`,
      live: this.#warning,
      failed: this.#failure,
    }[this.state];
    page.dataset.python = this.state;
    page.classList.toggle("unanswered", isUnanswered);
    this.#notice.textContent = isUnanswered ? `${news} ${say("not-yours")}` : news;
    this.#notice.hidden = !this.#notice.textContent;
    this.#notice.classList.toggle("failed", Boolean(this.#failure || this.#warning));
  }
}

export const runtime = new Runtime();
const start = () => runtime.start();

if (isEmbedded) {
  // A page may hold many, and each would take a core and some hundreds of megabytes.
  for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, start, true);
} else if (window !== top) {
  // A static host sends no header to forbid it.
  const link = { href: location.href, target: "_blank", textContent: say("open") };
  document.body.replaceChildren(Object.assign(document.createElement("a"), link));
} else addEventListener("load", () => changeToNewerExport().then(start, start));
