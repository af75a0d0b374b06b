// What cannot wait for the page's modules.

/** Before the first paint, or the other theme would flash. */
function useSavedTheme() {
  try {
    document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
  } catch {} // where cookies are blocked
}

/** On a slow link, a field can be used before anything listens to it. So it is used again. */
function replayEarlyInput() {
  const values = new Map();
  const note = ({ target }) => target.closest(".bar, .tools") && values.set(target, target.value);
  addEventListener("input", note);
  // Every module has run by then.
  addEventListener("DOMContentLoaded", () => {
    removeEventListener("input", note);
    for (const [field, value] of values)
      Object.assign(field, { value }).dispatchEvent(new Event("input", { bubbles: true }));
  });
}

useSavedTheme();
addEventListener("storage", useSavedTheme);
replayEarlyInput();
