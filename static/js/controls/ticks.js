// In the overview: tick slides, see their minutes, and download them as a lecture file.

import { counted, lang, say } from "../words.js";

function tickFor(card) {
  const { slide, minutes, toml = `"${slide}"` } = card.dataset;
  const tick = Object.assign(document.createElement("input"), { type: "checkbox", value: toml });
  tick.defaultChecked = !card.closest(".left-out");
  tick.setAttribute("aria-label", say("keep", { title: card.lastChild.textContent.trim() }));
  Object.assign(tick.dataset, { slug: slide, minutes });
  return tick;
}

export function listenToTicks(header) {
  const overview = header.closest("dialog");
  const download = header.querySelector("[name=download]");
  if (!download) return; // a student has none
  for (const card of overview.querySelectorAll("[data-minutes]")) card.after(tickFor(card));
  const order = header.dataset.order.split(" ");
  const rank = (box) => order.indexOf(box.dataset.slug);

  /** The lecture keeps its order. A slide from outside it follows the one that it usually would. */
  function ticked() {
    const boxes = [...overview.querySelectorAll("li :checked")];
    for (const added of overview.querySelectorAll(".left-out :checked")) {
      const ranks = boxes.map(rank);
      const nearest = Math.max(...ranks.filter((other) => other >= 0 && other < rank(added)));
      boxes.splice(ranks.indexOf(nearest) + 1, 0, added);
    }
    return boxes;
  }

  overview.addEventListener("change", () => {
    const boxes = ticked();
    const minutes = boxes.reduce((sum, box) => sum + Number(box.dataset.minutes), 0);
    const slides = counted("slides", boxes.length);
    header.querySelector("output").value = say("ticked", {
      slides,
      minutes: minutes.toLocaleString(lang, { maximumFractionDigits: 2 }),
    });
    download.disabled = !boxes.length;
  });

  download.addEventListener("click", () => {
    const lines = [
      `# ${say("give-with", { command: "microgpt-talk --lecture lecture.toml" })}`,
      header.dataset.heading,
      "slides = [",
      ...ticked().map((box) => `    ${box.value},`),
      "]\n",
    ];
    const href = `data:application/toml;charset=utf-8,${encodeURIComponent(lines.join("\n"))}`;
    Object.assign(document.createElement("a"), { href, download: "lecture.toml" }).click();
  });
}
