// A list of any length, of which only the rows in view are in the page.

const ROW_PX = 26;
const SPARE_ROWS = 3; // so that Tab finds the next row's button
const TALLEST_PX = 8_000_000; // browsers cap an element's height, so a longer list scrolls faster

export class ScrollingList {
  #items = [];
  #rows = new Map();

  /** `describe(item, index)` gives the children of one row. */
  constructor(box, describe) {
    this.box = box;
    this.describe = describe;
    this.list = box.appendChild(document.createElement("ul"));
    box.style.setProperty("--row", `${ROW_PX}px`);
    box.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(box);
  }

  show(items) {
    this.#items = items;
    this.#rows.clear();
    this.list.replaceChildren();
    this.list.style.height = `${Math.min(items.length * ROW_PX, TALLEST_PX)}px`;
    this.box.hidden = items.length === 0;
    this.#draw();
  }

  #draw() {
    const { scrollTop, scrollHeight, clientHeight } = this.box;
    const count = this.#items.length;
    const excess = Math.max(count * ROW_PX - TALLEST_PX, 0);
    const skipped = excess && (excess * scrollTop) / Math.max(scrollHeight - clientHeight, 1);
    const top = scrollTop + skipped;
    const start = Math.max(Math.floor(top / ROW_PX) - SPARE_ROWS, 0);
    const end = Math.min(Math.ceil((top + clientHeight) / ROW_PX) + SPARE_ROWS, count);

    // Rows that stay in view are kept, and with them the focus.
    for (const [index, row] of this.#rows) {
      if (index >= start && index < end) continue;
      row.remove();
      this.#rows.delete(index);
    }
    for (let index = end - 1; index >= start; index--) {
      const row = this.#rows.get(index) ?? this.#add(index);
      row.style.top = `${index * ROW_PX - skipped}px`;
    }
  }

  #add(index) {
    const row = document.createElement("li");
    row.ariaPosInSet = index + 1;
    row.ariaSetSize = this.#items.length;
    row.append(...this.describe(this.#items[index], index));
    this.#rows.set(index, row);
    return this.list.insertBefore(row, this.#rows.get(index + 1) ?? null);
  }
}
