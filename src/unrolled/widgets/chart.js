// Scales, and a line chart whose lines carry their own labels.

import { h, tone } from "./dom.js";
import { number, powerOfTen } from "./format.js";
import { clamp, mean, range } from "./numeric.js";
import { dot, figure, label, line } from "./svg.js";
import { textWidth } from "./text.js";

const FAR = 1e4; // pixels: where a value with no place on the scale, such as log 0, is sent

/** A function from values in [a, b] to pixels in [p, q], with `invert` for the way back. */
export function linear([a, b], [p, q]) {
  const span = b - a || 1;
  const scale = (value) => clamp(p + ((value - a) / span) * (q - p), -FAR, FAR);
  scale.invert = (pixel) => a + ((pixel - p) / (q - p)) * span;
  return scale;
}

function logarithmic(domain, pixels) {
  const inner = linear(domain.map(Math.log10), pixels);
  return (value) => inner(Math.log10(Math.max(value, 0)));
}

/** At most about `most` round numbers from a to b, at least `finest` apart. */
function ticks([a, b], most, finest = 0) {
  const rough = Math.max((b - a) / Math.max(most, 1), finest) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((k) => k * power >= rough * (1 - 1e-9));
  const first = Math.ceil(a / step - 1e-9);
  return range(Math.floor(b / step + 1e-9) - first + 1).map((i) => (first + i) * step);
}

function marks({ domain, log, exponents, whole, ticks: given, format }, most) {
  const power = (k) => (Number.isInteger(k) && Math.abs(k) > 1 ? powerOfTen(k) : number(10 ** k));
  const decades = log && ticks(domain.map(Math.log10), most, 1).map((k) => 10 ** k);
  const values = given ?? (decades || ticks(domain, most, exponents || whole ? 1 : 0));
  const usual = log ? (v) => power(Number(Math.log10(v).toFixed(9))) : exponents ? power : number;
  return values.map((value) => ({ value, text: (format ?? usual)(value) }));
}

/** Move heights apart until they are `gap` from each other, between top and bottom. */
function spread(heights, gap, top, bottom) {
  const order = range(heights.length).sort((i, j) => heights[i] - heights[j]);
  const moved = [...heights];
  let limit = top - gap;
  for (const i of order) limit = moved[i] = Math.max(moved[i], limit + gap);
  limit = bottom + gap;
  for (const i of order.reverse()) limit = moved[i] = Math.min(moved[i], limit - gap);
  return moved;
}

/** A series' `points` and `band`: the mean, lowest and highest of each `runs[i]`, at `x(i)`. */
export function overSeeds(runs, x) {
  return {
    points: runs.map((seeds, i) => [x(i), mean(seeds)]),
    band: runs.map((seeds, i) => [x(i), Math.min(...seeds), Math.max(...seeds)]),
  };
}

/** A label as one line, or as two if it would take a quarter of the chart's width. */
function wrapped(text, width) {
  const space = typeof text === "string" ? text.lastIndexOf(" ") : -1;
  if (space < 0 || textWidth(text) < width / 4) return [text];
  return [text.slice(0, space), text.slice(space + 1)];
}

const known = (point) => point.every((value) => value != null && !Number.isNaN(value));

/**
 * Each axis is `{ domain, label, whole, ticks, format }`. The y axis may be `log`, or `exponents`
 * if its values are already log₁₀, so that they may lie beyond what a float can hold.
 * Each series is `{ points: [[x, y]], band: [[x, low, high]], label, color, dash, width, dots }`.
 * `extra({ x, y, left, right, top, bottom })` draws on top, with the chart's scales.
 */
export function chart({ width, height, label: name, x: across, y: up, series }, extra) {
  const [top, bottom] = [30, height - 42];
  const named = series
    .filter((each) => each.label && each.points.some(known))
    .flatMap((each) => wrapped(each.label, width).map((text) => ({ ...each, label: text })));
  const yMarks = marks(up, (bottom - top) / 30);
  const left = Math.ceil(10 + Math.max(12, ...yMarks.map(({ text }) => textWidth(text, 12))));
  const right = width - Math.ceil(9 + Math.max(9, ...named.map((each) => textWidth(each.label))));
  const x = linear(across.domain, [left, right]);
  const y = (up.log ? logarithmic : linear)(up.domain, [bottom, top]);
  const at = (a, b) => `${x(a).toFixed(1)},${y(b).toFixed(1)}`;
  const small = { color: "muted", size: 12 };
  const rule = (from, to, color, weight = 1) => line([from, to], { color, width: weight });

  const axes = [
    yMarks.map(({ value, text }) => [
      rule([left, y(value)], [right, y(value)], "line", 0.5),
      label(left - 7, y(value), text, { ...small, anchor: "end" }),
    ]),
    marks(across, (right - left) / 48).map(({ value, text }) => [
      rule([x(value), bottom], [x(value), bottom + 4], "muted"),
      label(x(value), bottom + 14, text, small),
    ]),
    rule([left, bottom], [right, bottom], "muted"),
    label(0, 9, up.label, { anchor: "start", color: "muted" }),
    label((left + right) / 2, height - 9, across.label, { color: "muted" }),
  ];
  const bands = series.map(({ band, color }) => {
    const rows = band?.filter(known) ?? [];
    const edge = [
      ...rows.map(([a, low]) => at(a, low)),
      ...rows.map(([a, , high]) => at(a, high)).reverse(),
    ];
    const props = { class: "ur-box", style: tone(color), "fill-opacity": 0.16 };
    return rows.length > 0 && h("path", { d: `M${edge.join("L")}Z`, ...props });
  });
  const lines = series.map(({ points, dots, color, ...look }) => {
    const pen = (i) => (i > 0 && known(points[i - 1]) ? "L" : "M"); // a gap lifts the pen
    const d = points.map((point, i) => (known(point) ? pen(i) + at(...point) : "")).join("");
    return [
      line(d, { width: 2, color, ...look }),
      dots && points.filter(known).map(([a, b]) => dot(x(a), y(b), { r: 3, color })),
    ];
  });
  // An inner <svg> clips whatever leaves the axes.
  const view = { x: left - 4, y: top - 4, width: right - left + 8, height: bottom - top + 8 };
  const plot = h("svg", { ...view, viewBox: Object.values(view).join(" ") }, bands, lines);
  const ends = spread(
    named.map(({ points }) => y(points.findLast(known)[1])),
    16,
    top,
    bottom,
  );
  const labels = named.map(({ label: text, color }, i) =>
    label(right + 7, ends[i], text, { anchor: "start", color }),
  );
  const added = extra?.({ x, y, left, right, top, bottom });
  return figure({ width, height, label: name }, axes, plot, labels, added);
}
