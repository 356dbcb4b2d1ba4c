import { row, sequence } from "../../widgets/controls.js";
import { count, vector } from "../../widgets/format.js";
import { matmul, oneHot } from "../../widgets/numeric.js";
import { arrow, box, figure, grid, label, line, pressable } from "../../widgets/svg.js";
import { math, say, strong, token } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const ROW = 30;
const NAMES = 52; // room for the words to the left of X

export function compute({ tokens, table: { words, E } }) {
  const ids = tokens.map((word) => words.indexOf(word));
  const X = ids.map((id) => oneHot(id, words.length));
  return { ids, X, e: matmul(X, E) };
}

/** X on the left and E above their product. A track joins each column of X to its row of E. */
function picture({ tokens, table: { words, E } }, { ids, X, e }, chosen, choose, width) {
  const unit = Math.min(42, Math.floor((width - NAMES - 22) / 10.5));
  const left = NAMES + 5 * unit + 22;
  const xCell = [unit, ROW];
  const eCell = [Math.min(63, Math.floor((width - left) / 3)), ROW];
  const right = left + 3 * eCell[0];
  const top = 26;
  const lower = top + ROW * words.length + 22;
  const below = lower + ROW * tokens.length + 16;
  const id = ids[chosen];

  const tracks = words.map((word, i) => {
    const [across, up] = [NAMES + (i + 0.5) * unit, top + (i + 0.5) * ROW];
    const look = i === id ? { color: "input", width: 2 } : { color: "line", width: 1 };
    return [
      line(`M${across},${lower}V${up + 8}q0,-8 8,-8H${left - 9}`, look),
      i === id && arrow({ x: left - 12, y: up }, { x: left - 1, y: up }, look),
      label(left - 11, up - 10, i === id ? strong(word, "input") : word, {
        anchor: "end",
        color: "muted",
        halo: true,
      }),
    ];
  });
  const rows = tokens.map((word, t) =>
    pressable(
      { name: `Follow token ${t + 1}, ${word}`, pressed: t === chosen },
      () => choose(t),
      box(0, lower + t * ROW, right, ROW, { fill: 0 }),
    ),
  );
  const names = tokens.map((word, t) => (t === chosen ? strong(word, "input") : word));
  const weights = { cell: eCell, color: "weight", max: 1.5 };
  const middle = (left + right) / 2;
  return figure(
    {
      width: right,
      height: below + 12,
      label: "The one-hot rows X, the table E and their product",
    },
    label(middle, 10, [math("E", "weight"), ` (${E.length} × ${E[0].length})`]),
    grid(left, top, E, { ...weights, faded: (i) => !ids.includes(i), marked: (i) => i === id }),
    grid(NAMES, lower, X, {
      cell: xCell,
      color: "input",
      rows: names,
      faded: (t, i) => !X[t][i],
      marked: (t, i) => t === chosen && i === id,
    }),
    tracks,
    arrow({ x: middle, y: lower - 19 }, { x: middle, y: lower - 3 }, { color: "weight" }),
    grid(left, lower, e, { ...weights, marked: (t) => t === chosen }),
    label(NAMES + 2.5 * unit, below, [math("X", "input"), ` (${X.length} × ${words.length})`]),
    label(middle, below, [math("XE"), ` (${e.length} × ${e[0].length})`]),
    rows,
  );
}

export default widget(({ state, bind, set, width }) => {
  const { tokens } = state;
  const result = compute(state);
  const chosen = Math.min(state.position, tokens.length - 1);
  // Follow whichever token the reader has just changed or added.
  const edit = (next) => {
    const changed = next.findIndex((word, t) => word !== tokens[t]);
    set({ tokens: next, position: changed < 0 ? next.length - 1 : changed });
  };
  const repeats = tokens.filter((word) => word === tokens[chosen]).length;
  return [
    row(sequence("Tokens", { ...bind("tokens"), set: edit })),
    picture(state, result, chosen, (position) => set({ position }), width),
    say(
      [token(tokens[chosen]), ` has id ${result.ids[chosen]}, so its one-hot row is `],
      strong(vector(result.X[chosen]), "input"),
      [". The zeros wipe out the other rows of ", math("E"), ", and the 1 keeps "],
      [strong(vector(result.e[chosen]), "weight"), ". "],
      repeats > 1 && `It occurs ${count(repeats, "time")}, and gets the same row each time. `,
      tokens.length > 1 && ["Press another row of ", math("X"), " to follow it."],
    ),
  ];
});
