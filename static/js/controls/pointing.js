// Pointing at a variable, in the code or in the figure, lights it in both and shows its value.

import { request } from "../transport.js";
import { cellUnder, queryFor } from "./cells.js";

const MARGIN = 8;

export class Pointing {
  #values = new Map(); // of the matrices' cells, by query
  #wanted = null;
  #isAsking = false;

  /** A frozen page has no server to ask for a matrix's values. */
  constructor(stage, { isFrozen = false } = {}) {
    this.stage = stage;
    this.isFrozen = isFrozen;
    this.tip = stage.querySelector(".tip");
    for (const type of ["pointerover", "focusin"]) {
      stage.addEventListener(type, ({ target }) => this.#pointAt(target));
    }
    for (const type of ["pointermove", "pointerup"])
      stage.addEventListener(type, (event) => this.#pointInGrid(event));
    // A finger leaves as soon as it lifts, and until then it hides what it points at.
    for (const type of ["pointerleave", "focusout"])
      stage.addEventListener(type, ({ pointerType }) => pointerType === "touch" || this.clear());
  }

  clear() {
    this.#wanted = null;
    this.tip.hidden = true;
    for (const element of this.stage.querySelectorAll(".linked"))
      element.classList.remove("linked");
  }

  /** After a swap, a focused variable should show its new value. */
  refresh() {
    this.#values = new Map(); // a model can be trained again under the same name
    if (this.stage.contains(document.activeElement)) this.#pointAt(document.activeElement);
    else this.clear();
  }

  #pointAt(target) {
    this.clear();
    const term = target.closest("[data-definition]");
    if (term) return this.#showBeside(term, term.dataset.definition);
    if (target.closest(".inspector")) return;
    const variable = target.closest("[data-var]");
    if (variable) {
      const address = CSS.escape(variable.dataset.var);
      for (const mention of this.stage.querySelectorAll(`[data-var="${address}"]`))
        mention.classList.add("linked");
    }
    const valued = target.closest("[data-value]");
    if (valued?.dataset.value) this.#showBeside(valued, valued.dataset.value);
  }

  #pointInGrid(event) {
    const grid = event.target.closest("[data-rows] .grid");
    if (!grid) return;
    const number = cellUnder(grid, event);
    const { values, explain } = number.variable.dataset;
    if (values) return this.#showTip(number.box, values.split(" ")[number.cell]);
    if (explain === undefined || this.isFrozen) return;
    this.#wanted = { query: queryFor(number), box: number.box };
    this.#showWanted();
  }

  /** One request at a time, and then one for wherever the pointer has got to. */
  async #showWanted() {
    if (!this.#wanted) return;
    const [{ query, box }, values] = [this.#wanted, this.#values];
    if (values.has(query)) return this.#showTip(box, values.get(query));
    this.tip.hidden = true;
    if (this.#isAsking) return;
    this.#isAsking = true;
    const value = await request(`parts/inspector?${query}&brief=1`).catch(() => null);
    this.#isAsking = false;
    if (value === null) return;
    values.set(query, value);
    this.#showWanted();
  }

  #showBeside(anchor, text) {
    // A variable's tip stays over the code, clear of the part of the figure that it lights.
    const leftmost = anchor.closest(".code")?.getBoundingClientRect().left;
    this.#showTip(anchor.getBoundingClientRect(), text, leftmost);
  }

  #showTip(box, text, leftmost = 0) {
    const { tip, stage } = this;
    tip.textContent = text;
    tip.hidden = false;
    const outer = stage.getBoundingClientRect();
    const scale = outer.width / stage.offsetWidth;
    const across = (x) => (x - outer.left) / scale;
    const down = (y) => (y - outer.top) / scale;
    const left = Math.max(across(box.left + box.width / 2) - tip.offsetWidth / 2, across(leftmost));
    const above = down(box.top) - tip.offsetHeight - MARGIN;
    tip.style.left = `${Math.max(MARGIN, Math.min(left, stage.offsetWidth - tip.offsetWidth - MARGIN))}px`;
    tip.style.top = `${above < down(0) ? down(box.bottom) + MARGIN : above}px`;
  }
}
