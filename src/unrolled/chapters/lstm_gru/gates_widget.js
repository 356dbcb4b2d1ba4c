import { chart } from "../../widgets/chart.js";
import { choice, row, slider } from "../../widgets/controls.js";
import { checkable, fixed, number, power } from "../../widgets/format.js";
import { largest } from "../../widgets/numeric.js";
import { MODELS, math, say, strong } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";
import { cellPicture } from "./gates_widget_cell.js";

const FLOOR = 1e-6; // the bottom of the gradient's axis
const ROUNDING = 1e-12; // a smaller gap between the two runs is mostly rounding error

// One step from the stored value: the new value, and its slope by the direct path and the detour.
const STEP = {
  lstm({ f, i, o, w }, c, x) {
    const g = Math.tanh(x + w * o * Math.tanh(c));
    return [f * c + i * g, f, i * (1 - g ** 2) * w * o * (1 - Math.tanh(c) ** 2)];
  },
  gru({ u, r, w }, h, x) {
    const g = Math.tanh(x + w * r * h);
    return [(1 - u) * h + u * g, 1 - u, u * (1 - g ** 2) * w * r];
  },
};

// The gates ignore the state, so the one-step slopes are the only routes, and they multiply.
function run(state, start) {
  const [value, direct, total] = [[start], [1], [1]];
  for (const x of state.inputs) {
    const [next, kept, detour] = STEP[state.cell](state, value.at(-1), x);
    value.push(next);
    direct.push(direct.at(-1) * kept);
    total.push(total.at(-1) * (kept + detour));
  }
  return { value, direct, total };
}

export const compute = (state) => ({ ...run(state, 1), other: run(state, -1).value });

const points = (values) => values.map((value, t) => [t, value]);

function charts(state, { value, other, direct, total }, width, height) {
  const s = state.cell === "lstm" ? "c" : "h";
  const x = { domain: [0, state.inputs.length], label: ["step ", math("t")] };
  const reach = Math.max(1, largest([value, other]));
  const shown = state.cell === "lstm" ? value.map((c) => state.o * Math.tanh(c)) : [];
  const sizes = total.map(Math.abs);
  return row(
    chart({
      width,
      height,
      label: "The stored value at each step, from a start of 1 and from a start of −1",
      x,
      y: { domain: [-reach, reach], label: ["stored value ", math(`${s}_t`)] },
      series: [
        { points: points(shown), color: "muted", width: 1, label: math("h_t") },
        { points: points(value), color: "state", label: "from 1" },
        { points: points(other), color: "state", dash: true, label: "from −1" },
      ],
    }),
    chart({
      width,
      height,
      label: "The gradient of the stored value by its start, direct and total",
      x,
      y: {
        domain: [FLOOR, Math.max(10, ...sizes)],
        log: true,
        label: ["size of the gradient ", math(`∂${s}_t/∂${s}_0`)],
      },
      series: [
        { points: points(sizes), color: "gradient", width: 3, label: "total" },
        { points: points(direct), color: "ink", width: 1.5, dash: true, label: "direct" },
      ],
    }),
  );
}

function sentence(state, { value, other, direct, total }) {
  const [kept, all] = [direct.at(-1), total.at(-1)];
  const gap = Math.abs(value.at(-1) - other.at(-1));
  const share = state.cell === "lstm" ? state.f : 1 - state.u;
  const steps = state.inputs.length;
  const shown = checkable([share], (each) => number(each ** steps))(share);
  return say(
    `Each step keeps ${shown} of the stored value. The two runs began 2 apart, and after `,
    `${steps} steps they are `,
    strong(gap < ROUNDING ? `less than ${number(ROUNDING)}` : number(gap), "state"),
    ` apart. The direct path carries a gradient of ${power(shown, steps)} = `,
    strong(number(kept)),
    all === kept
      ? ", and nothing comes by the detour."
      : [". With the detour the total is ", strong(number(all), "gradient"), "."],
  );
}

const GATES = { lstm: { f: "Forget", i: "Input", o: "Output" }, gru: { u: "Update", r: "Reset" } };

export default widget(({ state, bind, width }) => {
  const result = compute(state);
  const gates = Object.entries(GATES[state.cell]).map(([letter, name]) =>
    slider([`${name} gate `, math(letter)], bind(letter), { step: 0.01, format: fixed }),
  );
  const stacked = width < 600;
  // The sliders stand between the two things that they change, so that a phone can show either.
  return [
    choice("Cell", bind("cell"), { labels: MODELS }),
    cellPicture(state, Math.min(width, 440)),
    row(gates, slider(["Weight ", math("w")], bind("w"), { step: 0.1, color: "weight" })),
    charts(state, result, stacked ? width : Math.floor(width / 2) - 13, stacked ? 190 : 220),
    sentence(state, result),
  ];
});
