import { cells, row, stepper, toggle } from "../../widgets/controls.js";
import { short } from "../../widgets/format.js";
import { dot, largest, matmul, scale, softmax, transpose } from "../../widgets/numeric.js";
import { figure, fitted, grid, label, overlay } from "../../widgets/svg.js";
import { math, say } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const ROW = 32;
const GAP = 12;

export function compute({ Q, K, V, mask, scaled }) {
  const factor = scaled ? Math.SQRT1_2 : 1;
  const dots = matmul(Q, transpose(K));
  const S = dots.map((line, i) => line.map((x, j) => (mask && j > i ? -Infinity : x * factor)));
  const P = S.map((line) => softmax(line));
  const O = matmul(P, V);
  const G = O.map(() => [1, 0]);
  const dP = matmul(G, transpose(V));
  const dS = P.map((line, i) => line.map((p, j) => p * (dP[i][j] - dot(G[i], O[i]))));
  const [dQ, dK] = [matmul(dS, K), matmul(transpose(dS), Q)].map((it) => scale(it, factor));
  return { dots, S, P, O, dV: matmul(transpose(P), G), dP, dS, dQ, dK };
}

const LOOKS = {
  dots: ["Q K^T", "muted"],
  S: ["S", "input"],
  P: ["P", "weight"],
  O: ["O", "state"],
};

// Each stage: its name, the two tables that it shows, and what to see in them.
const STAGES = [
  ["scores", "dots", "S", "Row i holds the score of query i for each key."],
  ["weights", "S", "P", "Each row has its own softmax, so each row of weights sums to 1."],
  ["outputs", "P", "O", "Each row of weights mixes the values. The loss adds up the first column."],
  ["move 1", "dV", "dP", "A value gets its column of weights, added up. A weight gets its value."],
  ["move 2", "dP", "dS", "Each price is set against its row’s mean price. Each row sums to 0."],
  ["move 3", "dQ", "dK", "A query collects along its row of scores, and a key down its column."],
];

function inputs(bind, width) {
  const w = Math.min(56, Math.floor((width - 2 * GAP) / 6));
  const parts = Object.entries({ Q: "own", K: "input", V: "state" }).map(([name, color], i) => [
    label(i * (2 * w + GAP) + w, 10, math(name, color)),
    overlay(i * (2 * w + GAP), 24, cells(name, bind(name), { color, step: 1, cell: [w, ROW] })),
  ]);
  const name = "The queries, keys and values, one row for each position";
  return figure({ width: 6 * w + 2 * GAP, height: 26 + 3 * ROW, label: name }, parts);
}

function tables(names, result, width) {
  const w = Math.min(56, Math.floor((width - GAP) / 6));
  const format = (x) =>
    x === -Infinity ? "mask" : Math.abs(x) < 10 ? short(x) : fitted(x, w - 4, { most: 4 });
  const parts = names.map((name, n) => {
    const [values, x] = [result[name], n * (3 * w + GAP)];
    const [title, color] = LOOKS[name] ?? [`∂L/∂${name[1]}`, "gradient"];
    const faded = (i, j) => values[i][j] === -Infinity;
    const max = Math.max(1, largest(values.flat().filter(Number.isFinite)));
    return [
      label(x + (w * values[0].length) / 2, 10, math(title, color)),
      grid(x, 24, values, { cell: [w, ROW], color, format, faded, max }),
    ];
  });
  return figure({ width: 6 * w + GAP, height: 26 + 3 * ROW, label: "This stage’s tables" }, parts);
}

export default widget(({ state, bind, width }) => {
  const [name, left, right, words] = STAGES[state.stage - 1];
  const direction = state.stage < 4 ? "Forward" : "Backward";
  return [
    row(
      stepper("Stage", bind("stage"), { format: (n) => `${n} of 6: ${name}` }),
      toggle("Causal mask", bind("mask")),
      toggle("Divide by √d", bind("scaled")),
    ),
    row(inputs(bind, width), tables([left, right], compute(state), width)),
    say(`${direction}. ${words}`),
  ];
});
