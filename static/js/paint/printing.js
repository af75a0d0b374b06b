// The page holds one slide, but the browser's Print should give them all.

import { requestBlocking } from "../transport.js";

export function printWholeDeck(session) {
  addEventListener("beforeprint", () => {
    // The browser does not wait for promises here, so this one request has to block.
    const html = requestBlocking(`print?${session.lastingQuery}`);
    const handout = new DOMParser().parseFromString(html, "text/html").querySelector(".handout");
    document.body.append(handout);
    addEventListener("afterprint", () => handout.remove(), { once: true });
  });
}
