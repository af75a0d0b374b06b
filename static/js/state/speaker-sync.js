// Keeps the deck and the speaker view in step, both ways. Where messages cross, the later move wins.

export class SpeakerSync {
  #channel = new BroadcastChannel("microgpt-talk");
  #movedAt;

  constructor(session, isSpeakerView, run) {
    this.session = session;
    this.isSpeakerView = isSpeakerView;
    // The deck is what the room sees, so a speaker view that opens or reloads takes its state.
    this.#movedAt = isSpeakerView ? 0 : performance.timeOrigin;
    session.on("move", (cause) => {
      if (cause !== "other window" && cause !== "autoplay") this.announce();
    });
    this.#channel.onmessage = ({ data }) => {
      // Two tabs of the deck are two separate viewers.
      if (data.isSpeakerView === isSpeakerView) return;
      if (data.action) run(data.action);
      else if (data.movedAt > this.#movedAt || (data.movedAt === this.#movedAt && isSpeakerView)) {
        this.#movedAt = data.movedAt;
        session.replace(data.slug, data.query, "other window");
      } else if (!data.isReply) this.#send({ isReply: true });
    };
    this.#send();
  }

  /** Makes this window's state the latest. */
  announce() {
    this.#movedAt = Math.max(Date.now(), this.#movedAt + 1);
    this.#send();
  }

  /** Has the other window do something. */
  ask(action) {
    this.#send({ action });
  }

  #send(more) {
    const { isSpeakerView, session } = this;
    const { slug, query } = session;
    this.#channel.postMessage({ isSpeakerView, slug, query, movedAt: this.#movedAt, ...more });
  }
}
