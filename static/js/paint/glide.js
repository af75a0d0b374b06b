// Bars move from their old size to their new one.

const GLIDE_MS = 130;
const FRAME_MS = 16;
const SIDES = ["x", "y", "width", "height"];
const gliding = new WeakMap();
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export const prefersStillness = () => stillness.matches;

const nextFrame = () => new Promise(requestAnimationFrame);
const frameHasGoneOut = () =>
  new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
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
    const wasGliding = settle(region);
    if (moves.length && !wasGliding && !prefersStillness()) play(region, moves);
  };
}

// One loop moves every bar, since an Animation for each is slow to set up.
async function play(region, moves) {
  const bars = barsIn(region);
  gliding.set(region, bars);
  const start = performance.now() - FRAME_MS;
  for (let frame = 0; gliding.get(region) === bars; frame++) {
    const left = 1 - (performance.now() - start) / GLIDE_MS;
    if (left <= 0) return settle(region);
    for (const { index, side, from, to } of moves)
      bars[index].style[side] = `${to + (from - to) * left ** 2}px`;
    // The key's own frame goes out first. The second would otherwise crowd in on its heels.
    if (frame === 0) await frameHasGoneOut();
    await nextFrame();
  }
}

/** Leaves the bars as the server drew them. Says whether they were moving. */
function settle(region) {
  for (const bar of gliding.get(region) ?? []) bar.toggleAttribute("style", false);
  return gliding.delete(region);
}
