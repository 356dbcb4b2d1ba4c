// One result, as a list item: its title, its page, and the lines in which it matches best.
import { among, matches, symbolsOf } from "./words.js";

const BEFORE = 60; // characters
const LENGTH = 190;
const FORMULA = 8; // what a formula counts for

export function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), className && { className });
  made.append(...children);
  return made;
}

/** A passage cut into words, spaces and formulas, each with the wanted terms that it holds. */
function pieces(parts, wanted, formulas) {
  return parts.flatMap((part) => {
    if (typeof part === "number") {
      const [tex, mathml] = formulas[part];
      const words = symbolsOf(tex).filter((it) => among([it], wanted).length);
      return { mathml, size: FORMULA, words, terms: among(words, wanted) };
    }
    const cut = [];
    const plain = (text) => {
      for (const it of text.match(/ |[^ ]+/g) ?? []) cut.push({ text: it, words: [], terms: [] });
    };
    let at = 0;
    for (const { word, start, end, terms } of matches(part, wanted)) {
      plain(part.slice(at, start));
      cut.push({ text: word, words: [word], terms });
      at = end;
    }
    plain(part.slice(at));
    return cut.map((it) => ({ ...it, size: it.text.length }));
  });
}

function show({ text, mathml, terms }) {
  let shown = text ?? "⋯";
  if (mathml) {
    shown = element("span", "ur-formula");
    shown.innerHTML = mathml; // the book's own, never the reader's
  }
  return terms.length ? element("mark", "", shown) : shown;
}

/** The stretch of a passage that begins a little before the piece `at`. */
function around(passage, at) {
  let [start, end] = [at, at];
  let size = 0;
  while (start > 0 && (size < BEFORE || passage[start - 1].text !== " ")) {
    size += passage[--start].size;
  }
  while (end < passage.length && (size < LENGTH || passage[end].text !== " ")) {
    size += passage[end++].size;
  }
  return { shown: passage.slice(start, end), cutBefore: start > 0, cutAfter: end < passage.length };
}

/** The first of the stretches whose terms are worth the most. */
function best(passages, worths) {
  let [chosen, most] = [null, 0];
  for (const passage of passages) {
    for (const [at, piece] of passage.entries()) {
      if (!piece.terms.length) continue;
      const stretch = around(passage, at);
      const seen = stretch.shown.filter((it) => it.mathml !== "").flatMap((it) => it.terms);
      const worth = [...new Set(seen)].reduce((sum, term) => sum + worths.get(term), 0);
      if (!chosen || worth > most) [chosen, most] = [stretch, worth];
    }
  }
  return chosen;
}

export function result({ entry, terms }, formulas, root) {
  const field = (name) =>
    entry.passages.filter(([it]) => it === name).map(([, ...it]) => pieces(it, terms, formulas));
  const [[heading], text, code, answer] = ["heading", "text", "code", "answer"].map(field);
  const matched = (passages) => passages.flat().filter((it) => it.terms.length);

  const excerpt = element("p", "search-excerpt");
  const inCode = !matched([heading, ...text]).length && best(code, terms);
  const stretch = inCode || best(text, terms) || (text.length && around(text[0], 0));
  if (!matched([heading, ...text, ...code]).length && matched(answer).length) {
    excerpt.append(element("em", "", "Found in the folded answer."));
  } else if (stretch) {
    const shown = stretch.shown.map(show);
    if (stretch.cutBefore) excerpt.append("… ");
    excerpt.append(element(inCode ? "code" : "span", "", ...shown), stretch.cutAfter ? " …" : "");
  }

  // One word for each term, as the section spells it.
  const spelt = matched([heading, ...text, ...code, ...answer]).flatMap((it) => it.words);
  const words = new Set(
    [...terms.keys()].map((term) => spelt.find((it) => matches(it, new Set([term])).length)),
  );
  words.delete(undefined);
  const address = new URL(entry.url, root);
  if (words.size) address.searchParams.set("highlight", [...words].join(" "));

  const page = pieces(entry.page, new Set(), formulas).map(show);
  const link = element("a", "", element("span", "search-title", ...heading.map(show)), " ");
  link.append(element("span", "search-page", ...page));
  link.href = address;
  return element("li", "", link, excerpt);
}
