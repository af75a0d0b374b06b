// A button that counts down on its own face. Pressing it again starts afresh.

import { say } from "../words.js";
import { asClock } from "./clock.js";

/** Fires "countdown" on the stage with the moment at which it will end, or null. */
export class Countdown {
  #timer;
  #end = null;

  constructor(stage) {
    this.stage = stage;
  }

  start() {
    this.runUntil(Date.now() + this.#button.dataset.seconds * 1000);
  }

  runUntil(end) {
    if (end === this.#end) return;
    this.#end = end;
    clearInterval(this.#timer);
    if (end) this.#timer = setInterval(() => this.show(), 100);
    this.stage.dispatchEvent(new CustomEvent("countdown", { detail: end }));
  }

  /** Call after each repaint, which puts the button's own words back. */
  show() {
    if (!this.#end || !this.#button) return;
    const left = Math.ceil((this.#end - Date.now()) / 1000);
    this.#button.textContent = left > 0 ? asClock(left / 60) : say("time-is-up");
    if (left <= 0) clearInterval(this.#timer);
  }

  get #button() {
    return this.stage.querySelector("[data-seconds]");
  }
}
