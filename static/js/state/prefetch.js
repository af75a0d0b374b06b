// A round trip lands a frame late. So while idle, the page fetches what the next key may ask for.

import { changed, completing } from "./session.js";

const AFTER_PAINT_MS = 20;
// Between two quick keys there is time to fetch a dozen frames.
// More would get in the next key's way, so the rest wait for a lull.
const BETWEEN_KEYS = 13;
const LULL_MS = 200;
const SLIDER_STEPS = [1, -1, 2, -2];

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function prefetchWhileIdle(session, bar, order, player) {
  const { slugs } = order;
  let lastSlug = session.slug;
  let direction = 1;

  /** What a key in the field that has the focus may change, likeliest first. */
  function fieldChanges() {
    const { typed, likely, temperature } = bar.shown;
    if (document.activeElement === bar.prefix) {
      // With the whole word selected, as after "/", a letter replaces it.
      const kept = bar.prefix.selectionStart === 0 ? "" : typed;
      const erased = [...typed].slice(0, -1).join("");
      return [erased, ...[...likely].map((letter) => kept + letter)].map((prefix) =>
        session.typing({ prefix }),
      );
    }
    if (document.activeElement !== bar.temperature) return [];
    return SLIDER_STEPS.map((steps) => temperature + steps * bar.temperature.step)
      .filter((value) => value >= 0)
      .map((value) => completing({ temperature: Number(value.toFixed(2)) }));
  }

  /** The work for the present state. Between its steps, it yields how long to wait. */
  async function* guess() {
    const { slug, query } = session;
    const inField = fieldChanges().map((changes) => changed(query, changes));
    if (inField.length) {
      await session.prefetch(slug, inField.slice(0, BETWEEN_KEYS));
      yield LULL_MS;
      await session.prefetch(slug, inField.slice(BETWEEN_KEYS));
      yield 0;
    }
    const steps = player.likelyStages.map((stage) => changed(query, { stage }));
    await session.prefetch(slug, steps);
    yield 0;
    for (const by of [direction, -direction]) {
      const neighbour = order.neighbour(by);
      // → opens it at its first step, and ↓ complete.
      for (const stage of by > 0 ? [0, null] : [null]) {
        if (neighbour) await session.prefetch(neighbour, [order.queryFor(neighbour, stage)]);
        yield 0;
      }
    }
    const warmer = completing({ temperature: bar.nextTemperature });
    await session.prefetch(slug, [changed(query, warmer)]);
  }

  let rounds = 0;
  let step;
  async function startOver() {
    const [round, work] = [++rounds, guess()];
    for (let wait = AFTER_PAINT_MS; wait !== undefined; wait = (await step).value) {
      await Promise.all([pause(wait), step]); // an older round may still have a request out
      if (round !== rounds) return;
      step = work.next();
    }
  }

  session.on("frame", ({ slug }) => {
    if (slug !== lastSlug) direction = slug === slugs[slugs.indexOf(lastSlug) - 1] ? -1 : 1;
    lastSlug = slug;
  });
  session.on("frame", startOver);
  session.on("move", startOver);
  bar.element.addEventListener("focusin", startOver);
  // While this window was away, another may have replaced a model, or the server restarted.
  addEventListener("focus", () => session.forget());
  startOver();
}
