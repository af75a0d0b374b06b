// The bar of inputs that every figure follows: prefix, position, temperature, model and step.

import { completing } from "../state/session.js";
import { lang } from "../words.js";

const CHIPS_THAT_ALWAYS_FIT = 5;
const SETTLE_MS = 20;
const TEMPERATURES = [0.5, 1, 1.5];

/** Setting the same value again would still cost a layout, or move the caret. */
function update(element, property, value) {
  if (element[property] !== String(value)) element[property] = value;
}

export class Bar {
  #isNewModel = false;

  constructor(element, session) {
    this.element = element;
    this.session = session;
    for (const id of ["prefix", "temperature", "model", "step", "problem", "connection"]) {
      this[id] = element.querySelector(`#${id}`);
    }
    this.prefix.addEventListener("input", () =>
      session.set(session.typing({ prefix: this.prefix.value })),
    );
    this.temperature.addEventListener("input", () =>
      session.set(completing({ temperature: this.temperature.value })),
    );
    this.step.addEventListener("input", ({ target: { value, max } }) =>
      session.set(completing({ step: value === max ? null : this.shown.steps[value] })),
    );
    this.model.addEventListener("input", () => this.useModel(this.model.value));
    // Half-composed IME text is not yet a mistake.
    element.addEventListener("compositionstart", () => element.classList.add("composing"));
    element.addEventListener("compositionend", () => element.classList.remove("composing"));
    session.on("status", (text) => update(this.connection, "textContent", text));
    element.querySelector(".more").addEventListener("click", ({ target }) => {
      target.ariaExpanded = element.classList.toggle("open");
    });
    this.show(JSON.parse(element.dataset.shown));
  }

  get nextTemperature() {
    const now = Number(this.session.params.get("temperature") || 1);
    return TEMPERATURES.find((next) => next > now) ?? TEMPERATURES[0];
  }

  /** Where the prefix does not act, its field is lent, or the letters would fire shortcuts. */
  revealPrefix() {
    const input = this.prefix.closest("[data-input]");
    if (input.hidden) {
      input.hidden = false;
      const putBack = () => input.toggleAttribute("hidden", !this.shown.inputs.includes("prefix"));
      this.prefix.addEventListener("blur", putBack, { once: true });
    }
    return this.prefix;
  }

  /** With `onlyFrom`, it leaves any other model in place. */
  useModel(model, onlyFrom = null) {
    if (!onlyFrom || onlyFrom === this.shown.model) {
      this.#isNewModel = true;
      this.session.set(this.session.withModel(model));
    }
    this.session.refresh();
  }

  show(controls) {
    this.shown = controls;
    this.#offer(controls.inputs);
    const names = [...this.model.options].map((option) => option.value);
    if (String(names) !== String(controls.models)) {
      this.model.replaceChildren(...controls.models.map((name) => new Option(name, name)));
    }
    update(this.model, "value", controls.model);
    // Setting the value would end an input method's composition.
    if (!this.element.classList.contains("composing")) update(this.prefix, "value", controls.typed);
    // A clicker's "." blanks the screen, unless this model might write one.
    this.prefix.toggleAttribute("data-no-full-stop", !controls.likely.includes("."));
    update(this.prefix, "ariaInvalid", this.problem.textContent !== "");
    update(this.step, "max", controls.steps.length - 1);
    this.#showSlider(
      this.temperature,
      controls.temperature,
      controls.temperature.toLocaleString(lang, { maximumFractionDigits: 20 }),
    );
    this.#showSlider(
      this.step,
      controls.steps.indexOf(controls.step),
      controls.step.toLocaleString(lang),
    );

    if (controls.prefix.length > CHIPS_THAT_ALWAYS_FIT) {
      const chip = this.element.querySelector(".chips [aria-pressed=true]");
      const reveal = () => chip.scrollIntoView({ block: "nearest", inline: "nearest" });
      // Scrolling forces a layout, so it waits until the key's frame is out.
      requestAnimationFrame(() => setTimeout(reveal, SETTLE_MS));
    }

    // A model with another alphabet offers its own word.
    const cannotRead = this.#isNewModel && controls.typed && !controls.prefix;
    this.#isNewModel = false;
    if (cannotRead) this.session.set(this.session.typing({ prefix: null }));
  }

  /** A deck's bar holds only what acts on the slide. An article's acts on all of it. */
  #offer(inputs) {
    const { dataset, children } = this.element;
    if ([undefined, inputs.join(" ")].includes(dataset.inputs)) return;
    dataset.inputs = inputs.join(" ");
    for (const child of children)
      if (child.dataset.input) child.hidden = !inputs.includes(child.dataset.input);
  }

  #showSlider(slider, value, text) {
    if (slider.ariaValueText === text && slider.valueAsNumber === value) return;
    slider.value = value;
    slider.ariaValueText = text;
    this.element.querySelector(`output[for="${slider.id}"]`).value = text;
  }
}
