// Numbers as a book prints them, and as a reader types them.

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const minus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const unprintable = (x) => (x === Infinity ? "∞" : x === -Infinity ? "−∞" : "–");

const raised = (exponent) =>
  String(exponent)
    .replace("-", "⁻")
    .replace(/\d/g, (digit) => RAISED[digit]);

/** 10⁻³ */
export function powerOfTen(exponent) {
  return `10${raised(exponent)}`;
}

/** A printed number to a whole power, in brackets if it needs them: 0.97⁴⁰. */
export function power(base, exponent) {
  return (/^[\d.]+$/.test(base) ? base : `(${base})`) + raised(exponent);
}

/** Exactly `places` decimals, for columns: −0.40. */
export function fixed(x, places = 2) {
  if (!Number.isFinite(x)) return unprintable(x);
  return Math.abs(x) >= 1e6 ? number(x) : minus(x.toFixed(places));
}

/** At most `places` decimals, for hand-sized numbers: −0.4, 3. */
export function short(x, places = 2) {
  return fixed(x, places)
    .replace(/(\.\d*?)0+$/, "$1")
    .replace(/\.$/, "");
}

/** Like `fixed`, with a plus sign too: +0.40. */
export function signed(x, places = 2) {
  const text = fixed(x, places);
  return x > 0 && /[1-9]/.test(text) ? `+${text}` : text;
}

/** `digits` significant figures at any size: 0.00515, 3325, 3.5×10⁻¹⁵. */
export function number(x, digits = 3) {
  if (!Number.isFinite(x)) return unprintable(x);
  const size = Math.abs(x);
  if (size !== 0 && (size < 1e-4 || size >= 1e6)) {
    return (x < 0 ? "−" : "") + fromLog10(Math.log10(size), digits);
  }
  return minus(String(size >= 10 ** digits ? Math.round(x) : Number(x.toPrecision(digits))));
}

/**
 * The format for the `operands` of a sum that a reader may check by hand. `work` takes them and
 * gives the result as printed. They get the fewest figures, from three, that print the same result.
 */
export function checkable(operands, work) {
  const result = work(...operands);
  const rounded = (digits) => operands.map((x) => Number(x.toPrecision(digits)));
  let digits = 3;
  while (digits < 12 && work(...rounded(digits)) !== result) digits++;
  return (x) => number(Number(x.toPrecision(digits)), digits);
}

/** The number with this logarithm, even one that no float can hold: 2.5×10⁻⁴⁰⁰. */
export function fromLog10(log, digits = 3) {
  if (!Number.isFinite(log)) return log === -Infinity ? "0" : unprintable(log);
  if (log > -3.9 && log < 5.9) return number(10 ** log, digits);
  const [mantissa, carry] = (10 ** (log - Math.floor(log))).toExponential(digits - 1).split("e");
  const ten = powerOfTen(Math.floor(log) + Number(carry));
  return Number(mantissa) === 1 ? ten : `${Number(mantissa)}×${ten}`;
}

/** A number as a factor of a product, in brackets if it is negative: (−0.5). */
export function factor(x, format = number) {
  return x < 0 ? `(${format(x)})` : format(x);
}

/** A share of 1 as a percentage: 13%. */
export function percent(share) {
  return Number.isFinite(share) ? `${fixed(100 * share, 0)}%` : unprintable(share);
}

/** [2, −1, 3] */
export function vector(values, format = short) {
  return `[${values.map((x) => format(x)).join(",\u00a0")}]`;
}

/** A text with the curly quotes of a phone or a word processor made straight. */
export function straight(text) {
  return text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/** "1 row", "3 rows" */
export function count(n, noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** Read −0.5, 3/4, 1e-3, 2×10^-3, 1,000 or 50%. Anything else gives null. */
export function parse(text) {
  const tidy = text
    .trim()
    .replace(/[−–]/g, "-")
    .replace(/\s*[×x*]\s*10\s*(?:\^|\*\*)\s*([+-]?\d+)/g, "e$1")
    .replace(/^([+-])\s+/, "$1");
  const parts = tidy.replace(/\s*%$/, "").split(/\s*\/\s*/);
  const decimal = /^[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
  if (parts.length > 2 || !parts.every((part) => decimal.test(part))) return null;
  const [top, bottom = 1] = parts.map((part) => Number(part.replaceAll(",", "")));
  const value = top / bottom / (tidy.endsWith("%") ? 100 : 1);
  return Number.isFinite(value) ? value : null;
}
