// A textarea for Python: line numbers, and indenting that does not trap the keyboard.

const INDENT = "    ";
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];

export class CodeField {
  /** Tab indents only once the field is being worked in, and not after Esc. */
  #takesTab = false;

  constructor(field, gutter) {
    Object.assign(this, { field, gutter });
    field.addEventListener("input", () => this.#number());
    field.addEventListener("scroll", () => this.#alignGutter());
    field.addEventListener("keydown", (event) => this.#press(event));
    for (const type of ["click", "blur"])
      field.addEventListener(type, () => {
        this.#takesTab = type === "click";
      });
    this.#number();
  }

  get text() {
    return this.field.value;
  }

  set text(text) {
    this.field.value = text;
    this.#number();
  }

  /** Lights a line's number and brings it into sight. With no line, none is lit. */
  mark(line, tone = "") {
    this.gutter.querySelector("[class]")?.removeAttribute("class");
    const number = this.gutter.children[line - 1];
    if (!number) return;
    number.className = `marked ${tone}`;
    const top = number.offsetTop - this.gutter.firstChild.offsetTop;
    const { scrollTop, clientHeight } = this.field;
    if (top < scrollTop || top + 2 * number.offsetHeight > scrollTop + clientHeight)
      this.field.scrollTop = top - clientHeight / 2;
  }

  /** Selects a line's code, so that typing replaces it. */
  select(line) {
    const lines = this.text.split("\n").slice(0, line);
    const end = lines.join("\n").length;
    this.field.setSelectionRange(end - lines.at(-1).trimStart().length, end);
  }

  /** Moves the selected lines one step in (1) or out (-1). */
  indent(direction) {
    const { value, selectionStart: from, selectionEnd: to } = this.field;
    const start = value.slice(0, from).lastIndexOf("\n") + 1;
    const end = `${value}\n`.indexOf("\n", Math.max(from, to - 1));
    const before = value.slice(start, end);
    const after = direction > 0 ? before.replace(/^/gm, INDENT) : before.replace(/^ {1,4}/gm, "");
    if (after === before) return;
    this.field.focus();
    this.field.setSelectionRange(start, end);
    this.#type(after);
    const caret = Math.max(start, from + after.length - before.length);
    if (from === to) this.field.setSelectionRange(caret, caret);
    else this.field.setSelectionRange(start, start + after.length);
  }

  #press(event) {
    const { key, shiftKey, ctrlKey, metaKey, altKey, isComposing } = event;
    if (isComposing || ctrlKey || metaKey || altKey || MODIFIERS.includes(key)) return;
    if (key !== "Tab") this.#takesTab = key !== "Escape";
    if (key === "Tab" && this.#takesTab) this.indent(shiftKey ? -1 : 1);
    else if (key === "Enter") this.#breakLine();
    else return;
    event.preventDefault();
  }

  #breakLine() {
    const line = this.text.slice(0, this.field.selectionStart).split("\n").at(-1);
    const opensABlock = /^[^#]*:\s*(#.*)?$/.test(line);
    this.#type(`\n${line.match(/^ */)[0]}${opensABlock ? INDENT : ""}`);
  }

  /** execCommand is deprecated, but nothing else leaves Undo working. */
  #type(text) {
    if (document.execCommand(text ? "insertText" : "delete", false, text)) return;
    this.field.setRangeText(text, this.field.selectionStart, this.field.selectionEnd, "end");
    this.field.dispatchEvent(new Event("input"));
  }

  #number() {
    const { gutter } = this;
    const count = this.text.split("\n").length;
    for (let number = gutter.children.length + 1; number <= count; number++)
      gutter.append(Object.assign(document.createElement("div"), { textContent: number }));
    for (const extra of [...gutter.children].slice(count)) extra.remove();
    this.mark();
    this.#alignGutter();
  }

  #alignGutter() {
    this.gutter.scrollTop = this.field.scrollTop;
  }
}
