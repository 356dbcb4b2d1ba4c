// One sequence, and what each of two models is fed and writes.

import { short } from "../../widgets/format.js";
import { clamp, range, sum } from "../../widgets/numeric.js";
import { arrow, box, figure, label, line } from "../../widgets/svg.js";
import { math, strong, textWidth } from "../../widgets/text.js";

const NAMES = 46; // room for the rows' names
const NARROWEST = 24;

/** λ as a percentage. A schedule comes close to 100% without reaching it, so it has a decimal. */
export const chance = (p) => `${short(100 * p, p > 0.999 ? 3 : 1)}%`;

/** The steps that there is room for, counted from 0. The slip is always among them. */
export function fitting(width, T, mistake) {
  const room = Math.min(T, Math.floor((width - NAMES) / NARROWEST));
  const first = clamp(mistake - Math.ceil(room / 2), 0, T - room);
  return range(room).map((i) => first + i);
}

export function strip({ phase, schedule, mistake, measured }, result, width) {
  const { heard, truth, forced, sampled, index } = result;
  const steps = fitting(width, truth.length, mistake);
  const pitch = (width - NAMES) / steps.length;
  const size = Math.min(26, pitch - 3);
  const x = (t) => NAMES + pitch * (t - steps[0] + 0.5);
  const name = (y, text, color = "muted") => label(0, y, text, { anchor: "start", color });
  const tile = (at, y, text, look, ink = "ink", side = size) => [
    box(at - side / 2, y - side / 2, side, side, { radius: 4, ...look }),
    label(at, y, text, { color: ink, size: side < 20 ? 12 : 14 }),
  ];
  const looks = {
    truth: { color: "truth", fill: 0.14, outline: true, radius: 1 },
    own: { color: "own", fill: 0.14, outline: true, radius: 13 },
    right: { color: "muted", fill: 0.1 },
    wrong: { color: "gradient" },
    misheard: { color: "input", fill: 0.25 },
  };

  const model = (top, title, { own, fed, outputs }) => [
    line(`M0,${top}H${width}`, { color: "line", width: 1 }),
    name(top + 17, title, "ink"),
    name(top + 44, "is fed"),
    name(top + 84, "writes"),
    steps.map((t) => {
      const wrong = outputs[t] !== truth[t];
      const from = { x: x(t - 1) + size / 4, y: top + 82 - size / 2 };
      const to = { x: x(t), y: top + 44, r: 10 };
      return [
        t > 0 && tile(x(t), top + 44, fed[t - 1], looks[own[t - 1] ? "own" : "truth"], "ink", 19),
        t > steps[0] && own[t - 1] && arrow(from, to, { color: "own", width: 1 }),
        wrong
          ? tile(x(t), top + 84, strong(outputs[t]), looks.wrong, "paper")
          : tile(x(t), top + 84, outputs[t], looks.right),
        t === mistake - 1 && label(x(t), top + 106, "slip", { color: "gradient", size: 12 }),
      ];
    }),
  ];

  const [truly, owned] = width < 310 ? ["truth", "own"] : ["fed truth", "fed own"];
  const keys = { misheard: "misheard", truth: truly, own: owned, wrong: "wrong" };
  const spans = Object.values(keys).map((text) => 15 + textWidth(text, 12));
  const gap = Math.min(14, (width - sum(spans)) / 3);
  const legend = Object.entries(keys).map(([key, text], i) => {
    const left = sum(spans.slice(0, i)) + i * gap;
    return [
      box(left, 322, 12, 12, looks[key]),
      label(left + 15, 328, text, { anchor: "start", color: "muted", size: 12 }),
    ];
  });
  const roomy = width >= 480;
  const so = schedule !== "fixed" && roomy && ` by update ${(index + 1) * measured.every}`;
  const title = (p, color) => {
    // A schedule that has reached 1 has passed through a mix on its way.
    const only = p === 1 && (schedule === "fixed" || phase === "train");
    const diet = p === 0 ? "teacher forcing" : only ? "own digits only" : "some own digits";
    const verb = `${phase === "train" ? "Training" : "Trained"} ${p === 0 ? "by" : "on"} `;
    const words = roomy ? verb + diet : diet[0].toUpperCase() + diet.slice(1);
    return [strong(words, color), ", ", math("λ"), ` = ${chance(p)}`];
  };
  return figure(
    { width, height: 336, label: "What two models are fed and write, digit by digit" },
    name(
      6,
      strong(width < 320 ? "Write down a noisy count" : "Write down a count heard over a bad line"),
      "ink",
    ),
    name(34, "truth", "truth"),
    name(62, "hears", "input"),
    steps.map((t) => [
      label(x(t), 34, strong(truth[t]), { color: "truth", size: 14 }),
      tile(x(t), 62, heard[t], heard[t] === truth[t] ? { fill: 0 } : looks.misheard),
    ]),
    model(82, title(0), forced),
    model(200, [title(sampled.p, "own"), so], sampled),
    legend,
  );
}
