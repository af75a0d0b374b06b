// The article and the listing: many live parts, one bar. Only the parts in sight are kept fresh.

import { Bar } from "../controls/bar.js";
import { LiveFigure } from "../controls/live-figure.js";
import { listenToTools } from "../controls/tools.js";
import { paint } from "../paint/paint.js";
import { printUpToDate } from "../paint/printing.js";
import { keepStateAcrossLanguages, resumeAfterReload, trail } from "../state/address.js";
import { followSaves } from "../state/saves.js";
import { changed, Session } from "../state/session.js";

const OF_THE_PAGE = ["prefix", "position", "temperature", "model", "step", "program"];
const pagePart = (params) =>
  Object.fromEntries(OF_THE_PAGE.map((name) => [name, params.get(name)]));

// The bar's chips and messages come with any slide, so it asks for a light one.
const barElement = document.querySelector(".bar");
const fieldsOf = (part) => JSON.parse(part.dataset.fields);
const page = new Session(
  "slides",
  "tokenizer",
  location.search,
  fieldsOf(document.querySelector("[data-fields]")),
);
const bar = new Bar(barElement, page);
listenToTools(barElement, page, (changes) => page.set(changes));
page.on("frame", (frame) => {
  paint(barElement, frame);
  bar.show(frame.bar);
});
// A bare query or fragment would be read from the page's <base>.
const onThisPage = (ending) => new URL(ending, location.href);
const writeAddress = () => {
  const query = changed("", { ...pagePart(page.params), lang: page.params.get("lang") });
  history.replaceState(null, "", onThisPage(`?${query}${location.hash}`));
};
trail(page, writeAddress);
// Back returns to a section, and keeps what has been typed since.
addEventListener("popstate", writeAddress);

const sessions = new Map();
const figures = new Map();
const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      sessions.get(target).asleep = !isIntersecting;
      if (!isIntersecting) figures.get(target)?.putAway();
    }
  },
  { rootMargin: "300px" },
);

function putAwayAllBut(kept) {
  for (const figure of figures.values()) if (figure !== kept) figure.putAway();
}

/** A part's troubles show in the bar too, until that part is well again. */
function reportTroubles(session) {
  let last = "";
  session.on("status", (text) => {
    if (text || bar.connection.textContent === last) bar.connection.textContent = text;
    last = text;
  });
}

/** An answer stays for as long as its question, its choices and the right one do. */
function paintQuestions(part, frame) {
  const meaningOf = (answer) => {
    const wording = answer.closest(".quiz").querySelectorAll("legend, label");
    const asked = [...wording].map(({ textContent, className }) => textContent + className);
    return JSON.stringify([answer.name, answer.parentElement.textContent, asked]);
  };
  const chosen = [...part.querySelectorAll(".quiz :checked")].map(meaningOf);
  paint(part, frame);
  for (const answer of part.querySelectorAll(".quiz input"))
    answer.checked = chosen.includes(meaningOf(answer));
}

for (const part of document.querySelectorAll("[data-base]")) {
  const session = new Session(
    part.dataset.base,
    part.dataset.slug,
    location.search,
    fieldsOf(part),
  );
  session.asleep = true;
  sessions.set(part, session);
  observer.observe(part);
  page.on("move", () => session.set({ ...pagePart(page.params), stage: null }));
  reportTroubles(session);
  if (!part.querySelector(".inspector")) {
    session.on("frame", (frame) => paintQuestions(part, frame));
    continue;
  }
  const set = (changes) =>
    (OF_THE_PAGE.some((name) => name in changes) ? page : session).set(changes);
  const figure = new LiveFigure(part, session, set);
  figures.set(part, figure);
  part.addEventListener("inspect", ({ detail }) => detail.length && putAwayAllBut(figure));
  part.addEventListener("click", ({ target }) =>
    figure.actions[target.closest("[data-action]")?.dataset.action]?.(),
  );
  part.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("[role=button]")) {
      event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    }
  });
}

addEventListener("keydown", ({ key }) => key === "Escape" && putAwayAllBut(null));
printUpToDate(sessions);
followSaves((_, isNew) => {
  if (isNew) for (const session of [page, ...sessions.values()]) session.refresh();
});
resumeAfterReload(page);
keepStateAcrossLanguages(page);

// A link to a slide leads to its section here, if it has one.
addEventListener("click", ({ target }) => {
  const link = target.closest("[data-slide], [data-keep-state]");
  if (!link) return;
  const { slide } = link.dataset;
  const path = link.getAttribute("href").split("?")[0];
  link.setAttribute(
    "href",
    slide && document.getElementById(slide)
      ? onThisPage(`#${slide}`)
      : `${path}?${page.lastingQuery}`,
  );
});

// Lines break anew when the fonts arrive, which would carry a deep link's section out of sight.
document.fonts.ready.then(() => document.querySelector(":target")?.scrollIntoView());
