// The server watches the lecture's files and the program. A page asks it what is new.

import { request } from "../transport.js";

const LOOK_MS = { editing: 150, usual: 600, student: 3000 };

/** Calls `onNews(news, isNew)` after each look, until that returns something. */
export async function followSaves(onNews) {
  let { edition } = document.documentElement.dataset;
  if (edition === undefined) return;
  const isStudent = document.body.classList.contains("student");
  const showFaults = faultsPanel();
  for (let pause = LOOK_MS.editing; ; ) {
    await new Promise((resolve) => setTimeout(resolve, isStudent ? LOOK_MS.student : pause));
    if (document.hidden) continue;
    const news = await request("parts/lecture").catch((error) => error);
    if (!news.edition) continue;
    showFaults(news.faults.join("\n"));
    if (onNews(news, news.edition !== edition)) return;
    edition = news.edition;
    pause = news.is_being_edited ? LOOK_MS.editing : LOOK_MS.usual;
  }
}

/** Once hidden, it stays so until the faults change. */
function faultsPanel() {
  const panel = document.getElementById("faults");
  const list = panel.querySelector("pre");
  panel.querySelector("button").addEventListener("click", () => panel.toggleAttribute("hidden"));
  return (text) => {
    if (text === list.textContent) return;
    list.textContent = text;
    panel.hidden = !text;
  };
}
