// A spot that the back row can see, in place of the mouse's arrow.

/** A point as shares of an element's box, which mean the same in a window of any size. */
export function sharesOf(element, { clientX, clientY }) {
  const box = element.getBoundingClientRect();
  return [(clientX - box.left) / (box.width || 1), (clientY - box.top) / (box.height || 1)];
}

export function pointIn(element, [across, down]) {
  const box = element.getBoundingClientRect();
  return { clientX: box.left + across * box.width, clientY: box.top + down * box.height };
}

export class Laser {
  #isOn = false;
  #mouse = null;

  constructor(stage, sync) {
    this.stage = stage;
    this.spot = document.querySelector(".laser");
    // Measured from the figure, the spot stays on its number when the figure is zoomed.
    this.figure = stage.querySelector("figure");
    this.tellIsOn = sync.share("laser", (isOn) => this.#switch(Boolean(isOn)));
    this.tellPlace = sync.share("spot", (place) => this.#show(place));
    const screen = stage.parentElement;
    screen.addEventListener("pointermove", (event) => event.isTrusted && this.#follow(event));
    screen.addEventListener("pointerleave", () => this.#follow(null));
  }

  toggle() {
    this.#switch(!this.#isOn);
    this.tellIsOn(this.#isOn);
    this.#follow(this.#mouse ?? pointIn(this.figure, [0.5, 0.5]));
  }

  #switch(isOn) {
    this.#isOn = isOn;
    document.body.classList.toggle("with-laser", isOn);
  }

  #follow(mouse) {
    this.#mouse = mouse;
    if (!this.#isOn) return;
    const place = mouse && sharesOf(this.figure, mouse);
    this.#show(place);
    this.tellPlace(place);
  }

  #show(place) {
    this.spot.hidden = !place;
    if (!place) return;
    const { clientX, clientY } = pointIn(this.figure, place);
    this.spot.style.translate = `${clientX}px ${clientY}px`;
  }
}
