import { chart } from "../../widgets/chart.js";
import { choice, numbers, row, slider, toggle } from "../../widgets/controls.js";
import { h, tone } from "../../widgets/dom.js";
import { checkable, fromLog10, number, power } from "../../widgets/format.js";
import { clamp, range } from "../../widgets/numeric.js";
import { box, dot, figure, label, line } from "../../widgets/svg.js";
import { math, say, strong } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";
import { product } from "./widget_product.js";

const PATH_STEPS = 20;
const SHADES = 6;
// The axis moves in jumps. The last is past the 38,000 decades that full saturation can lose.
const DECADES = [1, 10, 100, 1e3, 1e4].flatMap((ten) => [2, 4, 6, 8, 12, 16].map((k) => k * ten));
const MATRICES = { random: "Random", orthogonal: "Orthogonal", halves: "All 0.5", editable: "2×2" };

export const compute = (state) => product(state, PATH_STEPS);

/** The chart, and the edges of its axes, for the strip to line up with. */
function curve({ steps, matrix }, { sizes, rate }, width, height) {
  const gone = sizes.indexOf(-Infinity);
  // Each end of the axis fits the data, with a little room for the slider to swing the line.
  const room = matrix === "random" || matrix === "orthogonal" ? Math.min(8, 0.16 * steps) : 0;
  const finite = sizes.filter(Number.isFinite);
  const [fall, climb] = [-Math.min(...finite), Math.max(...finite)];
  const fit = (needed, other) => DECADES.find((each) => each >= Math.max(room, needed, other / 4));
  const [low, high] = [-fit(fall, climb), fit(climb, fall)];
  const onChart = (size) => Math.max(size, 1.1 * low);
  const bound = Math.max(rate, 10 * low);
  const leaves = Math.min(steps, (bound < 0 ? -low : high) / Math.abs(bound));
  const points = sizes.map((size, k) => [k, onChart(size)]);
  const band = points.map(([k, size]) => [k, 0, size]);
  const series = [
    {
      points: [
        [0, 0],
        [leaves, leaves * bound],
      ],
      color: "muted",
      dash: true,
      width: 1.5,
    },
    { points, band, color: "gradient", width: 3 },
  ];
  const x = { domain: [0, steps], whole: true, label: "steps back from the loss" };
  const size = width < 300 ? "size" : "gradient size";
  const y = {
    domain: [low, high],
    exponents: true,
    label: width < 360 ? size : `${size} (log scale)`,
  };
  const name = "The norm of the product of Jacobians against distance, beside its upper bound";
  let edges;
  const picture = chart({ width, height, label: name, x, y, series }, (axes) => {
    const { left, right, top, bottom } = axes;
    edges = { left, right };
    const end = gone < 0 ? steps : gone;
    const [last, middle] = [axes.y(Math.max(sizes[end], low)), axes.y(0)];
    const text = gone < 0 ? fromLog10(sizes[end], 2) : "exactly 0";
    // The corners on the left are taken by the two notes.
    // A falling line comes from above, so the label clears it over the label's whole width.
    const before = Math.max(0, Math.round(end - (85 * steps) / (right - left)));
    const rise = clamp(last - axes.y(Math.max(sizes[before], low)), 0, 40);
    const lift = end < steps && last > bottom - 20 ? -36 : -Math.max(20, rise + 12);
    const beside = last < top + 28 ? 40 : last < middle || last > bottom - 30 ? lift : 20;
    const place = { anchor: end < steps / 2 ? "start" : "end", size: 15, halo: true };
    return [
      line(
        [
          [left, middle],
          [right, middle],
        ],
        { color: "ink", width: 1 },
      ),
      label(left + 8, top + 13, "↑ explodes", { anchor: "start", color: "muted", halo: true }),
      label(left + 8, bottom - 13, "↓ vanishes", { anchor: "start", color: "muted", halo: true }),
      line(
        [
          [right - 108, 9],
          [right - 88, 9],
        ],
        { color: "muted", dash: true },
      ),
      label(right, 9, "upper bound", { anchor: "end", color: "muted" }),
      dot(axes.x(end), last, { r: 5, color: "gradient" }),
      label(axes.x(end), last + beside, strong(text, "gradient"), place),
    ];
  });
  return { picture, edges };
}

/** One row a unit. A long run is averaged into at most 128 columns, drawn as one path a shade. */
function strip({ steps }, { saturation, units }, { left, right }, width) {
  const [columns, tall] = [Math.min(steps, 128), 32 / units];
  const pitch = (right - left) / columns;
  const paths = range(SHADES + 1).map(() => "");
  for (let column = 0; column < columns; column++) {
    const [from, to] = [column, column + 1].map((edge) => Math.floor((edge * steps) / columns));
    for (let i = 0; i < units; i++) {
      let total = 0;
      for (let k = from; k < to; k++) total += saturation[k * units + i];
      paths[Math.round((SHADES * total) / (to - from))] += `M${column} ${i}h1v1h-1z`;
    }
  }
  const transform = `translate(${left} 0) scale(${pitch} ${tall})`;
  const shade = (d, level) => h("path", { d, class: "ur-box", "fill-opacity": level / SHADES });
  return figure(
    { width, height: 52, label: "How saturated each unit is at each step" },
    h("g", { transform, style: tone("state") }, paths.map(shade)),
    box(left, 0, right - left, 32, { color: "line", fill: 0, outline: true, radius: 0 }),
    paths.slice(1).join("") === "" &&
      label((left + right) / 2, 16, "no unit is saturated", { color: "muted" }),
    label(
      right,
      45,
      width < 300 ? "A row a unit. Solid is saturated." : "One row a unit. Solid means saturated.",
      { anchor: "end", color: "muted" },
    ),
  );
}

