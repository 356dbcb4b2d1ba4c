// The cell of `Gates`, drawn as pipes. A pipe is as wide as the share that its gate lets through.

import { fixed } from "../../widgets/format.js";
import { arrow, figure, label, node } from "../../widgets/svg.js";
import { math } from "../../widgets/text.js";

const [TOP, MIDDLE, BOTTOM] = [20, 86, 152];

const pipe = (from, to, share, color) =>
  arrow(from, to, { color, width: 1 + 5 * share, faded: share === 0 });

// A value passes from one place to another through a gate, which stands at (x, y).
function valve(from, [x, y], to, name, share, color) {
  const at = { x, y, w: 60 + 10 * name.length, h: 28 };
  return [
    pipe(from, at, 1, color),
    pipe(at, to, share, color),
    node(at, [math(name), ` = ${fixed(share)}`], { color: "weight" }),
  ];
}

export function cellPicture({ cell, f, i, o, u, r, w }, width) {
  const [left, centre, right] = [36, 0.66 * width - 10, width - 36];
  const place = (x, y) => ({ x, y, r: 19 });
  const [before, after] = [place(left, TOP), place(right, TOP)];
  const [plus, candidate] = [{ x: centre, y: TOP, r: 12 }, place(centre, BOTTOM)];
  const isLstm = cell === "lstm";
  const [s, keep, write] = isLstm ? ["c", ["f", f], ["i", i]] : ["h", ["1-u", 1 - u], ["u", u]];
  const [input, reader] = (isLstm ? [left, right] : [right, left]).map((x) => place(x, BOTTOM));
  const source = isLstm ? after : before;
  const [name, share] = isLstm ? ["o", o] : ["r", r];
  const title = `One unit of ${isLstm ? "an LSTM" : "a GRU"}, with pipes as wide as its gates`;
  return figure(
    { width, height: BOTTOM + 22, label: title },
    valve(before, [(before.x + centre) / 2 + 2, TOP], plus, ...keep, "state"),
    valve(candidate, [centre, MIDDLE], plus, ...write, "input"),
    valve(source, [reader.x, MIDDLE], reader, name, share, "state"),
    isLstm && label(right - 12, 54, "tanh", { anchor: "end", color: "muted" }),
    pipe(plus, after, 1, "state"),
    arrow(input, candidate, { color: "input" }),
    arrow(reader, candidate, { color: "weight", text: math("w"), dash: w === 0 }),
    node(before, math(`${s}_{t-1}`), { color: "state" }),
    node(after, math(`${s}_t`), { color: "state" }),
    node(plus, "+", { color: "muted" }),
    node(candidate, math(`${s}\u0303_t`), { color: "input" }),
    node(input, math("x_t"), { color: "input" }),
    node(reader, math(isLstm ? "h_t" : "m_t"), { color: "state" }),
  );
}
