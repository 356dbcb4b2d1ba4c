import { chart } from "../../widgets/chart.js";
import { button, row, sequence, slider, stepper, toggle, upTo } from "../../widgets/controls.js";
import { checkable, factor, number, short } from "../../widgets/format.js";
import { range } from "../../widgets/numeric.js";
import { arrow, figure, fitted, label, node } from "../../widgets/svg.js";
import { math, say, strong } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

/** The states h_0 to h_T, for the inputs as given and for the same inputs backwards. */
export function compute({ inputs, w_x, w_h, tanh }) {
  function read(xs) {
    const h = [0];
    for (const x of xs) {
      const a = w_x * x + w_h * h.at(-1);
      h.push(tanh ? Math.tanh(a) : a);
    }
    return h;
  }
  return { states: read(inputs), reversed: read(inputs.toReversed()) };
}

/** The unrolled network, filled in as far as step `now`. */
function network({ inputs, w_x, w_h }, states, now, width) {
  const w = Math.min(58, width / states.length - 9);
  const pitch = Math.min(130, (width - w - 4) / inputs.length);
  const left = (width - pitch * inputs.length) / 2;
  const state = (t) => ({ x: left + t * pitch, y: 46, w, h: 32 });
  const size = w < 40 ? 12 : 13;
  const shown = (t) => (t > now ? "?" : fitted(states[t], w - 1, { size }));
  const steps = inputs.map((x, i) => {
    const [t, input] = [i + 1, { x: state(i + 1).x, y: 122, r: 16 }];
    const [faded, active] = [t > now, t === now];
    const times = (weight) => (active ? `×${short(weight)}` : null);
    const carried = pitch > 90 ? times(w_h) : null;
    return [
      arrow(state(i), state(t), { color: "state", faded, text: carried }),
      arrow(input, state(t), { color: "input", faded, text: times(w_x), offset: 20 }),
      node(input, short(x), { color: "input", faded, active }),
      label(input.x, 152, math(`x_${t}`), { color: "muted" }),
    ];
  });
  return figure(
    { width, height: 166, label: "The unrolled network, with each input and each state" },
    steps,
    states.map((_, t) => [
      node(state(t), null, { color: t ? "state" : "muted", faded: t > now, active: t === now }),
      label(state(t).x, 46, shown(t), { size, color: t > now ? "muted" : "ink" }),
      label(state(t).x, 14, math(`h_${t}`), { color: "muted" }),
    ]),
  );
}

function paths({ tanh }, { states, reversed }, now, width) {
  const both = [...states, ...reversed];
  const points = (h) => range(now + 1).map((t) => [t, h[t]]);
  return chart({
    width,
    height: 200,
    label: "The state after each step, for both orders",
    x: { domain: [0, states.length - 1], whole: true, label: ["step ", math("t")] },
    y: {
      domain: tanh ? [-1, 1] : [Math.min(...both), Math.max(1, ...both)],
      label: ["state ", math("h_t")],
    },
    series: [
      { points: points(reversed), label: "reversed", color: "muted", dash: true, dots: true },
      { points: points(states), label: "as shown", color: "state", dots: true },
    ],
  });
}

function sentence({ inputs, w_x, w_h, tanh }, { states, reversed }, now) {
  const x = inputs[now - 1];
  const work = (a, b, h) => number(tanh ? Math.tanh(a * x + b * h) : a * x + b * h);
  const shown = checkable([w_x, w_h, states[now - 1]], work);
  const sum = `${shown(w_x)} × ${factor(x)} + ${factor(w_h, shown)} × ${factor(states[now - 1], shown)}`;
  const [end, other] = [number(states.at(-1)), number(reversed.at(-1))];
  const ending =
    end === other
      ? "In reverse order (dashed) the inputs end in the same state, to the digits shown."
      : ["In reverse order (dashed) the same inputs end at ", strong(other), "."];
  return [
    [math(`h_${now}`), ` = ${tanh ? `tanh(${sum})` : sum} = `],
    [strong(number(states[now]), "state"), ". "],
    now < inputs.length ? "The next step gets this number, and none of the inputs so far." : ending,
  ];
}

export default widget(({ state, set, bind, width }) => {
  const result = compute(state);
  const step = upTo(bind("step"), state.inputs.length, { stay: true });
  const now = step.value;
  return [
    row(
      sequence("Inputs", bind("inputs"), { noun: "input" }),
      button("Reverse", () => set({ inputs: state.inputs.toReversed() })),
      stepper("Step", step),
    ),
    row(
      slider(["Input weight ", math("w_x")], bind("w_x"), { step: 0.1, color: "input" }),
      slider(["State weight ", math("w_h")], bind("w_h"), { step: 0.1, color: "state" }),
      toggle("tanh", bind("tanh")),
    ),
    network(state, result.states, now, width),
    say(sentence(state, result, now)),
    paths(state, result, now, width),
  ];
});
