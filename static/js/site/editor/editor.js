// The editor of gpt.py and of the exercises. Its code goes to the worker, and nowhere else.

import { recall, remember } from "../../state/storage.js";
import { lang, say } from "../../words.js";
import { keptProgram } from "../kept-program.js";
import { runtime } from "../runtime.js";
import { CodeField } from "./code-field.js";

const editor = document.querySelector(".editor");
const find = (selector) => editor.querySelector(selector);
const { exercise, line: gapLine } = editor.dataset;
const [field, outcome] = [find("textarea"), find(".outcome")];
const code = new CodeField(field, find(".gutter"));
const here = exercise ? `exercises/${exercise}/` : "code/";
const DRAFT = `draft ${new URL(here, document.baseURI).pathname}`;
let isWorking = false;

function openDraft() {
  code.text = recall(DRAFT, "localStorage") || field.defaultValue;
}

/** An untouched file is not kept, so that a newer export's takes its place. */
function keepDraft() {
  const draft = code.text === field.defaultValue ? "" : code.text;
  remember(DRAFT, draft, "localStorage");
  find(".unkept").hidden = (recall(DRAFT, "localStorage") ?? "") === draft;
}

function setWorking(value) {
  isWorking = value;
  find('[data-editor="stop"]').disabled = !value;
  if (!value && editor.querySelector(":disabled:focus")) find(".first").focus();
}

/** `onGood` runs before the worker is asked anything else. */
async function submit(path, onGood) {
  if (isWorking) return;
  setWorking(true);
  code.mark();
  outcome.textContent = say("working");
  const { text } = code;
  const query = new URLSearchParams({ lang, exercise });
  const reply = await runtime.tryCode(`${path}?${query}`, text, () => onGood?.(text));
  if (reply.html) outcome.innerHTML = reply.html;
  else if (runtime.state === "failed") outcome.textContent = say("not-run");
  else outcome.textContent = reply.detail ?? say(reply.ended ?? "python-error");
  if (text === code.text) code.mark(reply.line, "warning");
  setWorking(false);
}

const actions = {
  check: () => submit("api/program/check"),
  run: () => submit("api/program/run", (text) => keptProgram.keep(text, here)),
  stop: () => runtime.stop(),
  indent: () => code.indent(1),
  outdent: () => code.indent(-1),
  go({ line }) {
    field.focus();
    code.select(line);
    code.mark(line, "warning");
  },
  download() {
    const href = URL.createObjectURL(new Blob([code.text], { type: "text/x-python" }));
    const download = `my_${exercise.replaceAll("-", "_") || "gpt"}.py`;
    Object.assign(document.createElement("a"), { href, download }).click();
  },
  reset() {
    if (code.text !== field.defaultValue && !confirm(say("discard"))) return;
    if (isWorking) runtime.stop();
    if (keptProgram.editor === here) keptProgram.forget();
    code.text = field.defaultValue;
    outcome.replaceChildren();
    keepDraft();
    showGap();
  },
};

function showGap() {
  if (!exercise) return;
  code.mark(gapLine);
  if (code.text === field.defaultValue) code.select(gapLine);
}

editor.addEventListener("click", ({ target }) => {
  const { dataset } = target.closest("[data-editor]") ?? {};
  actions[dataset?.editor]?.(dataset);
});
field.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) find(".first").click();
});
field.addEventListener("input", keepDraft);
// Or the next key here would undo what another window has written.
addEventListener("storage", ({ key }) => key === DRAFT && openDraft());
openDraft();
showGap();
