// The viewer's own gpt.py, which the slides run. Only the editor writes it, and no link can.

import { recall, remember } from "../state/storage.js";

const KEY = `program ${new URL(".", document.baseURI).pathname}`; // as in fade-if-edited.js
const RUNNING = `running ${KEY}`;
const STUCK_MS = 5000;

// A page without the badge, such as an embedded figure, never runs the program.
const badge = document.getElementById("kept-program");

/** Fires "program-changed" on the window when the slides should run another program. */
class KeptProgram {
  /** `{ text, editor, state }`. The state is "on", "off", or "failed" if it was switched off for us. */
  #kept = null;
  #runningSince = 0;
  #canRun = true;

  constructor() {
    if (!badge) return;
    this.#kept = this.#stored;
    if (recall(RUNNING) && this.text) this.setAside();
    this.isRunning = false;
    this.#show();
    badge.addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.switchTo) this.#store({ ...this.#kept, state: dataset.switchTo });
    });
    addEventListener("storage", ({ key }) => [KEY, null].includes(key) && this.#use(this.#stored));
    addEventListener("pageshow", ({ persisted }) => persisted && this.#use(this.#stored));
    addEventListener("pagehide", () => {
      if (performance.now() - this.#runningSince < STUCK_MS) this.isRunning = false;
    });
  }

  /** Empty while the slides run the original. */
  get text() {
    return this.#canRun && this.#kept?.state === "on" ? this.#kept.text : "";
  }

  /** The page on which it was written. */
  get editor() {
    return this.#kept?.editor;
  }

  /** Noted in the tab, so that a program that hung or crashed it is not run again by a reload. */
  set isRunning(value) {
    this.#runningSince = performance.now();
    remember(RUNNING, value ? "yes" : "");
  }

  keep(text, editor) {
    this.#store({ state: "on", editor, text });
  }

  setAside() {
    this.#store({ ...this.#kept, state: "failed" });
  }

  forget() {
    this.#store(null);
  }

  /** For this page alone, whose Python could not start. */
  doWithout() {
    this.#canRun = false;
    document.documentElement.classList.remove("redrawing");
    if (badge) this.#show();
  }

  get #stored() {
    try {
      return JSON.parse(recall(KEY, "localStorage"));
    } catch {
      return null;
    }
  }

  #store(kept) {
    remember(KEY, JSON.stringify(kept), "localStorage");
    this.#use(kept);
  }

  #use(kept) {
    const { text } = this;
    this.#kept = kept;
    this.#show();
    if (this.text === text) return;
    document.documentElement.classList.add("redrawing");
    for (const region of document.querySelectorAll("[data-drawn]")) delete region.dataset.drawn;
    dispatchEvent(new Event("program-changed"));
  }

  #show() {
    badge.hidden = !this.#kept;
    if (badge.hidden) return;
    const state = this.#canRun ? this.#kept.state : "unable";
    for (const part of badge.querySelectorAll("[data-when]"))
      part.hidden = !part.dataset.when.split(" ").includes(state);
    badge.querySelector("a").setAttribute("href", this.editor);
  }
}

export const keptProgram = new KeptProgram();
