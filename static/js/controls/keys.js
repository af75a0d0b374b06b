// The keyboard. One table drives both the keys and the help that lists them.

const BINDINGS = [
  ["next", "Next slide", ["ArrowRight", "ArrowDown", " ", "PageDown"]],
  ["previous", "Previous slide", ["ArrowLeft", "ArrowUp", "PageUp"]],
  ["first", "First slide", ["Home"]],
  ["last", "Last slide", ["End"]],
  ["overview", "All slides", ["o"]],
  ["prefix", "Type a prefix", ["/"]],
  ["leave", "Leave the field, or close", ["Escape"]],
  ["temperature", "Temperature 0.5, 1, 1.5", ["t"]],
  ["play", "Play or pause the figure", ["p"]],
  ["stepOn", "Step the figure on", ["]"]],
  ["stepBack", "Step the figure back", ["["]],
  ["reset", "Reset", ["r"]],
  ["train", "Train a model", ["m"]],
  ["notes", "Speaker notes", ["n"]],
  ["speaker", "Speaker view", ["s"]],
  ["join", "QR code, when sharing", ["q"]],
  ["picture", "Save the figure as a picture", ["i"]],
  ["fullscreen", "Fullscreen", ["f"]],
  ["blank", "Blank screen", ["b", "."]],
  ["theme", "Light or dark", ["d"]],
  ["help", "This list", ["?"]],
];
const KEY_NAMES = {
  ArrowRight: "→",
  ArrowLeft: "←",
  ArrowUp: "↑",
  ArrowDown: "↓",
  " ": "Space",
  Escape: "Esc",
};
const MAY_REPEAT = ["next", "previous", "stepOn", "stepBack"];
const ACTION_FOR = new Map(
  BINDINGS.flatMap(([action, , keys]) => keys.map((key) => [key, action])),
);

/** Whether the focused element keeps this key for itself. It never keeps a clicker's. */
function keeps(element, key) {
  if (["PageUp", "PageDown", "Escape"].includes(key)) return false;
  if (document.querySelector("#trainer[open]")) return true;
  if (element.matches("textarea, input:not([type=range])")) return true;
  return element.matches("input, select") && ["ArrowUp", "ArrowDown"].includes(key);
}

export function listenToKeys(run) {
  const onKey = (event) => {
    const { target } = event;
    // AltGr reports itself as Ctrl and Alt, and some layouts need it for "[" and "/".
    const isChord = (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
    if (event.isComposing || event.metaKey || isChord) return;
    if (event.key === "Enter") return onEnter(event);
    if (event.key.startsWith("Arrow") && target.closest("#overview")) return moveInGrid(event);
    if (keeps(target, event.key)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = key === " " && event.shiftKey ? "previous" : ACTION_FOR.get(key);
    // A stray letter would otherwise pick another model in the list.
    if (action || (key.length === 1 && target.matches("select"))) event.preventDefault();
    if (action && (!event.repeat || MAY_REPEAT.includes(action))) run(action);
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
  ahead.find((card) => !isVertical || card.offsetLeft === event.target.offsetLeft)?.focus();
}

function onEnter(event) {
  if (event.target.matches(".slide input")) event.target.blur();
  else if (event.target.matches("[role=button]")) {
    event.preventDefault();
    event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
}

/** Each row is also a button, for screens without a keyboard. */
export function listKeys(container) {
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  for (const [action, description, keys] of BINDINGS) {
    const row = document.createElement("button");
    row.dataset.action = action;
    row.append(
      element("span", description),
      ...keys.map((key) => element("kbd", KEY_NAMES[key] ?? key)),
    );
    container.append(row);
  }
}
