// Run a network, then multiply its Jacobians from the last step backward.
// A matrix here is a flat Float64Array, row after row, because 512 products must fit in a frame.

import { largest, matmul, mean, range } from "../../widgets/numeric.js";

/** tanh′, written so that it does not round to 0 where tanh rounds to 1. */
const tanhSlope = (a) => 1 / Math.cosh(a) ** 2;

const ACTIVATIONS = {
  tanh: { value: Math.tanh, slope: tanhSlope, steepest: 1 },
  sigmoid: {
    value: (a) => 1 / (1 + Math.exp(-a)),
    slope: (a) => tanhSlope(a / 2) / 4,
    steepest: 0.25,
  },
  none: { value: (a) => a, slope: () => 1, steepest: 1 },
};

/** Write A Aᵀ, divided by its trace, into `out`, and return that trace. */
function gram(A, n, out) {
  let trace = 0;
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      let total = 0;
      for (let k = 0; k < n; k++) total += A[i * n + k] * A[j * n + k];
      out[i * n + j] = out[j * n + i] = total;
    }
    trace += out[i * n + i];
  }
  for (let i = 0; i < n * n; i++) out[i] /= trace;
  return trace;
}

/** A function for ‖A‖₂. Squaring A Aᵀ again and again leaves only its largest eigenvalue's part. */
function spectralNorm(n) {
  let [G, power, next] = [0, 1, 2].map(() => new Float64Array(n * n));
  return (A) => {
    const trace = gram(A, n, G);
    if (trace === 0) return 0;
    power.set(G);
    let top = 0;
    for (let round = 0; round < 40; round++) {
      gram(power, n, next);
      [power, next] = [next, power];
      const before = top;
      top = 0;
      for (let i = 0; i < n * n; i++) top += G[i] * power[i];
      if (top - before < 1e-12) break;
    }
    return Math.sqrt(trace * top);
  };
}

/** ρ(W), as the limit of ‖Wᵏ‖ to the power 1/k, where k is doubled again and again. */
function spectralRadius(W, n) {
  let A = range(n).map((i) => [...W.subarray(i * n, (i + 1) * n)]);
  let log = 0;
  for (let k = 1; k < 2 ** 40; k *= 2) {
    const size = largest(A);
    if (size === 0) return 0;
    log += Math.log(size) / k;
    const unit = A.map((row) => row.map((entry) => entry / size));
    A = matmul(unit, unit);
    if (largest(A) < 1e-15 && k < n) return 0; // all that is left of this power is round-off
  }
  return Math.exp(log);
}

/** The slope of each unit at each step, last step first. */
function run({ steps, input_strength, fixed }, W, start, bias, { value, slope }) {
  const n = start.length;
  const slopes = new Float64Array(steps * n);
  let [h, next] = [Float64Array.from(start), new Float64Array(n)];
  for (let t = 0; t < steps; t++) {
    for (let i = 0; i < n; i++) {
      let a = bias[i] + input_strength * fixed.noise[t][i];
      for (let j = 0; j < n; j++) a += W[i * n + j] * h[j];
      next[i] = value(a);
      slopes[(steps - 1 - t) * n + i] = slope(a);
    }
    [h, next] = [next, h];
  }
  return slopes;
}

/** Replace the row at `at` by (row ⊙ slope) W at length 1, and return log₁₀ of its true length. */
function stepBack(rows, at, slope, W, sent) {
  const n = slope.length;
  let squares = 0;
  for (let j = 0; j < n; j++) {
    let total = 0;
    for (let i = 0; i < n; i++) total += rows[at + i] * slope[i] * W[i * n + j];
    sent[j] = total;
    squares += total * total;
  }
  const length = Math.sqrt(squares);
  for (let j = 0; j < n; j++) rows[at + j] = length && sent[j] / length;
  return Math.log10(length);
}

/**
 * `sizes[k]` is log₁₀ ‖J_T ⋯ J_{T-k+1}‖₂, and `rate` is log₁₀ of the bound on one step.
 * Row i of the product is the gradient that left unit i. Each row is kept as a direction and the
 * logarithm of a length, so none can overflow or underflow. `path` is the first row, in full.
 */
export function product(state, pathSteps) {
  const { matrix, scale, steps, fixed } = state;
  const editable = matrix === "editable";
  const base = editable ? state.entries : fixed.matrices[matrix];
  const [n, W] = [base.length, Float64Array.from(base.flat(), (entry) => scale * entry)];
  const zero = new Float64Array(n);
  const activation = ACTIVATIONS[state.activation];
  const slopes = run(
    state,
    W,
    editable ? state.start : zero,
    editable ? state.bias : zero,
    activation,
  );

  const norm = spectralNorm(n);
  const rows = new Float64Array(n * n).map((_, i) => (i % (n + 1) === 0 ? 1 : 0));
  const [logs, sent, scaled] = [zero.slice(), zero.slice(), rows.slice()];
  const [sizes, path] = [[0], [[1, 0]]];
  for (let k = 0; k < steps; k++) {
    const slope = slopes.subarray(k * n, (k + 1) * n);
    let top = -Infinity;
    for (let i = 0; i < n; i++) {
      logs[i] += stepBack(rows, i * n, slope, W, sent);
      top = Math.max(top, logs[i]);
    }
    for (let i = 0; i < n; i++) {
      const share = top === -Infinity ? 0 : Math.exp(Math.LN10 * (logs[i] - top));
      for (let j = 0; j < n; j++) scaled[i * n + j] = share * rows[i * n + j];
    }
    sizes.push(top + Math.log10(norm(scaled)));
    if (k < pathSteps) path.push([rows[0] * 10 ** logs[0], rows[1] * 10 ** logs[0]]);
  }
  const { steepest } = activation;
  const saturation = slopes.map((slope) => 1 - slope / steepest);
  const weights = { norm: norm(W), radius: spectralRadius(W, n) };
  const rate = Math.log10(steepest * weights.norm);
  return { sizes, rate, ...weights, steepest, meanSlope: mean(slopes), saturation, units: n, path };
}
