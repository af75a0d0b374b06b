// What is done to the figure in one window, beyond its state, happens in the other too.

import { pointIn, sharesOf } from "./laser.js";

export function mirror(stage, figure, sync) {
  const relay = (type, apply) => {
    const tell = sync.share(type, apply);
    stage.addEventListener(type, ({ detail }) => tell(detail));
  };
  relay("playing", (isPlaying) => (isPlaying ? figure.player.play() : figure.player.pause()));
  relay("countdown", (end) => figure.countdown.runUntil(end));
  relay("inspect", (trail) => figure.inspector.show(trail ?? []));

  const panel = stage.querySelector(".inspector");
  const tellScroll = sync.share("scroll", (top) => panel.scrollTo({ top: top ?? 0 }));
  panel.addEventListener("scroll", () => tellScroll(Math.round(panel.scrollTop)));

  mirrorPointing(stage, sync);
}

/** Both windows hold the same tree, so the other one replays the event on the same element. */
function mirrorPointing(stage, sync) {
  let pointedAt = null;
  const replay = (target, type, point) =>
    target.dispatchEvent(new PointerEvent(type, { bubbles: target !== stage, ...point }));
  const tell = sync.share("pointing", (place) => {
    const target = place?.path.reduce((parent, index) => parent?.children[index], stage);
    if (target) {
      const point = pointIn(target, place.shares);
      if (target !== pointedAt) replay(target, "pointerover", point);
      replay(target, "pointermove", point);
    } else replay(stage, "pointerleave");
    pointedAt = target;
  });

  const onPoint = (event) => {
    if (!event.isTrusted || !sync.isPaired) return;
    const { target, type } = event;
    const isForTheRoom =
      !["pointerleave", "focusout"].includes(type) && target !== stage && !target.closest(".notes");
    const shares = type === "focusin" ? [0.5, 0.5] : sharesOf(target, event);
    tell(isForTheRoom ? { path: pathTo(target, stage), shares } : null);
  };
  for (const type of ["pointerover", "pointermove", "pointerleave", "focusin", "focusout"])
    stage.addEventListener(type, onPoint);
}

function pathTo(element, root) {
  const { parentElement: parent } = element;
  return element === root ? [] : [...pathTo(parent, root), [...parent.children].indexOf(element)];
}
