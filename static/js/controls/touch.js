// A sideways swipe acts as → or ←.

const LEAST_PIXELS = 50;

export function listenToSwipes(run) {
  let start = null;
  addEventListener("touchstart", ({ touches, target }) => {
    const isZoomed = visualViewport.scale > 1.01;
    start =
      touches.length === 1 && !isZoomed && !target.closest("input, textarea, .chips, dialog")
        ? touches[0]
        : null;
    // A playing figure may replace the touched element, and its events then stop bubbling.
    target.addEventListener("touchend", onEnd, { once: true });
  });

  function onEnd({ changedTouches: [end] }) {
    if (!start) return;
    const [across, down] = [end.clientX - start.clientX, end.clientY - start.clientY];
    start = null;
    if (Math.abs(across) > Math.max(LEAST_PIXELS, 2 * Math.abs(down)))
      run(across < 0 ? "next" : "previous");
  }
}
