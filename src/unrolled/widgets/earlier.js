// The folded list of what has been set aside from a widget's boxes.

import { h } from "./dom.js";

/** One set-aside text, as it was typed, below its `heading`. */
export const earlierText = (heading, text) =>
  h("li", {}, h("div", { class: "ur-inline" }, heading), h("div", { class: "ur-token" }, text));

/** The fold round some `earlierText`s. It is not there while there are none. */
export const earlierList = (items) =>
  items.length > 0 &&
  h(
    "details",
    { class: "ur-earlier" },
    h("summary", {}, `Your earlier work (${items.length})`),
    h("ul", {}, items),
  );

/** Offer to put back each text that these drafts have set aside. `labels` names their boxes. */
export function earlierWork(drafts, labels = []) {
  const items = drafts.flatMap((draft, i) =>
    draft.earlier().map((text) => {
      function onclick({ currentTarget }) {
        const list = currentTarget.closest("ul");
        draft.put(text);
        // What the box held joins the list, so this text's button may have moved.
        list.querySelector(`[data-draft="${i}"][aria-disabled=true]`)?.focus();
      }
      const props = { type: "button", "data-draft": i, "aria-disabled": text === draft.text };
      return earlierText([h("button", { ...props, onclick }, "Put back"), labels[i]], text);
    }),
  );
  return earlierList(items);
}
