// With --share: the lecturer's deck says where it is, and students' decks follow.

import { request, subscribe } from "../transport.js";
import { say } from "../words.js";
import { pathFromRoot } from "./address.js";
import { recall, remember } from "./storage.js";

const RETRY_MS = 2000;
const explained = new Set();

/** Tells the lecturer, once for each model, why the class does not get it. */
function showSharing({ presented, shared, reason }) {
  const dialog = document.getElementById("withheld");
  document.getElementById("not-shared").hidden = !reason;
  if (!reason) return dialog.close();
  dialog.querySelector(".reason").textContent = reason;
  dialog.querySelector(".stand-in-name").textContent = shared;
  dialog.querySelector("[name=share]").value = presented;
  if (!document.hasFocus() || explained.has(reason)) return;
  explained.add(reason);
  dialog.showModal();
}

export function lead(session) {
  let allow = "";
  let isSending = false;
  let isBehind = false;
  async function send() {
    isBehind = true;
    if (isSending) return;
    isSending = true;
    while (isBehind) {
      isBehind = false;
      const json = { slug: session.slug, query: session.query };
      const url = `api/class?${new URLSearchParams({ allow })}`;
      allow = "";
      await request(url, { method: "PUT", json }).then(showSharing, () => {});
    }
    isSending = false;
  }
  session.on("move", (cause) => cause !== "autoplay" && send());
  session.on("save", send);
  document.querySelector("#withheld [name=share]").addEventListener("click", ({ target }) => {
    allow = target.value;
    send();
  });
  // Another tab may have led meanwhile.
  addEventListener("focus", send);
  send();
}

export function follow(session, button) {
  let lecturer = null;
  const setFollowing = (isFollowing) => {
    remember("wandering", isFollowing ? "" : "yes");
    button.ariaPressed = String(isFollowing);
    button.textContent = say(isFollowing ? "following" : "rejoin");
    if (isFollowing && lecturer) session.replace(lecturer.slug, lecturer.query, "lecturer");
  };
  const onMessage = (place) => {
    const { edition = "" } = lecturer ?? document.documentElement.dataset;
    if (place.edition !== edition) session.refresh();
    lecturer = place;
    button.hidden = false;
    setFollowing(button.ariaPressed === "true");
  };
  const onError = ({ isRefused }) => {
    if (!isRefused) return;
    setTimeout(listen, RETRY_MS);
    // A server that has been restarted has a new code, and its pages ask for it.
    request("api/slides").catch((error) => error.body?.needs_code && location.reload());
  };
  let unsubscribe;
  function listen() {
    // A browser has six connections to a host, for all its tabs. So only a tab in sight holds one.
    unsubscribe?.();
    if (!document.hidden) unsubscribe = subscribe("api/class/events", onMessage, onError);
  }
  session.on("move", (cause) => cause === "viewer" && setFollowing(false));
  button.addEventListener("click", () => setFollowing(button.ariaPressed !== "true"));
  setFollowing(pathFromRoot() === "" || !recall("wandering"));
  document.addEventListener("visibilitychange", listen);
  listen();
}
