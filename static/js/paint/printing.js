// What the browser's Print needs, and the page does not yet hold.
// The browser does not wait for promises before it prints, so these requests have to block.

import { requestBlocking } from "../transport.js";
import { paint } from "./paint.js";

/** The page holds one slide, but Print should give them all. */
export function printWholeDeck(session) {
  addEventListener("beforeprint", () => {
    const html = requestBlocking(`print?${session.lastingQuery}`);
    const handout = new DOMParser().parseFromString(html, "text/html").querySelector(".handout");
    document.body.append(handout);
    addEventListener("afterprint", () => handout.remove(), { once: true });
  });
}

/** An article's parts lag behind while they are out of sight. `sessions` has one for each part. */
export function printUpToDate(sessions) {
  addEventListener("beforeprint", () => {
    for (const [part, session] of sessions) {
      if (session.isUpToDate) continue;
      const { base, slug, query } = session;
      const frame = JSON.parse(requestBlocking(`parts/${base}/${slug}?${query}`));
      if (frame.regions) paint(part, frame);
      session.refresh(); // it no longer knows what is on show
    }
  });
}
