// The study's measurements, for the model that is chosen.

import { chart, overSeeds } from "../../widgets/chart.js";
import { row } from "../../widgets/controls.js";
import { percent } from "../../widgets/format.js";
import { mean, transpose } from "../../widgets/numeric.js";
import { dot, label } from "../../widgets/svg.js";
import { math, strong } from "../../widgets/text.js";
import { chance } from "./widget_strip.js";

const byPosition = (errors) => overSeeds(transpose(errors), (t) => t + 1);
const share = (text, top) => ({
  domain: [0, top],
  ticks: top < 1 ? [0, 0.2, 0.4, 0.6, 0.8] : [0, 0.5, 1],
  label: text,
  format: (v) => percent(v),
});

function marker(at, value, text) {
  return ({ x, y, left, right }) => {
    const middle = Math.min(right - 16, Math.max(left + 24, x(at)));
    const beside = y(value) + (value > 0.85 ? 17 : -15);
    return [
      dot(x(at), y(value), { r: 5, color: "own", hollow: true }),
      label(middle, beside, strong(text), { color: "own", halo: true }),
    ];
  };
}

export function charts({ schedule, measured }, { index, sampled }, width, narrow) {
  const { families, best, every, sequences } = measured;
  const { errors, p, curve } = families[schedule];
  const height = narrow ? 170 : 210;
  const first = narrow ? width : Math.floor(0.6 * width);
  const second = { width: narrow ? width : width - first - 26, height };
  const positions = chart({
    width: first,
    height,
    label: "Measured test error at each position",
    x: { domain: [1, best.length], label: "position", ticks: [1, 5, 10, 15, 20] },
    y: share(
      `wrong at test, ${narrow ? "" : "over "}${sequences.toLocaleString("en")} sequences`,
      0.8,
    ),
    series: [
      { ...byPosition(families.fixed.errors[0]), label: "teacher forcing", color: "ink" },
      {
        points: best.map((e, t) => [t + 1, e]),
        label: "best possible",
        color: "muted",
        dash: true,
      },
      {
        ...byPosition(errors[index]),
        label: [math("λ"), ` = ${chance(sampled.p)}`],
        color: "own",
        width: 3,
      },
    ],
  });
  const overall = errors.map((seeds) => seeds.map(mean));
  const summary = curve
    ? {
        label: "The schedule",
        x: { domain: [0, curve.at(-1)[0]], label: "updates" },
        y: share([math("λ"), ", as training goes on"], 1),
        series: [{ points: curve, color: "own" }],
      }
    : {
        label: "Measured test error for each λ",
        x: share([math("λ"), " in training"], 1),
        y: share("wrong at test, all positions", 0.8),
        series: [{ ...overSeeds(overall, (i) => p[i]), color: "own", dots: true }],
      };
  const error = mean(overall[index]);
  const now = curve
    ? [(index + 1) * every, sampled.p, chance(sampled.p)]
    : [sampled.p, error, percent(error)];
  return row(positions, chart({ ...second, ...summary }, marker(...now)));
}
