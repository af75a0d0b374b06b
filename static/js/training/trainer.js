// The training dialog: choose names, start a run, watch it, and manage the saved models.

import { request, subscribe } from "../transport.js";
import { say } from "../words.js";
import { ListPicker } from "./list-picker.js";

const SHAPE = ["layers", "width", "heads"]; // what trained weights cannot change

export class Trainer {
  #unsubscribe = null;

  constructor(dialog, session, useModel) {
    this.dialog = dialog;
    this.session = session;
    this.useModel = (...names) => {
      this.#inUse?.remove();
      useModel(...names);
    };
  }

  async open() {
    this.dialog.showModal();
    this.#inUse?.remove();
    try {
      await (this.form ? this.#followProgram() : this.#build());
      await this.#catchUp();
    } catch (error) {
      (this.trouble ?? this.dialog).textContent = error.message;
    }
  }

  async #build() {
    const { dialog } = this;
    dialog.innerHTML = await this.#freshForm();
    this.form = dialog.querySelector("form");
    this.fields = this.form.elements;
    this.trouble = dialog.querySelector(".trouble");
    this.names = new ListPicker(this.form);
    const on = (element, type, action) =>
      element.addEventListener(type, async (event) => {
        if (type === "submit") event.preventDefault();
        try {
          await action(event.target);
        } catch (error) {
          this.trouble.textContent = error.message;
        }
      });
    on(this.fields.recipe, "change", () => this.#showRecipe());
    on(this.fields.start, "change", () => this.#showRecipe());
    on(this.form, "submit", () => this.#start());
    on(this.fields.cancel, "click", () => request("api/run", { method: "DELETE" }));
    on(this.fields.close, "click", () => dialog.close());
    on(dialog.querySelector(".run"), "click", (target) => "keep" in target.dataset && this.#keep());
    on(dialog.querySelector(".saved"), "click", (target) => this.#onModel(target.dataset));
    on(dialog.querySelector(".saved"), "change", (target) => this.#load(target.files[0]));
    on(document, "visibilitychange", () => dialog.open && !document.hidden && this.#catchUp());
    on(this.session, "save", () => dialog.open && this.#followProgram());
    // A short run is over before the second half of a double click.
    this.fields.train.addEventListener(
      "click",
      (click) => click.detail > 1 && click.preventDefault(),
    );
    this.#showRecipe();
    this.fields.train.focus();
  }

  #freshForm() {
    const asked = [...this.session.params].filter(([name]) => ["program", "model"].includes(name));
    return request(`parts/trainer${asked.length ? "?" : ""}${new URLSearchParams(asked)}`);
  }

  /** The slides may be on another program by now, with settings of its own. The names stay. */
  async #followProgram() {
    const fresh = document.createElement("template");
    fresh.innerHTML = await this.#freshForm();
    this.form.querySelector(".program").replaceWith(fresh.content.querySelector(".program"));
    const recipes = fresh.content.querySelector("[name=recipe]");
    if (recipes.innerHTML === this.fields.recipe.innerHTML) return;
    this.fields.recipe.innerHTML = recipes.innerHTML;
    this.#showRecipe();
  }

  /** With what other tabs have done. */
  async #catchUp() {
    await this.#listModels();
    if (await request("parts/trainer/unfinished")) this.#follow();
  }

  /** The sentence that names the model on the slides, which goes when it may no longer hold. */
  get #inUse() {
    return this.dialog.querySelector("[data-in-use]");
  }

  get #recipeSettings() {
    return JSON.parse(this.fields.recipe.selectedOptions[0].dataset.settings);
  }

  #showRecipe() {
    const { fields } = this;
    const isFresh = !fields.start.value;
    fields.recipe.parentElement.hidden = !isFresh;
    fields.own_list.parentElement.hidden = isFresh;
    for (const [name, value] of Object.entries(this.#recipeSettings))
      fields[name].value = isFresh ? value : "";
    for (const name of SHAPE) fields[name].disabled = !isFresh;
  }

  async #start() {
    const { fields } = this;
    this.trouble.textContent = "";
    fields.train.disabled = true;
    try {
      const from = fields.start.value;
      const body = from ? { from } : { recipe: fields.recipe.value };
      body.name = fields.model_name.value;
      body.program = fields.program.value;
      if (!(from && fields.own_list.checked)) body.list = await this.names.id();
      for (const { name, value } of this.form.querySelectorAll(".settings [type=number]"))
        if (value) body[name] = Number(value);
      await request("api/run", { method: "POST", json: body });
      this.#follow();
    } catch (error) {
      if (error.status === 409) this.#follow();
      else fields.train.disabled = false;
      throw error;
    }
  }

  #follow() {
    const onError = () => {
      this.#showRunning(false);
      this.trouble.textContent = say("server-left");
    };
    this.#unsubscribe?.();
    this.#unsubscribe = subscribe("api/run/events", (report) => this.#show(report), onError);
    this.#showRunning(true);
  }

  async #keep() {
    this.#show(await request("api/run/keep", { method: "POST" }));
  }

  #show(report) {
    if (report.model) this.useModel(report.model);
    this.dialog.querySelector(".run").innerHTML = report.html;
    if (report.status === "running") return;
    this.trouble.textContent = "";
    this.#showRunning(false);
    this.dialog.querySelector(".status").scrollIntoView({ block: "nearest" });
    if (report.model)
      this.#listModels().catch((error) => {
        this.trouble.textContent = error.message;
      });
  }

  #showRunning(isRunning) {
    if (!isRunning) this.#unsubscribe();
    this.fields.train.disabled = isRunning;
    this.fields.cancel.disabled = !isRunning;
  }

  async #listModels() {
    const saved = this.dialog.querySelector(".saved");
    saved.innerHTML = await request("parts/trainer/models");
    const names = [...saved.querySelectorAll("[data-use]")].map((button) => button.dataset.use);
    if (!names.includes(this.#inUse?.dataset.inUse)) this.#inUse?.remove();
    const { start } = this.fields;
    const chosen = start.value;
    const option = (name) => new Option(name, name, false, name === chosen);
    start.replaceChildren(start.options[0], ...names.map(option));
    if (start.value !== chosen) this.#showRecipe();
  }

  async #onModel({ use, delete: doomed }) {
    if (use) {
      this.useModel(use);
      this.dialog.close();
    } else if (doomed && confirm(say("delete", { model: doomed }))) {
      await request(`api/models/${encodeURIComponent(doomed)}`, { method: "DELETE" });
      this.useModel(null, doomed);
      await this.#listModels();
    }
  }

  async #load(file) {
    if (!file) return;
    const query = new URLSearchParams({ name: file.name });
    const saved = await request(`api/models?${query}`, { method: "POST", body: file });
    this.trouble.textContent = saved.warning;
    this.useModel(saved.name);
    await this.#listModels();
  }
}
