// What a press means can depend on a frame that is still on its way. Such presses wait here.

export class Backlog {
  #waiting = [];
  #isRunning = false;

  constructor(session) {
    this.session = session;
    let { slug } = session;
    // Not within the event, or its other listeners would get two frames in the wrong order.
    for (const type of ["frame", "move"]) session.on(type, () => queueMicrotask(() => this.#run()));
    session.on("status", (trouble) => trouble && this.#waiting.splice(0));
    session.on("move", () => {
      if (session.slug !== slug && !this.#isRunning) this.#waiting.splice(0);
      ({ slug } = session);
    });
  }

  get isEmpty() {
    return this.#waiting.length === 0;
  }

  /** Runs `press` once the page is up to date. Without a server, presses do not pile up. */
  add(press) {
    if (this.session.isOffline && !this.session.isUpToDate) return;
    this.#waiting.push(press);
    this.#run();
  }

  #run() {
    this.#isRunning = true;
    while (!this.isEmpty && this.session.isUpToDate) this.#waiting.shift()();
    this.#isRunning = false;
  }
}