/** Where the gradient [1, 0] goes in its first steps back. */
function plane({ path }) {
  const [width, middle] = [250, 92];
  const unit = 80 / Math.max(...path.map((point) => Math.hypot(...point)));
  const at = ([a, b]) => [width / 2 + unit * a, middle - unit * b];
  const [[x, y], [firstX]] = [at([0, 0]), at(path[0])];
  const faint = { color: "line", width: 1 };
  return figure(
    { width, height: 218, label: "The path of a gradient vector in the plane" },
    line(
      [
        [x - 88, y],
        [x + 88, y],
      ],
      faint,
    ),
    line(
      [
        [x, y - 88],
        [x, y + 88],
      ],
      faint,
    ),
    h("circle", { cx: x, cy: y, r: unit, class: "ur-stroke", style: tone("muted") }),
    line(path.map(at), { color: "gradient", width: 1 }),
    path.map((point) => dot(...at(point), { r: 2.5, color: "gradient" })),
    dot(firstX, y, { color: "gradient", hollow: true }),
    label(x, 193, `The gradient [1, 0], for ${path.length - 1} steps back.`, { color: "muted" }),
    label(x, 210, "The circle is length 1.", { color: "muted" }),
  );
}

/** Why the line goes as it does: what the weights do to the gradient, and what the slopes do. */
function reason({ activation, matrix }, { rate, steepest, meanSlope }) {
  if (activation === "none") return "With no activation the factor tends to the spectral radius.";
  if (rate < 0) return "The bound is below 1, so every step must shrink it.";
  const slopes = `Each step also multiplies by the activation’s slopes, which average ${number(meanSlope, 2)} here.`;
  const wandering = meanSlope < steepest / 2 && (matrix === "random" || matrix === "orthogonal");
  return wandering
    ? `${slopes} They depend on where the state goes, so a slightly different scale can flip the verdict.`
    : slopes;
}

function sentence(state, result) {
  const [{ steps }, { sizes, rate }] = [state, result];
  const gone = sizes.indexOf(-Infinity);
  if (gone >= 0) return `From distance ${gone} on, the product is exactly zero. Nothing gets back.`;
  const [last, peak] = [sizes[steps], Math.max(...sizes)];
  const [verdict, rule] =
    last < -1
      ? ["vanishes", "below 0.1"]
      : last > 1
        ? ["explodes", "above 10"]
        : ["survives", "between 0.1 and 10"];
  const hump = peak > 0.5 && peak > last + 0.5;
  const [arrives, each] = [fromLog10(last, 2), 10 ** (last / steps)];
  const factor = checkable([each], (x) => fromLog10(steps * Math.log10(x), 2))(each);
  return [
    [
      strong(`It ${verdict}. `),
      `A gradient of size 1, sent ${steps} steps back, arrives with size at most `,
    ],
    [strong(arrives, "gradient"), `, which is ${rule}. `],
    hump
      ? `On the way it rises to ${fromLog10(peak)}, at distance ${sizes.indexOf(peak)}. `
      : `That is a factor of ${factor} a step (${power(factor, steps)} = ${arrives}), against a bound of ${fromLog10(rate)}. `,
    reason(state, result),
  ];
}

const measures = ({ norm, radius }) =>
  h(
    "div",
    { class: "ur-label" },
    [math("W_h", "weight"), " has spectral norm ", strong(number(norm), "ink")],
    [" and spectral radius ", strong(number(radius), "ink"), "."],
  );

function moreControls(state, bind) {
  const edit = (name, trait, color) => numbers(name, bind(trait), { color, cell: [66, 30] });
  const run = row(
    slider("Input strength", bind("input_strength"), { step: 0.05, color: "input" }),
    choice("Activation", bind("activation")),
  );
  const entries = state.matrix === "editable" && [
    edit("Entries, unscaled", "entries", "weight"),
    h(
      "div",
      { class: "ur-control" },
      edit(["First state ", math("h_0")], "start", "state"),
      edit(["Bias ", math("b_h")], "bias", "weight"),
    ),
  ];
  return [run, entries && row(entries)];
}

export default widget(({ state, bind, width, narrow }) => {
  const result = compute(state);
  const { picture, edges } = curve(state, result, width, narrow && state.more ? 230 : 290);
  const scale = { log: true, step: 0.01, color: "weight", format: (x) => `× ${number(x)}` };
  const said = h("div", {}, say(sentence(state, result)), measures(result));
  const [run, entries] = state.more ? moreControls(state, bind) : [];
  const path = entries && plane(result);
  // On a phone the controls come before the words, so that each shares a screen with the chart.
  return [
    row(
      slider("Weight scale", bind("scale"), scale),
      slider("Steps", bind("steps"), { log: true, step: 0.004 }),
      toggle("More controls", bind("more")),
      state.more && choice("Matrix", bind("matrix"), { labels: MATRICES }),
    ),
    picture,
    state.more && strip(state, result, edges, width),
    narrow ? [entries, run, said, path] : [said, run, entries && row(entries, path)],
  ];
});
