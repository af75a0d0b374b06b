// A page holds one lecture's running order. When another is wanted, or this one is saved, it follows.

import { listenToTicks } from "../controls/ticks.js";
import { request } from "../transport.js";
import { changed } from "./session.js";

const LOOK_MS = { lecturer: 400, student: 3000 };

export function keepToTheLecture(session, base) {
  const header = document.querySelector("#overview .lecture");
  const { name, usual, edition } = header.dataset;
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
  if (edition && !document.documentElement.dataset.runtime && session.base === "slides")
    watch(session, header.dataset, load);
}

async function watch(session, { edition, outline, order }, load) {
  const pause = document.body.classList.contains("student") ? LOOK_MS.student : LOOK_MS.lecturer;
  const showFaults = faultsPanel();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    const news = await request("parts/lecture").catch((error) => error);
    if (news.status === 404) return; // no server is watching the files
    if (!news.edition) continue;
    showFaults(news.faults.join("\n"));
    if (news.outline !== outline) {
      const isThere = [...news.slugs, ...order.split(" ")].includes(session.slug);
      return load(isThere ? session.slug : news.slugs[0]);
    }
    if (news.edition !== edition) session.refresh();
    edition = news.edition;
  }
}

/** Once hidden, it stays so until the faults change. */
function faultsPanel() {
  const panel = document.getElementById("faults");
  const list = panel.querySelector("pre");
  panel.querySelector("button").addEventListener("click", () => panel.toggleAttribute("hidden"));
  return (text) => {
    if (text === list.textContent) return;
    list.textContent = text;
    panel.hidden = !text;
  };
}
