// The controls in and under a figure. Each says in its markup which field it sets.

import { Backlog } from "../state/backlog.js";
import { completing } from "../state/session.js";

export function listenToTools(root, session, set) {
  const backlog = new Backlog(session);
  root.addEventListener("click", ({ target }) => {
    const setter = target.closest("[data-set]");
    // A switch says what to set given the others, so it is read once the last click has been drawn.
    if (setter) backlog.add(() => setter.isConnected && press(setter));
  });

  function press(setter) {
    const changes = Object.fromEntries(new URLSearchParams(setter.dataset.set));
    // A button's blank always means the default, even for the prefix.
    for (const name in changes) changes[name] ||= null;
    set("position" in changes ? completing(changes) : changes);
  }

  root.addEventListener("input", ({ target }) => {
    if (!target.name || !target.closest(".tools")) return;
    const { valid, rangeOverflow, rangeUnderflow } = target.validity;
    const change = { [target.name]: target.value };
    if (valid) set(target.name === "prompt" ? session.typing(change) : completing(change));
    else if (rangeOverflow || rangeUnderflow) target.reportValidity();
  });

  // This kind adds to a list in the state, once its value is final.
  root.addEventListener("change", ({ target: { dataset, validity, value } }) => {
    if (!dataset.append || !validity.valid) return;
    const items = [session.params.get(dataset.append), dataset.before + value];
    set({ [dataset.append]: items.filter(Boolean).join(",") });
  });

  // After a drag, the arrows should turn pages again.
  root.addEventListener(
    "pointerup",
    ({ target }) => target.matches("[type=range]") && target.blur(),
  );
}

/** Shows the values in use, over any that were refused. The field with the focus is left alone. */
export function restoreFields(root) {
  for (const field of root.querySelectorAll(".tools :is(input, select, textarea)")) {
    const inUse = field.defaultValue ?? field.querySelector("[selected]")?.value;
    if (field !== document.activeElement && field.value !== inUse) field.value = inUse;
  }
}
