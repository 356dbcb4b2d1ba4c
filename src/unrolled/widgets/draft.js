// The text of one box. Every widget writes through this, so that nothing a reader typed is lost.

import { updated } from "./entries.js";
import { isKept, onKept, recall, remember } from "./progress.js";

/**
 * What `box` holds in the entry `key`. Away from the site it lasts as long as the widget.
 *
 * `stock` lists the texts that are the book's own, and so are never set aside. The box opens with
 * the first. `onChange` is called when `text` or `verdict` changes, other than by `type` or `mark`.
 */
export function draftOf(key, box, { stock = [""], onChange, signal }) {
  let unkept;
  const entry = () => (isKept() ? recall(key) : unkept);
  const read = () => ({
    text: entry()?.drafts[box] ?? stock[0],
    verdict: entry()?.verdicts[box] ?? "",
  });

  function write(text, verdict, { verdicts, ...rest }) {
    Object.assign(draft, { text, verdict });
    const change = { ...rest, drafts: { [box]: text }, verdicts: { ...verdicts, [box]: verdict } };
    if (isKept()) remember(key, { ...change, stock });
    else unkept = updated(unkept, { ...change, stock });
  }

  const draft = {
    ...read(),

    /** The reader has edited the text that they saw. */
    type: (text) => write(text, "", { edits: draft.text }),

    /** Mark the text. `more` may have the `verdict` on the whole entry, and other `verdicts`. */
    mark: (verdict, more = {}) => write(draft.text, verdict, more),

    /** Something other than typing replaces the text, which is set aside. */
    put(text) {
      if (text === draft.text) return;
      write(text, "", {});
      onChange();
    },

    /** What has been set aside, the latest first. */
    earlier: () => (entry()?.others?.[box] ?? []).filter((it) => !stock.includes(it)).reverse(),

    /** The text to step back to, if there is one. Stepping again and again visits them all. */
    previous() {
      const texts = draft.earlier();
      const text = texts[(texts.indexOf(draft.text) + 1) % texts.length];
      return text === draft.text ? undefined : text;
    },
  };

  onKept(() => {
    const kept = read();
    if (kept.text === draft.text && kept.verdict === draft.verdict) return;
    Object.assign(draft, kept);
    onChange();
  }, signal);
  return draft;
}
