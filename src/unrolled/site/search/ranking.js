// Finds entries and puts them in order. docs/author/site.md gives the reasons.
import SearchableMap from "minisearch/SearchableMap";
import { isCommon, stem, symbolsOf, synonyms, termsOf, wordsOf, wordsOfQuery } from "./words.js";

const FIELDS = {
  heading: 3,
  glossary: 3,
  other: 4,
  term: 2,
  label: 1.5,
  text: 1,
  page: 1.5,
  definition: 0.5,
  code: 0.2,
  answer: 0.2,
};
const KINDS = { section: 1, opening: 0.8, exercise: 0.5, reference: 0.4 };
const RECAP = /#(summary|check-yourself|what-to-read-next)$/;
const FIRST_USE = 2.5; // for the first section to use a lone term that the glossary lacks
const PHRASE = 1.5; // for words that stand together as they do in the query
const PASSAGE = 0.25; // for the words that one passage has together
const PROSE = ["heading", "text", "other"];
const GUESS = 0.4; // for a word that only begins as the typed one does
const SYNONYM = 0.7;
const MOST_GUESSES = 8;
const USUAL_LENGTH = 150; // terms in a section's text
const HALF_STRENGTH = 2.5; // the weighted count at which a term has half its full strength

export class Ranking {
  #counts = new Map(); // for each term, its weighted count in each entry that has it
  #entries = [];
  #uses = new Map(); // how often each word of the book occurs
  #vocabulary; // the same, for finding words by their start or despite a slip
  #firstUse = new Map();
  #placed = new Set(); // the terms of the glossary and the notation

  /** Takes the index in short turns, so that typing stays smooth. */
  static async of({ entries, formulas }) {
    const ranking = new Ranking();
    const symbols = formulas.map(([tex]) => symbolsOf(tex));
    for (const [id, entry] of entries.entries()) {
      ranking.#add(id, entry, symbols);
      if (id % 50 === 49) await new Promise((resolve) => setTimeout(resolve));
    }
    ranking.#vocabulary = SearchableMap.from(ranking.#uses);
    return ranking;
  }

  #add(id, entry, symbols) {
    const fields = {};
    const passages = [];
    const weight = RECAP.test(entry.url) ? KINDS.exercise : KINDS[entry.kind];
    for (const [field, ...parts] of [...entry.passages, ["page", ...entry.page]]) {
      if (!(field in FIELDS)) continue;
      const words = parts.flatMap((part) =>
        typeof part === "number" ? symbols[part] : wordsOf(part),
      );
      for (const word of words) this.#uses.set(word, (this.#uses.get(word) ?? 0) + 1);
      const terms = words.flatMap(termsOf);
      fields[field] = [...(fields[field] ?? []), ...terms];
      if (PROSE.includes(field)) passages.push(new Set(terms));
      if (field === "glossary") for (const term of terms) this.#placed.add(term);
      if (field !== "text" || weight !== KINDS.section) continue;
      for (const term of terms) if (!this.#firstUse.has(term)) this.#firstUse.set(term, id);
    }
    for (const [field, terms] of Object.entries(fields)) this.#count(id, field, terms);
    const line = Object.values(fields).map((terms) => ` ${terms.join(" ")} `);
    this.#entries.push({ entry, weight, passages, line: line.join("") });
  }

  /** As in BM25F, the fields are added up before a count levels off. MiniSearch does it after. */
  #count(id, field, terms) {
    const times = new Map();
    for (const term of terms) times.set(term, (times.get(term) ?? 0) + 1);
    for (const [term, n] of times) {
      const count = field === "text" ? (2 * n) / (1 + terms.length / USUAL_LENGTH) : Math.sqrt(n);
      if (!this.#counts.has(term)) this.#counts.set(term, new Map());
      const counts = this.#counts.get(term);
      counts.set(id, (counts.get(id) ?? 0) + FIELDS[field] * count);
    }
  }

