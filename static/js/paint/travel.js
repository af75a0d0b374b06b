// Shows what moved where: a part that has a new place travels there from its old one.

import { Motion, prefersStillness } from "./motion.js";

// A move is over before a brisk typist's next key.
const DURATIONS = { move: 150, slow: 1000, flight: 650 };

const travelling = new WeakMap();

const movers = (root) => [...root.querySelectorAll("[data-moves]")];
const placeOf = (part) =>
  part
    .getAttribute("transform")
    .match(/-?[\d.]+/g)
    .map(Number);
const isShifted = (shift) => shift?.some((distance) => Math.abs(distance) > 1);

const eased = (left) => left ** 2 * (3 - 2 * left);

/** `trips` has each part, and how far from its place it starts. */
function travel(trips, duration) {
  const parts = trips.map(([part]) => part);
  return new Motion(parts, duration, (left) => {
    for (const [part, [across, down]] of trips)
      part.style.translate = `${across * eased(left)}px ${down * eased(left)}px`;
  });
}

/** Gives what to call once `region` has been made like `fresh`. */
export function travelFor(region, fresh) {
  for (const motion of travelling.get(region) ?? []) motion.settle();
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
    const moved = movers(region)
      .map((part, i) => [part, shifts[i]])
      .filter(([, shift]) => isShifted(shift));
    const flown = flights(region).map((part) => [part, part.dataset.from.split(" ")]);
    const motions = [];
    if (moved.length)
      motions.push(travel(moved, DURATIONS[moved[0][0].closest(".slow") ? "slow" : "move"]));
    if (isNewFlight && flown.length) motions.push(travel(flown, DURATIONS.flight));
    travelling.set(region, motions);
  };
}
