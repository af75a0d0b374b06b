// What hides the slide from the room: a blank screen, or the code to join by.

import { request } from "../transport.js";

const NAMES = ["blank", "join"];

/** The deck shows it. The speaker view says so, over a slide that can still be read. */
export class Cover {
  name = null;

  constructor(sync, isSpeakerView) {
    this.isSpeakerView = isSpeakerView;
    this.tell = sync.share("cover", (name) => this.show(name));
    for (const name of NAMES) {
      const dialog = document.getElementById(name);
      dialog.addEventListener("close", () => this.name === name && !dialog.open && this.show(null));
    }
  }

  async show(name) {
    if (name === this.name) return;
    document.getElementById(this.name)?.close();
    this.name = name;
    this.tell(name);
    document.body.dataset.cover = name ?? "";
    if (!name || this.isSpeakerView) return;
    const dialog = document.getElementById(name);
    dialog.showModal();
    if (name === "join") dialog.innerHTML = await request("parts/join");
  }
}
