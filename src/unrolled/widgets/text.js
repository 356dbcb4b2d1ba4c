// Words and symbols. Each of these works both in a sentence and inside a figure.

import { h, plain, tone } from "./dom.js";

/** What the book calls each model. */
export const MODELS = {
  rnn: "RNN",
  lstm: "LSTM",
  gru: "GRU",
  cnn: "CNN",
  transformer: "transformer",
};

const SCRIPTS = /([_^])(?:\{([^}]*)\}|(.))/u;
const SHIFT = { _: 4, "^": -6 };

const RUNS = /((?:[A-Za-zα-ω]\p{M}*)+)/u;
const isSymbol = (run) => run.replace(/\p{M}/gu, "").length < 3; // a longer run is a word, as tanh
const runs = (source) => source.replaceAll("-", "−").split(RUNS);

function tspans(source) {
  return runs(source).map((run, i) =>
    i % 2 === 1 && isSymbol(run) ? h("tspan", { class: "ur-italic" }, run) : run || null,
  );
}

function letter([base, mark]) {
  const tilde = h("mo", { stretchy: "false" }, "˜");
  return mark ? h("mover", { accent: "true" }, h("mi", {}, base), tilde) : h("mi", {}, base);
}

/** The elements that mathml.py would make, but spaced as they were typed. */
function elements(source) {
  return runs(source).flatMap((run, i) => {
    if (i % 2 === 1) return isSymbol(run) ? run.match(/.\p{M}*/gu).map(letter) : h("mi", {}, run);
    return (run.match(/[\d.]+|./gu) ?? []).map((it) =>
      it === " " ? h("mtext", {}, "\u00a0") : h(/\d/.test(it) ? "mn" : "mi", {}, it),
    );
  });
}

/** A label that changes as a widget runs: math("∂L/∂h_{t-1}"), math("x^T g"). */
export function math(source, color) {
  return (inSvg) => {
    const pieces = source.split(SCRIPTS);
    const parts = [];
    for (let i = 0; i < pieces.length; i += 4) {
      parts.push(...(inSvg ? tspans : elements)(pieces[i]));
      const mark = pieces[i + 1];
      if (!mark) break;
      const typed = pieces[i + 2] ?? pieces[i + 3];
      const script = mark + typed === "^T" ? "⊤" : typed;
      if (inSvg) {
        parts.push(h("tspan", { class: "ur-script", dy: SHIFT[mark] }, tspans(script)));
        parts.push(h("tspan", { dy: -SHIFT[mark] }, "\u200b")); // back to the baseline
      } else {
        const small = h("mrow", { class: "ur-script" }, elements(script));
        parts.push(h(mark === "_" ? "msub" : "msup", {}, parts.pop(), small));
      }
    }
    const look = { class: inSvg ? "ur-math" : "ur-math ur-formula", style: tone(color) };
    return inSvg ? h("tspan", look, parts) : h("span", look, h("math", {}, parts));
  };
}

/** Words in bold, in a theme colour if one is given. */
export function strong(content, color) {
  return (inSvg) =>
    h(inSvg ? "tspan" : "span", { class: "ur-strong", style: tone(color) }, content);
}

/** A token of the vocabulary, or anything that the reader typed. */
export function token(content, color) {
  return (inSvg) => h(inSvg ? "tspan" : "span", { class: "ur-token", style: tone(color) }, content);
}

/** "a, b and c" */
export function list(items) {
  return items.map((item, i) => [i === 0 ? "" : i < items.length - 1 ? ", " : " and ", item]);
}

/** The sentence that says what is seen now. A screen reader reads it when it changes. */
export function say(...content) {
  return h("div", { class: "ur-say", role: "status" }, content);
}

const rulers = new Map(); // one for each size, since setting a font costs more than measuring

/** About how many pixels wide a label will be. */
export function textWidth(content, size = 13) {
  if (!rulers.has(size)) {
    rulers.set(size, document.createElement("canvas").getContext("2d"));
    const family = getComputedStyle(document.body).getPropertyValue("--ur-sans") || "sans-serif";
    rulers.get(size).font = `${size}px ${family}`;
  }
  return rulers.get(size).measureText(plain(content)).width;
}
