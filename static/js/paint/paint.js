// Puts a frame's regions on the page.

import { glideFor } from "./glide.js";
import { changesFor } from "./morph.js";

const PLANS_KEPT = 12;
const painted = new WeakMap();
// By frame. A plan holds nodes of the page, so a paint, or a browser's translator, outdates it.
const prepared = new Map();
const watcher = new MutationObserver(dropPlans);

function dropPlans() {
  prepared.clear();
  watcher.disconnect();
}

export function paint(root, frame) {
  const changes = prepared.get(frame) ?? plan(root, frame);
  dropPlans();
  if (root.dataset.slug !== frame.slug)
    Object.assign(root.dataset, { slug: frame.slug, layout: frame.layout });
  for (const change of changes) change();
}

/** Does the parsing and comparing for a frame that may be wanted next, so that its key need not. */
export function prepare(root, frame) {
  if (prepared.has(frame)) return;
  if (prepared.size >= PLANS_KEPT) prepared.delete(prepared.keys().next().value);
  prepared.set(frame, plan(root, frame));
  watcher.observe(root, { childList: true, subtree: true });
}

function plan(root, frame) {
  return [...root.querySelectorAll("[data-region]")].flatMap((region) => {
    const html = frame.regions[region.dataset.region];
    if (painted.get(region) === html) return [];
    const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
    // Two slides share little more than their heading.
    const isAlike = root.dataset.slug === frame.slug || region.dataset.region === "heading";
    return [
      () => painted.set(region, html),
      ...(isAlike
        ? [...changesFor(region, fresh), glideFor(region, fresh)]
        : [() => region.replaceChildren(...fresh.childNodes)]),
    ];
  });
}
