import { chart, linear } from "../../widgets/chart.js";
import { choice, row, stepper } from "../../widgets/controls.js";
import { percent } from "../../widgets/format.js";
import { add, argmax, matvec, mean, range, softmax } from "../../widgets/numeric.js";
import { random } from "../../widgets/random.js";
import { layer } from "../../widgets/recurrent.js";
import { bars, figure, label } from "../../widgets/svg.js";
import { MODELS, say, strong, token } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const [OPENING, CLOSING, LETTERS] = ["([{<", ")]}>", "abcd"];
const PER_LINE = 20;

/** The probabilities of the four answers after the last token, from the model of this delay. */
function predict(cell, weights, delay, ids) {
  const part = (name) => weights[`${delay}/${name}`];
  const { h } = layer(cell, part("embedding.E"), weights, `${delay}/cell.`).read(ids).at(-1);
  return softmax(add(matvec(part("output.W_y"), h), part("output.b_y")));
}

export function compute({ delay, cell, bias, bracket, letters, study, weights }) {
  const name = cell !== "lstm" ? cell : bias === "chrono" ? bias : `bias ${bias}`;
  const [uniform, column] = [random(letters), study.delays.indexOf(delay)];
  const filler = range(delay).map(() => OPENING.length + Math.floor(uniform() * 4));
  const ids = [OPENING.indexOf(bracket), ...filler];
  const at = (model, figure) => study.models[model][figure].map((seed) => seed[column]);
  return {
    name,
    ids,
    p: predict(cell, weights[name], delay, ids),
    curves: at(name, "curve"),
    accuracy: at(name, "accuracy"),
    usual: at("bias 0", "curve"),
  };
}

function learning({ cell, study }, { name, curves, usual }, width) {
  const points = (curve) => curve.map((value, i) => [i * study.every, value]);
  const series = curves.map((curve, seed) => ({
    points: points(curve),
    color: cell,
    width: seed === 0 ? 3 : 1.2,
    dash: seed > 0 && "4 2",
    label: seed === 0 ? "seed 0" : null,
  }));
  const guess = [0, study.updates].map((update) => [update, 1 / CLOSING.length]);
  const grey = { color: "muted", width: 1 };
  const average = usual[0].map((_, i) => mean(usual.map((curve) => curve[i])));
  return chart({
    width,
    height: 250,
    label: "Accuracy during training, for each seed",
    x: { domain: [0, study.updates], label: "updates" },
    y: {
      domain: [0, 1],
      ticks: [0, 0.25, 0.5, 0.75, 1],
      format: (v) => percent(v),
      label: "right answers (dashed: other seeds)",
    },
    series: [
      { points: guess, ...grey, dash: "1 3", label: "a guess" },
      ...(name === "bias 0" ? [] : [{ points: points(average), ...grey, label: "bias 0, mean" }]),
      ...series,
    ],
  });
}

function answer({ ids, p }, width) {
  const [pitch, left] = [Math.min(13, (width - 34) / PER_LINE), 30];
  const y = linear([0, 1], [218, 148]);
  const step = (width - 20) / CLOSING.length;
  const tint = (i) => (i === ids[0] ? "truth" : "own");
  const note = (top, text) => label(0, top, text, { anchor: "start", color: "muted" });
  const letters = ids.slice(1).map((id) => LETTERS[id - OPENING.length]);
  const xs = range(PER_LINE).map((t) => left + pitch * t); // one label places a whole line
  const lines = range(Math.ceil(letters.length / PER_LINE)).map((n) => {
    const text = letters.slice(n * PER_LINE, (n + 1) * PER_LINE).join("");
    return label(xs.join(" "), 34 + 17 * n, text, { color: "muted" });
  });
  return figure(
    { width, height: 250, label: "One sequence, and the trained model's answer" },
    note(9, "the model of seed 0 reads"),
    label(9, 33, strong(OPENING[ids[0]], "input"), { size: 20 }),
    lines,
    note(116, "and gives these probabilities"),
    bars(10, y, p, { pitch: step, color: tint, format: (value) => percent(value) }),
    [...CLOSING].map((mark, i) =>
      label(10 + (i + 0.5) * step, 235, [strong(mark), i === ids[0] && " right"], {
        size: 15,
        color: i === ids[0] ? "truth" : "ink",
      }),
    ),
  );
}

function sentence({ cell, bias, delay }, { ids, p, accuracy }) {
  const start = bias === "chrono" ? " with chrono initialisation" : ` with forget bias ${bias}`;
  const best = argmax(p);
  const solved = accuracy.filter((each) => each > 0.95).length;
  return [
    ["Trained at a delay of ", String(delay), ", the ", strong(MODELS[cell], cell)],
    [cell === "lstm" && start, ` gets over 95% of new sequences right in ${solved} of`],
    ` ${accuracy.length} runs. A guess gets 25%. Here the model of seed 0 answers `,
    [token(CLOSING[best]), " with probability ", percent(p[best])],
    best === ids[0] ? ", which is right." : ", which is wrong.",
  ];
}

export default widget(({ state, bind, width, narrow }) => {
  const shown = compute(state);
  const [left, right] = narrow ? [width, width] : [0.56 * width - 16, 0.44 * width - 16];
  return [
    row(
      choice("Delay", bind("delay")),
      choice("Cell", bind("cell"), { labels: MODELS }),
      state.cell === "lstm" && choice("Forget bias", bind("bias")),
    ),
    row(learning(state, shown, Math.floor(left)), answer(shown, Math.floor(right))),
    row(
      choice("Opening bracket", bind("bracket")),
      stepper("Letters", bind("letters"), { format: (n) => `draw ${n}` }),
    ),
    say(sentence(state, shown)),
  ];
});
