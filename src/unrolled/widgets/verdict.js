// The parts of a widget that checks what a reader types. They are styled by verdict.css.

import { fullNote, VERBATIM } from "./controls.js";
import { h } from "./dom.js";
import { typeset } from "./typeset.js";

const HEADINGS = {
  right: "✓ Right.",
  wrong: "✗ Not quite.",
  unfinished: "Not finished.",
  unreadable: "Not understood.",
};

const LONGEST = 10_000; // characters in a box, as in checks/notation/source.py

// A value, such as "W = [0, 1; 1, 0],", is not broken across lines if it fits on one.
const VALUE = /((?:[^\s=]{1,20} = )?\[[^[\]\n]*\]\S*|[^\s=]{1,20} = \S+)/;
const valuesWhole = (text) =>
  text.split(VALUE).map((part, i) => (i % 2 ? h("span", {}, part) : part));

function readAs(understood) {
  const lines = understood.map((line) => h("div", {}, typeset([line])));
  const scrolls = { "data-scrolls": "", tabindex: 0, role: "group", "aria-label": "Read as" };
  return h(
    "div",
    { class: "ur-read" },
    h("span", { class: "ur-label" }, "Read as"),
    h("div", scrolls, lines),
  );
}

/**
 * What `response_of` gives: the slip, the formula as understood, and the counterexample.
 * `words`, which may be marked up, stand in for a message that the page itself composes.
 */
export function verdict(response) {
  const { verdict: kind, message = "", slip, understood = [], words } = response ?? {};
  const lines = message.split("\n");
  const hasEvidence = kind === "right" || (kind === "wrong" && (slip || understood.length > 0));
  const named = slip && lines.length > 1; // then the last line is the slip's sentence
  const lead = named ? lines.pop() : hasEvidence ? "" : lines.splice(0).join("\n");
  const evidence = lines.join("\n");
  return h(
    "div",
    { class: "ur-verdict", role: "status", "data-kind": kind || null },
    (kind || lead) && [
      h("div", { class: "ur-said" }, kind && h("b", {}, `${HEADINGS[kind]} `), lead, words),
      understood.length > 0 && readAs(understood),
      evidence && h("div", { class: "ur-said ur-evidence" }, valuesWhole(evidence)),
    ],
  );
}

/** What to say while Python works. `progress` is the last that `onProgress` heard. */
export function waiting(progress, busy) {
  const loading = progress?.stage === "loading";
  return h(
    "span",
    { class: "ur-label ur-waiting", role: "status" },
    loading ? "Starting Python…" : busy && "Checking…",
    loading && h("progress", { value: progress.share, "aria-label": "Starting Python" }),
  );
}

/** Why `ask` gave no verdict. Without Python, it offers the page's notebook. */
export function trouble(error, so = "nothing was checked") {
  if (!error) return null;
  const notebook = document.querySelector(".btn-download-notebook-button")?.href; // the theme's
  const words =
    error.name === "NoPython"
      ? [
          `Python could not start in this browser, so ${so}. You can answer in `,
          notebook
            ? h("a", { href: notebook, download: "" }, "this page’s notebook")
            : "this page’s notebook",
          " instead.",
        ]
      : `${so[0].toUpperCase()}${so.slice(1)}. ${error.message}`;
  return h("div", { class: "ur-verdict ur-said", role: "alert" }, words);
}

/** Put `text` at the caret, or with `after` round the selection. What it `replaces` goes first. */
function insert(box, { text: before, after = "", replaces = [] }) {
  const { selectionStart, selectionEnd: end, value } = box;
  const back = replaces.find((old) => value.slice(0, selectionStart).endsWith(old))?.length ?? 0;
  const start = selectionStart - back;
  const inner = after ? value.slice(selectionStart, end) : "";
  // A name must not run into the one before it: W_h and x are not W_hx.
  const gap = /[^\s([{/_^∂]$/.test(value.slice(0, start)) && /^[\p{Ll}\p{Lu}∂\\]/u.test(before);
  const head = (gap ? " " : "") + before + inner;
  if (value.length - (end - start) + (head + after).length > box.maxLength) return;
  box.setRangeText(head + after, start, end);
  const caret = start + head.length + (inner ? after.length : 0);
  box.setSelectionRange(caret, caret);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

function key(symbol) {
  const { text, shown, name } = symbol;
  const props = {
    type: "button",
    "aria-label": `Insert ${name ?? text}`,
    onmousedown: (event) => event.preventDefault(), // the box keeps the focus, and a phone its keys
    onclick({ currentTarget, detail: clicks }) {
      const box = currentTarget.closest(".ur-formula-box").querySelector("textarea");
      if (clicks > 0) box.focus({ preventScroll: true }); // from a keyboard, stay among the buttons
      insert(box, symbol);
    },
  };
  return h("button", props, shown ? typeset(shown) : text);
}

/**
 * A copy of a box's text, to lie behind it with one place marked. A selection would show only
 * while the box had the focus, and the next key would delete it.
 */
function marked(text, { start, end }) {
  const characters = [...`${text}\n`]; // as Python counts them; the break keeps an empty last line
  const part = (from, to) => characters.slice(from, to).join("");
  function onanimationstart({ target: mark }) {
    const copy = mark.parentElement;
    const box = copy.nextElementSibling;
    const top = mark.offsetTop - box.scrollTop;
    if (top < 0 || top > box.clientHeight - 24) box.scrollTop += top - box.clientHeight / 3;
    copy.scrollTop = box.scrollTop;
  }
  const mark = h("mark", { onanimationstart }, part(start, end));
  return h("div", { inert: "" }, part(0, start), mark, part(end));
}

/**
 * A box for formulas. Enter calls `onCheck`, if there is one, and Shift+Enter starts a new line.
 * `label` is shown and `name` is spoken. `understood` is the preview, as `preview_of` gives it.
 * `symbols` holds rows of buttons, each `{text, after?, replaces?, shown?, name?}`: see keypad.py.
 * `place` is the `{start, end}` of a fault in `text`, as `response_of` gives it.
 */
export function formulaBox({ label, name, text, onInput, onCheck, onFocus, ...rest }) {
  const { understood = [], symbols = [], placeholder, longest = LONGEST, trait, place } = rest;
  const box = h("textarea", {
    ...VERBATIM,
    type: null,
    value: text,
    rows: text.split("\n").length,
    maxlength: longest,
    placeholder,
    enterkeyhint: onCheck && "go",
    "aria-label": name,
    "aria-invalid": place ? "true" : null,
    oninput: ({ target }) => onInput(target.value),
    onscroll: ({ target }) => target.previousElementSibling?.scrollTo(0, target.scrollTop),
    onfocus: () => onFocus?.(),
    onkeydown(event) {
      if (!onCheck || event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      // JupyterLab takes Shift+Enter's own effect away.
      if (event.shiftKey) insert(event.target, { text: "\n" });
      else onCheck();
    },
  });
  const field = h("div", { class: "ur-field" }, text && place && marked(text, place), box);
  const keys = symbols.map((row) => h("div", {}, row.map(key)));
  return h(
    "div",
    { class: "ur-formula-box", "data-trait": trait },
    h("label", { class: "ur-line" }, label && h("span", { class: "ur-asked-left" }, label), field),
    fullNote(text, longest),
    keys.length > 0 && h("div", { class: "ur-keys", role: "group", "aria-label": "Symbols" }, keys),
    understood.length > 0 && readAs(understood), // last, so that no button moves under a finger
  );
}
