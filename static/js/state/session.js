// The state that the viewer wants, and the requests that bring the page up to it.

import { request } from "../transport.js";
import { langInAddress, say } from "../words.js";

const RETRY_MS = 700;
const GIVE_UP_MS = 30000;
const FRAMES_KEPT = 300;
const KEPT_BY_RESET = ["model", "lecture", "program"];

export const cleared = (names) => Object.fromEntries(names.map((name) => [name, null]));

/** These changes, on the whole figure: their effect must not wait in a step still to come. */
export const completing = (changes) => ({ stage: null, ...changes });

/** `null` puts a field back to its default. So does "", except for text that may be empty. */
export function changed(query, changes) {
  const params = new URLSearchParams(query);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || (value === "" && !["prefix", "prompt"].includes(name)))
      params.delete(name);
    else params.set(name, value);
  }
  params.sort();
  return params.toString();
}

const inOurLanguage = (query) => changed(query, { lang: langInAddress });

function keep(frames, path, frame) {
  if (frame) frames.set(path, frame);
  if (frames.size > FRAMES_KEPT) frames.delete(frames.keys().next().value);
}

/**
 * Fires "move" when the state changes, "frame" with each answer that is still wanted,
 * "status" with any trouble, and "save" when a file that the talk is made from has changed.
 */
export class Session extends EventTarget {
  #frames = new Map();
  #shown;
  #busy = false;
  #offline = false;
  #asleep = false;

