// A button that counts down on its own face. Pressing it again starts afresh.

import { asClock } from "./clock.js";

let timer;

export function countDown(button) {
  const end = Date.now() + button.dataset.seconds * 1000;
  clearInterval(timer);
  timer = setInterval(() => {
    const left = Math.ceil((end - Date.now()) / 1000);
    button.textContent = left > 0 ? asClock(left / 60) : "Time is up";
    if (left <= 0 || !button.isConnected) clearInterval(timer);
  }, 100);
}
