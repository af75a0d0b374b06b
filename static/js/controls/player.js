// Plays and steps a figure's sequence. The stage is part of the state, so the server draws each one.

import { prefersStillness } from "../paint/motion.js";

const BEAT_MS = 1100;
// A longer sequence is a film: nobody wants to click through it.
const MOST_CLICKS = 10;
const DIGIT_WIDE_SPACE = "\u2007";

/** Fires "playing" on the stage when it starts or stops. */
export class Player {
  #timer = null;
  #playingOn = null;

  constructor(stage, session) {
    this.stage = stage;
    this.session = session;
    session.on("move", () => {
      if (!this.isPlaying) return;
      const isOver = this.now === null && !this.isEndless;
      if (isOver || session.slug !== this.#playingOn) this.pause();
      else this.#awaitBeat();
    });
  }

  get isPlaying() {
    return this.#playingOn !== null;
  }

  get isEndless() {
    return this.stage.querySelector("[data-endless]") !== null;
  }

  /** How many steps the figure has. One that goes round by itself has none. */
  get steps() {
    return this.isEndless ? 0 : this.#count;
  }

  /** The stage, or null for the whole figure. */
  get now() {
    const stage = this.session.params.get("stage");
    return stage ? Math.min(Number(stage), this.#count - 1) : null;
  }

  /** The stages that the next few presses may ask for, likeliest first. */
  get likelyStages() {
    const { now, steps } = this;
    const all = Array.from({ length: steps }, (_, stage) => stage);
    if (now === null) return all.slice(-2, -1);
    return [...all.slice(now + 1, now + MOST_CLICKS), ...all.slice(0, now).slice(-1)];
  }

  /** Call when a new slide appears. */
  arrive() {
    if (this.isEndless && !prefersStillness()) this.play();
  }

  /** Call after each repaint. */
  showPlace() {
    const place = this.stage.querySelector("[data-stages] .place");
    if (!place) return;
    const of = String(this.steps);
    const at = String((this.#shown ?? this.steps - 1) + 1);
    place.textContent = `${at.padStart(of.length, DIGIT_WIDE_SPACE)}/${of}`;
  }

  toggle() {
    if (this.isPlaying) return this.pause();
    if (!this.#count) return;
    this.#show(this.#after(1) ?? 0);
    this.play();
  }

  play() {
    this.#setPlayingOn(this.session.slug);
    this.#awaitBeat();
  }

  pause() {
    clearTimeout(this.#timer);
    this.#setPlayingOn(null);
  }

  /** Past either end is the whole figure. */
  step(direction) {
    this.pause();
    if (this.#count) this.#show(this.#after(direction));
  }

  /** A clicker's press. Says whether the figure had a use for it. */
  advance(direction) {
    const last = this.steps - 1;
    const at = this.#shown ?? last;
    if (last < 1 || at === (direction > 0 ? last : 0)) return false;
    if (this.steps <= MOST_CLICKS) {
      this.pause();
      this.#show(at + direction);
    } else if (direction > 0 && !this.isPlaying) this.toggle();
    else {
      this.pause();
      this.#show(direction > 0 ? null : 0);
    }
    return true;
  }

  get #count() {
    return Number(this.stage.querySelector("[data-stages]")?.dataset.stages ?? 0);
  }

  /** Like `now`, but a figure that opens covered says which stage it rests at. */
  get #shown() {
    const resting = this.stage.querySelector("[data-rests-at]");
    return this.now ?? (resting && Number(resting.dataset.restsAt));
  }

  #after(direction) {
    const [now, count] = [this.#shown, this.#count];
    const next = now === null ? (direction > 0 ? 0 : count - 1) : now + direction;
    return next >= 0 && next < count ? next : null;
  }

  #show(stage, cause) {
    this.session.set({ stage }, cause);
  }

  #setPlayingOn(slug) {
    const wasPlaying = this.isPlaying;
    this.#playingOn = slug;
    if (this.isPlaying === wasPlaying) return;
    this.stage.classList.toggle("playing", this.isPlaying);
    this.stage.dispatchEvent(new CustomEvent("playing", { detail: this.isPlaying }));
  }

  // Every move puts the beat off. So two windows that both play keep one time between them.
  #awaitBeat() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#beat(), BEAT_MS);
  }

  #beat() {
    const isBeingTyped = this.isEndless && this.stage.querySelector("#prefix:focus");
    if (document.hidden || isBeingTyped || !this.session.isUpToDate) this.#awaitBeat();
    else this.#show(this.#after(1), this.isEndless ? "autoplay" : "play");
  }
}
