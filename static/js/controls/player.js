// Plays and steps a figure's sequence. The stage is part of the state, so the server draws each one.

import { prefersStillness } from "../paint/glide.js";

const BEAT_MS = 1100;

export class Player {
  #timer = null;

  constructor(stage, session) {
    this.stage = stage;
    this.session = session;
    stage.addEventListener("input", () => this.#timer && this.play());
  }

  get isEndless() {
    return this.stage.querySelector("[data-endless]") !== null;
  }

  /** Call when a new slide appears. */
  arrive() {
    this.pause();
    if (this.isEndless && !prefersStillness()) this.play();
  }

  toggle() {
    if (this.#timer) return this.pause();
    this.step(1);
    this.play();
  }

  play() {
    this.pause();
    if (!this.#count()) return;
    this.stage.classList.add("playing");
    this.#timer = setInterval(() => this.#beat(), BEAT_MS);
  }

  pause() {
    clearInterval(this.#timer);
    this.#timer = null;
    this.stage.classList.remove("playing");
  }

  /** Past either end is the whole figure, which has no stage. */
  step(direction, cause) {
    const count = this.#count();
    if (!count) return;
    const now = this.session.params.get("stage");
    const next = now === null ? (direction > 0 ? 0 : count - 1) : Number(now) + direction;
    this.session.set({ stage: next >= 0 && next < count ? next : null }, cause);
  }

  #beat() {
    const isBeingRead = this.stage.querySelector(".inspector:not([hidden])");
    const isBeingTyped = this.isEndless && this.stage.querySelector("#prefix:focus");
    if (document.hidden || isBeingRead || isBeingTyped) return;
    this.step(1, this.isEndless ? "autoplay" : "viewer");
    if (!this.isEndless && !this.session.params.has("stage")) this.pause();
  }

  #count() {
    return Number(this.stage.querySelector("[data-stages]")?.dataset.stages ?? 0);
  }
}
