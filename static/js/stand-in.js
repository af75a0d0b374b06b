// A new slide takes the browser more than a frame to lay out and draw. So a copy of the next one is
// drawn ahead, unseen. On the key it appears at once, and the real one takes over a frame later.

import { frameHasGoneOut } from "./glide.js";

const create = (className) => Object.assign(document.createElement("div"), { className });

export class StandIn {
  #copy = create("slide");
  #frame = null;
  #stylesAwaited = 0;

  constructor(stage, session) {
    this.stage = stage;
    session.on("frame", (frame) => this.#showIfDrawn(frame));
  }

  drawAhead(frame) {
    if (!this.#copy.isConnected) this.#attach();
    if (frame === this.#frame) return;
    this.#frame = frame;
    this.#copy.dataset.layout = frame.layout;
    for (const region of this.#copy.children)
      region.innerHTML = frame.regions[region.dataset.region];
    this.stage.dataset.standIn = "waiting";
  }

  async #showIfDrawn(frame) {
    const { dataset } = this.stage;
    const isDrawn = frame === this.#frame && !this.#stylesAwaited;
    this.#frame = null;
    dataset.standIn = isDrawn ? "showing" : "";
    if (!isDrawn) return;
    await frameHasGoneOut();
    if (dataset.standIn === "showing") dataset.standIn = "";
  }

  /** In a shadow tree, the copy is out of reach of whatever searches the page for its figure. */
  #attach() {
    const copies = (root, selector) =>
      [...root.querySelectorAll(selector)].map((x) => x.cloneNode());
    const styles = copies(document, "link[rel=stylesheet]");
    this.#stylesAwaited = styles.length;
    for (const link of styles) link.addEventListener("load", () => this.#stylesAwaited--);
    this.#copy.append(...copies(this.stage, ":scope > [data-region]:not(.notes)"));
    const host = Object.assign(create("stand-in"), { inert: true });
    host.attachShadow({ mode: "closed" }).append(...styles, this.#copy);
    this.stage.querySelector(".bar").before(host);
  }
}
