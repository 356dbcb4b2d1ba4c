import { chart } from "../../widgets/chart.js";
import { choice, row, slider, toggle } from "../../widgets/controls.js";
import { h } from "../../widgets/dom.js";
import { number } from "../../widgets/format.js";
import { transpose } from "../../widgets/numeric.js";
import { dot, label, line } from "../../widgets/svg.js";
import { list, MODELS, say, strong } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const [FLOOR, CEILING] = [1e-9, 10];
const LAST = 127;
const ACROSS = { domain: [0, LAST], label: "characters back" };
const UP = { domain: [FLOOR, CEILING], log: true, label: "gradient, as a share of the nearest" };

/** The first distance below the threshold, or null if there is none. */
function reachAt(curve, threshold) {
  const distance = curve.findIndex((size) => size < threshold);
  return distance < 0 ? null : distance;
}

export function compute(state) {
  const { runs, stage, forget_bias: wanted, threshold } = state;
  const order = Object.keys(MODELS);
  return runs
    .filter((run) => state[run.model])
    .filter((run) => run.model !== "lstm" || wanted === "all" || run.forget_bias === wanted)
    .sort((a, b) => order.indexOf(a.model) - order.indexOf(b.model))
    .map(({ model, forget_bias: bias = null, [stage]: logs }) => {
      const sorted = transpose(logs).map((seeds) =>
        seeds.map((log) => 10 ** log).sort((a, b) => a - b),
      );
      const curve = sorted.map((seeds) => seeds[Math.floor(seeds.length / 2)]); // the median
      return {
        model,
        bias,
        curve,
        points: curve.map((size, k) => [k, size]),
        band: sorted.map((seeds, k) => [k, seeds[0], seeds.at(-1)]),
        reach: reachAt(curve, threshold),
      };
    });
}

const name = ({ model, bias }) =>
  bias === null ? MODELS[model] : `LSTM (bias\u00a0${number(bias)})`;

/** The threshold, with a dot where each curve first falls below it. */
function crossings(threshold, shown, { x, y, left, right }) {
  const height = y(threshold);
  return [
    line(`M${left},${height}H${right}`, { color: "ink", width: 1, dash: true }),
    shown.map(({ reach, model }) => reach !== null && dot(x(reach), height, { color: model })),
  ];
}

function curves({ threshold }, shown, width, narrow) {
  const names = narrow ? { ...MODELS, transformer: "transf." } : MODELS;
  const series = shown.map(({ model, points, band }) => ({
    points,
    band,
    color: model,
    label: names[model],
  }));
  // A curve that drops out of the chart is named where it leaves, and the others at their ends.
  const leaving = shown.map(({ curve }) => (curve[LAST] < FLOOR ? reachAt(curve, FLOOR) : null));
  return chart(
    {
      width,
      height: narrow ? 300 : 350,
      label: "The size of the gradient against the distance back",
      x: { ...ACROSS, ticks: [0, 17, 64, LAST] },
      y: UP,
      series: series.map((each, i) => (leaving[i] === null ? each : { ...each, label: null })),
    },
    (scales) => {
      const { x, y, bottom } = scales;
      const gone = shown.map((_, i) => i).filter((i) => leaving[i] !== null);
      return [
        crossings(threshold, shown, scales),
        gone
          .sort((i, j) => leaving[i] - leaving[j])
          .map((i, place) => {
            const { color, label: text, points } = series[i];
            const up = bottom - 10 - 16 * place;
            const [k] = points.find(([, size]) => y(size) > up);
            return label(x(k) + 10, up, text, { anchor: "start", color, halo: true });
          }),
      ];
    },
  );
}

/** A small chart for each forget bias: after training, four of them would lie on one another. */
function panels({ threshold }, biases, width, narrow) {
  const columns = narrow ? 2 : 3;
  const behind = biases.map(({ points }) => ({ points, color: "muted", width: 0.5 }));
  const charts = biases.map((each) =>
    chart(
      {
        width: Math.floor(width / columns),
        height: narrow ? 160 : 190,
        label: name(each),
        x: { ...ACROSS, ticks: [0, 64, LAST] },
        y: { ...UP, ticks: [1e-8, 1e-4, 1], label: strong(`bias ${number(each.bias)}`, "lstm") },
        series: [...behind, { points: each.points, band: each.band, color: "lstm" }],
      },
      (scales) => crossings(threshold, [each], scales),
    ),
  );
  const grid = `display: grid; grid-template-columns: repeat(${columns}, 1fr); row-gap: 8px;`;
  return [
    h("div", { class: "ur-label" }, `The LSTM’s ${UP.label}. The other biases are in grey.`),
    h("div", { style: grid }, charts),
  ];
}

function sentence({ stage, threshold }, shown) {
  if (shown.length === 0) return "Switch on a model to see its curve.";
  const named = (each) => strong(name(each), each.model);
  const fall = shown.filter(({ reach }) => reach !== null).sort((a, b) => a.reach - b.reach);
  const stay = shown.filter(({ reach }) => reach === null);
  return [
    [stage === "trained" ? "After" : "Before", " training, the curve "],
    fall.length > 0 && [
      ["falls below ", number(threshold), " for the "],
      list(fall.map((each) => [named(each), `\u00a0at\u00a0${each.reach}`])),
      stay.length > 0 ? ". It " : ". ",
    ],
    stay.length > 0 && ["never falls below ", number(threshold), " for the "],
    stay.length > 0 && [list(stay.map(named)), ". "],
  ];
}

export default widget(({ state, set, bind, width, narrow }) => {
  const shown = compute(state);
  const apart = shown.filter(({ bias }) => bias !== null && state.forget_bias === "all");
  const together = shown.filter((each) => !apart.includes(each));
  const bias = { ...bind("forget_bias"), set: (forget_bias) => set({ forget_bias, lstm: true }) };
  return [
    row(
      choice("Weights", bind("stage"), { labels: { untrained: "Untrained", trained: "Trained" } }),
      choice("LSTM’s forget bias", bias),
      slider("Threshold", bind("threshold"), { log: true, step: 0.1 }),
    ),
    apart.length > 0 && panels(state, apart, width, narrow),
    (together.length > 0 || apart.length === 0) && curves(state, together, width, narrow),
    row(Object.entries(MODELS).map(([model, text]) => toggle(strong(text, model), bind(model)))),
    say(sentence(state, shown)),
  ];
});
