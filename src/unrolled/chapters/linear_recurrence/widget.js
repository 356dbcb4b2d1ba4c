import { cells, choice, row, stepper } from "../../widgets/controls.js";
import { count } from "../../widgets/format.js";
import { range } from "../../widgets/numeric.js";
import { arrow, box, figure, fitted, label, overlay } from "../../widgets/svg.js";
import { math, say } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const T = 6;
const NAMES = 16; // room for the letters to the left

/** Every round's row of pairs. `partner(t, round)` is the earlier pair that t joins, if 0 or more. */
function run(first, rounds, partner) {
  const rows = [first];
  for (const round of range(rounds)) {
    const last = rows.at(-1);
    const joined = last.map(({ a, b, covers }, t) => {
      const from = partner(t, round);
      if (from < 0) return { a, b, covers };
      const earlier = last[from];
      return { a: a * earlier.a, b: a * earlier.b + b, covers: covers + earlier.covers, from };
    });
    rows.push(joined);
  }
  return rows;
}

/** The rows are in the order of the scan, so going backward they start at the last step. */
export function compute({ a, b, g, direction }) {
  const back = direction === "backward";
  const [gates, added] = back ? [[0, ...a.slice(1).reverse()], g.toReversed()] : [a, b];
  const first = range(T).map((t) => ({ a: gates[t], b: added[t], covers: 1 }));
  return {
    loop: run(first, T - 1, (t, round) => (t === round + 1 ? round : -1)),
    tree: run(first, 3, (t, round) => t - 2 ** round),
  };
}

function picture(name, rows, { direction, rounds }, w) {
  const back = direction === "backward";
  const [tall, pitch] = name === "Tree" ? [36, 58] : [20, 36];
  const x = (t) => NAMES + w * ((back ? T - 1 - t : t) + 0.5);
  const shown = (value) => fitted(Number(value.toFixed(9)), w - 5, { most: 4, size: 12 });
  const drawn = rows.map((pairs, round) => {
    const top = 22 + pitch * round;
    const low = top + tall - 10;
    return [
      name === "Tree" && label(5, top + 10, math("a", "muted")),
      label(5, low, math(back ? "g" : "b", "muted")),
      pairs.map(({ a, b, covers, from }, t) => {
        const seen = round <= rounds;
        const done = seen && covers > t;
        const color = done ? (back ? "gradient" : "state") : "muted";
        return [
          box(x(t) - w / 2 + 1, top, w - 2, tall, {
            color,
            fill: done ? 0.2 : 0.07,
            outline: done,
          }),
          seen && label(x(t), low, shown(b), { size: 12 }),
          seen && name === "Tree" && label(x(t), top + 10, shown(a), { size: 12, color: "muted" }),
          seen &&
            from !== undefined &&
            arrow({ x: x(from), y: top - pitch + tall }, { x: x(t), y: top - 2 }, { width: 1 }),
        ];
      }),
    ];
  });
  const title = `${name}: ${count(rows.length - 1, "round")}`;
  const size = { width: NAMES + T * w, height: 24 + pitch * (rows.length - 1) + tall };
  return figure({ ...size, label: title }, label(NAMES + (T * w) / 2, 9, title), drawn);
}

function sentence({ direction, rounds }, result) {
  const [loop, tree] = [result.loop, result.tree].map((rows) => ({
    done: rows[Math.min(rounds, rows.length - 1)].filter(({ covers }, t) => covers > t).length,
    joins: rows
      .slice(0, rounds + 1)
      .flat()
      .filter(({ from }) => from !== undefined).length,
  }));
  const what = direction === "forward" ? "states" : "gradients";
  return [
    `After ${count(rounds, "round")}, the loop has ${loop.done} of the six ${what} (outlined), `,
    `from ${count(loop.joins, "join")}. The tree has ${tree.done}, from ${tree.joins}.`,
    direction === "backward" && " No gradient here crosses the first gate, so it is not used.",
  ];
}

export default widget(({ state, bind, width }) => {
  const result = compute(state);
  const w = Math.min(52, Math.floor((width - NAMES) / T));
  const added = state.direction === "forward" ? "b" : "g";
  const inputs = ["a", added].map((name, i) => [
    label(5, 16 + 32 * i, math(name)),
    overlay(NAMES, 32 * i, cells(name, bind(name), { step: i ? 1 : 0.25, cell: [w, 32] })),
  ]);
  return [
    row(
      figure({ width: NAMES + T * w, height: 66, label: `Each step’s a and ${added}` }, inputs),
      choice("Direction", bind("direction")),
      stepper("Rounds", bind("rounds")),
    ),
    row(picture("Tree", result.tree, state, w), picture("Loop", result.loop, state, w)),
    say(sentence(state, result)),
  ];
});
