// A round trip lands a frame late. So while idle, the page fetches what the next key may ask for.

import { typing } from "./bar.js";
import { prepare } from "./paint.js";
import { changed } from "./session.js";

const AFTER_PAINT_MS = 20;
// Between two quick keys there is time to fetch a dozen frames and prepare half of them.
// More would get in the next key's way, so the rest wait for a lull.
const BETWEEN_KEYS = 13;
const PREPARED = 6;
const LULL_MS = 200;
const SLIDER_STEPS = [1, -1, 2, -2];

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function prefetchWhileIdle(stage, session, bar, slugs) {
  /** What a key in the field that has the focus may change, likeliest first. */
  function fieldChanges() {
    const { typed, likely, temperature } = bar.shown;
    if (document.activeElement === bar.prefix) {
      // With the whole word selected, as after "/", a letter replaces it.
      const kept = bar.prefix.selectionStart === 0 ? "" : typed;
      const erased = [...typed].slice(0, -1).join("");
      return [erased, ...[...likely].map((letter) => kept + letter)].map(typing);
    }
    if (document.activeElement !== bar.temperature) return [];
    return SLIDER_STEPS.map((steps) => temperature + steps * bar.temperature.step)
      .filter((value) => value >= 0)
      .map((value) => ({ temperature: Number(value.toFixed(2)) }));
  }

  /** Each group of guesses is one request. */
  async function* groups() {
    const { slug, query } = session;
    const inField = fieldChanges().map((changes) => changed(query, changes));
    if (inField.length) {
      yield [slug, inField.slice(0, PREPARED)];
      yield [slug, inField.slice(PREPARED, BETWEEN_KEYS)];
      await pause(LULL_MS);
      yield [slug, inField.slice(BETWEEN_KEYS)];
    }
    for (const by of [1, -1]) {
      const neighbour = slugs[slugs.indexOf(slug) + by];
      if (neighbour) yield [neighbour, [session.queryForAnotherSlide]];
    }
    yield [slug, [changed(query, { temperature: bar.nextTemperature })]];
  }

  let rounds = 0;
  let inFlight;
  async function startOver() {
    const round = ++rounds;
    await Promise.all([pause(AFTER_PAINT_MS), inFlight]);
    let prepared = 0;
    for await (const group of groups()) {
      if (round !== rounds) return;
      inFlight = session.prefetch(...group);
      for (const frame of await inFlight) {
        if (round !== rounds || prepared++ >= PREPARED) break;
        prepare(stage, frame);
        await pause(0); // lets a key in
      }
    }
  }

  session.on("frame", startOver);
  session.on("move", startOver);
  bar.element.addEventListener("focusin", startOver);
  // While this window was away, another may have replaced a model, or the server restarted.
  addEventListener("focus", () => session.forget());
  startOver();
}
