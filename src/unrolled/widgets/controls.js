// Native controls. Each takes a label and a binding: `bind("eta")`, or any `{ value, set }` with
// the limits that the control needs (`min` and `max`, `options`, or `longest`).

import { h, plain, tone } from "./dom.js";
import { number, parse, short } from "./format.js";
import { clamp } from "./numeric.js";

/** The attributes of a box whose text a phone must not correct. */
export const VERBATIM = {
  type: "text",
  spellcheck: "false",
  autocapitalize: "off",
  autocomplete: "off",
  autocorrect: "off",
};

const tidy = (x) => Number(x.toPrecision(12));
const caption = (label) => h("span", { class: "ur-label" }, label);

function group(label, bound, ...content) {
  const props = { class: "ur-control", role: "group", "aria-label": plain(label) };
  return h("div", { ...props, "data-trait": bound.name }, caption(label), content);
}

/** A row of controls, or of figures, that wraps when it must. */
export function row(...content) {
  return h("div", { class: "ur-row" }, content);
}

/** The binding for one entry of a bound list or matrix. */
export function entry(bound, index) {
  const set = (value) => bound.set(bound.value.map((old, i) => (i === index ? value : old)));
  return { ...bound, value: bound.value[index], set };
}

/**
 * A bound count that stops at `max`, such as a position in what was typed. With `stay`, reaching
 * `max` stores the trait's own limit, so that it is still at the end when `max` grows.
 */
export function upTo(bound, max, { stay = false } = {}) {
  const set = (value) => bound.set(stay && value === max ? bound.max : value);
  return { ...bound, value: Math.min(bound.value, max), max, set };
}

export function button(label, onclick, { disabled = false, name } = {}) {
  // aria-disabled, because a disabled button would drop the keyboard's focus
  const props = { type: "button", "aria-disabled": disabled, "aria-label": name };
  return h("button", { ...props, onclick: () => disabled || onclick() }, label);
}

const landings = new WeakMap(); // a slider -> where a finger landed on it, until its aim is clear

// A browser moves the thumb as soon as a finger lands, though the finger may mean to scroll. So a
// touch counts only once it moves sideways or lifts, and a scroll puts the thumb back `home`.
function sliding(report, home) {
  const settle = ({ target }) => landings.delete(target) && report(target);
  return {
    oninput: ({ target }) => landings.has(target) || report(target),
    onpointerdown: (event) => event.pointerType === "touch" && landings.set(event.target, event),
    onpointermove(event) {
      const { clientX, clientY } = landings.get(event.target) ?? event;
      if (Math.abs(event.clientX - clientX) > Math.abs(event.clientY - clientY)) settle(event);
    },
    onpointerup: settle,
    onpointercancel({ target }) {
      if (landings.delete(target)) target.value = home;
    },
  };
}

/** With `log`, the slider moves by ratios, and `step` is in powers of ten. */
export function slider(label, bound, { step = 1, format = number, log = false, color } = {}) {
  const { value, min, max, set } = bound;
  const to = log ? Math.log10 : (x) => x;
  const from = log ? (x) => Number((10 ** x).toPrecision(2)) : tidy;
  const round = bound.whole ? Math.round : (x) => x;
  const read = (x) => (x >= to(max) ? max : clamp(round(from(x)), min, max));
  // A log slider gets a spare stop, so that one lies at or past `max` whatever the step.
  const end = log ? to(max) + step : max;
  // Many stops of a log slider round to one value. An arrow key goes on to the next that differs.
  const onkeydown = (event) => {
    const move = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 }[event.key];
    if (!log || !move || value === (move > 0 ? max : min)) return;
    event.preventDefault();
    let x = to(value);
    while (move * (read(x) - value) <= 0) x += move * step;
    set(read(x));
  };
  const input = h("input", {
    type: "range",
    min: to(min),
    max: end,
    step,
    value: to(value),
    keep: (text) => read(Number(text)) === value,
    style: tone(color),
    "aria-label": plain(label),
    "aria-valuetext": plain(format(value)),
    ...sliding((input) => set(read(Number(input.value))), to(value)),
    onkeydown,
  });
  const readout = h("span", { class: "ur-readout" }, format(value));
  const props = { class: "ur-control ur-slider", "data-trait": bound.name };
  return h("label", props, h("span", { class: "ur-heading" }, caption(label), readout), input);
}

/** A few options side by side. `labels` maps an option to what its button shows. */
export function choice(label, bound, { labels = {} } = {}) {
  const buttons = bound.options.map((option) => {
    const props = { type: "button", "aria-pressed": option === bound.value };
    const shown = Object.hasOwn(labels, option) ? labels[option] : option;
    return h("button", { ...props, onclick: () => bound.set(option) }, shown);
  });
  return group(label, bound, h("div", { class: "ur-segments" }, buttons));
}

function dropdown(name, { value, options, set }) {
  const onchange = (event) => set(options[event.target.selectedIndex]);
  const items = options.map((x) =>
    h("option", { value: x }, typeof x === "number" ? number(x) : x),
  );
  return h("select", { "aria-label": name, value, onchange }, items);
}

/** A `ListOf` trait: a menu for each item, and buttons to shorten and lengthen the list. */
export function sequence(label, bound, { noun = "token" } = {}) {
  const { value, options, shortest, longest, set } = bound;
  const next = options.find((option) => !value.includes(option)) ?? options[0];
  const menus = value.map((_, i) => dropdown(`${noun} ${i + 1}`, entry(bound, i)));
  const fewer = { name: `Remove the last ${noun}`, disabled: value.length <= shortest };
  const more = { name: `Add a ${noun}`, disabled: value.length >= longest };
  const buttons = h(
    "span",
    { class: "ur-segments" },
    button("−", () => set(value.slice(0, -1)), fewer),
    button("+", () => set([...value, next]), more),
  );
  return group(label, bound, h("div", { class: "ur-inline" }, buttons, menus));
}

