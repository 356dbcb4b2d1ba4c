import { row, slider, stepper, textBox, upTo } from "../../widgets/controls.js";
import { h } from "../../widgets/dom.js";
import { count, number } from "../../widgets/format.js";
import { figure, label, line, node } from "../../widgets/svg.js";
import { say, strong, token } from "../../widgets/text.js";
import { memo, widget } from "../../widgets/widget.js";
import { greedy, lettersOf, phonemesOf, search, unread } from "./stored.js";

const PRUNED = 2; // how many of the candidates that were dropped are drawn at each step
const [ROW, TOP, NODE] = [64, 24, 34];

const EDGES = {
  muted: { width: 1.2, dash: "3 3" }, // to a candidate that was pruned
  state: { width: 1.2 }, // to one that was kept
  own: { width: 3 }, // along the path that leads
};

const searched = memo(search);
const greedily = memo(greedy);

export function compute({ word, width, model }) {
  const letters = lettersOf(word).slice(0, model.limit);
  const tree = letters ? searched(model, letters, width, PRUNED) : [];
  return { letters, drawn: tree.map((step) => step.map(({ ids, score }) => ({ ids, score }))) };
}

const startsWith = (ids, prefix) => prefix.every((id, t) => id === ids[t]);
const same = (a, b) => a.length === b.length && startsWith(a, b);

function chance(score) {
  const p = Math.exp(score);
  return p < 0.001 ? "<.001" : p > 0.999 ? ">.999" : p.toFixed(3).slice(1);
}

// One row a step, with the likeliest candidate on the left.
function picture({ model, width: kept }, rows, room) {
  const columns = kept + PRUNED;
  const pitch = Math.max(44, Math.min(96, Math.floor((room - 24) / columns)));
  const at = (t, rank) => ({ x: 24 + (rank + 0.5) * pitch, y: TOP + (t + 0.6) * ROW });
  const best = rows.at(-1)[0].ids;
  const edges = { muted: "", state: "", own: "" }; // one path of each colour, for a quick redraw
  const parts = rows.map((candidates, t) => [
    label(8, at(t, 0).y, String(t + 1), { color: "muted" }),
    candidates.map(({ ids, score }, rank) => {
      const carried = ids.length <= t;
      const before = carried ? ids : ids.slice(0, -1);
      const above = t ? rows[t - 1].findIndex((each) => same(each.ids, before)) : 0;
      const [from, to] = [at(t - 1, above), at(t, rank)];
      const [pruned, leads] = [rank >= kept, startsWith(best, ids)];
      const color = pruned ? "muted" : leads ? "own" : "state";
      const name = model.phonemes[ids.at(-1)].replace(/[<>]/g, "");
      const [y1, y2] = [t ? from.y + NODE / 2 : 20, to.y - NODE / 2];
      const middle = (y1 + y2) / 2;
      edges[color] += `M${from.x},${y1}C${from.x},${middle} ${to.x},${middle} ${to.x},${y2}`;
      const place = { ...to, w: Math.min(pitch - 4, 60), h: NODE };
      return [
        node(place, null, { color, active: leads, dash: pruned }),
        label(to.x, to.y - 7, strong(name), { color: pruned ? "muted" : "ink", size: 12 }),
        label(to.x, to.y + 8, chance(score), { color: pruned ? "muted" : "ink", size: 12 }),
      ];
    }),
  ]);
  const size = { width: 24 + columns * pitch, height: at(rows.length - 1, 0).y + NODE / 2 + 4 };
  const root = label(at(0, 0).x, 10, "BOS", { color: "muted", size: 12 });
  const lines = Object.entries(edges).map(([color, d]) => line(d, { color, ...EDGES[color] }));
  const tree = figure(
    { ...size, label: "The tree of hypotheses, one row a step" },
    root,
    lines,
    parts,
  );
  const frame = { "data-scrolls": "", tabindex: 0, role: "group", "aria-label": "Search tree" };
  return h("div", frame, tree);
}

function sentence({ model, width, word }, letters, rows, finished) {
  const [best] = rows.at(-1);
  const spoken = (names) => token(names.join(" ") || "nothing", "own");
  const p = (score) => [" (probability ", strong(number(Math.exp(score))), ")"];
  const found = [spoken(phonemesOf(model, best)), p(best.score)];
  const read = unread(word);
  if (!finished) return say(read, `After ${count(rows.length, "step")}, `, found, " leads.");
  const cut = best.ids.at(-1) !== model.eos && ` It was cut off after ${model.limit} steps.`;
  if (width === 1) return say(read, "Greedy decoding writes ", found, ".", cut);
  const plain = greedily(model, letters);
  const other = same(plain.phonemes, phonemesOf(model, best))
    ? ", as greedy decoding does."
    : [". Greedy decoding writes ", spoken(plain.phonemes), p(plain.score), "."];
  return say(read, `A beam of ${width} writes `, found, other, cut);
}

export default widget(({ state, bind, width }) => {
  const { letters, drawn } = compute(state);
  const step = upTo(bind("step"), Math.max(1, drawn.length), { stay: true });
  const controls = row(
    textBox("Word", bind("word")),
    slider("Beam width", bind("width")),
    stepper("Step", step),
  );
  if (!letters) return [controls, say(unread(state.word), "Type a word.")];
  const rows = drawn.slice(0, step.value);
  const key =
    "Each box has a token and the probability of the whole path to it. Dashed boxes are the " +
    "best two that were pruned. The heavy path leads.";
  return [
    controls,
    sentence(state, letters, rows, step.value === step.max),
    picture(state, rows, width),
    h("div", { class: "ur-label" }, key),
  ];
});
