// Small linear algebra on plain arrays. A matrix is an array of rows. Nothing is changed in place.

export const range = (n) => Array.from({ length: n }, (_, i) => i);
export const clamp = (x, low, high) => Math.min(high, Math.max(low, x));
export const zeros = (n) => range(n).map(() => 0);
export const oneHot = (id, n) => range(n).map((i) => (i === id ? 1 : 0));
export const sum = (v) => v.reduce((total, x) => total + x, 0);
export const mean = (v) => sum(v) / v.length;
export const argmax = (v) => v.reduce((best, x, i) => (x > v[best] ? i : best), 0);
export const sigmoid = (x) => 1 / (1 + Math.exp(-x));

// These four work entry by entry, on numbers, vectors or matrices.
const zip = (f) => {
  const each = (a, b) => (Array.isArray(a) ? a.map((x, i) => each(x, b[i])) : f(a, b));
  return each;
};
export const add = zip((a, b) => a + b);
export const subtract = zip((a, b) => a - b);
export const multiply = zip((a, b) => a * b);
export const scale = (a, k) => (Array.isArray(a) ? a.map((x) => scale(x, k)) : a * k);

export function dot(u, v) {
  let total = 0;
  for (let i = 0; i < u.length; i++) total += u[i] * v[i];
  return total;
}

export const transpose = (A) => A[0].map((_, j) => A.map((row) => row[j]));

/** A v */
export const matvec = (A, v) => A.map((row) => dot(row, v));

/** v A, which is also Aᵀ v */
export function vecmat(v, A) {
  const result = new Array(A[0].length).fill(0);
  for (let i = 0; i < A.length; i++) {
    const row = A[i];
    for (let j = 0; j < row.length; j++) result[j] += v[i] * row[j];
  }
  return result;
}

export const matmul = (A, B) => A.map((row) => vecmat(row, B));

/** The largest absolute entry of a vector or matrix. */
export const largest = (a) =>
  Array.isArray(a) ? a.reduce((top, x) => Math.max(top, largest(x)), 0) : Math.abs(a);

export function logSoftmax(z, temperature = 1) {
  const top = z[argmax(z)];
  const shifted = z.map((x) => (x - top) / temperature);
  const logTotal = Math.log(sum(shifted.map(Math.exp)));
  return shifted.map((x) => x - logTotal);
}

export const softmax = (z) => logSoftmax(z).map(Math.exp);
