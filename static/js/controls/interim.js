// A first visit may have a whole list to measure. Meanwhile, the slide's heading stands in for it.

const PATIENCE_MS = 60; // a usual turn is over by then

export function standInWhileWaiting(interim, session) {
  let timer = null;

  function show() {
    const links = `:is(#overview, .benches) [href^="${session.base}/"]`;
    const link = [...document.querySelectorAll(links)].find(
      ({ dataset }) => dataset.slide === session.slug,
    );
    interim.querySelector(".title").textContent = link?.lastChild.textContent.trim() ?? "";
    interim.hidden = false;
  }

  function update() {
    if (!session.awaitsAnotherFigure) {
      clearTimeout(timer);
      timer = null;
      if (!interim.hidden) interim.hidden = true;
    } else if (!interim.hidden) show();
    else timer ??= setTimeout(show, PATIENCE_MS);
  }

  for (const type of ["move", "frame", "status"]) session.on(type, update);
}
