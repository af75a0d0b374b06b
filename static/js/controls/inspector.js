// A click on a number asks the server how it was made.

import { request } from "../transport.js";
import { say } from "../words.js";
import { cellUnder, inMatrix, inVector, queryFor, squareOver } from "./cells.js";

/** Fires "inspect" on the stage when its trail changes: the queries followed so far, or none. */
export class Inspector {
  #trail = [];
  #place = null;
  #opener = null;
  #marked = null;

  constructor(stage, session) {
    this.stage = stage;
    this.session = session;
    this.panel = stage.querySelector(".inspector");
    this.content = this.panel.querySelector(".content");
    stage.addEventListener("click", (event) => this.#onClick(event));
  }

  /** Shows another window's trail, and marks its first number if that is drawn here. */
  show(trail) {
    if (isSame(trail, this.#trail)) return;
    if (!trail.length) return this.close();
    if (trail[0] !== this.#trail[0]) this.#startAt(numberFor(this.stage, trail[0]));
    this.#show(trail);
  }

  close() {
    this.#follow([]);
    this.#mark(null);
    if (this.panel.hidden) return;
    const hadFocus = this.panel.contains(document.activeElement);
    this.panel.hidden = true;
    if (hadFocus) this.#opener?.focus({ preventScroll: true });
  }

  /** After a repaint, explains the number that now stands where the clicked one did, if any. */
  refresh() {
    if (!this.#trail.length || !this.#place) return;
    const found = numberAt(this.#place);
    if (!found) return this.close();
    this.#mark(found);
    const query = queryFor(found);
    this.#show(query === this.#trail[0] ? this.#trail : [query], { isQuiet: !this.panel.hidden });
  }

  #onClick(event) {
    const { target } = event;
    const command = target.closest("[data-inspector]")?.dataset.inspector;
    const operand = target.closest("[data-follow]");
    const variable = target.closest("[data-explain]");
    if (command === "close") this.close();
    else if (command === "back") this.#show(this.#trail.slice(0, -1));
    else if (operand) this.#show([...this.#trail, operand.dataset.follow]);
    else if (variable) this.#open(variable, event);
  }

  #open(variable, event) {
    const number = clickedNumber(variable, event);
    const { cell, row, column } = number;
    const { pick } = variable.dataset;
    // Where cells can be picked, the first click picks and a second explains.
    const picks = pick && cell !== undefined ? pick.split(" ") : [];
    const picked = picks.map((name) => [name, name === "column" ? column : (row ?? cell)]);
    if (picked.some(([name, value]) => this.session.params.get(name) !== String(value))) {
      return this.session.set({ ...Object.fromEntries(picked), stage: null });
    }
    if (this.panel.contains(variable)) return this.#show([...this.#trail, queryFor(number)]);
    this.#startAt(number);
    this.#show([queryFor(number)]);
  }

  #startAt(number) {
    this.#place = number && placeOf(number);
    this.#mark(number);
  }

  #follow(trail) {
    const isNew = !isSame(trail, this.#trail);
    this.#trail = trail;
    if (isNew) this.stage.dispatchEvent(new CustomEvent("inspect", { detail: trail }));
  }

  async #show(trail, { isQuiet = false } = {}) {
    this.#follow(trail);
    const query = trail.at(-1);
    const html = await request(`parts/inspector?${query}`).catch(() => null);
    if (this.#trail !== trail) return;
    if (isQuiet && html === null) return this.close();
    this.content.innerHTML = html ?? `<p>${say("unexplained")}</p>`;
    this.panel.querySelector('[data-inspector="back"]').hidden = trail.length < 2;
    this.panel.hidden = false;
    if (trail.length === 1) this.panel.classList.remove("aside");
    if (this.#marked && overlap(this.panel, this.#marked)) this.panel.classList.toggle("aside");
    if (isQuiet) return;
    this.panel.scrollTop = 0;
    this.panel.focus({ preventScroll: true });
  }

  #mark(number) {
    this.#marked?.classList.remove("inspected");
    this.stage.querySelector(".grid > .square")?.remove();
    this.#marked = null;
    if (!number) return;
    this.#opener = number.variable;
    this.#marked = "row" in number ? squareOver(number) : (number.element ?? number.variable);
    this.#marked.classList.add("inspected");
  }
}

function overlap(...elements) {
  const [a, b] = elements.map((element) => element.getBoundingClientRect());
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

const isSame = (trail, other) => trail.join("\n") === other.join("\n");

/** The first drawing of the number that a query asks about. */
function numberFor(stage, query) {
  const cell = new URLSearchParams(query).get("cell") ?? undefined;
  for (const variable of stage.querySelectorAll("[data-region] [data-explain]")) {
    if (queryFor({ variable, cell }) !== query) continue;
    if (cell === undefined) return inVector(variable, null);
    const { rows, columns, turned } = variable.dataset;
    const width = turned === undefined ? columns : rows;
    if (width) return inMatrix(variable, Math.floor(cell / width), cell % width);
    const element = cellsOf(variable).find(({ dataset }) => dataset.cell === cell);
    if (element) return inVector(variable, element);
  }
}

function clickedNumber(variable, event) {
  const grid = event.target.closest(".grid");
  return grid ? cellUnder(grid, event) : inVector(variable, event.target.closest("[data-cell]"));
}

// A repaint may reuse any element for another number, so a place is counted and not held:
// the second drawing of q in the figure, in whichever layer and head, and its third cell.

const kindOf = ({ localName, dataset }) => `${localName} ${dataset.var.replace(/\d+/g, "")}`;
const ofKind = (region, kind) =>
  [...region.querySelectorAll("[data-explain]")].filter((other) => kindOf(other) === kind);
const cellsOf = (variable) =>
  "cell" in variable.dataset ? [variable] : [...variable.querySelectorAll("[data-cell]")];

function placeOf({ variable, element, row, column }) {
  const [region, kind] = [variable.closest("[data-region]"), kindOf(variable)];
  const index = ofKind(region, kind).indexOf(variable);
  return { region, kind, index, offset: cellsOf(variable).indexOf(element), row, column };
}

function numberAt({ region, kind, index, offset, row, column }) {
  const variable = ofKind(region, kind)[index];
  if (!variable || variable.closest(".ahead")) return;
  if (row !== undefined) return inMatrix(variable, row, column);
  const element = cellsOf(variable)[offset];
  if (element || offset < 0) return inVector(variable, element);
}
