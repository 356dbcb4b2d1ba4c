import { choice, row, slider, stepper, toggle } from "../../widgets/controls.js";
import { h as element } from "../../widgets/dom.js";
import { checkable, factor, number, short } from "../../widgets/format.js";
import { clamp, sum } from "../../widgets/numeric.js";
import { arrow, box, figure, fitted, group, label, node } from "../../widgets/svg.js";
import { math, say, strong } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const STEPS = [1, 2, 3];
const SLOPES = [0, 2, 3, 4]; // every list here is indexed by t, as on the page
const UPDATE = 7;
const ETA = 0.01;
const CUTS = { 3: "Nowhere", 2: "Before step 3", 1: "Everywhere" };

const isCut = (t, window) => t % window === 0; // between step t and step t + 1

export function compute(state) {
  const { w, tanh, window } = state;
  const g = SLOPES.map((slope, t) => (state[`loss_${t}`] ? slope : 0));
  const h = [0];
  for (const t of STEPS) h[t] = tanh ? Math.tanh(w * h[t - 1] + 1) : w * h[t - 1] + 1;
  const [delta, terms] = [[0], [0]];
  for (const t of STEPS.toReversed()) {
    const later = isCut(t, window) || t === 3 ? 0 : w * delta[t + 1];
    delta[t] = (tanh ? 1 - h[t] ** 2 : 1) * (g[t] + later);
    terms[t] = delta[t] * h[t - 1];
  }
  return { h, g, delta, terms, gradient: sum(terms) };
}

function graph({ stage, window, w }, { h, g, delta, terms }, width) {
  const pitch = Math.min(170, (width - 52) / 3);
  const tight = pitch < 84;
  const size = tight ? 12 : 13;
  const at = (t) =>
    t ? { x: 15 + t * pitch, y: 128, w: tight ? 52 : 60, h: 36 } : { x: 14, y: 128, r: 13 };
  const back = UPDATE - stage; // the earliest step that the backward pass has reached
  const onePath = g.filter(Boolean).length === 1;
  const cell = (x, color) => strong(fitted(x, 0.86 * pitch, { most: 3, size }), color);
  const step = (t) => {
    const { x } = at(t);
    const [loss, input] = [
      { x, y: 38, r: 17 },
      { x, y: 208, r: 15 },
    ];
    const [ahead, reached] = [t > stage, t >= back];
    const idle = reached && delta[t] === 0; // no gradient passes through this step
    const lit = { color: "gradient", dash: true, width: onePath || t === back ? 3 : 1.5 };
    const returning = () => {
      if (isCut(t, window)) return label(x + pitch / 2, 160, strong("× cut", "gradient"));
      const look =
        w * delta[t + 1] === 0 ? { dash: true, faded: true } : { ...lit, text: math("×w") };
      const [from, to] = [t + 1, t].map((s) => ({ x: at(s).x + (s > t ? -12 : 12), y: 149 }));
      return arrow(from, to, { ...look, bend: 11, offset: 13 });
    };
    return [
      group(
        { faded: ahead || idle },
        arrow(at(t - 1), at(t), { color: "weight", text: math("w"), width: t === stage ? 3 : 1.5 }),
        arrow(input, at(t)),
        node(input, "1", { color: "input" }),
        label(x - 22, 208, math(`x_${t}`, "input"), { anchor: "end" }),
      ),
      group(
        { faded: ahead },
        node(at(t), null, { color: "state", active: t === stage || t === back }),
        label(x, 128, ahead ? "?" : short(h[t], 4), { size }),
        label(x - 9, 94, math(`h_${t}`, "state"), { anchor: "end" }),
      ),
      group({ faded: ahead || !g[t] }, arrow(at(t), loss), node(loss, math(`L_${t}`))),
      reached && g[t] !== 0 && arrow(loss, at(t), { ...lit, bend: 13, offset: 16, text: g[t] }),
      reached && t < 3 && returning(),
      t === back && box(x - 36, 232, 72, 52, { color: "gradient", fill: 0.12, radius: 6 }),
      label(x, 246, reached ? cell(delta[t], "gradient") : "·", { size }),
      label(x, 271, reached ? cell(terms[t], "weight") : "·", { size }),
    ];
  };
  const wide = 3 * pitch + 52;
  return figure(
    { width: wide, height: 286, label: "Three unrolled steps, with their states and gradients" },
    label(wide / 2, 6, stage <= 3 ? "forward →" : "← backward", { color: "muted" }),
    node(at(0), "0", { color: "state" }),
    label(14, 94, math("h_0", "state")),
    STEPS.map(step),
    label(0, 246, math("δ_t", "gradient"), { anchor: "start" }),
    label(0, 271, math("δ_t h_{t-1}", "weight"), { anchor: "start" }),
  );
}

