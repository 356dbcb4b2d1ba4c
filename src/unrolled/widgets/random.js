// Seeded random numbers, so that a picture depends on its traits alone.

/**
 * For a whole-number seed, a function that draws from [0, 1). Its stream is not NumPy's: it is a
 * counter, scrambled by the 32-bit finaliser of MurmurHash3.
 */
export function random(seed) {
  let state = seed >>> 0;
  return () => {
    state = (state + 0x9e3779b9) >>> 0;
    let x = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
  };
}
