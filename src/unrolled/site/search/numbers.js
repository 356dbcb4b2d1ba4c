// Finds what a query names by its number: "7.18", "exercise 7.2", "fig. 3.1" or "chapter 7".

const KINDS = ["Equation", "Figure", "Table", "Exercise", "Chapter"];
const NAMED =
  /\b(eq(?:uation|n)?|fig(?:ure)?|tab(?:le)?|ex(?:ercise)?|ch(?:apter)?)s?\.?\s*\(?(\d+(?:\.\d+)?)\)?/i;
// Inside a sentence, a number with no name and no brackets is more often a value, such as 0.5.
const BARE = /\((\d+\.\d+)\)|^\s*(\d+\.\d+)\s*$/;

/** Each numbered thing as an entry of its own, by its name, as in "Figure 7.2". */
export function numbered(entries) {
  const named = new Map();
  for (const entry of entries) {
    const { url, kind, page, passages } = entry;
    const exercise = kind === "exercise" && /^Exercise [\d.]+/.exec(passages[0][1]);
    if (exercise) named.set(exercise[0], entry);
    if (kind === "opening") named.set(`Chapter ${Number.parseInt(page[0], 10)}`, entry);
    for (const [at, [field, name, anchor]] of passages.entries()) {
      if (field !== "number" || named.has(name)) continue;
      const content = passages.slice(at + 1).find(([it]) => it !== "label");
      const own = [["heading", name], content];
      named.set(name, { url: url.split("#")[0] + anchor, page, passages: own });
    }
  }
  return named;
}

/** The entries that the query names, the name if the book lacks it, and the rest of the query. */
export function lookUp(query, named) {
  const [typed, start = "", number] = NAMED.exec(query) ?? bare(query);
  const kinds = KINDS.filter((kind) =>
    kind.toLowerCase().startsWith(start.toLowerCase().slice(0, 2)),
  );
  const found = kinds.flatMap((kind) => named.get(`${kind} ${number}`) ?? []);
  if (!found.length && !start) return { found, missing: [], rest: query };
  return {
    found: found.map((entry) => ({ entry, terms: new Map() })),
    missing: found.length ? [] : [typed],
    rest: query.replace(typed, ""),
  };
}

function bare(query) {
  const [typed, bracketed, alone] = BARE.exec(query) ?? [];
  return [typed, "", bracketed ?? alone];
}
