// From text, LaTeX and queries to the terms of the index.
import { stemmer } from "stemmer";

const WORD = /[\p{L}\p{N}]+(?:_[\p{L}\p{N}]+)*/gu;
export const LONGEST_QUERY = 200; // characters

const COMMON = new Set(
  `a about an and are as at be by can could did do does explain for from get has have how i if in
  into is it its just me my need of on or our s should so than that the their them then there these
  they this to us versus vs was we were what when where which who why will with would you
  your actually all also am any anyone anything been being but doing else even ever everyone go goes
  going happen happens he here instead know much no nobody not people please quite rather
  really say see she someone something still such supposed tell thing things those too understand
  use used uses using very want way whether while`.split(/\s+/),
);
const GREEK = `alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi
  rho sigma sigma tau upsilon phi chi psi omega`.split(/\s+/); // in Unicode's order
const SIGNS = { "∂": "partial", "∇": "nabla", "⊙": "odot", "∑": "sum", "∏": "prod", "√": "sqrt" };
const NAMED = new Set([
  ...GREEK,
  ...Object.values(SIGNS),
  ..."tanh log exp cos max min".split(" "),
]);

/** Lower case, with no accents, and with each Greek letter spelt out. */
const plain = (text) =>
  text
    .replace(/[₀-₉ₐ-ₜᵢⱼ]+/g, "_$&")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[α-ω]/g, (letter) => GREEK[letter.charCodeAt(0) - "α".charCodeAt(0)]);

export const wordsOf = (text) => plain(text).match(WORD) ?? [];
export const isCommon = (word) => COMMON.has(word);

/** The names in a formula: `\tanh(W_h h_{t-1})` has tanh, w_h and h_t. */
export function symbolsOf(tex) {
  const names = tex
    .replace(/\\(begin|end|color|textcolor)\{[^}]*\}/g, " ")
    .replace(/\^(\{\\mathrm\{\w\}\}|\w)/g, "")
    .replace(/\\(?:var)?([a-z]+)/gi, (_, name) =>
      NAMED.has(name.toLowerCase()) ? ` ${name}` : " ",
    )
    .replace(/\}*_[{ ]*/g, "_");
  return wordsOf(names).filter((word) => !/^\d+$/.test(word));
}

/** A query may be typed as prose, as LaTeX or with the signs themselves. */
export const wordsOfQuery = (query) =>
  wordsOf(
    query
      .slice(0, LONGEST_QUERY)
      .replace(/[∂∇⊙∑∏√]/g, (sign) => ` ${SIGNS[sign]} `)
      .replace(/\w+n['’]t\b|['’](s|d|m|ll|re|ve)\b/gi, "")
      .replace(/_\{/g, "_"),
  );

// The book prefers plain words. Each line is one idea, under its names here and elsewhere.
const SAME = `derivative gradient slope
  backprop backpropagation backward
  generate write decode
  rnn recurrent
  cnn convolutional convnet
  word2vec cbow
  loss cost objective
  nonlinearity activation
  timestep step
  minibatch batch
  dataset corpus
  token word
  sequence sentence
  target label truth
  average mean
  pytorch torch
  fix solve cure remedy mend prevent avoid
  mistake error
  big large huge bigger larger
  small tiny smaller
  remember memory
  vanish shrink fade disappear
  explode explosion blow
  different difference differ
  shape dimension size
  add sum accumulate
  multiply product multiplication
  choose pick select
  previous earlier
  correct true
  fast faster quick speed
  vanilla plain
  network net
  probability chance
  entry element component
  route path
  begin start initial
  last final
  compute calculate
  increase raise rise
  decrease reduce drop fall
  bad worse poor
  occur appear`;

const stems = new Map();
export function stem(word) {
  if (!stems.has(word)) {
    const american = word.replace(/(?<=...)is(?=(e[drs]?|ers|ing|ations?)$)/, "iz");
    stems.set(word, word.includes("_") ? word : stemmer(american));
  }
  return stems.get(word);
}

const ideas = SAME.split("\n").map((line) => wordsOf(line).map(stem));
export const synonyms = (word) => ideas.find((names) => names.includes(stem(word))) ?? [];

/** A name with underscores is also found by its pieces: `delta_t` by delta. */
export function termsOf(word) {
  if (!word.includes("_")) return isCommon(word) ? [] : [stem(word)];
  const pieces = word.split("_").filter((it) => it.length > 1);
  return [word, ...pieces].filter((it) => !isCommon(it)).map(stem);
}

/** Those of the `wanted` terms that are among these words. */
export const among = (words, wanted) => words.flatMap(termsOf).filter((it) => wanted.has(it));

/** Each word of a text that is `wanted`: where it starts and ends, and its terms. */
export const matches = (text, wanted) =>
  [...text.matchAll(WORD)]
    .map(({ 0: word, index: start }) => {
      return { word, start, end: start + word.length, terms: among(wordsOf(word), wanted) };
    })
    .filter(({ terms }) => terms.length);
