import { chart, linear } from "../../widgets/chart.js";
import { choice, entry, row, slider } from "../../widgets/controls.js";
import { checkable, fixed, number, short, signed } from "../../widgets/format.js";
import {
  argmax,
  largest,
  logSoftmax,
  oneHot,
  range,
  scale,
  subtract,
} from "../../widgets/numeric.js";
import { bars, box, dot, figure, handle, label, line } from "../../widgets/svg.js";
import { math, say, strong, token } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const HEIGHT = 410;

export function compute({ logits, temperature, target, words }) {
  const id = words.indexOf(target);
  const logP = logSoftmax(logits, temperature);
  const p = logP.map(Math.exp);
  const gradient = scale(subtract(p, oneHot(id, p.length)), 1 / temperature);
  return { id, p, loss: -logP[id], gradient };
}

/** One column a word, read downwards: its logit, its probability, its gradient. */
function columns({ words, temperature }, { id, p, gradient }, logits, width) {
  const beside = width >= 360; // whether each band's name has room to its left, or goes above
  const left = beside ? 76 : 0;
  const pitch = (width - left) / words.length;
  const middle = (i) => left + (i + 0.5) * pitch;
  const reach = Math.max(1, largest(gradient));
  const zScale = linear([logits.min, logits.max], beside ? [156, 46] : [176, 66]);
  const pScale = linear([0, 1], beside ? [276, 196] : [284, 238]);
  const gScale = linear([-reach, reach], [HEIGHT - 22, beside ? 304 : 328]);
  const start = { anchor: "start", color: "muted" };
  const name = (y, above, words, symbol, color) =>
    beside
      ? [label(0, y - 10, words, start), label(0, y + 9, math(symbol, color), start)]
      : label(0, above, [words, " ", math(symbol, color)], start);
  // Dividing by a small τ magnifies p's rounding, so p then needs more decimals than the gradient.
  const [pPlaces, gPlaces] = temperature < 1 ? [4, 2] : [3, 3];
  const knobs = logits.value.map((z, i) => [
    line(
      [
        [middle(i), zScale(logits.min)],
        [middle(i), zScale(logits.max)],
      ],
      { color: "line", width: 1 },
    ),
    line(
      [
        [middle(i), zScale(0)],
        [middle(i), zScale(z)],
      ],
      { color: "ink", width: 3 },
    ),
    label(middle(i), zScale(z) + (z < 0 ? 18 : -18), short(z), { halo: true }),
    handle(`Logit of ${words[i]}`, entry(logits, i), { x: middle(i), y: zScale, color: "ink" }),
  ]);
  return figure(
    { width, height: HEIGHT, label: "The logit, probability and gradient of each word" },
    box(left + id * pitch, 0, pitch, HEIGHT, { color: "truth", fill: 0.09, radius: 6 }),
    words.map((word, i) => label(middle(i), 12, i === id ? strong(word, "truth") : word)),
    name(zScale(0), 31, "drag logit", "z", "ink"),
    line(
      [
        [left, zScale(0)],
        [width, zScale(0)],
      ],
      { color: "muted", width: 1 },
    ),
    knobs,
    name(pScale(0.25), 210, "probability", "p", "own"),
    bars(left, pScale, p, { pitch, color: "own", format: (x) => fixed(x, pPlaces) }),
    name(gScale(0), 299, "gradient", temperature === 1 ? "p − y" : "(p − y)/τ", "gradient"),
    bars(left, gScale, gradient, { pitch, color: "gradient", format: (x) => signed(x, gPlaces) }),
  );
}

/** The curve −log p, with the target on it. */
function curve({ target }, { id, p, loss }, width, height) {
  const most = Math.max(4, Math.ceil(loss * 1.15));
  const points = range(121)
    .map((i) => most * (i / 120) ** 2)
    .map((l) => [Math.exp(-l), l]);
  return chart(
    {
      width,
      height,
      label: "The loss against the probability of the target",
      x: { domain: [0, 1], ticks: [0, 0.5, 1], label: `probability of ${target}` },
      y: { domain: [0, most], label: ["loss ", math("−log p")] },
      series: [{ points, color: "muted" }],
    },
    ({ x, y, left, bottom }) => {
      const [across, up] = [x(p[id]), y(loss)];
      const anchor = p[id] > 0.8 ? "end" : "start";
      return [
        line(
          [
            [across, bottom],
            [across, up],
            [left, up],
          ],
          { color: "truth", width: 1, dash: true },
        ),
        dot(across, up, { r: 5.5, color: "truth" }),
        label(across + 8, up - 16, strong(number(loss), "truth"), { anchor, halo: true }),
      ];
    },
  );
}

function sentence({ words, target }, { id, p, loss, gradient }) {
  const rivals = p.map((each, i) => (i === id ? -1 : each));
  const rival = argmax(rivals);
  const tied = rivals.filter((each) => each === p[rival]).length > 1;
  const shown = checkable([p[id]], (chance) => number(-Math.log(chance)))(p[id]);
  const cost =
    loss < 1e-8
      ? [strong("1", "own"), " to eight decimals, so the loss is all but ", strong("0", "truth")]
      : [strong(shown, "own"), `, so the loss is −log(${shown}) = `, strong(number(loss), "truth")];
  return [
    ["The target ", token(target), " gets probability ", cost, ". "],
    largest(gradient) < 0.005
      ? "The prediction is almost the truth, so the gradient is almost zero."
      : [
          "An update against the gradient raises its logit and lowers each of the others in proportion to its probability",
          tied ? "." : [", ", token(words[rival]), " the most."],
        ],
  ];
}

export default widget(({ state, bind, width, narrow }) => {
  const result = compute(state);
  const side = narrow ? 0 : Math.round(0.33 * width);
  return [
    row(
      choice("Target", bind("target")),
      slider(["Temperature ", math("τ")], bind("temperature"), { log: true, step: 0.05 }),
    ),
    row(
      columns(state, result, bind("logits"), narrow ? width : width - side - 28),
      narrow ? curve(state, result, width, 170) : curve(state, result, side, HEIGHT),
    ),
    say(sentence(state, result)),
  ];
});