  /** `fields` says which fields of the query are shared, and so on. Each frame says it anew. */
  constructor(base, slug, query, fields) {
    super();
    this.fields = fields;
    this.base = base;
    this.slug = slug;
    this.query = inOurLanguage(query);
    this.#shown = this.#wanted;
    if (!document.documentElement.dataset.runtime) return;
    // An exported site's page was drawn beforehand, whatever its address asks for.
    this.#shown = this.#placeOf(slug, inOurLanguage(""));
    queueMicrotask(() => this.#catchUp());
    for (const news of ["models-changed", "program-changed"])
      addEventListener(news, () => this.slug && this.refresh());
  }

  get params() {
    return new URLSearchParams(this.query);
  }

  /** The slide to page from: without a server, presses do not pile up. */
  get place() {
    return this.#offline ? this.#shown.slug : this.slug;
  }

  get isOffline() {
    return this.#offline;
  }

  get isUpToDate() {
    return this.#shown.slug === this.slug && this.#shown.query === this.query;
  }

  /** What is shown is another slide, or has another model's numbers. */
  get awaitsAnotherFigure() {
    const { slug, query } = this.#shown;
    if (this.#offline || this.isUpToDate) return false;
    return (
      slug !== this.slug || new URLSearchParams(query).get("model") !== this.params.get("model")
    );
  }

  /** The fields that mean the same on any page. */
  get lastingQuery() {
    return this.#only(this.fields.shared);
  }

  get queryForAnotherSlide() {
    return this.#only([...this.fields.shared, ...this.fields.carried]);
  }

  /** The changes that another model brings. */
  withModel(model) {
    return { ...cleared(this.fields.ofOneModel), model };
  }

  /** The changes that typing brings. `text` is `{ prefix }` or `{ prompt }`. */
  typing(text) {
    return { ...cleared(this.fields.ofOneText), ...text };
  }

  /** A sleeping session keeps its state, and asks for nothing until it wakes. */
  set asleep(value) {
    this.#asleep = value;
    this.#catchUp();
  }

  set(changes, cause) {
    const params = new URLSearchParams(changed(this.query, changes));
    // Left out, a control would go back to how the lecture opens it. Blank, it is really cleared.
    for (const name of this.fields.opens ?? [])
      if (name in changes && !params.has(name) && !this.fields.shared.includes(name))
        params.set(name, "");
    this.replace(this.slug, params, cause);
  }

  reset() {
    this.replace(this.slug, this.#only(KEPT_BY_RESET));
  }

  /**
   * `cause` tells listeners who moved it: "viewer", "play", "autoplay" (of a figure that goes round
   * by itself), "other window", "lecturer", "reload" or "server".
   */
  replace(slug, query, cause = "viewer") {
    const model = this.params.get("model");
    this.slug = slug;
    this.query = inOurLanguage(query);
    if (this.params.get("model") !== model) this.forget();
    this.#catchUp();
    this.#emit("move", cause);
  }

  /** Drops the frames in hand, when what the server holds may have changed. */
  forget() {
    this.#frames = new Map();
  }

  refresh() {
    this.forget();
    this.#shown = { ...this.#shown, path: null };
    this.#catchUp();
  }

  refreshAfterSave() {
    this.refresh();
    this.#emit("save");
  }

  /** Fetches states before they are wanted. It yields to more urgent work. */
  async prefetch(slug, queries) {
    if (this.#busy) return;
    const frames = this.#frames;
    const pathOf = (query) => this.#placeOf(slug, query).path;
    const missing = queries.filter((query) => !frames.has(pathOf(query)));
    if (missing.length) {
      const options = { method: "POST", json: missing };
      const reply = await this.#ask(`parts/${this.base}/${slug}`, options);
      if (reply?.body)
        for (const [i, query] of missing.entries()) keep(frames, pathOf(query), reply.body[i]);
    }
    if (this.#offline) this.#catchUp();
  }

  on(type, listener) {
    this.addEventListener(type, (event) => listener(event.detail));
  }

  #only(names) {
    return inOurLanguage([...this.params].filter(([name]) => names.includes(name)));
  }

  get #wanted() {
    return this.#placeOf(this.slug, this.query);
  }

  #placeOf(slug, query) {
    return { slug, query, path: `parts/${this.base}/${slug}?${query}` };
  }

  // One request at a time, and only the frame for the present state is ever shown.
  async #catchUp() {
    if (this.#asleep || this.#showIfInHand() || this.#busy) return;
    this.#busy = true;
    let gone;
    try {
      do {
        const wanted = this.#wanted;
        const refusal = await this.#fetch(wanted);
        if (this.#offline) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        else if (refusal && wanted.path === this.#wanted.path) {
          gone = refusal.body.unknown_model;
          if (!this.#doWithout(gone)) return this.#stepBack(refusal.message);
        }
      } while (!this.#showIfInHand());
      if (gone) this.#emit("status", say("gone", { model: gone }));
    } finally {
      this.#busy = false;
    }
  }

  /** Says whether the page is now up to date. */
  #showIfInHand() {
    const wanted = this.#wanted;
    if (this.#offline) return false;
    if (wanted.path === this.#shown.path) return true;
    const frame = this.#frames.get(wanted.path);
    if (!frame) return false;
    this.#shown = wanted;
    this.fields = frame.fields;
    this.#emit("status", "");
    this.#emit("frame", frame);
    return this.#wanted.path === wanted.path;
  }

  /** A model can be deleted, or leave the projector, while a state still names it. */
  #doWithout(model) {
    const field = this.fields.namesAModel.find((name) => this.params.get(name) === model);
    if (field) this.set(field === "model" ? this.withModel(null) : { [field]: null }, "server");
    return Boolean(field);
  }

  #stepBack(reason) {
    ({ slug: this.slug, query: this.query } = this.#shown);
    this.#shown = this.#wanted;
    this.#emit("status", reason);
  }

  /** Keeps the frame, or returns the server's refusal. */
  async #fetch({ path }) {
    const frames = this.#frames;
    const reply = await this.#ask(path);
    keep(frames, path, reply?.body);
    return reply?.refusal;
  }

  /** Gives `{ body }` or `{ refusal }`, or nothing if the server does not answer. */
  async #ask(path, options) {
    const signal = AbortSignal.timeout(GIVE_UP_MS);
    const reply = await request(path, { ...options, signal }).then(
      (body) => ({ body }),
      (refusal) => ({ refusal }),
    );
    if (reply.refusal && !reply.refusal.status) {
      this.#offline = true;
      this.forget();
      this.#emit("status", say("frozen", { why: reply.refusal.message }));
      return;
    }
    if (this.#offline) this.#shown = { ...this.#shown, path: null };
    this.#offline = false;
    return reply;
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
