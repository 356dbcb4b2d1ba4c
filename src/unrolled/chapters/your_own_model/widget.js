import { chart } from "../../widgets/chart.js";
import { choice, row } from "../../widgets/controls.js";
import { number, percent } from "../../widgets/format.js";
import { box, figure, label } from "../../widgets/svg.js";
import { say, strong } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const SUBJECTS = {
  lstm: "An LSTM predicts the next character.",
  rnn: "An RNN predicts the next character.",
  transformer: "A transformer predicts the next character.",
  recall: "An LSTM closes a bracket after 60 letters.",
};

// Each measurement: its button, what it is, how to read it from a run, and how to print it.
const MEASUREMENTS = {
  first_loss: ["first loss", "The loss of the first batch", (run) => run.first_loss, number],
  copied: ["targets", "Targets that equal their own input", (run) => run.copied, percent],
  future: ["future", "One loss’s gradient at later inputs", (run) => run.future, percent],
  pads: ["pads", "Scored positions that are pads", (run) => run.pads, percent],
  graph: ["graph", "Operations added by each batch", (run) => run.graph[2] - run.graph[1], number],
  norm: ["norm", "The norm of the whole gradient", (run) => run.norm, number],
  reach: ["reach", "The reach curve at the first input", (run) => run.reach.at(-1), number],
};

// Each fault: its button, the measurement that finds it, and what that shows when it is there.
const FAULTS = {
  loud: ["loud start", "first_loss", "a first loss far above a guess, with an ordinary reach"],
  unshifted: ["no shift", "copied", "that every target is its own input"],
  leak: ["leak", "future", "gradient at inputs that come after the loss"],
  padding: ["scored pads", "pads", "pads among the scored positions"],
  attached: ["never detached", "graph", "a graph that grows with each batch"],
  detached: ["always detached", "reach", "a reach of exactly 0"],
  exploding: ["exploding", "norm", "a huge norm, with an ordinary first loss"],
  vanishing: ["vanishing", "reach", "a reach that is tiny but not 0, on a task that needs it"],
};

const buttons = (table) => Object.fromEntries(Object.entries(table).map(([k, v]) => [k, v[0]]));

export function compute({ runs, case: name, measurement, diagnosis }) {
  const run = runs[name];
  const readings = [run.faulty, run.sound].map(MEASUREMENTS[measurement][2]);
  return { ...run, readings, found: diagnosis === run.fault };
}

function curves({ faulty, sound, found }, width) {
  // Each point is the mean of ten updates. A run that crashed has one for each update that it made.
  const points = ({ curve, error }) => curve.map((loss, i) => [error ? i : 10 * i + 5, loss]);
  const guess = [0, 300].map((update) => [update, faulty.guess]);
  const series = [
    { points: guess, color: "muted", dash: true, width: 1, label: "guess" },
    { points: points(faulty), color: "gradient", label: "this run", dots: Boolean(faulty.error) },
  ];
  if (found) series.push({ points: points(sound), color: "truth", dash: "2 3", label: "cured" });
  const x = { domain: [0, 300], label: "updates" };
  const y = { domain: [0, 1.15 * Math.max(faulty.guess, ...faulty.curve)], label: "training loss" };
  return chart({ width, height: 170, label: "The loss during training", x, y, series });
}

function reading({ measurement, diagnosis }, { readings, found }, width) {
  const [, title, , format] = MEASUREMENTS[measurement];
  const full = Math.max(...readings, format === percent ? 1 : Number.MIN_VALUE);
  const bars = ["this run", "sound twin"].map((name, i) => {
    const [y, length] = [32 + 22 * i, (readings[i] / full) * (width - 160)];
    return [
      label(72, y, name, { anchor: "end", color: "muted" }),
      box(78, y - 8, Math.max(1, length), 16, { color: i ? "truth" : "gradient", fill: 0.7 }),
      label(84 + length, y, format(readings[i]), { anchor: "start" }),
    ];
  });
  const verdict = diagnosis !== "none" && `${found ? "Yes:" : "Not"} “${FAULTS[diagnosis][0]}”`;
  return figure(
    { width, height: 88, label: title },
    label(0, 9, strong(title), { anchor: "start" }),
    bars,
    verdict && label(0, 78, strong(verdict, found ? "truth" : "gradient"), { anchor: "start" }),
  );
}

function sentence({ diagnosis }, { model, faulty, found }) {
  const crash = faulty.error && ` The second update stops with an error: “${faulty.error}”.`;
  if (diagnosis === "none") return [SUBJECTS[model], crash, " Measure it, then name the fault."];
  const [, measurement, sign] = FAULTS[diagnosis];
  const name = strong(MEASUREMENTS[measurement][0]);
  return found
    ? ["Right. The measurement ", name, ` shows ${sign}. The chart now has the cured run too.`]
    : [`No. That fault would show ${sign}. Look at `, name, ", and then try the others."];
}

export default widget(({ state, bind, set, width }) => {
  const shown = compute(state);
  const fresh = { ...bind("case"), set: (name) => set({ case: name, diagnosis: "none" }) };
  return [
    row(choice("Case", fresh)),
    curves(shown, width),
    row(choice("Measure", bind("measurement"), { labels: buttons(MEASUREMENTS) })),
    reading(state, shown, Math.min(width, 420)),
    row(choice("The fault", bind("diagnosis"), { labels: { none: "?", ...buttons(FAULTS) } })),
    say(sentence(state, shown)),
  ];
});
