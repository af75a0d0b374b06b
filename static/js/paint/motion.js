// One loop moves many parts. An Animation for each would hold up the key's own frame by 5 ms.

const FRAME_MS = 16;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export const prefersStillness = () => stillness.matches;

const nextFrame = () => new Promise(requestAnimationFrame);
const frameHasGoneOut = () =>
  new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/** Calls `draw(left)` on each frame, as `left` falls from 1 to 0. It may style `parts`. */
export class Motion {
  isRunning = true;

  constructor(parts, duration, draw) {
    this.parts = parts;
    this.#play(duration, draw);
  }

  /** Leaves the parts as the server drew them. */
  settle() {
    if (!this.isRunning) return;
    this.isRunning = false;
    for (const part of this.parts) part.toggleAttribute("style", false);
  }

  async #play(duration, draw) {
    const start = performance.now() - FRAME_MS;
    for (let frame = 0; this.isRunning; frame++) {
      const left = 1 - (performance.now() - start) / duration;
      if (left <= 0) return this.settle();
      draw(left);
      // The key's own frame goes out first. The second would otherwise crowd in on its heels.
      if (frame === 0) await frameHasGoneOut();
      await nextFrame();
    }
  }
}
