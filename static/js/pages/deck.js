// Wires the deck together. No script here computes a number of the model's.

import { Bar } from "../controls/bar.js";
import { listenToKeys, listKeys } from "../controls/keys.js";
import { LiveFigure } from "../controls/live-figure.js";
import { switchFullscreen, switchTheme } from "../controls/theme.js";
import { listenToSwipes } from "../controls/touch.js";
import { printWholeDeck } from "../paint/printing.js";
import { Address, resumeAfterReload, trail } from "../state/address.js";
import { keepToTheLecture } from "../state/lecture.js";
import { prefetchWhileIdle } from "../state/prefetch.js";
import { changed, Session } from "../state/session.js";
import { SpeakerSync } from "../state/speaker-sync.js";
import { request } from "../transport.js";

const is = (role) => document.body.classList.contains(role);
const stage = document.querySelector("main.slide");
const notes = stage.querySelector(".notes");
const { base } = stage.dataset;
const isTalk = base === "slides";
export const cards = [
  ...document.querySelectorAll(isTalk ? "#overview li a" : ".benches [data-slide]"),
];
const slugs = cards.map((card) => card.dataset.slide);

export const session = new Session(
  base,
  stage.dataset.slug,
  location.search,
  JSON.parse(stage.dataset.fields),
);
const figure = new LiveFigure(stage, session);
const bar = new Bar(stage.querySelector(".bar"), session);
const address = new Address(session, is("presenter") ? "presenter" : base, slugs[0]);
resumeAfterReload(session);
const speakerSync =
  isTalk && !is("student") ? new SpeakerSync(session, is("presenter"), run) : null;
let trainer;

function turn(by) {
  const slug = slugs[slugs.indexOf(session.place) + by];
  // Or a clicker's other buttons would type into the field.
  if (document.activeElement.matches("input, select")) document.activeElement.blur();
  if (slug) session.go(slug);
}

function showDialog(id) {
  const dialog = document.getElementById(id);
  dialog.showModal();
  return dialog;
}

/** In the speaker view, some things are meant for the room's screen. */
const forTheRoom = (action, perform) => () =>
  is("presenter") ? speakerSync.ask(action) : perform();

const actions = {
  ...figure.actions,
  next: () => turn(1),
  previous: () => turn(-1),
  first: () => session.go(slugs[0]),
  last: () => session.go(slugs.at(-1)),
  prefix() {
    // The last chapter's models read running text, from a field of their own.
    const field = stage.querySelector(".prompt") ?? bar.prefix;
    field.focus();
    field.select();
  },
  temperature: () => session.set({ temperature: bar.nextTemperature }),
  notes: () => notes.toggleAttribute("hidden"),
  fullscreen: switchFullscreen,
  theme: switchTheme,
  help: () => showDialog("help"),
  withheld: () => showDialog("withheld"),
  blank: forTheRoom("blank", () => showDialog("blank")),
  join: forTheRoom("join", async () => {
    if (is("lecturer")) showDialog("join").innerHTML = await request("parts/join");
  }),
  reset() {
    document.activeElement.blur();
    session.replace(session.slug, "");
  },
  overview() {
    showDialog("overview");
    for (const card of cards)
      card.ariaCurrent = card.dataset.slide === session.slug ? "page" : null;
    cards[slugs.indexOf(session.slug)]?.focus();
  },
  leave() {
    if (document.activeElement.matches("input, select")) return document.activeElement.blur();
    figure.putAway();
    notes.hidden = true;
  },
  speaker() {
    if (!speakerSync || is("presenter")) return;
    speakerSync.announce(); // of several decks, this is the one to follow
    const opened = open(
      `presenter/${session.slug}?${session.query}`,
      "speaker",
      "popup,width=1400,height=860",
    );
    if (!opened) notes.hidden = false;
  },
  async train() {
    if (is("student")) return;
    const { Trainer } = await import("../training/trainer.js");
    trainer ??= new Trainer(document.getElementById("trainer"), (...names) =>
      bar.useModel(...names),
    );
    trainer.open();
  },
  async picture() {
    const { savePicture } = await import("../paint/picture.js");
    const svg = stage.querySelector("figure > svg"); // a slide of words has none
    if (svg) savePicture(svg, session.slug);
  },
};

/** Any action closes an open dialog. Its own key, or Esc, does nothing more. */
function run(action) {
  const dialog = document.querySelector("dialog[open]");
  dialog?.close();
  if (!dialog || ![dialog.id, "leave"].includes(action)) actions[action]();
}

session.on("frame", (frame) => bar.show(frame.bar));
trail(session, () => {
  const { slug, query } = session;
  address.record(slug, figure.player.isEndless ? changed(query, { stage: null }) : query);
  document.title = `${stage.querySelector("h1").textContent} · microgpt`;
});

addEventListener("click", (event) => {
  const link = event.target.closest("[data-slide], [data-keep-state]");
  const path = link?.getAttribute("href").split("?")[0];
  link?.setAttribute("href", `${path}?${session.lastingQuery}`);
  const action = event.target.closest("[data-action], #blank, #join");
  if (path?.startsWith(`${base}/`) && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    link.closest("dialog")?.close();
    session.go(link.dataset.slide);
  } else if (action) run(action.dataset.action ?? action.id);
});

listKeys(document.querySelector("#help .keys"));
listenToKeys(run);
listenToSwipes(run);
figure.player.arrive();
// Guesses would cost a phone its battery, and a full hall the server.
if (!is("student") && !matchMedia("(pointer: coarse)").matches)
  prefetchWhileIdle(session, bar, slugs);
if (isTalk) printWholeDeck(session);
keepToTheLecture(session, is("presenter") ? "presenter" : base);
if (isTalk && is("lecturer")) import("../state/classroom.js").then(({ lead }) => lead(session));
if (isTalk && is("student")) {
  import("../state/classroom.js").then(({ follow }) =>
    follow(session, stage.querySelector("#follow")),
  );
}
