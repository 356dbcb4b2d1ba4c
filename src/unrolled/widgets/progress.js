// What a reader has done, as the widgets see it. The site keeps it (docs/reader/using.md).
// Anywhere else, such as in JupyterLab, nothing is recalled and nothing is kept.

export const isKept = () => globalThis.unrolledProgress !== undefined;

/** The `{drafts, verdicts, verdict, others}` kept under `key`, or undefined if there is none. */
export const recall = (key) => globalThis.unrolledProgress?.recall(key);

/** Make a change, as entries.js describes it, under `key`. A box's text goes through draft.js. */
export const remember = (key, change) => globalThis.unrolledProgress?.remember(key, change);

/** Call `listener` whenever what is kept changes, in this tab or another. */
export const onKept = (listener, signal) => globalThis.unrolledProgress?.onChange(listener, signal);
