// The folded list of what has been set aside from a widget's boxes.

import { button } from "./controls.js";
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
      const putBack = button("Put back", () => draft.put(text), { disabled: text === draft.text });
      return earlierText([putBack, labels[i]], text);
    }),
  );
  return earlierList(items);
}
