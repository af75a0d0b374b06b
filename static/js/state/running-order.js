// The slides in their order, as the overview's cards give it, and the state with which each opens.

import { changed, cleared } from "./session.js";
import { recall, remember } from "./storage.js";

export class RunningOrder {
  constructor(session, cards) {
    this.session = session;
    this.cards = cards;
    this.slugs = cards.map((card) => card.dataset.slide);
    const key = `last of the ${session.base}`;
    this.lastVisited = recall(key);
    const visit = () => {
      if (this.isSideTrip || this.lastVisited === session.slug) return;
      this.lastVisited = session.slug;
      remember(key, session.slug);
    };
    session.on("move", visit);
    visit();
  }

  /** A link has led to a slide that the lecture leaves out. */
  get isSideTrip() {
    return !this.slugs.includes(this.session.place);
  }

  /** Of the present slide, or of the one that a side trip set out from. */
  get index() {
    const slug = this.isSideTrip ? this.lastVisited : this.session.place;
    return Math.max(0, this.slugs.indexOf(slug));
  }

  /** Either way, a side trip leads back. */
  neighbour(direction) {
    return this.slugs[this.index + (this.isSideTrip ? 0 : direction)];
  }

  /** What carries over, less what the lecture opens that slide with. A null `stage` is complete. */
  queryFor(slug, stage = null) {
    const { fields, queryForAnotherSlide } = this.session;
    const opens = this.cards[this.slugs.indexOf(slug)]?.dataset.opens?.match(/\S+/g) ?? [];
    const dropped = [
      ...opens,
      ...(opens.includes("model") ? fields.ofOneModel : []),
      ...(opens.includes("prefix") ? fields.ofOneText : []),
    ];
    return changed(queryForAnotherSlide, { ...cleared(dropped), stage });
  }

  go(slug, stage = null) {
    if (slug === this.session.slug) this.session.set({ stage });
    else if (slug) this.session.replace(slug, this.queryFor(slug, stage));
  }
}
