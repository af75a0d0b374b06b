// In the overview: tick slides, see their minutes, and download them as a lecture file.

import { counted, lang, say } from "../words.js";

export function listenToTicks(header) {
  const overview = header.closest("dialog");
  const download = header.querySelector("[name=download]");
  if (!download) return; // a student has none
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
