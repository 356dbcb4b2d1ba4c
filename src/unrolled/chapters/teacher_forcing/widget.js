import { cells, choice, row } from "../../widgets/controls.js";
import { arrow, figure, label, node, overlay } from "../../widgets/svg.js";
import { math, say, strong } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";
import { run } from "./stored.js";

const NAMES = 50; // room for the rows' names
const ROWS = { truth: 18, writes: 84, state: 160, hears: 232 };

export function compute({ phase, wiring, heard, truth, models }) {
  const own = heard.map(() => phase === "test");
  return run(models[wiring], heard, truth, own);
}

function diagram({ phase, wiring, truth }, { outputs, fed }, heard, width) {
  const T = truth.length;
  const pitch = Math.min(116, Math.floor((width - NAMES) / T));
  const r = pitch < 70 ? 14 : 18;
  const at = (name, t) => ({ x: NAMES + pitch * (t + 0.5), y: ROWS[name], r });
  const training = phase === "train";
  const [source, color] = training ? ["truth", "truth"] : ["writes", "own"];
  const column = (t) => {
    const wrong = outputs[t] !== truth[t];
    const { x } = at("state", t);
    return [
      arrow({ x, y: ROWS.hears - 16 }, at("state", t)),
      arrow(at("state", t), at("writes", t)),
      node(at("truth", t), truth[t], { color: "truth", dash: !training }),
      label(x, 51, strong(wrong ? "✗" : "✓"), { color: wrong ? "gradient" : "muted", size: 17 }),
      node(at("writes", t), outputs[t], { color: "own", active: wrong }),
      node(at("state", t), math(`h_${t + 1}`), { color: "state" }),
    ];
  };
  const link = (t) => {
    const [from, here, next] = [at(source, t), at("state", t), at("state", t + 1)];
    const back = { color: "gradient", dash: true, bend: 17 };
    return [
      arrow(from, next, { color, width: 2.5 }),
      node({ x: (from.x + next.x) / 2, y: (from.y + next.y) / 2, w: 16, h: 18 }, fed[t], { color }),
      wiring === "hidden" && arrow(here, next, { color: "state" }),
      wiring === "hidden" && training && arrow(next, here, back),
    ];
  };
  const boxes = { color: "input", cell: [pitch, 30] };
  return figure(
    { width: NAMES + pitch * T, height: 250, label: "Five steps, and the value fed to each" },
    Object.entries(ROWS).map(([name, y]) => label(0, y, name, { anchor: "start", color: "muted" })),
    truth.map((_, t) => column(t)),
    fed.map((_, t) => link(t)),
    overlay(NAMES, ROWS.hears - 15, cells("Digits heard", heard, boxes)),
  );
}

function sentence({ phase, wiring, truth }, { outputs }) {
  const wrong = strong(`${outputs.filter((id, t) => id !== truth[t]).length} of ${truth.length}`);
  if (phase === "test") {
    const fed = strong("the model’s own last digit", "own");
    return ["Each step is fed ", fed, ", and has to wait for it. ", wrong, " wrong."];
  }
  const order =
    wiring === "output"
      ? "No arrow leads from one state to another, so all five steps can run at once."
      : "Each state still needs the last, and the gradient (dashed) runs back the same way.";
  const fed = strong("the true last digit", "truth");
  return ["Each step is fed ", fed, ". ", wrong, " wrong. ", order];
}

export default widget(({ state, bind, width }) => {
  const result = compute(state);
  const wirings = { output: "Output only", hidden: "Output and hidden" };
  return [
    row(
      choice("Phase", bind("phase"), { labels: { train: "Training", test: "Test" } }),
      choice("Recurrence", bind("wiring"), { labels: wirings }),
    ),
    diagram(state, result, bind("heard"), width),
    say(sentence(state, result)),
  ];
});
