// Two buttons give the whole talk: they go through a figure's steps, and then turn the page.

import { Backlog } from "../state/backlog.js";

export class Clicker {
  constructor(stage, order, player) {
    Object.assign(this, { stage, order, player });
    this.backlog = new Backlog(order.session);
  }

  /** A slide's steps are known only once it is shown. A held key does not run on ahead of it. */
  step(direction, { isHeld = false } = {}) {
    const press = () => this.#step(direction);
    if (this.backlog.isEmpty && this.stage.dataset.slug === this.order.session.slug) press();
    else if (!isHeld) this.backlog.add(press);
  }

  turn(direction) {
    const press = () => this.#turn(direction, null);
    if (this.backlog.isEmpty) press();
    else this.backlog.add(press);
  }

  #step(direction) {
    if (this.player.advance(direction)) return leaveField();
    // A slide without steps ignores the stage, so there is no need to know which kind comes next.
    this.#turn(direction, direction > 0 && !this.order.isSideTrip ? 0 : null);
  }

  #turn(direction, stage) {
    leaveField();
    this.order.go(this.order.neighbour(direction), stage);
  }
}

/** Or a clicker's other buttons would type into it. Says whether a field had the focus. */
export function leaveField() {
  const isInField = document.activeElement.matches("input, select, textarea");
  if (isInField) document.activeElement.blur();
  return isInField;
}
