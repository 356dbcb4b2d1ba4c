// What a reader has written for one exercise, and how it was marked. draft.js keeps both.

import { draftOf } from "./draft.js";

const WORST_FIRST = ["wrong", "unreadable", "unfinished", "right"];

/** `lines` has a `{box, draft, text, response}` for each box. A `recalled` response has no detail. */
export function sheetOf(label, boxes, { redraw, signal }) {
  function takeUp(line) {
    const { text, verdict } = line.draft;
    const response =
      text.trim() && WORST_FIRST.includes(verdict) ? { verdict, recalled: true } : null;
    return Object.assign(line, { text, response, understood: [] });
  }

  const lines = boxes.map((box) => {
    function onChange() {
      takeUp(line);
      redraw();
    }
    const line = { box, draft: draftOf(label, box, { onChange, signal }) };
    return takeUp(line);
  });

  const written = () => lines.filter(({ text }) => text.trim());

  /** That of the whole exercise, or "" until all that is written has been checked. */
  function verdict() {
    if (written().length === 0 || written().some(({ response }) => !response)) return "";
    const words = lines.map(({ response }) => response?.verdict || "unfinished");
    return WORST_FIRST.find((word) => words.includes(word));
  }

  function write(line, text) {
    Object.assign(line, { text, response: null });
    line.draft.type(text);
  }

  function mark(line, response) {
    line.response = response;
    line.draft.mark(response.verdict, { verdict: verdict() || undefined });
  }

  return { lines, written, verdict, write, mark };
}
