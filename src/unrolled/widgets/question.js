// One question: how it is marked, remembered and drawn.

import { VERBATIM } from "./controls.js";
import { h } from "./dom.js";
import { draftOf } from "./draft.js";
import { parse } from "./format.js";
import { recall } from "./progress.js";
import { markNumber, ROUNDING } from "./rounding.js";
import { typeset } from "./typeset.js";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LONGEST = 40; // as in quiz.py
const VERDICTS = { right: "✓ Right. ", wrong: "✗ Not quite. ", unfinished: "Nearly. " };
const UNREAD = "That cannot be read as one number. Write it like −0.25, 3/4 or 1e-3.";
const BLANK = { verdict: "blank", why: ["Type a number first, then press Check."] };

const rule = ({ tolerance }) =>
  tolerance ? `Give it to within ${tolerance}.` : tolerance === 0 ? "Give it exactly." : ROUNDING;

/** The verdict on an answer and the reason for it, or null if there is no answer yet. */
export function mark(question, answer) {
  const { options, values, hint } = question;
  if (!answer) return null;
  const judge = ({ right, why }) => ({ verdict: right ? "right" : "wrong", why });
  if (options) {
    const option = options.find((_, i) => LETTERS[i] === answer);
    return option ? judge(option) : null;
  }
  const marks = values.map(({ value, margin }) => markNumber(answer, value, margin));
  if (marks.includes("right")) return judge(values[marks.indexOf("right")]);
  if (marks[0] === "unreadable") return { verdict: "unread", why: [UNREAD] };
  if (marks[0] === "rough") {
    return { verdict: "unfinished", why: ["That is rounded too far. Keep more digits."] };
  }
  const [{ value, margin }] = values;
  const close = Math.abs(parse(answer) - value) <= 8 * (margin ?? 0.005 * Math.abs(value));
  return { verdict: "wrong", why: close ? ["If you rounded, keep more digits. ", ...hint] : hint };
}

/** The draft of a question's `box`. A choice is not typed, so it is never set aside. */
export function draftFor({ key, options = [] }, { once, redraw, signal }, box = "answer") {
  const stock = ["", ...options.map(({ name }) => name)];
  return once(`${key} ${box}`, () => draftOf(key, box, { stock, onChange: redraw, signal }));
}

/**
 * Remember a checked answer: a choice by its text, since its letter may change. A question that is
 * got wrong before it is got right is also marked for the review page.
 */
export function keep(question, answer, draft) {
  const text = question.options?.[LETTERS.indexOf(answer)].name ?? answer;
  if (text !== draft.text) draft.type(text);
  const found = mark(question, answer).verdict;
  const verdict = found === "unread" ? "unreadable" : found;
  const missed = verdict === "wrong" && recall(question.key)?.verdict !== "right";
  draft.mark(verdict, {
    verdicts: missed ? { review: "wrong" } : {},
    verdict: ["right", "wrong"].includes(verdict) ? verdict : undefined,
  });
}

/** The checked answer that is remembered, as `Quiz.answers` holds it. */
export function kept({ key, options }) {
  const entry = recall(key);
  if (!entry) return undefined;
  const text = (entry.verdicts.answer && entry.drafts.answer) || "";
  return options ? (LETTERS[options.findIndex(({ name }) => name === text)] ?? "") : text;
}

function optionButtons({ options }, { answer, give }) {
  const buttons = options.map(({ text }, i) =>
    h(
      "button",
      { type: "button", "aria-pressed": answer === LETTERS[i], onclick: () => give(LETTERS[i]) },
      h("span", { class: "ur-letter" }, LETTERS[i]),
      h("span", {}, typeset(text)),
    ),
  );
  return h("div", { class: "ur-options" }, buttons);
}

function numberForm(question, { name, answer, draft, give, type }, blank) {
  const onsubmit = (event) => {
    event.preventDefault();
    const text = event.currentTarget.elements[0].value.trim();
    blank.set(!text);
    if (text) give(text);
  };
  const oninput = ({ target }) => {
    type(target.value);
    if (blank.value) blank.set(false);
  };
  const input = h("input", {
    ...VERBATIM, // the full keyboard, which has the minus sign and the slash
    value: answer || draft,
    maxlength: LONGEST,
    placeholder: "A number",
    enterkeyhint: "go",
    "aria-label": `Answer to ${name.toLowerCase()}`,
    oninput,
  });
  return h(
    "form",
    { class: "ur-inline", onsubmit },
    input,
    h("button", { type: "submit" }, "Check"),
    h("span", { class: "ur-label" }, rule(question)),
  );
}

/**
 * One question. `reply` has its `name` for a screen reader, a `lead` to go before the prompt, the
 * checked `answer` and the unchecked `draft`, and `give(answer)` and `type(draft)` to change them.
 * It may have a list of `earlier` work.
 */
export function questionView(question, reply, local) {
  const blank = local(`blank ${reply.name}`, false);
  const { verdict, why } = mark(question, reply.answer) ?? (blank.value ? BLANK : {});
  return h(
    "div",
    { class: "ur-question", role: "group", "aria-label": reply.name, "data-verdict": verdict },
    h("div", { class: "ur-prompt" }, reply.lead, typeset(question.prompt)),
    question.options ? optionButtons(question, reply) : numberForm(question, reply, blank),
    h(
      "div",
      { class: "ur-feedback", role: "status" },
      verdict && [h("b", {}, VERDICTS[verdict]), h("span", {}, typeset(why))],
    ),
    reply.earlier,
  );
}
