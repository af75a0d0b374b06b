// Bars move from their old size to their new one.

import { Motion, prefersStillness } from "./motion.js";

const GLIDE_MS = 130;
const SIDES = ["x", "y", "width", "height"];
const gliding = new WeakMap();

const barsIn = (region) => [...region.querySelectorAll("[data-bar]")];
const box = (bar) => SIDES.map((side) => Number(bar.getAttribute(side)));

/**
 * Gives what to call once `region` has been made like `fresh`: it glides each bar from where the bar
 * with its key was.
 */
export function glideFor(region, fresh) {
  const before = new Map(barsIn(region).map((bar) => [bar.dataset.bar, box(bar)]));
  const moves = barsIn(fresh).flatMap((bar, index) => {
    const to = box(bar);
    const from = before.get(bar.dataset.bar) ?? to;
    return SIDES.map((side, i) => ({ index, side, from: from[i], to: to[i] })).filter(
      (move) => move.from !== move.to,
    );
  });
  return () => {
    // In a drag or a held key, bars that set off anew on each frame would only lag behind.
    const wasGliding = gliding.get(region)?.isRunning;
    gliding.get(region)?.settle();
    if (moves.length && !wasGliding && !prefersStillness())
      gliding.set(region, glide(region, moves));
  };
}

function glide(region, moves) {
  const bars = barsIn(region);
  return new Motion(bars, GLIDE_MS, (left) => {
    for (const { index, side, from, to } of moves)
      bars[index].style[side] = `${to + (from - to) * left ** 2}px`;
  });
}
