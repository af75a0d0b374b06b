// The names to train on: bundled, pasted or uploaded, and how they were read.

import { request } from "../transport.js";
import { counted, say } from "../words.js";
import { ScrollingList } from "./scrolling-list.js";

const TYPING_PAUSE_MS = 250;
const FIRST_NAMES_SHOWN = 3;
const MOST_LETTERS_SHOWN = 60;
const WHOLE_LINE = "whole line"; // what the API takes in place of a column

export class ListPicker {
  #reading;
  #timer = null;
  #columns = [];
  #putBack = [];

  constructor(form) {
    this.fields = form.elements;
    this.preview = form.querySelector(".preview");
    this.status = this.preview.querySelector("[role=status]");
    this.names = new ScrollingList(form.querySelector(".names-read"), describeName);
    this.leftOut = new ScrollingList(form.querySelector(".rows-left-out"), (entry) =>
      this.#describeLeftOut(entry),
    );
    const { source, pasted, file, column, encoding, keep_case: keepCase } = this.fields;
    for (const field of [source, file]) field.addEventListener("change", () => this.#readAnew());
    for (const field of [encoding, keepCase]) field.addEventListener("change", () => this.#read());
    file.addEventListener("cancel", () => this.#read()); // also what choosing the same file fires
    column.addEventListener("change", () => {
      this.#putBack = [];
      this.#read();
    });
    pasted.addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#readAnew(), TYPING_PAUSE_MS);
    });
    this.#readAnew();
  }

  /** Of what is in the form now. Rejects with the reason if that cannot be read. */
  async id() {
    // The list is sent again, because the server may have restarted or forgotten it.
    if (this.#timer) this.#readAnew();
    else this.#read();
    return (await this.#reading).id;
  }

  #readAnew() {
    const { source, pasted, file, column, keep_case: keepCase } = this.fields;
    clearTimeout(this.#timer);
    this.#timer = null;
    pasted.hidden = source.value !== "paste";
    file.hidden = source.value !== "file";
    keepCase.disabled = pasted.hidden && file.hidden;
    column.value = "";
    this.#columns = [];
    this.#putBack = [];
    this.#offerColumns([], say("automatic"));
    this.#offerEncodings({});
    this.#show([say("reading")]);
    this.#read();
  }

  async #read() {
    const reading = this.#request();
    this.#reading = reading;
    this.preview.ariaBusy = true;
    try {
      const list = await reading;
      if (this.#reading !== reading) return;
      const isChosenForUs = list.column && !this.fields.column.value;
      this.#offerColumns(
        list.columns,
        isChosenForUs ? say("chosen-for-us", { column: list.column }) : say("automatic"),
      );
      const doubtful = [...list.left_out, ...this.#putBack].sort((a, b) => a.row - b.row);
      this.#show(summarise(list), list.names, doubtful);
    } catch (error) {
      if (this.#reading !== reading) return;
      const { columns, encodings } = error.body ?? {};
      if (columns) this.#offerColumns(columns, say("choose"));
      if (encodings) this.#offerEncodings(encodings);
      this.#show([encodings ? say("choose-spelling") : error.message]);
    }
    this.preview.ariaBusy = false;
  }

  async #request() {
    const { source, pasted, file, column, encoding, keep_case: keepCase } = this.fields;
    if (pasted.hidden && file.hidden) return request(`api/lists/${source.value}?full=true`);
    const body = pasted.hidden ? file.files[0] : pasted.value;
    if (!body) throw new Error(say(pasted.hidden ? "choose-file" : "paste"));
    const query = new URLSearchParams({
      column: column.value,
      encoding: encoding.value,
      keep_case: keepCase.checked,
      full: true,
    });
    for (const { row } of this.#putBack) query.append("put_back", row);
    if (body.name) {
      query.set("name", body.name);
      await this.#checkUnchanged(body);
    }
    return request(`api/lists?${query}`, { method: "POST", body });
  }

  /** A browser will not read a file that changed after it was chosen. */
  async #checkUnchanged(file) {
    try {
      await file.slice(0, 1).arrayBuffer();
    } catch {
      this.fields.file.value = "";
      throw new Error(say("file-changed", { file: file.name }));
    }
  }

  #offerColumns(labels, unchosen) {
    const { column } = this.fields;
    const chosen = column.value;
    this.#columns = [...new Set([...labels, ...this.#columns])];
    const options = this.#columns.map(
      (label) => new Option(label === WHOLE_LINE ? say("whole-line") : label, label),
    );
    column.replaceChildren(new Option(unchosen, ""), ...options);
    column.value = chosen;
    column.disabled = options.length === 0;
  }

  #offerEncodings(spellings) {
    const { encoding } = this.fields;
    const options = Object.entries(spellings).map(
      ([name, words]) => new Option(`${words} (${name})`, name),
    );
    encoding.replaceChildren(new Option(say("choose"), ""), ...options);
    encoding.parentElement.hidden = options.length === 0;
  }

  #describeLeftOut(entry) {
    const isBack = this.#putBack.includes(entry);
    const why = say(isBack ? "row-is-back" : "row-is-out", entry);
    const parts = [
      element("small", { textContent: why }),
      element("bdi", { textContent: entry.text, title: entry.text }),
    ];
    if (!entry.name) return parts;
    const textContent = say(isBack ? "leave-out" : "put-back");
    const ariaLabel = say(isBack ? "leave-out-row" : "put-back-row", entry);
    const button = element("button", { type: "button", textContent, ariaLabel });
    button.addEventListener("click", () => {
      const others = this.#putBack.filter(({ row }) => row !== entry.row);
      this.#putBack = isBack ? others : [...others, entry];
      this.leftOut.box.focus(); // the button is about to be replaced
      this.#read();
    });
    return [...parts, button];
  }

  #show(lines, names = [], leftOut = []) {
    this.status.replaceChildren(...lines.map((textContent) => element("span", { textContent })));
    this.names.show(names);
    this.leftOut.show(leftOut);
  }
}

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function describeName(name, index) {
  return [
    element("small", { textContent: (index + 1).toLocaleString(document.documentElement.lang) }),
    element("bdi", { textContent: name, title: name }),
  ];
}

function summarise({ count, first, alphabet, left_out_count: leftOut }) {
  const start = (items, most, gap) => items.slice(0, most).join(gap) + (items[most] ? "…" : "");
  const letters = [...alphabet];
  const warning = leftOut ? `${say("left-out", { rows: counted("rows", leftOut) })} ` : "";
  return [
    warning +
      say("such-as", {
        total: counted("names", count),
        first: start(first, FIRST_NAMES_SHOWN, ", "),
      }),
    say("such-as", {
      total: counted("characters", letters.length),
      first: start(letters, MOST_LETTERS_SHOWN, ""),
    }),
  ];
}
