// Shows what moved where: a part that has a new place travels there from its old one.

import { prefersStillness } from "./glide.js";

const MOVE = { duration: 320, easing: "ease-in-out" };
const SLOW_MOVE = { duration: 1000, easing: "ease-in-out" };
const FLIGHT = { duration: 650, easing: "ease-in-out" };

// Asking a part for its animations would make the browser lay the page out, once for each part.
const travelling = new WeakMap();

const movers = (root) => [...root.querySelectorAll("[data-moves]")];
const placeOf = (part) =>
  part
    .getAttribute("transform")
    .match(/-?[\d.]+/g)
    .map(Number);
const isShifted = (shift) => shift?.some((distance) => Math.abs(distance) > 1);

function travel(part, [across, down], timing) {
  travelling.get(part)?.cancel();
  travelling.set(part, part.animate({ translate: [`${across}px ${down}px`, "0 0"] }, timing));
}

/** Gives what to call once `region` has been made like `fresh`. */
export function travelFor(region, fresh) {
  const before = new Map(movers(region).map((part) => [part.dataset.moves, placeOf(part)]));
  const shifts = movers(fresh).map((part) => {
    const to = placeOf(part);
    return before.get(part.dataset.moves)?.map((from, i) => from - to[i]);
  });
  // A part flies in when its stage comes, and not again for each key pressed during it.
  const flights = (root) => [...root.querySelectorAll(".arriving[data-from]")];
  const sources = (root) => String(flights(root).map((part) => part.dataset.from));
  const isNewFlight = sources(region) !== sources(fresh);
  return () => {
    if (prefersStillness()) return;
    movers(region).forEach((part, i) => {
      if (isShifted(shifts[i])) travel(part, shifts[i], part.closest(".slow") ? SLOW_MOVE : MOVE);
    });
    if (isNewFlight)
      for (const part of flights(region)) travel(part, part.dataset.from.split(" "), FLIGHT);
  };
}
