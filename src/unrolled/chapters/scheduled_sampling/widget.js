import { button, choice, row, slider } from "../../widgets/controls.js";
import { argmax } from "../../widgets/numeric.js";
import { random } from "../../widgets/random.js";
import { math, say, strong } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";
import { run } from "../teacher_forcing/stored.js";
import { charts } from "./widget_charts.js";
import { chance, fitting, strip } from "./widget_strip.js";

const nearest = ({ families }, p) => argmax(families.fixed.p.map((each) => -Math.abs(each - p)));

export function compute({ phase, schedule, p, step, mistake, roll, toss, models, measured }) {
  const index = schedule === "fixed" ? nearest(measured, p) : Math.round(step / measured.every) - 1;
  const [heard, truth] = [measured.heard[roll], measured.truth[roll]];
  const uniform = random(roll + toss * measured.heard.length);
  const tosses = heard.slice(1).map(() => uniform()); // one for each token, kept as λ moves
  const plant = (t, id) => (t === mistake - 1 ? (truth[t] + 5) % 10 : id);
  const play = (family, i) => {
    const epsilon = measured.families[family].p[i];
    const own = tosses.map((coin) => phase === "test" || coin < epsilon);
    return { p: epsilon, own, ...run(models[family][i], heard, truth, own, plant) };
  };
  return { index, heard, truth, forced: play("fixed", 0), sampled: play(schedule, index) };
}

function sentence({ phase, mistake }, { truth, forced, sampled }) {
  const wrong = ({ outputs }) => outputs.filter((id, t) => id !== truth[t]).length;
  const score = [
    ["The teacher-forced model gets ", strong(`${wrong(forced)} of ${truth.length}`), " wrong, "],
    ["and the lower one gets ", strong(wrong(sampled), "own"), " wrong."],
  ];
  if (phase === "test") {
    const planted = mistake > 0 && `We made both slip at position ${mistake}. `;
    return ["At test time a model is fed only its own digits. ", planted, score];
  }
  const own = sampled.own.filter(Boolean).length;
  return [
    "In training a coin decides each digit that is fed. For the lower model, ",
    [
      strong(`${own} came up own`, "own"),
      " and ",
      strong(`${sampled.own.length - own} truth`, "truth"),
    ],
    sampled.p === 0
      ? ". Both are always handed the truth, so neither practises recovering."
      : ". The upper one is always handed the truth, so it never practises recovering.",
  ];
}

export default widget(({ state, set, bind, width, narrow }) => {
  const result = compute(state);
  const shown = fitting(width, result.truth.length, state.mistake);
  const part = ` The picture has room for positions ${shown[0] + 1} to ${shown.at(-1) + 1}.`;
  const trained = state.measured.families.fixed.p; // the slider has one stop for each
  const p = {
    ...bind("p"),
    max: trained.length - 1,
    value: nearest(state.measured, result.sampled.p),
    set: (stop) => set({ p: trained[stop], schedule: "fixed" }),
  };
  const next = (name) => () => set({ [name]: (state[name] + 1) % (bind(name).max + 1) });
  const certain = result.sampled.p === 0 || result.sampled.p === 1; // every toss comes up the same
  const place = (t) => (t === 0 ? "none" : String(t));
  const labels = { fixed: "Fixed", linear: "Linear", exponential: "Exponential" };
  labels["inverse sigmoid"] = "Inverse sigmoid";
  if (narrow) Object.assign(labels, { exponential: "Exp.", "inverse sigmoid": "Inv. sig." });
  return [
    row(
      choice("Phase", bind("phase"), { labels: { train: "Training", test: "Test" } }),
      slider("Slip at position", bind("mistake"), { format: place, color: "gradient" }),
      button("Another count", next("roll")),
      state.phase === "train" && button("New toss", next("toss"), { disabled: certain }),
    ),
    strip(state, result, width),
    say(sentence(state, result), shown.length < result.truth.length && part),
    row(
      slider(["Own digits in training, ", math("λ")], p, {
        step: 1,
        format: () => chance(result.sampled.p),
        color: "own",
      }),
      choice(["Schedule for ", math("λ")], bind("schedule"), { labels }),
      state.schedule !== "fixed" &&
        slider("Update", bind("step"), { step: state.measured.every, color: "own" }),
    ),
    charts(state, result, width, narrow),
  ];
});
