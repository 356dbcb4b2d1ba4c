// How an entry of a reader's progress changes. The format is in docs/reader/using.md.
// A text leaves its box for `others`, unless the reader is editing it, and never leaves `others`.

export const VERSION = 1;

/** Between texts that are kept as one. A box cannot hold a carriage return. */
export const DIVIDER = "\n\r\n";

/** With no prototype, a box may have any name, even `__proto__`. */
const table = (...parts) => Object.assign(Object.create(null), ...parts);

/** Add `text` to what is set aside for a box, unless it is blank or is there already. */
function setAside(entry, box, text) {
  if (!text?.trim()) return;
  entry.others ??= table();
  entry.others[box] = [...new Set([...(entry.others[box] ?? []), text])];
}

/**
 * A new entry: `entry`, with each of `change`'s boxes in place of its own. The text that a box held
 * is set aside, unless it is one of `stock`, or is the one that the change `edits` and is not right.
 */
export function updated(entry, { drafts = {}, verdicts, verdict, edits, stock = [] } = {}) {
  const next = {
    ...entry,
    version: VERSION,
    drafts: table(entry?.drafts, drafts),
    verdicts: table(entry?.verdicts, verdicts),
    verdict: verdict ?? entry?.verdict ?? "",
    others: entry?.others && table(entry.others),
  };
  for (const [box, text] of Object.entries(drafts)) {
    const old = entry?.drafts[box];
    const wasRight = entry?.verdicts[box] === "right";
    const stays = old === text && (!wasRight || next.verdicts[box] === "right");
    if (stays || stock.includes(old) || (old === edits && !wasRight)) continue;
    // The latest comes last, except that stepping through the list keeps its order.
    const list = next.others?.[box] ?? [];
    if (list.includes(old) && !list.includes(text)) {
      next.others[box] = list.filter((each) => each !== old);
    }
    setAside(next, box, old);
  }
  return next;
}

/** In each box ours stays, unless it is empty or theirs alone is right. The other is set aside. */
export function merged(ours, theirs) {
  if (!ours) return theirs;
  const entry = updated({ ...theirs, ...ours, others: ours.others });
  for (const [box, texts] of Object.entries(theirs.others ?? {})) {
    for (const text of texts) setAside(entry, box, text);
  }
  for (const box of Object.keys(table(theirs.drafts, theirs.verdicts))) {
    const [mine, yours] = [ours.drafts[box], theirs.drafts[box]];
    const better = theirs.verdicts[box] === "right" && ours.verdicts[box] !== "right";
    const takes = better || (!ours.verdicts[box] && (!mine || mine === yours));
    if (takes && yours !== undefined) entry.drafts[box] = yours;
    if (takes && box in theirs.verdicts) entry.verdicts[box] = theirs.verdicts[box];
    for (const text of [mine, yours]) if (text !== entry.drafts[box]) setAside(entry, box, text);
  }
  if (!ours.verdict || theirs.verdict === "right") entry.verdict = theirs.verdict;
  return entry;
}

/** A stored entry, with any drafts that the first edition shelved in boxes moved to `others`. */
export function opened(key, stored) {
  const entry = updated(stored);
  function take(box) {
    const text = entry.drafts[box];
    delete entry.drafts[box];
    return text;
  }
  setAside(entry, "code", take("code put aside"));
  if (key !== "checker" || !("forward" in entry.drafts)) return entry;
  const derivation = (suffix) =>
    ["forward", "shapes", "gradient"].map((box) => take(box + suffix)).join(DIVIDER);
  for (let n = 10; n > 0; n--) setAside(entry, "derivation", derivation(` ${n}`));
  return updated(entry, { drafts: { derivation: derivation("") } });
}
