// models/feedback.py, for one sequence and greedy outputs.

import { add, argmax, matvec, zeros } from "../../widgets/numeric.js";

/**
 * Where `own[t]` is true, output t is fed to step t + 1; elsewhere target t is.
 * `write(t, token)` may replace an output before it is fed on.
 */
export function run({ W_x, W_h, b_h, W_y, b_y }, inputs, targets, own, write = (_, id) => id) {
  const V = b_y.length;
  const [outputs, fed, logits] = [[], [], []];
  let h = zeros(b_h.length);
  inputs.forEach((input, t) => {
    // A matrix times a one-hot column is one of its columns. W_fed is W_x's right half.
    const a = W_x.map((row, i) => row[input] + (t > 0 ? row[V + fed[t - 1]] : 0) + b_h[i]);
    h = (W_h ? add(a, matvec(W_h, h)) : a).map(Math.tanh);
    logits.push(add(matvec(W_y, h), b_y));
    outputs.push(write(t, argmax(logits[t])));
    if (t < inputs.length - 1) fed.push(own[t] ? outputs[t] : targets[t]);
  });
  return { outputs, fed, logits };
}
