// A page holds one lecture's running order. When another is wanted, or this one is saved, it follows.

import { listenToTicks } from "../controls/ticks.js";
import { followSaves } from "./saves.js";
import { changed } from "./session.js";

export function keepToTheLecture(session, base) {
  const header = document.querySelector("#overview .lecture");
  const { name, usual, outline, order } = header.dataset;
  const load = (slug) => {
    const url = new URL(`${base}/${slug}`, document.baseURI);
    url.search = session.query;
    location.replace(url);
  };

  session.on("move", () => {
    if (document.documentElement.dataset.runtime) return; // a site has one lecture
    if ((session.params.get("lecture") ?? usual) !== name) load(session.slug);
  });
  addEventListener("click", ({ target }) => {
    const { lecture, first } = target.closest("[data-lecture]")?.dataset ?? {};
    if (!lecture || lecture === name) return;
    const slug = session.base === "slides" ? first : session.slug;
    session.replace(slug, changed(session.lastingQuery, { lecture }));
  });
  listenToTicks(header);
  if (document.body.classList.contains("student") && !outline) return; // the class stream tells it
  followSaves((news, isNew) => {
    if (outline && session.base === "slides" && news.outline !== outline) {
      const isThere = [...news.slugs, ...order.split(" ")].includes(session.slug);
      load(isThere ? session.slug : news.slugs[0]);
      return "leaving";
    }
    if (isNew) session.refreshAfterSave();
  });
}
