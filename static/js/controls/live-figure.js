// One figure with its code, kept up to date by a session: a slide, or a section of the article.

import { paint } from "../paint/paint.js";
import { request } from "../transport.js";
import { Countdown } from "./countdown.js";
import { Inspector } from "./inspector.js";
import { Player } from "./player.js";
import { Pointing } from "./pointing.js";
import { listenToTools, restoreFields } from "./tools.js";

const PENDING_MS = 400;
const PAUSE_MS = 600;

export class LiveFigure {
  constructor(root, session, set = (changes) => session.set(changes)) {
    this.player = new Player(root, session);
    this.countdown = new Countdown(root);
    this.pointing = new Pointing(root);
    this.inspector = new Inspector(root, session);
    listenToTools(root, session, set);
    session.on("frame", (frame) => {
      const isNewSlide = root.dataset.slug !== frame.slug;
      paint(root, frame);
      restoreFields(root);
      this.pointing.refresh();
      if (isNewSlide) {
        this.inspector.close();
        this.countdown.runUntil(null);
        this.player.arrive();
      } else this.inspector.refresh();
      this.player.showPlace();
      this.countdown.show();
      askAgainIfPending();
    });
    root.addEventListener("focusout", () => session.isUpToDate && restoreFields(root));
    // The server marks a figure that is waiting for something, such as a download.
    let timer;
    const askAgainIfPending = () => {
      clearTimeout(timer);
      if (root.querySelector("[data-pending]"))
        timer = setTimeout(() => session.refresh(), PENDING_MS);
    };
    askAgainIfPending();
    finishAtAPause(root, session);
    this.player.showPlace();
    root.addEventListener("click", ({ target: { dataset } }) => {
      // Whatever comes of it, the next frame tells.
      const refresh = () => session.refresh();
      if (dataset.post) request(dataset.post, { method: "POST" }).then(refresh, refresh);
    });
    this.actions = {
      play: () => this.player.toggle(),
      playFromStart: () => this.player.play(),
      countdown: () => this.countdown.start(),
      stepOn: () => this.player.step(1),
      stepBack: () => this.player.step(-1),
    };
  }

  putAway() {
    this.inspector.close();
    this.pointing.clear();
  }
}

/** A figure may leave its slow part out of a keystroke, and say what to set once the typing stops. */
function finishAtAPause(root, session) {
  let timer;
  const finish = () => {
    const fields = root.querySelector("[data-at-a-pause]")?.dataset.atAPause;
    if (fields && session.isUpToDate)
      session.set(Object.fromEntries(new URLSearchParams(fields)), "autoplay");
  };
  const wait = () => {
    clearTimeout(timer);
    timer = setTimeout(finish, PAUSE_MS);
  };
  session.on("frame", wait);
  wait();
}
