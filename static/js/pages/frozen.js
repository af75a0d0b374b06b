// Pages through an exported file. The address names the slide on show.

import { listenToKeys } from "../controls/keys.js";
import { Pointing } from "../controls/pointing.js";
import { switchFullscreen, switchTheme } from "../controls/theme.js";
import { listenToSwipes } from "../controls/touch.js";

const sheets = [...document.querySelectorAll(".sheet")];
const overview = document.querySelector(".overview");
const present = () =>
  Math.max(
    0,
    sheets.findIndex((sheet) => `#${sheet.id}` === location.hash),
  );

function goTo(index) {
  overview.close();
  if (sheets[index]) location.hash = sheets[index].id;
}

const moves = {
  next: () => goTo(present() + 1),
  previous: () => goTo(present() - 1),
  nextSlide: () => moves.next(),
  previousSlide: () => moves.previous(),
  first: () => goTo(0),
  last: () => goTo(sheets.length - 1),
  notes: () => document.body.classList.toggle("showing-notes"),
  overview: () => (overview.open ? overview.close() : overview.showModal()),
  leave: () => overview.close(),
  fullscreen: switchFullscreen,
  theme: switchTheme,
};

for (const sheet of sheets) new Pointing(sheet, { isFrozen: true });
for (const listen of [listenToKeys, listenToSwipes]) listen((action) => moves[action]?.());
addEventListener("click", ({ target }) => {
  if (target.closest(".overview a")) overview.close();
  moves[target.closest("[data-action]")?.dataset.action]?.();
});
