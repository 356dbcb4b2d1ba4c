// The one rule by which a typed number is marked.

/** The rule, for the reader. */
export const ROUNDING = "Give it exactly, or to at least three significant figures.";

/** Whether `x` is `value` to three significant figures. A whole number is not to be rounded. */
export function agrees(x, value) {
  const half = 0.500001 * 10 ** (Math.floor(Math.log10(Math.abs(value)) + 1e-12) - 2);
  return Math.abs(x - value) <= (Number.isInteger(value) ? Math.min(half, 0.49) : half);
}

/** Whether the comma of a text such as "1,386" may be a decimal point, given the `value` asked for. */
export function doubtful(text, value) {
  return Math.abs(value) < 1000 && /(^|[^\d,])\d+,\d{3}(?![\d,.])/.test(text);
}

/** Whether `x` is `value` rounded too far, to two figures: not yet right, but no mistake. */
export function rough(x, value) {
  return !agrees(x, value) && x === Number(value.toPrecision(2));
}
