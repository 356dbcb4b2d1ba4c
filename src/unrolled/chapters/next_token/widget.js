import { row, slider, textBox, upTo } from "../../widgets/controls.js";
import { h } from "../../widgets/dom.js";
import { count, percent, straight } from "../../widgets/format.js";
import { range } from "../../widgets/numeric.js";
import { list, math, say, strong, token } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const LISTED = 4; // followers named in the sentence

/** The padded tokens, where the target is, and each place in the text with the same view. */
export function compute({ text, width, position }) {
  const words = straight(text).split(/\s+/).filter(Boolean);
  const tokens = [...Array(width).fill("<BOS>"), ...words, "<EOS>"];
  const target = Math.min(width + position - 1, tokens.length - 1);
  const view = (at) => tokens.slice(at - width, at).join(" ");
  const matches = range(tokens.length).filter((at) => at >= width && view(at) === view(target));
  const counts = new Map();
  for (const at of matches) counts.set(tokens[at], (counts.get(tokens[at]) ?? 0) + 1);
  const followers = [...counts].sort((a, b) => b[1] - a[1]);
  return { tokens, target, matches, followers };
}

const chip = (word, role) => h("span", { class: `ur-chip ur-chip-${role}` }, word);

/** The whole text, each word marked with what it is to the model. */
function strip({ width }, { tokens, target }) {
  const role = (i) => {
    if (i === target) return "target";
    return i >= target - width && i < target ? "seen" : i < target ? "lost" : "unread";
  };
  const first = Math.min(target - width, width - 1); // only as much padding as is in view
  const chips = tokens.map((word, i) => i >= first && chip(word, role(i)));
  return h("div", { class: "ur-chips", role: "group", "aria-label": "The text" }, chips);
}

/** One line for each place where the view occurs, with the word that has just left it. */
function places({ width }, { tokens, matches }) {
  const lines = matches.map((at) =>
    h(
      "div",
      { class: "ur-chips" },
      at > width && chip(tokens[at - width - 1], "lost"),
      tokens.slice(at - width, at).map((word) => chip(word, "seen")),
      chip(tokens[at], "target"),
    ),
  );
  const heading = h("span", { class: "ur-label" }, "Every place in this text with the same view");
  return h("div", { class: "ur-places" }, heading, lines);
}

function sentence({ tokens, target, matches, followers }) {
  const named = followers.slice(0, LISTED).map(([word, n]) => [token(word), ` (${n})`]);
  if (followers.length > LISTED) named.push(count(followers.length - LISTED, "other"));
  const [, right] = followers.find(([word]) => word === tokens[target]);
  return [
    [`This view occurs ${count(matches.length, "time")}, followed by `, list(named), ". "],
    ["By counting, the target ", token(tokens[target], "truth"), " gets "],
    [strong(percent(right / matches.length), "own"), ". "],
    followers.length > 1 && "Nothing inside the window tells these places apart.",
    matches.length === 1 && "That certainty rests on a single example.",
  ];
}

export default widget(({ state, bind }) => {
  const result = compute(state);
  const position = upTo(bind("position"), result.tokens.length - state.width);
  const key = { lost: "out of view", seen: "input", target: "target", unread: "not yet read" };
  return [
    row(textBox("Text, cut at spaces", bind("text"))),
    row(
      slider("Target position", position, { color: "truth" }),
      slider(["Window width ", math("k")], bind("width"), { color: "input" }),
    ),
    strip(state, result),
    h(
      "div",
      { class: "ur-chips ur-key" },
      h("span", { class: "ur-label" }, "Key"),
      Object.entries(key).map(([role, name]) => chip(name, role)),
    ),
    places(state, result),
    say(sentence(result)),
  ];
});
