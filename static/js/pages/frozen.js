// Pages through an exported file. The address names the slide on show.

import { listenToKeys } from "../controls/keys.js";
import { Pointing } from "../controls/pointing.js";
import { switchFullscreen, switchTheme } from "../controls/theme.js";
import { listenToSwipes } from "../controls/touch.js";

const sheets = [...document.querySelectorAll(".sheet")];
const present = () =>
  Math.max(
    0,
    sheets.findIndex((sheet) => `#${sheet.id}` === location.hash),
  );

function goTo(index) {
  if (sheets[index]) location.hash = sheets[index].id;
}

const moves = {
  next: () => goTo(present() + 1),
  previous: () => goTo(present() - 1),
  first: () => goTo(0),
  last: () => goTo(sheets.length - 1),
  notes: () => document.body.classList.toggle("showing-notes"),
  fullscreen: switchFullscreen,
  theme: switchTheme,
};

for (const sheet of sheets) new Pointing(sheet.querySelector(".slide"));
for (const listen of [listenToKeys, listenToSwipes]) listen((action) => moves[action]?.());
