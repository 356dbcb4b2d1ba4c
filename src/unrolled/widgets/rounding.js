// The page's copy of the rule in exercises/numbers.py, by which a typed number is marked.
// Both are tested on tests/exercises/numbers.json.

import { parse } from "./format.js";

/** The rule, for the reader. */
export const ROUNDING = "Give it exactly, or to at least three significant figures.";

const ONE_COMMA = /(^|[^\d,])\d+,\d{3}(?![\d,.])/;

function marginOf(value) {
  if (value === 0) return 1e-12;
  const half = 0.500001 * 10 ** (Math.floor(Math.log10(Math.abs(value)) + 1e-12) - 2);
  return Number.isInteger(value) ? Math.min(half, 0.49) : half;
}

/** "right", "rough", "wrong" or "unreadable". A quiz's question may set its own `margin`. */
export function markNumber(text, value, margin) {
  const x = parse(text);
  if (x === null) return "unreadable";
  if (Math.abs(x - value) <= (margin ?? marginOf(value))) return "right";
  if (Math.abs(value) < 1000 && ONE_COMMA.test(text)) return "unreadable";
  const eitherWay = [1 - 1e-9, 1 + 1e-9].map((nudge) => Number((value * nudge).toPrecision(2)));
  return eitherWay.includes(x) ? "rough" : "wrong";
}
