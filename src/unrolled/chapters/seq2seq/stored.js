// Runs a trained encoder-decoder, with or without attention, as models/pronouncing.py does.
// A `model` is what `for_page` in seq2seq_model.py gives.

import { straight } from "../../widgets/format.js";
import { add, logSoftmax, matvec, softmax, vecmat } from "../../widgets/numeric.js";
import { layer } from "../../widgets/recurrent.js";
import { list, token } from "../../widgets/text.js";

/** The letters a to z of whatever was typed, in lower case and without accents. */
export const lettersOf = (text) =>
  text
    .normalize("NFD")
    .toLowerCase()
    .replace(/[^a-z]/g, "");

/** A sentence that names what `lettersOf` leaves out of a text or changes, if anything. */
export function unread(text) {
  const typed = straight(text.trim().normalize("NFC")).toLowerCase();
  const others = [...new Set(typed.replace(/[a-z]/g, ""))];
  if (others.length === 0) return null;
  const named = others
    .slice(0, 5)
    .map((each) => (/\s/.test(each) ? "a space" : ["“", token(each), "”"]));
  if (others.length > 5) named.push("others");
  const read = lettersOf(text) ? [", and reads ", token(lettersOf(text))] : "";
  return ["Only a to z are known, so the model cannot use ", list(named), read, ". "];
}

const gru = ({ weights }, name, side) =>
  layer("gru", weights[`${side}_embedding.E`], weights, `${name}.`);

/** A state `h` for each letter of a word that has at least one, and the `summary`. */
function encode(model, word) {
  const ids = [...word].map((letter) => model.letters.indexOf(letter));
  const read = (name, order) =>
    gru(model, name, "source")
      .read(order)
      .map(({ h }) => h);
  const right = read("encoder.rightward", ids);
  const left = read("encoder.leftward", ids.toReversed()).reverse();
  const h = right.map((state, j) => [...state, ...left[j]]);
  return { h, summary: [...right.at(-1), ...left[0]] };
}

/** Feed one token: the new `state`, `logP` of the next token, and `alpha` or null. */
function decode(model, fed, before, h) {
  const { weights } = model;
  const state = gru(model, "decoder", "target").step({ h: before }, fed).h;
  const alpha = model.attention ? softmax(matvec(h, state)) : null;
  const read = alpha ? [...state, ...vecmat(alpha, h)] : state;
  const z = add(matvec(weights["output.W_y"], read), weights["output.b_y"]);
  return { state, alpha, logP: logSoftmax(z) };
}

// For each model, the steps decoded for its latest word. Another width takes mostly the same ones.
const latest = new WeakMap();

function decoder(model, word) {
  if (latest.get(model)?.word !== word) {
    latest.set(model, { word, ...encode(model, word), steps: new Map() });
  }
  const { h, summary, steps } = latest.get(model);
  return ({ ids, state = summary }) => {
    const key = ids.join();
    if (!steps.has(key)) steps.set(key, decode(model, ids.at(-1) ?? model.bos, state, h));
    return steps.get(key);
  };
}

/**
 * At each step, the `width` candidates that were kept and the next `pruned`, best first. Each has
 * its `ids`, its `score` (log p), its `parent`, and the attention `alpha` behind its last token.
 * One that has `ended` is carried on to later steps as the same object.
 */
export function search(model, word, width, pruned = 0) {
  const after = decoder(model, word);
  const tree = [];
  let beam = [{ ids: [], score: 0, ended: false }];
  while (tree.length < model.limit && beam.some((each) => !each.ended)) {
    const candidates = beam.filter((each) => each.ended);
    for (const parent of beam.filter((each) => !each.ended)) {
      const { state, alpha, logP } = after(parent);
      logP.forEach((step, id) => {
        const score = parent.score + step;
        if (score <= (candidates[width + pruned - 1]?.score ?? -Infinity)) return;
        const ids = [...parent.ids, id];
        candidates.push({ ids, score, parent, state, alpha, ended: id === model.eos });
        candidates.sort((a, b) => b.score - a.score).splice(width + pruned);
      });
    }
    tree.push(candidates);
    beam = candidates.slice(0, width);
  }
  return tree;
}

/** The names of a candidate's phonemes, without <EOS>. */
export const phonemesOf = (model, { ids }) =>
  ids.filter((id) => id !== model.eos).map((id) => model.phonemes[id]);

/** The greedy answer: its `phonemes`, its `score`, and an `alignment` row for each step or null. */
export function greedy(model, word) {
  const path = search(model, word, 1).map(([best]) => best);
  const alignment = model.attention ? path.map((each) => each.alpha) : null;
  return { phonemes: phonemesOf(model, path.at(-1)), score: path.at(-1).score, alignment };
}
