// One figure in another site's iframe. It keeps out of the history, and of the other windows' way.

import { Bar } from "../controls/bar.js";
import { copyEmbedCode } from "../controls/embed-code.js";
import { LiveFigure } from "../controls/live-figure.js";
import { followSaves } from "../state/saves.js";
import { Session } from "../state/session.js";

const stage = document.querySelector("main.slide");
const { slug, fields } = stage.dataset;
const session = new Session("embed", slug, location.search, JSON.parse(fields));
const figure = new LiveFigure(stage, session);
const bar = new Bar(stage.querySelector(".bar"), session);
const title = stage.querySelector("h1").lastChild.textContent;
const actions = {
  ...figure.actions,
  embed: () => copyEmbedCode(session, title, bar.connection),
};

session.on("frame", (frame) => bar.show(frame.bar));
followSaves((_, isNew) => {
  if (isNew) session.refresh();
});
addEventListener("click", ({ target }) => {
  actions[target.closest("[data-action]")?.dataset.action]?.();
  // The talk may not be framed, so it opens in a tab of its own.
  const link = target.closest("[data-slide], [data-in-the-talk]");
  if (!link) return;
  const query = "slide" in link.dataset ? session.lastingQuery : session.query;
  link.setAttribute("href", `${link.getAttribute("href").split("?")[0]}?${query}`);
  link.setAttribute("target", "_blank");
});
addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape") figure.putAway();
  if (key === "Enter" && target.matches("[role=button]"))
    target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
});
