// Puts a frame's regions on the page.

import { glideFor } from "./glide.js";
import { morph } from "./morph.js";
import { travelFor } from "./travel.js";

const painted = new WeakMap();

export function paint(root, frame) {
  const isSameSlide = root.dataset.slug === frame.slug;
  // An edited program can change the layout of one slide.
  if (!isSameSlide || root.dataset.layout !== frame.layout)
    Object.assign(root.dataset, { slug: frame.slug, layout: frame.layout });
  for (const region of root.querySelectorAll("[data-region]")) {
    const html = frame.regions[region.dataset.region];
    region.dataset.drawn ??= ""; // and no longer as an export left it
    if (painted.get(region) === html) continue;
    painted.set(region, html);
    // Two slides share little more than their heading.
    if (isSameSlide || region.dataset.region === "heading") repaint(region, html);
    else region.innerHTML = html;
  }
}

function repaint(region, html) {
  const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
  const glide = glideFor(region, fresh);
  const travel = travelFor(region, fresh);
  morph(region, fresh);
  glide();
  travel();
}