export function toggle(label, { name, value, set }) {
  const onchange = (event) => set(event.target.checked);
  const input = h("input", { type: "checkbox", role: "switch", checked: value, onchange });
  return h("label", { class: "ur-toggle", "data-trait": name }, input, h("span", {}, label));
}

/** The note under a box that holds all it can. A browser drops the rest without a word. */
export function fullNote(text, longest) {
  const note = `This box is full: it takes ${longest} characters, and leaves out any more.`;
  return h(
    "div",
    { class: "ur-label ur-full", "aria-live": "polite" },
    text.length >= longest && note,
  );
}

/** What the reader types is noted in `typed`, and offered again when something else replaces it. */
export function textBox(label, { name, value, longest, set, typed }) {
  const oninput = ({ target }) => {
    typed[name] = [...target.value].slice(0, longest).join("");
    set(typed[name]);
  };
  const input = h("input", { ...VERBATIM, value, maxlength: longest, oninput });
  const restore = ({ target }) => {
    target.closest(".ur-text").querySelector("input").focus(); // this button is about to go
    set(typed[name]);
  };
  const replaced = Boolean(typed[name]?.trim()) && typed[name] !== value;
  return h(
    "div",
    { class: "ur-control ur-text", "data-trait": name },
    h("label", { class: "ur-control" }, caption(label), input),
    replaced &&
      h("button", { type: "button", onclick: restore }, `Back to your text: ${typed[name]}`),
    fullNote(value, longest),
  );
}

/** Back and Next through the whole numbers from `min` to `max`. */
export function stepper(label, bound, { format = (n) => `${n} of ${bound.max}` } = {}) {
  const { value, min, max, set } = bound;
  const buttons = h(
    "span",
    { class: "ur-segments" },
    button("‹ Back", () => set(value - 1), { disabled: value <= min }),
    button("Next ›", () => set(value + 1), { disabled: value >= max }),
  );
  const readout = h("span", { class: "ur-readout" }, format(value));
  return group(label, bound, h("div", { class: "ur-inline" }, buttons, readout));
}

const valueOnFocus = new WeakMap();

/** A number as its box shows it: to four decimals, or to four figures if it is small. */
const boxed = (x) =>
  Math.abs(x) < 0.1 ? String(Number(x.toPrecision(4))).replace(/^-/, "−") : short(x, 4);

const allowed = ({ min, max, whole }) =>
  `Type a ${whole ? "whole " : ""}number from ${number(min)} to ${number(max)}.`;

/** A bare box for one number; `name` is for screen readers. ↑ and ↓ move it by `step`. */
function numberCell(name, bound, { step = bound.whole ? 1 : 0.1, color } = {}) {
  const { value, min, max, whole, set } = bound;
  const read = (text) => {
    const x = parse(text);
    return x !== null && x >= min && x <= max && (!whole || Number.isInteger(x)) ? x : null;
  };
  const show = (box, x) => {
    box.setCustomValidity("");
    box.value = boxed(x);
    set(x);
  };
  return h("input", {
    ...VERBATIM,
    // A phone's number pads may have no minus sign, so anything but digits gets the full keyboard.
    inputmode: whole && min >= 0 ? "numeric" : "text",
    class: "ur-cell",
    "data-long": boxed(value).length > 4,
    style: tone(color),
    "aria-description": allowed(bound),
    "aria-label": name,
    value: boxed(value),
    keep: (text) => read(text) === null || read(text) === value,
    onfocus: ({ target }) => {
      valueOnFocus.set(target, value);
      target.select();
    },
    oninput: ({ target }) => {
      const x = read(target.value);
      target.setCustomValidity(x === null ? allowed(bound) : "");
      if (x !== null) set(x);
    },
    onkeydown: (event) => {
      const move = { ArrowUp: step, ArrowDown: -step }[event.key];
      if (!move) return;
      event.preventDefault();
      show(event.target, clamp(Number((value + move).toFixed(10)), min, max));
    },
    onblur: ({ target }) => {
      // "500" passes through 5 and 50 on its way out of range; neither was meant.
      if (read(target.value) !== null) target.value = boxed(value);
      else queueMicrotask(() => show(target, valueOnFocus.get(target) ?? value));
    },
  });
}

/** The boxes of a bound vector (one row) or matrix, on the same pitch as `grid` in svg.js. */
export function cells(name, bound, { cell: [w, height] = [48, 30], ...options } = {}) {
  const isMatrix = Array.isArray(bound.value[0]);
  const rows = isMatrix ? bound.value.map((_, i) => entry(bound, i)) : [bound];
  const boxes = rows.map((line, i) =>
    line.value.map((_, j) => {
      const place = isMatrix ? `row ${i + 1}, column ${j + 1}` : `entry ${j + 1}`;
      return numberCell(`${name}, ${place}`, entry(line, j), options);
    }),
  );
  const style = `grid: auto-flow ${height}px / repeat(${rows[0].value.length}, ${w}px);`;
  const props = { class: "ur-cells", style, "data-allowed": allowed(bound) };
  return h("div", { ...props, "data-trait": bound.name }, boxes);
}

/** A labelled vector or matrix to edit. */
export function numbers(label, bound, options) {
  return group(label, bound, cells(plain(label), bound, options));
}
