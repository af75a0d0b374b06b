// The snippet that puts a figure, in its present state, on a course's page.

import { pageAt } from "../state/address.js";
import { changed } from "../state/session.js";
import { say } from "../words.js";

const SAID_MS = 2500;

export async function copyEmbedCode(session, title, status) {
  const address = pageAt(`embed/${session.slug}`, changed(session.query, { stage: null }));
  const frame = document.createElement("iframe");
  const src = new URL(address, document.baseURI);
  Object.assign(frame, { src, title, width: 960, height: 540, loading: "lazy" });
  try {
    await navigator.clipboard.writeText(frame.outerHTML);
  } catch {
    // A page without https, or in another's frame, may not write to the clipboard.
    return prompt(say("copy-this"), frame.outerHTML);
  }
  status.textContent = say("copied");
  setTimeout(() => status.textContent === say("copied") && status.replaceChildren(), SAID_MS);
}
