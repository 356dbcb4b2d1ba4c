// The library's recurrent layers, forward only, reading token ids through an embedding table.

import { add, dot, matvec, multiply, sigmoid, zeros } from "./numeric.js";

// `block(k, v, squash)` is squash(W_x x_t + W_h v + b_h), for block k of the stacked weights.
const STEPS = {
  rnn: (block, { h }) => ({ h: block(0, h, Math.tanh) }),
  lstm(block, { h, c: before }) {
    const [i, f, o] = [0, 1, 3].map((k) => block(k, h, sigmoid));
    const g = block(2, h, Math.tanh);
    const c = before.map((old, j) => f[j] * old + i[j] * g[j]);
    return { i, f, o, c, h: c.map((kept, j) => o[j] * Math.tanh(kept)) };
  },
  gru(block, { h }) {
    const [r, u] = [0, 1].map((k) => block(k, h, sigmoid));
    const g = block(2, multiply(r, h), Math.tanh);
    return { r, u, h: h.map((old, j) => (1 - u[j]) * old + u[j] * g[j]) };
  },
};

function build(cell, E, { W_x, W_h, b_h }) {
  const H = W_h[0].length;
  const inputs = []; // W_x x + b_h depends on the token alone, so it is worked out once

  function step(before, id) {
    inputs[id] ??= add(matvec(W_x, E[id]), b_h);
    const a = inputs[id];
    const block = (k, v, squash) => v.map((_, j) => squash(a[k * H + j] + dot(W_h[k * H + j], v)));
    return STEPS[cell](block, before);
  }

  // While a reader types, most of a text is the same as last time, and so are its first steps.
  let last = { ids: [], steps: [] };

  function read(ids) {
    const steps = [];
    let [state, unchanged] = [{ h: zeros(H), c: zeros(H) }, true];
    for (const [t, id] of ids.entries()) {
      unchanged &&= id === last.ids[t];
      state = unchanged ? last.steps[t] : step(state, id);
      steps.push(state);
    }
    last = { ids, steps };
    return steps;
  }

  return { H, step, read };
}

const built = new WeakMap();

/**
 * An "rnn", "lstm" or "gru" over the table E, with the `weights` named `${prefix}W_x` and so on.
 * `step(before, id)` gives the next states and gates by their letters, as `{ r, u, h }`.
 * `read(ids)` gives them for every step, from a state of zero.
 */
export function layer(cell, E, weights, prefix = "") {
  const [W_x, W_h, b_h] = ["W_x", "W_h", "b_h"].map((name) => weights[prefix + name]);
  if (!built.has(W_h)) built.set(W_h, build(cell, E, { W_x, W_h, b_h }));
  return built.get(W_h);
}
