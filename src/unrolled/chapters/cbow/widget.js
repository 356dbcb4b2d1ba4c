import { choice, row, textBox } from "../../widgets/controls.js";
import { h } from "../../widgets/dom.js";
import { fixed, percent, straight } from "../../widgets/format.js";
import { dot, range, scale } from "../../widgets/numeric.js";
import { box, figure, label, pressable } from "../../widgets/svg.js";
import { say, strong, textWidth, token } from "../../widgets/text.js";
import { memo, widget } from "../../widgets/widget.js";
import { flatten, map } from "./widget_map.js";

const LISTED = 10;
const MAPPED = 20;
const PITCH = 30;
const RARE = 20; // occurrences

const lengthsOf = memo((table) => table.map((vector) => Math.sqrt(dot(vector, vector))));

// Most of what is typed on the way to a word is unknown, and so has the neighbours just found.
const around = memo((table, id) => {
  const lengths = lengthsOf(table);
  const unit = (i) => scale(table[i], 1 / lengths[i]);
  const cosines = table.map((vector, i) => dot(vector, table[id]) / (lengths[i] * lengths[id]));
  const others = range(table.length).filter((i) => i !== id && i !== 0);
  // A typed array sorts without calling back, several times faster than a list of ids.
  const ranked = new Float64Array(others.map((i) => cosines[i])).sort().reverse();
  const nearest = others
    .filter((i) => cosines[i] >= ranked[MAPPED - 1])
    .map((i) => ({ id: i, cosine: cosines[i] }))
    .sort((a, b) => b.cosine - a.cosine)
    .slice(0, MAPPED);
  const median = ranked[ranked.length >> 1];
  return { id, nearest, median, ...flatten([unit(id), ...nearest.map((each) => unit(each.id))]) };
});

/** The word's id, its nearest words and their map. Id 0, `<unk>`, stands in for an unknown word. */
export function compute({ word, loss, trained }) {
  return around(
    trained.tables[loss],
    Math.max(0, trained.words.indexOf(straight(word).trim().toLowerCase())),
  );
}

function ranking(words, nearest, width, set) {
  const listed = nearest.slice(0, LISTED);
  const left = Math.max(88, ...listed.map(({ id }) => Math.ceil(textWidth(words[id])) + 14));
  const full = width - left - 42;
  const lines = listed.map(({ id, cosine }, i) => {
    const y = (i + 0.5) * PITCH;
    return pressable(
      { name: `${words[id]}, cosine ${fixed(cosine)}` },
      () => set({ word: words[id] }),
      box(2, y - 13, width - 4, 26, { fill: 0 }),
      label(left - 8, y, words[id], { anchor: "end", color: "ink" }),
      box(left, y - 7, full, 14, { color: "muted", fill: 0.1 }),
      box(left, y - 7, full * cosine, 14, { color: "input", fill: 0.75 }),
      label(width - 6, y, fixed(cosine), { anchor: "end", color: "muted" }),
    );
  });
  return figure({ width, height: LISTED * PITCH, label: "The nearest words" }, lines);
}

function sentence({ word, trained: { words, counts } }, { id, nearest: [first], median }) {
  if (word.trim() === "") return ["Type a word. Until then, this shows ", token(words[0]), "."];
  if (id === 0) {
    return [
      [token(word), " has no vector of its own. Every word outside the vocabulary is read as "],
      [token(words[0]), ", so they all have these same neighbours."],
    ];
  }
  return [
    ["The nearest word to ", token(words[id], "input"), " is ", token(words[first.id])],
    [
      ", at a cosine of ",
      strong(fixed(first.cosine)),
      `. The median word is at ${fixed(median)}. `,
    ],
    [token(words[id]), ` occurs ${counts[id].toLocaleString("en")} times in the training speeches`],
    counts[id] < RARE ? ", which is little to learn from." : ".",
  ];
}

const panel = (heading, content) => h("div", {}, h("div", { class: "ur-label" }, heading), content);

export default widget(({ state, set, bind, width, narrow }) => {
  const result = compute(state);
  const { words } = state.trained;
  const names = [result, ...result.nearest].map(({ id }) => words[id]);
  const [listWidth, mapWidth] = narrow ? [width, width] : [260, width - 260 - 26];
  const labels = { softmax: "Full softmax", sampled: "Negative sampling" };
  return [
    row(textBox("Word", bind("word")), choice("Trained by", bind("loss"), { labels })),
    row(
      panel("Nearest by cosine (press one)", ranking(words, result.nearest, listWidth, set)),
      panel(
        `Map of ${MAPPED}, with ${percent(result.kept)} of their spread`,
        map(names, result.points, LISTED, [mapWidth, LISTED * PITCH]),
      ),
    ),
    say(sentence(state, result)),
  ];
});
