// Keeps the speaker view and one deck in step, both ways. Where moves cross, the later one wins.
//
// Of several decks, the room's has the highest claim: the one where the speaker view was last
// asked for, or else the oldest.

import { recall, remember } from "./storage.js";

const RELOAD_MS = 3000; // how long the speaker view keeps a deck's place for it
const BEATS = ["autoplay", "play"];

/** Fires "pairing" when the other window comes or goes. */
export class SpeakerSync extends EventTarget {
  #channel;
  #id = Math.random();
  #partner = null;
  #claim;
  #movedAt;
  #shared = new Map();
  #toldSincePairing = new Set();
  #isHearing = false;
  #search;

  /** `role` is "deck" or "speaker". With none, it is in step with nothing. */
  constructor(session, role) {
    super();
    this.session = session;
    this.isSpeakerView = role === "speaker";
    if (!role) return;
    // The deck is what the room sees, so a speaker view that opens or reloads takes its state.
    this.#movedAt = this.isSpeakerView ? 0 : performance.timeOrigin;
    const unchosen = this.isSpeakerView ? -Infinity : -performance.timeOrigin;
    this.#setClaim(Number(recall("claim") ?? unchosen));
    this.#channel = new BroadcastChannel("microgpt-talk");
    this.#channel.onmessage = ({ data }) => this.#hear(data);
    session.on("move", (cause) => {
      if (this.#isHearing) return;
      // A beat is not a move: it must never undo a page that the other window has just turned.
      if (BEATS.includes(cause)) this.#send({ isBeat: true });
      else this.#announce();
    });
    addEventListener("pagehide", () => this.#send({ isGone: true }));
    addEventListener("pageshow", ({ persisted }) => persisted && this.#greet());
    this.#greet();
  }

  get isPaired() {
    return this.#partner !== null;
  }

  /** Makes this deck the room's. */
  claim() {
    this.#setClaim(Date.now());
    this.#announce();
  }

  /**
   * Shares something that the address does not hold. `apply` gets the other window's value, or
   * null if it has none. Gives the function that tells the other window of this one's.
   */
  share(name, apply) {
    const entry = { apply, value: null };
    this.#shared.set(name, entry);
    return (value) => {
      if (JSON.stringify(value) === JSON.stringify(entry.value)) return;
      entry.value = value;
      if (this.#isHearing || !this.isPaired) return;
      this.#toldSincePairing.add(name);
      // After the move that may have brought it about.
      queueMicrotask(() => this.#send({ values: { [name]: value } }));
    };
  }

  #greet() {
    this.#send({ isGreeting: true, to: null });
    if (this.isSpeakerView) this.#awaitDeck();
  }

  /** If its own deck does not come back, any other will do. */
  #awaitDeck() {
    clearTimeout(this.#search);
    this.#search = setTimeout(() => {
      if (this.isPaired) return;
      this.#claim = -Infinity;
      this.#send({ isGreeting: true });
    }, RELOAD_MS);
  }

  #hear(message) {
    if (message.isSpeakerView === this.isSpeakerView) return;
    if (message.isGone) return message.from === this.#partner && this.#pair(null);
    if (this.isSpeakerView) this.#hearDeck(message);
    else this.#hearSpeakerView(message);
  }

  #hearDeck(message) {
    const { from, claim } = message;
    if (from === this.#partner) {
      this.#setClaim(claim);
      this.#take(message);
    } else if (claim > this.#claim || (claim === this.#claim && !this.isPaired)) {
      if (claim !== this.#claim) this.#movedAt = 0;
      this.#setClaim(claim);
      this.#pair(from);
      this.#send({ isPairing: true });
    }
  }

  #hearSpeakerView(message) {
    const { from, to } = message;
    if (message.isGreeting) return this.#send({ to: from });
    if (to !== this.#id) return from === this.#partner && this.#pair(null);
    if (!message.isPairing) return this.#take(message);
    this.#pair(from);
    if (message.movedAt > this.#movedAt) this.#take(message);
    const values = [...this.#shared].map(([name, { value }]) => [name, value]);
    this.#send({ values: Object.fromEntries(values), isAsAtPairing: true });
  }

  #take({ slug, query, movedAt, isBeat, isAsAtPairing, values = {} }) {
    const { session } = this;
    this.#isHearing = true;
    try {
      if (movedAt > this.#movedAt) {
        this.#movedAt = movedAt;
        session.replace(slug, query, "other window");
      } else if (movedAt === this.#movedAt) {
        if (isBeat) session.replace(slug, query, "autoplay");
        // Two moves in the same millisecond: the deck's stands.
        else if (this.isSpeakerView && (slug !== session.slug || query !== session.query))
          session.replace(slug, query, "other window");
      }
      for (const [name, value] of Object.entries(values)) {
        if (isAsAtPairing && this.#toldSincePairing.has(name)) continue; // ours is on its way
        const entry = this.#shared.get(name);
        entry.value = value;
        entry.apply(value);
      }
    } finally {
      this.#isHearing = false;
    }
  }

  #pair(partner) {
    this.#partner = partner;
    this.#toldSincePairing.clear();
    if (this.isSpeakerView && !this.isPaired) this.#awaitDeck();
    this.dispatchEvent(new Event("pairing"));
  }

  /** It outlives a reload, and a speaker view inherits it from the deck that opens it. */
  #setClaim(claim) {
    if (claim !== this.#claim) remember("claim", claim);
    this.#claim = claim;
  }

  #announce() {
    this.#movedAt = Math.max(Date.now(), this.#movedAt + 1);
    this.#send();
  }

  #send(more) {
    const { slug, query } = this.session;
    this.#channel.postMessage({
      isSpeakerView: this.isSpeakerView,
      from: this.#id,
      to: this.#partner,
      claim: this.#claim,
      movedAt: this.#movedAt,
      slug,
      query,
      ...more,
    });
  }
}
