// The keyboard. One table drives both the keys and the help that lists them.

const BINDINGS = {
  next: ["ArrowRight", " ", "PageDown"],
  previous: ["ArrowLeft", "PageUp"],
  nextSlide: ["ArrowDown"],
  previousSlide: ["ArrowUp"],
  first: ["Home"],
  last: ["End"],
  overview: ["o"],
  prefix: ["/"],
  leave: ["Escape"],
  temperature: ["t"],
  play: ["p"],
  stepOn: ["]"],
  stepBack: ["["],
  zoom: ["z"],
  laser: ["l"],
  reset: ["r"],
  train: ["m"],
  notes: ["n"],
  speaker: ["s"],
  join: ["q"],
  picture: ["i"],
  fullscreen: ["f"],
  present: ["F5"],
  blank: ["b", "."],
  theme: ["d"],
  help: ["?"],
};
const KEY_NAMES = {
  ArrowRight: "→",
  ArrowLeft: "←",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};
const MAY_REPEAT = ["next", "previous", "nextSlide", "previousSlide", "stepOn", "stepBack"];
const ACTION_FOR = new Map(
  Object.entries(BINDINGS).flatMap(([action, keys]) => keys.map((key) => [key, action])),
);
// Some layouts need AltGr or a Mac's Option for these.
const MAY_NEED_ALT = ["[", "]", "/", "?"];
// In another alphabet, a key means what it would on a US keyboard.
const SIGN_AT = { BracketLeft: "[", BracketRight: "]", Period: "." };
// Russian and Greek also put other signs of ours on these keys.
const MOVED_SIGNS = { "Slash .": "/", "Slash ,": "?", "KeyQ ;": "q" };

function keyOf({ key, code }) {
  if (key.length > 1) return key;
  if (key <= "~") return MOVED_SIGNS[`${code} ${key}`] ?? key.toLowerCase();
  return SIGN_AT[code] ?? code.match(/^Key(.)$/)?.[1].toLowerCase() ?? key;
}

function isChord(event) {
  if (event.metaKey) return true;
  const hasAlt = event.altKey || event.getModifierState("AltGraph");
  return hasAlt ? !MAY_NEED_ALT.includes(event.key) : event.ctrlKey;
}

/** Whether the focused element keeps this key for itself. On a slide, it never keeps a clicker's. */
function keeps(element, key) {
  if (["Escape", "F5"].includes(key)) return false;
  if (["PageUp", "PageDown"].includes(key))
    return element.matches("#trainer :is(textarea, .scrolling-list)");
  if (document.querySelector("#trainer[open]")) return true;
  if (key === "." && element.matches("[data-no-full-stop]")) return false;
  if (element.matches("textarea, input:not([type=range], [type=checkbox])")) return true;
  if (element.matches("[type=checkbox]")) return key === " ";
  if (CSS.supports("selector(:open)") && element.matches("select:open")) return true;
  return element.matches("input") && ["ArrowUp", "ArrowDown"].includes(key);
}

/** `run` gets an action's name. The keys of those `leftOut` stay the browser's. */
export function listenToKeys(run, leftOut = []) {
  const onKey = (event) => {
    const { target } = event;
    // Safari ends a composition just before the key that confirms it, which only this code marks.
    if (event.isComposing || event.keyCode === 229 || !event.key) return;
    if (event.key === "Enter") return onEnter(event);
    if (isChord(event)) return;
    if (event.key.startsWith("Arrow") && target.closest("dialog#overview"))
      return moveInGrid(event);
    if (keeps(target, event.key)) return;
    const key = keyOf(event);
    const action = key === " " && event.shiftKey ? "previous" : ACTION_FOR.get(key);
    // After a "." that was meant as text, the rest of the word must fire no shortcut.
    if (target.id === "blank" && /^[a-z]$/.test(key) && action !== "blank") return run("leave");
    if (leftOut.includes(action)) return;
    // A stray letter would otherwise pick another model in the list.
    if (action || (key.length === 1 && target.matches("select"))) event.preventDefault();
    if (action && (!event.repeat || MAY_REPEAT.includes(action)))
      run(action, { isHeld: event.repeat });
  };
  addEventListener("keydown", onKey, { capture: true });
}

function moveInGrid(event) {
  event.preventDefault();
  const cards = [...document.querySelectorAll("#overview li a")];
  const at = cards.indexOf(event.target);
  const ahead = ["ArrowRight", "ArrowDown"].includes(event.key)
    ? cards.slice(at + 1)
    : cards.slice(0, at).reverse();
  const isVertical = ["ArrowUp", "ArrowDown"].includes(event.key);
  const column = (card) => card.getBoundingClientRect().left;
  ahead.find((card) => !isVertical || column(card) === column(event.target))?.focus();
}

function onEnter(event) {
  const { target, ctrlKey, metaKey } = event;
  if (target.matches(ctrlKey || metaKey ? ".slide textarea" : ".slide input")) target.blur();
  else if (target.matches("[role=button]")) {
    event.preventDefault();
    target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
}

/** Each row of the help names an action, and is also a button, for screens without a keyboard. */
export function listKeys(container, leftOut) {
  const names = { ...KEY_NAMES, " ": container.dataset.space };
  const kbd = (key) =>
    Object.assign(document.createElement("kbd"), { textContent: names[key] ?? key });
  for (const row of container.querySelectorAll("button")) {
    if (leftOut.includes(row.dataset.action)) row.remove();
    else row.append(...BINDINGS[row.dataset.action].map(kbd));
  }
}
