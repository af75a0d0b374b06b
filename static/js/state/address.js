// Keeps the address bar equal to the state, so that reload, Back and a copied link all work.

import { changed } from "./session.js";
import { recall, remember } from "./storage.js";

// Browsers drop or refuse history changes past ten a second, and each one would delay a frame.
const WRITE_MS = 120;
const CLOCK_SLACK_MS = 100;

const arrivedBy = (type) => performance.getEntriesByType("navigation")[0]?.type === type;

/** The address's path within the talk, such as "slides/mlp", wherever the talk is mounted. */
export const pathFromRoot = () =>
  location.pathname.slice(new URL(".", document.baseURI).pathname.length);

/** A page's address from the root. On an exported site, each page is a folder. */
export const pageAt = (path, query) =>
  `${path}${document.documentElement.dataset.runtime ? "/" : ""}${query && `?${query}`}`;

/** The switch opens the same page, in the same state. */
export function keepStateAcrossLanguages(session) {
  const aim = ({ target }) => {
    const link = target.closest?.("a[hreflang]");
    if (!link) return;
    link.href = location.href;
    link.search = changed(session.query, { lang: link.hreflang });
  };
  for (const type of ["click", "pointerdown"]) addEventListener(type, aim);
}

/** Runs `write` shortly after the session has settled, but never in quick succession. */
export function trail(session, write) {
  let isDue = false;
  const writeSoon = () => {
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      if (session.isUpToDate) write();
    }, WRITE_MS);
  };
  for (const type of ["move", "frame", "status"]) session.on(type, writeSoon);
}

/** The address trails the state, so a reload may ask for an older one. */
export function resumeAfterReload(session) {
  addEventListener("pagehide", () => {
    const { slug, query } = session;
    remember("left", JSON.stringify({ slug, query, at: Date.now() }));
  });
  const left = JSON.parse(recall("left"));
  // The page that a reload replaces is left after the reload has begun. Any other was left before.
  if (arrivedBy("reload") && left?.at > performance.timeOrigin - CLOCK_SLACK_MS)
    session.replace(left.slug, left.query, "reload");
}

export class Address {
  constructor(session, base, firstSlug) {
    Object.assign(this, { base, firstSlug });
    // Back opens a slide complete, at whichever step it was left.
    const goBack = () => session.replace(this.#slug, changed(location.search, { stage: null }));
    addEventListener("popstate", goBack);
    addEventListener("pageshow", ({ persisted }) => {
      if (persisted || arrivedBy("back_forward")) goBack();
    });
  }

  record(slug, query) {
    const search = query && `?${query}`;
    const url = pageAt(`${this.base}/${slug}`, query);
    if (slug !== this.#slug) history.pushState(null, "", url);
    else if (search !== location.search) history.replaceState(null, "", url);
  }

  get #slug() {
    return pathFromRoot().split("/")[1] || this.firstSlug;
  }
}
