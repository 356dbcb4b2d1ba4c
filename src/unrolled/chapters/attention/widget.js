import { button, row, slider, textBox, upTo } from "../../widgets/controls.js";
import { h } from "../../widgets/dom.js";
import { percent } from "../../widgets/format.js";
import { argmax, range } from "../../widgets/numeric.js";
import { box, figure, label, line } from "../../widgets/svg.js";
import { say, strong, token } from "../../widgets/text.js";
import { memo, widget } from "../../widgets/widget.js";
import { greedy, lettersOf, unread } from "../seq2seq/stored.js";

const [LEFT, TOP, ROW] = [40, 44, 22];
const STRIDE = 97; // through the dictionary, so that the next word is not the last one's neighbour

const pronounce = memo((models, letters) => ({
  attention: greedy(models.attention, letters),
  bottleneck: greedy(models.bottleneck, letters),
}));

/** The letters that are read, both models' answers, and the true phonemes if they are known. */
export function compute({ word, models, dictionary }) {
  const letters = lettersOf(word).slice(0, models.attention.limit);
  if (!letters) return { letters };
  const truth = Object.hasOwn(dictionary, letters) ? dictionary[letters].split(" ") : null;
  return { letters, truth, ...pronounce(models, letters) };
}

// Most weights are too small to see, and leaving them out shortens a redraw.
function cells(alignment, w) {
  const [wide, tall] = [w * alignment[0].length, ROW * alignment.length];
  const rules = [
    ...alignment.map((_, t) => `M${LEFT},${TOP + t * ROW}h${wide}`),
    ...alignment[0].map((_, j) => `M${LEFT + j * w},${TOP}v${tall}`),
  ];
  const cell = (fill, t, j) => box(LEFT + j * w, TOP + t * ROW, w, ROW, { color: "weight", fill });
  return [
    box(LEFT, TOP, wide, tall, { color: "muted", fill: 0.08 }),
    alignment.map((weights, t) => weights.map((each, j) => each >= 0.01 && cell(each, t, j))),
    line(rules.join(""), { color: "paper" }),
  ];
}

function heatMap({ letters, attention: { phonemes, alignment } }, at, width) {
  const w = Math.min(26, (width - LEFT - 2) / letters.length);
  const [wide, tall] = [w * letters.length, ROW * alignment.length];
  const [peak, roomy] = [argmax(alignment[at]), w >= 19];
  const column = (j) => LEFT + (j + 0.5) * w;
  const bold = (text, on, color) => (on ? strong(text, color) : text);
  const printed = (weight, j) =>
    weight >= 0.05 &&
    label(column(j), TOP + tall + 12, String(Math.round(100 * weight)), { size: 12 });
  return figure(
    {
      width: Math.min(width, Math.max(LEFT + wide + 2, 210)),
      height: TOP + tall + 26,
      label: "The attention weights: a row for each output and a column for each letter",
    },
    label(LEFT, 8, "attends to the state at", { anchor: "start", color: "muted" }),
    [...letters].map((letter, j) =>
      label(column(j), TOP - 13, token(bold(letter, j === peak, "input")), {
        size: w < 14 ? 12 : 15,
      }),
    ),
    range(alignment.length).map((t) =>
      label(LEFT - 6, TOP + (t + 0.5) * ROW, bold(phonemes[t] ?? "EOS", t === at, "own"), {
        anchor: "end",
      }),
    ),
    cells(alignment, w),
    box(LEFT, TOP + at * ROW, wide, ROW, { color: "own", fill: 0, outline: true }),
    roomy && label(LEFT - 6, TOP + tall + 12, "%", { anchor: "end", color: "own" }),
    roomy && alignment[at].map(printed),
  );
}

function answers({ truth, attention, bottleneck }) {
  const answer = (name, phonemes, color, note) =>
    h(
      "div",
      {},
      h("div", { class: "ur-label" }, name, note && [": ", strong(note)]),
      h("div", { class: "ur-sounds" }, strong(phonemes.join(" ") || "(no sound)", color)),
    );
  const mark = (phonemes) => truth && (String(phonemes) === String(truth) ? "right" : "wrong");
  return h(
    "div",
    { class: "ur-answers" },
    answer("With attention", attention.phonemes, "own", mark(attention.phonemes)),
    answer("With the bottleneck", bottleneck.phonemes, "ink", mark(bottleneck.phonemes)),
    truth && answer("The dictionary", truth, "truth"),
  );
}

function sentence({ letters, attention, bottleneck }, at) {
  const [ours, theirs, weights] = [
    attention.phonemes,
    bottleneck.phonemes,
    attention.alignment[at],
  ];
  const peak = argmax(weights);
  const parting = range(Math.max(ours.length, theirs.length)).find((t) => ours[t] !== theirs[t]);
  return [
    ["To write ", token(ours[at] ?? "<EOS>", "own"), ", the decoder puts its largest weight, "],
    [strong(percent(weights[peak])), `, on letter ${peak + 1}, `, token(letters[peak], "input")],
    parting === undefined
      ? ". The two models give the same answer."
      : `. The two models first differ at output ${parting + 1}.`,
  ];
}

export default widget(({ state, set, bind, width }) => {
  const result = compute(state);
  const known = Object.keys(state.dictionary);
  const stride = known.length % STRIDE ? STRIDE : 1;
  const another = () =>
    set({ word: known[(known.indexOf(result.letters) + stride) % known.length] });
  const input = [
    textBox("Word", bind("word")),
    known.length > 0 && button("Another held-out word", another),
  ];
  if (!result.letters) return [row(input), say(unread(state.word), "Type a word.")];
  const step = upTo(bind("step"), result.attention.alignment.length);
  return [
    row(input, slider("Output", step, { color: "own", format: (n) => `${n} of ${step.max}` })),
    h("div", { class: "ur-aligned" }, heatMap(result, step.value - 1, width), answers(result)),
    say(unread(state.word), sentence(result, step.value - 1)),
  ];
});