/** The terms that the backward pass has reached, added up. */
function total({ stage }, { terms }) {
  const reached = terms.slice(Math.max(UPDATE - stage, 1));
  const shown = checkable(reached, (...each) => number(sum(each)));
  return element(
    "div",
    { style: "text-align: center; font-size: 15px; margin-top: -10px;" },
    math("∂L/∂w", "weight"),
    reached.length < 3 ? " so far: " : " = ",
    reached.length > 1 && `${reached.map((term) => factor(term, shown)).join(" + ")} = `,
    strong(number(sum(reached)), "weight"),
  );
}

function forward({ stage: t, w, tanh }, { h }) {
  const wrap = (text) => (tanh ? `tanh(${text})` : text);
  const shown = checkable([w, h[t - 1]], (a, b) =>
    short(tanh ? Math.tanh(a * b + 1) : a * b + 1, 4),
  );
  return [
    math(`h_${t} = ${wrap(`w h_${t - 1} + x_${t}`)}`),
    ` = ${wrap(`${factor(w, shown)} × ${factor(h[t - 1], shown)} + 1`)} = `,
    strong(short(h[t], 4), "state"),
    ". Keep it: the way back will need it.",
  ];
}

function sources(t, own, later, window) {
  if (t === 3)
    return `Nothing comes after the last step${own ? "" : ", and its loss is not counted"}. `;
  if (isCut(t, window)) return "Nothing crosses the cut. ";
  const heard = [own && "its own loss", later && `step ${t + 1}`].filter(Boolean);
  if (heard.length === 0) return `No gradient reaches step ${t}. `;
  return `Step ${t} hears from ${heard.join(" and from ")}${heard.length === 1 ? " alone" : ""}. `;
}

function backward({ stage, w, tanh, window }, { h, g, delta, terms }) {
  const t = UPDATE - stage;
  const alone = t === 3 || isCut(t, window);
  const next = alone ? 0 : delta[t + 1];
  const inner = checkable([h[t], w, next], (state, weight, after) =>
    number((tanh ? 1 - state ** 2 : 1) * (g[t] + weight * after)),
  );
  const outer = checkable([delta[t], h[t - 1]], (a, b) => number(a * b));
  const wrap = (slope, text) => (tanh ? slope + (alone ? text : `(${text})`) : text);
  const formula = wrap(`(1 - (h_${t})^2) `, alone ? `g_${t}` : `g_${t} + w δ_${t + 1}`);
  const later = alone ? "" : ` + ${factor(w, inner)} × ${factor(next, inner)}`;
  return [
    sources(t, g[t], w * next, window),
    math(`δ_${t} = ${formula}`),
    (tanh || !alone) && ` = ${wrap(`(1 − ${factor(h[t], inner)}²) × `, g[t] + later)}`,
    [" = ", strong(number(delta[t]), "gradient"), ". The sum gains ", math(`δ_${t} h_${t - 1}`)],
    ` = ${factor(delta[t], outer)} × ${factor(h[t - 1], outer)} = `,
    [strong(number(terms[t]), "weight"), "."],
  ];
}

function update(state, { gradient }) {
  const full = compute({ ...state, window: 3 }).gradient;
  // Enough decimals to show three figures of the step, however small it is.
  const places = clamp(2 - Math.floor(Math.log10(Math.abs(ETA * gradient))), 4, 12);
  const work = (w, slope) => short(w - ETA * slope, places);
  const shown = checkable([state.w, gradient], work);
  return [
    ["The sum is complete, so now make one update. With ", math(`η = ${ETA}`), ", ", math("w")],
    ` becomes ${shown(state.w)} − ${ETA} × ${factor(gradient, shown)} = `,
    [strong(work(state.w, gradient), "weight"), "."],
    state.window < 3 && ` With no cut, the same states give a gradient of ${number(full)}.`,
  ];
}

export default widget(({ state, bind, width }) => {
  const result = compute(state);
  const name = (n) =>
    n <= 3 ? `forward, step ${n}` : n < UPDATE ? `back, step ${UPDATE - n}` : "update";
  const sentence = state.stage <= 3 ? forward : state.stage < UPDATE ? backward : update;
  return [
    row(
      STEPS.map((t) => toggle(["Count ", math(`L_${t}`)], bind(`loss_${t}`))),
      toggle("tanh", bind("tanh")),
      choice("Cut the gradient", bind("window"), { labels: CUTS }),
    ),
    graph(state, result, width),
    total(state, result),
    row(
      stepper("Walk through", bind("stage"), { format: name }),
      slider(["Weight ", math("w")], bind("w"), { step: 0.1, color: "weight" }),
    ),
    say(sentence(state, result)),
  ];
});
