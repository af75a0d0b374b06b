// Runs in a deck. Shows each frame as if it had just arrived, and gives its faults. Nothing is
// rasterised in between, which is what makes thousands of states affordable.
async (findFaults, batch) => {
  const { session } = await import(new URL("static/js/pages/deck.js", document.baseURI));
  await Promise.all([...document.fonts].map((font) => font.load()));
  const stage = document.querySelector("main.slide");
  const found = JSON.parse(batch).map(([frame, options]) => {
    stage.dataset.slug = ""; // so that nothing glides
    session.dispatchEvent(new CustomEvent("frame", { detail: frame }));
    return findFaults(options);
  });
  return JSON.stringify(found);
}