  #has(term) {
    return this.#counts.has(term);
  }

  #hasPair(first, second) {
    return this.#entries.some(({ line }) => line.includes(` ${first} ${second} `));
  }

  #inProse(word) {
    return this.#uses.has(word) && this.#firstUse.has(stem(word));
  }

  /** Mends a word that was typed in two ("soft max"), or two that were typed as one ("onehot"). */
  #respaced(words) {
    const mended = [];
    for (let i = 0; i < words.length; i++) {
      const [word, next] = [words[i], words[i + 1]];
      const joins = next && !isCommon(word) && !isCommon(next) && this.#inProse(word + next);
      if (joins) mended.push(word + words[++i]);
      else if (isCommon(word) || [stem(word), ...synonyms(word)].some((it) => this.#has(it)))
        mended.push(word);
      else mended.push(...this.#split(word));
    }
    return mended;
  }

  #split(word) {
    if (word.includes("_")) return this.#begun(word).length ? [word] : word.split("_");
    if (this.#begun(word).length) return [word];
    for (let at = 1; at < Math.min(word.length, 15); at++) {
      const [start, rest] = [word.slice(0, at), word.slice(at)];
      if (rest.length > 2 && this.#hasPair(stem(start), stem(rest))) return [start, rest];
    }
    return [word];
  }

  #begun(word) {
    const found = [...this.#vocabulary.atPrefix(word)].sort((a, b) => b[1] - a[1]);
    return found.map(([it]) => it).filter((it) => !isCommon(it));
  }

  #nearest(word) {
    if (word.length < 4 || word.length > 30) return [];
    const swaps = [...word.slice(1)].map(
      (letter, i) => word.slice(0, i) + letter + word[i] + word.slice(i + 2),
    );
    const swapped = swaps.filter((it) => this.#uses.has(it));
    if (swapped.length) return swapped;
    const within = (edits) => [...this.#vocabulary.fuzzyGet(word, edits).keys()];
    const close = within(1);
    return close.length || word.length < 7 ? close : within(2);
  }

  /** The terms that a typed word may stand for, each with a weight. The likeliest comes first. */
  #readings(word, unfinished) {
    if (isCommon(word) && !unfinished) return new Map();
    const known = !isCommon(word) && this.#has(stem(word));
    const readings = new Map(known ? [[stem(word), 1]] : []);
    const symbol = `${word[0]}_${word.slice(1)}`; // Wh for W_h
    if (!isCommon(word) && this.#has(symbol)) readings.set(symbol, 1);
    for (const term of synonyms(word)) {
      if (!readings.has(term) && this.#has(term)) readings.set(term, SYNONYM);
    }
    let guesses = unfinished || !known ? this.#begun(word) : [];
    if (!readings.size && !guesses.length) guesses = this.#nearest(word);
    for (const guess of guesses.slice(0, MOST_GUESSES).map(stem)) {
      if (readings.has(guess) || !this.#has(guess)) continue;
      readings.set(guess, readings.size ? GUESS : 1);
    }
    return readings;
  }

  /** What each reading is worth. A rare synonym or guess counts as no rarer than the likeliest. */
  #worths(readings) {
    const rarity = (term) => Math.log(1 + this.#entries.length / this.#counts.get(term).size);
    const most = rarity(readings.keys().next().value);
    return [...readings].map(([term, weight]) => {
      return { term, sure: weight === 1, worth: weight * Math.min(rarity(term), most) };
    });
  }

  #score(id, asked) {
    const { weight, passages, line } = this.#entries[id];
    const total = (strength) =>
      asked.reduce((sum, word) => sum + Math.max(...word.map((it) => it.worth * strength(it))), 0);
    const whole = total(({ term, sure }) => {
      const count = this.#counts.get(term).get(id) ?? 0;
      const lone = asked.length === 1 && sure && !this.#placed.has(term);
      const boost = lone && this.#firstUse.get(term) === id ? FIRST_USE : 1;
      return (boost * count) / (count + HALF_STRENGTH);
    });
    const close = Math.max(...passages.map((it) => total(({ term }) => Number(it.has(term)))));
    const pairs = asked.slice(1).map(([{ term }], i) => ` ${asked[i][0].term} ${term} `);
    const together = pairs.filter((pair) => line.includes(pair)).length / (pairs.length || 1);
    return (whole + PASSAGE * close) * weight * PHRASE ** together;
  }

  /** The entries found, best first, each with its terms' worths; and the words found nowhere. */
  search(query) {
    const words = this.#respaced(wordsOfQuery(query));
    const alone = words.length === 1; // then "the" may be the start of "theta"
    const last = query.trimEnd().endsWith("?") ? -1 : words.length - 1;
    const typing = (word, i) => i === last && (alone || !isCommon(word));
    const read = words.map((word, i) => this.#readings(word, typing(word, i)));
    const missing = words.filter((word, i) => !read[i].size && !isCommon(word));
    const asked = read.filter((it) => it.size).map((it) => this.#worths(it));

    const hits = new Map();
    for (const { term, worth } of asked.flat()) {
      for (const id of this.#counts.get(term).keys()) {
        hits.set(id, (hits.get(id) ?? new Map()).set(term, worth));
      }
    }
    const found = [...hits].map(([id, terms]) => {
      return { entry: this.#entries[id].entry, terms, score: this.#score(id, asked) };
    });
    return { found: found.sort((a, b) => b.score - a.score), missing };
  }
}
