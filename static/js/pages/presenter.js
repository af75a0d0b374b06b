// What the speaker view adds to the deck: the notes, the next slide and a timer.

import { asClock } from "../controls/clock.js";
import { paint } from "../paint/paint.js";
import { Session } from "../state/session.js";
import { recall, remember } from "../state/storage.js";
import { cards, session } from "./deck.js";

const upcoming = document.querySelector(".upcoming");
const nextSession = new Session("slides", "", "", session.fields);
const place = () => cards.findIndex((card) => card.dataset.slide === session.slug);

function showNext() {
  const next = cards[place() + 1];
  upcoming.querySelector("h2").textContent = next ? "Next" : "This is the last slide";
  upcoming.querySelector(".screen").hidden = !next;
  if (next) nextSession.replace(next.dataset.slide, session.queryForAnotherSlide);
}

// The clock outlives a reload: it is the moment it started, or the time at which it was paused.
const clock = JSON.parse(recall("clock")) ?? { started: Date.now(), paused: null };
const elapsed = () => clock.paused ?? Date.now() - clock.started;
const minutesOf = (some) => some.reduce((sum, card) => sum + Number(card.dataset.minutes), 0);

function showTime() {
  const now = elapsed() / 60000;
  const [from, to] = [0, 1].map((more) => minutesOf(cards.slice(0, place() + more)));
  const pace =
    now > to
      ? `${asClock(now - to)} behind`
      : now < from
        ? `${asClock(from - now)} ahead`
        : "On time";
  const show = (selector, textContent) =>
    Object.assign(document.querySelector(selector), { textContent });
  show(".elapsed", asClock(now));
  show(".plan", `This slide: ${asClock(from)} to ${asClock(to)}`);
  show(".pace", pace).classList.toggle("warning", now > to);
  show('[data-clock="pause"]', clock.paused === null ? "Pause" : "Resume");
  remember("clock", JSON.stringify(clock));
}

document.querySelector(".clock").addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.clock === "restart") Object.assign(clock, { started: Date.now(), paused: null });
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
  document.querySelector(".script").innerHTML = frame.regions.notes;
  showNext();
  showTime();
});
setInterval(showTime, 500);
showNext();
showTime();
