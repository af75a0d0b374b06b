// The figure alone, as large as the screen allows. It is measured, so any figure will do.

const SHARE_OF_SCREEN = 0.96;

const around = (boxes) => ({
  left: Math.min(...boxes.map((box) => box.left)),
  top: Math.min(...boxes.map((box) => box.top)),
  right: Math.max(...boxes.map((box) => box.right)),
  bottom: Math.max(...boxes.map((box) => box.bottom)),
});

export class Zoom {
  isOn = false;
  // All that this slide has drawn so far, so that the figure does not jump at each key.
  #drawn = [];

  constructor(stage, session, sync, isPhone) {
    this.stage = stage;
    this.isPhone = isPhone;
    this.figure = stage.querySelector("figure");
    this.tell = sync.share("zoom", (isOn) => this.set(Boolean(isOn)));
    let { slug } = session;
    session.on("frame", (frame) => {
      if (frame.slug !== slug) this.#drawn = [];
      ({ slug } = frame);
      if (this.isOn) this.#fit();
    });
    addEventListener("resize", () => this.isOn && this.set(true));
  }

  set(isOn) {
    this.isOn = isOn;
    this.#drawn = [];
    this.stage.classList.toggle("zoomed", isOn);
    this.#fit();
    this.tell(isOn);
  }

  #fit() {
    const { figure, stage } = this;
    figure.style.removeProperty("--zoom");
    if (!this.isOn || this.isPhone()) return; // there, it has the whole width already
    const parts = [...figure.querySelectorAll(":scope > :not(figcaption) > *")]
      .map((part) => part.getBoundingClientRect())
      .filter((box) => box.width && box.height);
    if (!parts.length) return;
    const { left, top, right, bottom } = around([...this.#drawn, ...parts]);
    this.#drawn = [{ left, top, right, bottom }];

    const [screen, own] = [stage.parentElement, figure].map((one) => one.getBoundingClientRect());
    const scale =
      SHARE_OF_SCREEN * Math.min(screen.width / (right - left), screen.height / (bottom - top));
    const stageScale = own.width / figure.offsetWidth;
    const shift = (start, length, middle) =>
      (screen[start] + screen[length] / 2 - own[start] - scale * (middle - own[start])) /
      stageScale;
    const across = shift("left", "width", (left + right) / 2);
    const down = shift("top", "height", (top + bottom) / 2);
    figure.style.setProperty("--zoom", `translate(${across}px, ${down}px) scale(${scale})`);
  }
}
