// While the talk fills the screen, the screen stays awake and Esc is the deck's own key.

const byBrowserMenu = matchMedia("(display-mode: fullscreen)");

export function holdTheScreen() {
  let wakeLock;
  const update = () => {
    const isPresenting = (document.fullscreenElement || byBrowserMenu.matches) && !document.hidden;
    wakeLock?.then((lock) => lock?.release());
    // A browser may lack either lock, or refuse it, as on a low battery. The talk goes on.
    wakeLock = isPresenting ? navigator.wakeLock?.request("screen").catch(() => {}) : null;
    if (document.fullscreenElement) navigator.keyboard?.lock(["Escape"]).catch(() => {});
    else navigator.keyboard?.unlock();
  };
  for (const type of ["fullscreenchange", "visibilitychange"])
    document.addEventListener(type, update);
  byBrowserMenu.addEventListener("change", update);
  update();
}
