// A round trip lands a frame late. So while idle, the page fetches what the next key may ask for.

import { changed, completing } from "./session.js";

const AFTER_PAINT_MS = 20;
// Between two quick keys there is time to fetch a dozen frames.
// More would get in the next key's way, so the rest wait for a lull.
const BETWEEN_KEYS = 13;
const LULL_MS = 200;
const LONGEST_GUESSED = 500; // a dozen longer texts would make too large a request
const SLIDER_STEPS = [1, -1, 2, -2];

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** What a field will hold after Backspace, or after one of these letters. */
function nextTexts({ value, selectionStart, selectionEnd }, letters) {
  const [before, after] = [value.slice(0, selectionStart), value.slice(selectionEnd)];
  const erased = selectionStart < selectionEnd ? before : [...before].slice(0, -1).join("");
  return [erased, ...[...letters].map((letter) => before + letter)].map((start) => start + after);
}

export function prefetchWhileIdle(session, bar, order, player) {
  const { slugs } = order;
  let lastSlug = session.slug;
  let direction = 1;

  /** What a key in the field that has the focus may change, likeliest first. */
  function fieldChanges() {
    const [field, { likely, temperature }] = [document.activeElement, bar.shown];
    if (field === bar.prefix)
      return nextTexts(field, likely).map((prefix) => session.typing({ prefix }));
    if (field.dataset.likely && field.value.length <= LONGEST_GUESSED)
      return nextTexts(field, field.dataset.likely).map((prompt) => session.typing({ prompt }));
    if (field !== bar.temperature) return [];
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
  bar.element.closest(".slide").addEventListener("focusin", ({ target }) => {
    if (target.matches("input, textarea")) startOver();
  });
  // While this window was away, another may have replaced a model, or the server restarted.
  addEventListener("focus", () => session.forget());
  startOver();
}
