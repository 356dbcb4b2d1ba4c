import { cells, row, sequence, slider } from "../../widgets/controls.js";
import { number, short, vector } from "../../widgets/format.js";
import {
  clamp,
  largest,
  matmul,
  oneHot,
  scale,
  subtract,
  transpose,
} from "../../widgets/numeric.js";
import { arrow, figure, fitted, grid, label, overlay } from "../../widgets/svg.js";
import { list, math, say, strong, textWidth, token } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const ROW = 30;
const NAMES = 46; // room for the words to the left of a table

const FINEST = 12; // decimals; past them a sum is mostly round-off

const exact = (x) => number(Number(x.toFixed(FINEST)), 6);

/** A format with the decimals that show three figures of the smallest of these steps. */
function showing(steps) {
  const sizes = steps
    .flat()
    .map(Math.abs)
    .filter((size) => size > 10 ** -FINEST);
  const places = 2 - Math.floor(Math.log10(Math.min(0.01, ...sizes)));
  return (x) => short(x, Math.min(places, FINEST));
}

const widest = (table, format) => Math.max(...table.flat().map((x) => textWidth(format(x))));

export function compute({ tokens, g, eta, table: { words, E } }) {
  const xT = transpose(tokens.map((word) => oneHot(words.indexOf(word), words.length)));
  const gradient = matmul(xT, g.slice(0, tokens.length));
  return { xT, gradient, updated: subtract(E, scale(gradient, eta)) };
}

/** A multiplication table: x down the side, g along the top, and their products inside. */
function product({ tokens, table: { words } }, { xT, gradient }, g, width) {
  const T = tokens.length;
  const thin = width < 290 ? 20 : 26;
  const left = NAMES + thin * T + 10;
  const w = Math.floor(
    Math.min(clamp(1.25 * widest(gradient, exact) + 4, 48, 66), (width - left) / 3),
  );
  const format = (x) => fitted(Number(x.toFixed(FINEST)), w - 3, { most: 6 });
  const top = 10 + ROW * T;
  const below = top + ROW * words.length + 16;
  const faded = (i) => !tokens.includes(words[i]);
  const used = {
    ...g,
    value: g.value.slice(0, T),
    set: (rows) => g.set([...rows, ...g.value.slice(T)]),
  };
  const gName = (t) => math(T > 1 ? `g_${t + 1}` : "g", "gradient");
  const [side, along] = T > 1 ? ["X^T", "G"] : ["x^T", "g"];
  const name = "The one-hot column times the row g, as a multiplication table";
  return figure(
    { width: left + 3 * w, height: below + 12, label: name },
    overlay(left, 0, cells("g", used, { color: "gradient", step: 1, cell: [w, ROW] })),
    tokens.map((_, t) => label(left - 8, ROW * (t + 0.45), gName(t), { anchor: "end" })),
    grid(NAMES, top, xT, {
      cell: [thin, ROW],
      color: "input",
      rows: words,
      faded: (i, t) => !xT[i][t],
    }),
    grid(left, top, gradient, { color: "gradient", faded, format, cell: [w, ROW] }),
    label(NAMES + (thin * T) / 2, below, math(side, "input")),
    label(left + 1.5 * w, below, math(`∂L/∂E = ${side} ${along}`, "gradient")),
  );
}

/** The table before and after one update. Where the digits need the room, only after. */
function step({ tokens, eta, table: { words, E } }, { gradient, updated }, width) {
  const full = showing(scale(gradient, eta));
  const needed = Math.max(textWidth("−0.00"), widest(updated, full)) + 3;
  const old = Math.min(50, Math.floor((width - NAMES - 22 - 3 * Math.max(needed, 42)) / 3));
  const both = old >= textWidth("−0.0") + 2;
  const right = both ? NAMES + 3 * old + 22 : NAMES;
  const w = Math.floor(Math.min(Math.max(50, needed + 4), (width - right) / 3));
  const below = ROW * words.length + 16;
  const faded = (i) => !tokens.includes(words[i]);
  const look = { color: "weight", max: 1.5, faded };
  const format = (x) => (textWidth(full(x)) <= w - 2 ? full(x) : fitted(x, w - 2, { most: 6 }));
  const across = (y) => arrow({ x: right - 19, y }, { x: right - 3, y }, { color: "gradient" });
  return figure(
    { width: right + 3 * w, height: below + 12, label: "The table E and its update" },
    both && [
      grid(NAMES, 0, E, { ...look, cell: [old, ROW], rows: words }),
      words.map((_, i) => !faded(i) && across(ROW * (i + 0.5))),
      label(NAMES + 1.5 * old, below, math("E", "weight")),
    ],
    grid(right, 0, updated, { ...look, cell: [w, ROW], format, rows: both ? null : words }),
    label(right + 1.5 * w, below, [math("E", "weight"), math(" − η "), math("∂L/∂E", "gradient")]),
  );
}

function sentence({ tokens, g, eta, table: { words, E } }, { gradient, updated }) {
  const repeated = tokens.find((word, t) => tokens.indexOf(word) < t);
  if (!repeated && tokens.length > 1) {
    const names = list(tokens.map((word) => token(word)));
    return [names, " each get their own row of ", math("G"), ". Every other row gets zero."];
  }
  const word = repeated ?? tokens[0];
  const id = words.indexOf(word);
  const total = strong(vector(gradient[id], exact), "gradient");
  const terms = g.filter((_, t) => tokens[t] === word).map((each) => vector(each, exact));
  const cause = repeated
    ? [
        token(word),
        ` is looked up ${terms.length} times, so its gradients add: ${terms.join(" + ")} = `,
      ]
    : ["Only ", token(word), " is looked up, so only its row gets a gradient, "];
  const change = scale(gradient[id], eta);
  const zero = largest(change) === 0 ? "zero" : `zero to ${FINEST} decimals`;
  const effect =
    largest(change) < 10 ** -FINEST
      ? `The update is ${zero}, and the row stays where it is.`
      : [
          "An update against it moves the row to ",
          `${vector(E[id])} − ${exact(eta)} × ${vector(gradient[id], exact)} = `,
          [strong(vector(updated[id], showing(change)), "weight"), "."],
        ];
  return [cause, total, ". ", effect];
}

export default widget(({ state, bind, width }) => {
  const result = compute(state);
  const beside = width - 357; // what the product leaves, at its widest
  return [
    row(
      sequence("Tokens looked up", bind("tokens")),
      slider(["Learning rate ", math("η")], bind("eta"), { step: 0.01 }),
    ),
    row(
      product(state, result, bind("g"), width),
      step(state, result, beside >= 310 ? beside : width),
    ),
    say(sentence(state, result)),
  ];
});
