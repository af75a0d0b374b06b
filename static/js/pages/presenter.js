// What the speaker view adds to the deck: the notes, the next slide and a timer.

import { asClock } from "../controls/clock.js";
import { paint } from "../paint/paint.js";
import { Session } from "../state/session.js";
import { recall, remember } from "../state/storage.js";
import { say } from "../words.js";
import { order, session, sync } from "./deck.js";

// A view that has been closed for longer is opened for another lecture.
const CLOCK_KEPT_MS = 60 * 60 * 1000;

const upcoming = document.querySelector(".upcoming");
const script = document.querySelector(".script");
const nextSession = new Session("slides", "", "", session.fields);

function showNext() {
  const next = order.neighbour(1);
  const heading = order.isSideTrip ? "back-to" : "next";
  upcoming.querySelector("h2").textContent = say(next ? heading : "last");
  upcoming.querySelector(".screen").hidden = !next;
  if (next) nextSession.replace(next, order.queryFor(next));
}

let noted = { slug: session.slug };
function showNotes({ slug, regions: { notes } }) {
  if (notes !== noted.notes) script.innerHTML = notes;
  if (slug !== noted.slug) script.scrollTop = 0;
  noted = { slug, notes };
}

// The clock outlives the window: it is the moment it started, or the time at which it was paused.
const afresh = () => ({ started: Date.now(), paused: null });
const saved = JSON.parse(recall("clock", "localStorage"));
const clock = Date.now() - saved?.seen < CLOCK_KEPT_MS ? saved : afresh();
const elapsed = () => clock.paused ?? Date.now() - clock.started;
const minutesOf = (some) => some.reduce((sum, card) => sum + Number(card.dataset.minutes), 0);

function showTime() {
  const now = elapsed() / 60000;
  const [from, to] = [0, 1].map((more) => minutesOf(order.cards.slice(0, order.index + more)));
  const pace =
    now > to
      ? say("behind", { time: asClock(now - to) })
      : now < from
        ? say("ahead", { time: asClock(from - now) })
        : say("on-time");
  const show = (selector, textContent) =>
    Object.assign(document.querySelector(selector), { textContent });
  show(".elapsed", asClock(now));
  const what = order.isSideTrip ? "side-trip" : "this-slide";
  show(".plan", say(what, { start: asClock(from), end: asClock(to) }));
  show(".pace", pace).classList.toggle("warning", now > to);
  show('[data-clock="pause"]', say(clock.paused === null ? "pause" : "resume"));
  remember("clock", JSON.stringify({ ...clock, seen: Date.now() }), "localStorage");
}

document.querySelector(".clock").addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.clock === "restart") Object.assign(clock, afresh());
  if (dataset.clock === "pause") {
    Object.assign(clock, {
      started: Date.now() - elapsed(),
      paused: clock.paused === null ? elapsed() : null,
    });
  }
  showTime();
});
nextSession.on("frame", (frame) => paint(upcoming.querySelector(".slide"), frame));
session.on("frame", (frame) => {
  showNotes(frame);
  showNext();
  showTime();
});
const showPairing = () => document.body.classList.toggle("paired", sync.isPaired);
sync.addEventListener("pairing", showPairing);
setInterval(showTime, 500);
showPairing();
showNext();
showTime();
