// Wires the deck together. No script here computes a number of the model's.

import { Bar } from "../controls/bar.js";
import { Clicker, leaveField } from "../controls/clicker.js";
import { Cover } from "../controls/cover.js";
import { holdTheScreen } from "../controls/fullscreen.js";
import { standInWhileWaiting } from "../controls/interim.js";
import { listenToKeys, listKeys } from "../controls/keys.js";
import { Laser } from "../controls/laser.js";
import { LiveFigure } from "../controls/live-figure.js";
import { mirror } from "../controls/mirror.js";
import { switchFullscreen, switchTheme } from "../controls/theme.js";
import { listenToSwipes } from "../controls/touch.js";
import { Zoom } from "../controls/zoom.js";
import { printWholeDeck } from "../paint/printing.js";
import {
  Address,
  keepStateAcrossLanguages,
  pageAt,
  resumeAfterReload,
  trail,
} from "../state/address.js";
import { follow, lead } from "../state/classroom.js";
import { keepToTheLecture } from "../state/lecture.js";
import { prefetchWhileIdle } from "../state/prefetch.js";
import { RunningOrder } from "../state/running-order.js";
import { changed, completing, Session } from "../state/session.js";
import { SpeakerSync } from "../state/speaker-sync.js";

const NOT_FOR_STUDENTS = ["train", "speaker", "join", "present"];
// In the speaker view, these leave the room's screen blank.
const BEHIND_THE_SCENES =
  "prefix temperature overview help languages notes train theme fullscreen".split(" ");
const phone = matchMedia("(width < 700px), (height < 480px)"); // as in phone.css

const is = (role) => document.body.classList.contains(role);
const stage = document.querySelector("main.slide");
const notes = stage.querySelector(".notes");
const { base } = stage.dataset;
const isTalk = base === "slides";
const cards = [...document.querySelectorAll(isTalk ? "#overview li a" : ".benches [data-slide]")];
const isPhone = () => phone.matches && !is("presenter");

export const session = new Session(
  base,
  stage.dataset.slug,
  location.search,
  JSON.parse(stage.dataset.fields),
);
export const order = new RunningOrder(session, cards);
const { slugs } = order;
const figure = new LiveFigure(stage, session);
const bar = new Bar(stage.querySelector(".bar"), session);
const address = new Address(session, is("presenter") ? "presenter" : base, slugs[0]);
resumeAfterReload(session);
keepStateAcrossLanguages(session);
const role = is("presenter") ? "speaker" : "deck";
export const sync = new SpeakerSync(session, isTalk && !is("student") ? role : null);
const clicker = new Clicker(stage, order, figure.player);
const cover = new Cover(sync, is("presenter"));
const zoom = new Zoom(stage, session, sync, isPhone);
const laser = new Laser(stage, sync);
mirror(stage, figure, sync);
standInWhileWaiting(stage.querySelector(".interim"), session);
let trainer;

function showDialog(id) {
  const dialog = document.getElementById(id);
  dialog.showModal();
  return dialog;
}

const actions = {
  ...figure.actions,
  next: (how) => clicker.step(1, how),
  previous: (how) => clicker.step(-1, how),
  nextSlide: () => clicker.turn(1),
  previousSlide: () => clicker.turn(-1),
  first: () => order.go(slugs[0]),
  last: () => order.go(slugs.at(-1)),
  prefix() {
    // The last chapter's models read running text, from a field of their own.
    const field = stage.querySelector(".prompt") ?? bar.revealPrefix();
    field.focus();
    field.select();
  },
  temperature: () => session.set(completing({ temperature: bar.nextTemperature })),
  notes: () => notes.toggleAttribute("hidden"),
  fullscreen: switchFullscreen,
  present: () => document.fullscreenElement || switchFullscreen(),
  zoom: () => zoom.set(!zoom.isOn),
  laser: () => laser.toggle(),
  theme: switchTheme,
  help: () => showDialog("help"),
  languages: () => showDialog("languages"),
  withheld: () => showDialog("withheld"),
  blank: () => cover.show("blank"),
  join: () => is("lecturer") && cover.show("join"),
  reset() {
    document.activeElement.blur();
    figure.player.pause();
    session.reset();
  },
  overview() {
    showDialog("overview");
    for (const card of cards)
      card.ariaCurrent = card.dataset.slide === session.slug ? "page" : null;
    cards[order.index].focus();
  },
  /** One thing at a time, and fullscreen last. */
  leave() {
    const hasPanel = stage.querySelector(":is(.inspector, .notes):not([hidden])");
    figure.putAway();
    notes.hidden = true;
    if (hasPanel) return;
    if (zoom.isOn) zoom.set(false);
    else if (document.fullscreenElement) switchFullscreen();
  },
  speaker() {
    if (!isTalk || is("presenter")) return;
    sync.claim();
    const opened = open(
      pageAt(`presenter/${session.slug}`, session.query),
      "speaker",
      "popup,width=1400,height=860",
    );
    if (!opened) notes.hidden = false;
  },
  async train() {
    const { Trainer } = await import("../training/trainer.js");
    trainer ??= new Trainer(document.getElementById("trainer"), session, (...names) =>
      bar.useModel(...names),
    );
    trainer.open();
  },
  async embed() {
    const { copyEmbedCode } = await import("../controls/embed-code.js");
    copyEmbedCode(session, stage.querySelector("h1").textContent, bar.connection);
  },
  async picture() {
    const { savePicture } = await import("../paint/picture.js");
    savePicture(stage.querySelector("figure"), session.slug);
  },
};

/** Any action closes an open dialog, or uncovers the slide. Its own key, or Esc, does nothing more. */
function run(action, how) {
  const dialog = document.querySelector("dialog[open]");
  if (action === "leave" && !dialog && leaveField()) return;
  const isPrivate = is("presenter") && BEHIND_THE_SCENES.includes(action);
  const inTheWay = dialog?.id ?? (isPrivate ? null : cover.name);
  if (inTheWay === cover.name) cover.show(null);
  dialog?.close();
  if (!inTheWay || ![inTheWay, "leave"].includes(action)) actions[action](how);
}

/** A phone shows only part of a figure, where a step could pass unseen. */
const swipe = (action) => run(isPhone() ? `${action}Slide` : action);

let shownSlug = session.slug;
session.on("frame", (frame) => {
  bar.show(frame.bar);
  if (frame.slug === shownSlug) return;
  shownSlug = frame.slug;
  if (!notes.hidden) notes.scrollTop = 0;
  if (isPhone()) scrollTo(0, 0);
});
session.on("move", (cause) => {
  if (cause !== "other window" || is("presenter")) return;
  document.querySelector("#overview[open], #help[open]")?.close();
});
trail(session, () => {
  const { slug, query } = session;
  address.record(slug, figure.player.steps ? query : changed(query, { stage: null }));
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
    cover.show(null);
    order.go(link.dataset.slide);
  } else if (action) run(action.dataset.action ?? action.id);
});

const leftOut = is("student") ? NOT_FOR_STUDENTS : [];
listKeys(document.querySelector("#help .keys"), leftOut);
listenToKeys(run, leftOut);
listenToSwipes(swipe);
holdTheScreen();
figure.player.arrive();
// Guesses would cost a phone its battery, and a full hall the server.
if (!is("student") && !matchMedia("(pointer: coarse)").matches)
  prefetchWhileIdle(session, bar, order, figure.player);
if (isTalk) printWholeDeck(session);
keepToTheLecture(session, is("presenter") ? "presenter" : base);
if (isTalk && is("lecturer")) lead(session);
if (isTalk && is("student")) follow(session, stage.querySelector("#follow"));
