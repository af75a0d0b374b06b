// Pointing at a variable, in the code or in the figure, lights it in both and shows its value.

const MARGIN = 8;

export class Pointing {
  constructor(stage) {
    this.stage = stage;
    this.tip = stage.querySelector(".tip");
    for (const type of ["pointerover", "focusin"]) {
      stage.addEventListener(type, ({ target }) => this.#pointAt(target));
    }
    for (const type of ["pointerleave", "focusout"])
      stage.addEventListener(type, () => this.clear());
  }

  clear() {
    this.tip.hidden = true;
    for (const element of this.stage.querySelectorAll(".linked"))
      element.classList.remove("linked");
  }

  /** After a swap, a focused variable should show its new value. */
  refresh() {
    if (this.stage.contains(document.activeElement)) this.#pointAt(document.activeElement);
    else this.clear();
  }

  #pointAt(target) {
    this.clear();
    const term = target.closest("[data-definition]");
    if (term) return this.#showTip(term, term.dataset.definition);
    const variable = target.closest("[data-var]");
    if (!variable || variable.closest(".inspector")) return;
    const address = CSS.escape(variable.dataset.var);
    for (const mention of this.stage.querySelectorAll(`[data-var="${address}"]`))
      mention.classList.add("linked");
    if (variable.dataset.value) this.#showTip(variable, variable.dataset.value);
  }

  #showTip(anchor, text) {
    const { tip, stage } = this;
    tip.textContent = text;
    tip.hidden = false;
    const [outer, inner] = [stage.getBoundingClientRect(), anchor.getBoundingClientRect()];
    const scale = outer.width / stage.offsetWidth;
    const centred = (inner.left + inner.width / 2 - outer.left) / scale - tip.offsetWidth / 2;
    // A variable's tip stays over the code, clear of the part of the figure that it lights.
    const left = Math.max(centred, anchor.closest(".code")?.offsetLeft ?? 0);
    tip.style.left = `${Math.max(MARGIN, Math.min(left, stage.offsetWidth - tip.offsetWidth - MARGIN))}px`;
    tip.style.top = `${(inner.top - outer.top) / scale - tip.offsetHeight - MARGIN}px`;
  }
}
