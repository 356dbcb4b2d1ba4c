// Drawing. One unit is one CSS pixel: a figure is laid out for its width, never scaled to it.
// A `color` is the name of a theme colour, such as "state" or "gradient".

import { h, plain, tone } from "./dom.js";
import { number, short } from "./format.js";
import { clamp, largest } from "./numeric.js";
import { textWidth } from "./text.js";

/** A picture. `label` says what it shows, for a reader who cannot see it. */
export function figure({ width, height, label }, ...content) {
  const overlays = [];
  const sift = (node) => {
    if (Array.isArray(node)) return node.map(sift);
    if (node?.props?.class !== "ur-overlay") return node;
    overlays.push(node);
    return null;
  };
  const svg = h("svg", { width, height, role: "group", "aria-label": plain(label) }, sift(content));
  return h("div", { class: "ur-figure", style: `width: ${width}px;` }, svg, overlays);
}

/** Controls laid over a figure, with their top left corner at (x, y). Not for use in a `group`. */
export function overlay(x, y, ...content) {
  return h("div", { class: "ur-overlay", style: `left: ${x}px; top: ${y}px;` }, content);
}

/** Colour or fade several things at once. */
export function group({ color, faded = false }, ...content) {
  return h("g", { style: tone(color), class: faded ? "ur-faded" : null }, content);
}

/** Text whose middle is at height y. `anchor` is "start", "middle" or "end". */
export function label(x, y, content, { anchor = "middle", color, size, halo = false } = {}) {
  const style = tone(color) + (size ? `font-size: ${size}px;` : "");
  const props = { x, y: y + 0.35 * (size ?? 13), "text-anchor": anchor, style };
  return h("text", { ...props, class: halo ? "ur-halo" : null }, content);
}

/** A number with as many figures, up to `most`, as fit in `room` pixels. Only zero prints as 0. */
export function fitted(x, room, { most = 4, size = 13 } = {}) {
  for (let digits = most; digits > 0; digits--) {
    if (textWidth(number(x, digits), size) <= room) return number(x, digits);
  }
  return Math.abs(x) < 0.1 ? "≈0" : number(x, 1);
}

/** A line through [x, y] points, or along SVG path data. `dash` is true or a dash array. */
export function line(points, { color, width = 1.5, dash = false } = {}) {
  return h("path", {
    d: typeof points === "string" ? points : `M${points.join("L")}`,
    class: "ur-stroke",
    style: tone(color),
    "stroke-width": width,
    "stroke-dasharray": dash === true ? "5 4" : dash,
  });
}

export function dot(x, y, { r = 4, color, hollow = false } = {}) {
  return h("circle", { cx: x, cy: y, r, class: hollow ? "ur-ring" : "ur-dot", style: tone(color) });
}

/** A rectangle, filled with `fill` (0 to 1) of its colour. A negative size extends backwards. */
export function box(x, y, w, height, { color, fill = 1, outline = false, radius = 2 } = {}) {
  return h("rect", {
    x: Math.min(x, x + w),
    y: Math.min(y, y + height),
    width: Math.abs(w),
    height: Math.abs(height),
    rx: radius,
    class: outline ? "ur-box ur-outlined" : "ur-box",
    style: tone(color),
    "fill-opacity": fill,
  });
}

/** A node of a graph, centred on `{ x, y }`: a circle of radius `r`, or a box `w` by `h`. */
export function node(place, content, { color, active = false, faded = false, dash = false } = {}) {
  const { x, y, r = 18, w = 2 * r, h: height = 2 * r } = place;
  const shape = { x: x - w / 2, y: y - height / 2, width: w, height, rx: place.w ? 6 : r };
  const edge = { "stroke-width": active ? 2.5 : 1.5, "stroke-dasharray": dash && "4 3" };
  return group(
    { color, faded },
    h("rect", { ...shape, ...edge, class: active ? "ur-node ur-active" : "ur-node" }),
    content !== null && label(x, y, content, { color: "ink" }),
  );
}

// The point just outside a place, on the way from its centre to (x, y).
function rim(place, { x, y }) {
  const [dx, dy] = [x - place.x, y - place.y];
  const length = Math.hypot(dx, dy) || 1;
  const share = place.w
    ? Math.min((place.w / 2 + 2) / Math.abs(dx), (place.h / 2 + 2) / Math.abs(dy), 1)
    : (place.r ? place.r + 2 : 0) / length;
  return { x: place.x + share * dx, y: place.y + share * dy };
}

/**
 * An arrow between two places: points `{ x, y }`, circles `{ x, y, r }` or boxes `{ x, y, w, h }`.
 * `bend` bows it that many pixels to its left; `text` is written at its middle, `offset` further.
 */
export function arrow(from, to, { bend = 0, text, offset = 12, color, faded, ...options } = {}) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const aside = (by) => ({
    x: (from.x + to.x) / 2 + (by * (to.y - from.y)) / length,
    y: (from.y + to.y) / 2 - (by * (to.x - from.x)) / length,
  });
  const via = aside(2 * bend);
  const [start, tip] = [rim(from, bend ? via : to), rim(to, bend ? via : from)];
  const last = bend ? via : from;
  const angle = Math.atan2(tip.y - last.y, tip.x - last.x);
  const size = 5 + 1.5 * (options.width ?? 1.5);
  const back = (by, turn) => [
    tip.x - by * Math.cos(angle + turn),
    tip.y - by * Math.sin(angle + turn),
  ];
  const shaft = `M${start.x},${start.y}${bend ? `Q${via.x},${via.y} ` : "L"}${back(size * 0.8, 0)}`;
  const note = aside(bend + offset);
  return group(
    { color: color ?? "muted", faded },
    line(shaft, options),
    h("path", {
      class: "ur-dot",
      d: `M${tip.x},${tip.y}L${back(size, 0.42)}L${back(size, -0.42)}Z`,
    }),
    text != null && label(note.x, note.y, text, { halo: true }),
  );
}

/**
 * A matrix with its top left corner at (x, y), and the names of its `rows` to its left. A cell's
 * tint is its size over `max`. `faded(i, j)` and `marked(i, j)` dim and outline cells.
 */
export function grid(x, y, values, { cell: [w, height] = [48, 30], color, ...options }) {
  const { max = largest(values), format = short, rows, faded, marked } = options;
  const cells = values.map((row, i) =>
    row.map((value, j) => {
      const [left, top] = [x + j * w, y + i * height];
      const dim = faded?.(i, j);
      const heat = dim ? 0 : clamp(Math.abs(value) / max, 0, 1) || 0;
      const outline = marked?.(i, j);
      return [
        box(left + 1, top + 1, w - 2, height - 2, {
          color: heat > 0 || outline ? color : "muted",
          fill: heat > 0 ? 0.1 + 0.32 * heat : 0.07,
          radius: 3,
          outline,
        }),
        label(left + w / 2, top + height / 2, format(value), { color: dim ? "muted" : "ink" }),
      ];
    }),
  );
  return [
    cells,
    rows?.map((name, i) =>
      label(x - 7, y + (i + 0.5) * height, name, { anchor: "end", color: "muted" }),
    ),
  ];
}

/**
 * Upright bars, one every `pitch` pixels from x, with `y` the scale from a value to its height.
 * `color` may be a function of the index. Each value is written at the end of its bar.
 */
export function bars(x, y, values, { pitch, color, format }) {
  const thickness = 0.55 * pitch;
  return [
    values.map((value, i) => {
      const middle = x + (i + 0.5) * pitch;
      const tint = typeof color === "function" ? color(i) : color;
      return [
        box(middle - thickness / 2, y(0), thickness, y(value) - y(0), { color: tint, fill: 0.85 }),
        label(middle, y(value) + (value < 0 ? 11 : -11), format(value)),
      ];
    }),
    line(
      [
        [x, y(0)],
        [x + pitch * values.length, y(0)],
      ],
      { color: "muted", width: 1 },
    ),
  ];
}

/** A part of a figure that works as a button. Give `pressed` if one of a set stays chosen. */
export function pressable({ name, pressed }, onclick, ...content) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onclick();
  };
  const props = { class: "ur-pressable", role: "button", tabindex: 0, "aria-label": name };
  return h("g", { ...props, "aria-pressed": pressed, onclick, onkeydown }, content);
}

const grips = new WeakMap(); // a knob being dragged -> how far below its centre it was taken

/** A knob at `x` that slides a bound number up and down the scale `y`, by pointer or by keys. */
export function handle(name, { value, min, max, set }, { x, y, step = 0.1, color }) {
  const move = (to) => set(clamp(Number((Math.round(to / step) * step).toFixed(10)), min, max));
  const height = ({ currentTarget, clientX, clientY }) =>
    new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM().inverse()).y;
  const props = {
    class: "ur-handle",
    role: "slider",
    tabindex: 0,
    style: tone(color),
    "aria-label": name,
    "aria-orientation": "vertical",
    "aria-valuemin": min,
    "aria-valuemax": max,
    "aria-valuenow": value,
    ontouchstart: (event) => event.preventDefault(), // drag the knob, not the page
    onpointerdown: (event) => {
      event.currentTarget.setPointerCapture(event.pointerId);
      grips.set(event.currentTarget, height(event) - y(value));
    },
    onpointermove: (event) => {
      if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
      move(y.invert(height(event) - grips.get(event.currentTarget)));
    },
    onkeydown: (event) => {
      const [up, down] = [value + step, value - step];
      const keys = {
        ArrowUp: up,
        ArrowRight: up,
        ArrowDown: down,
        ArrowLeft: down,
        Home: min,
        End: max,
      };
      if (!(event.key in keys)) return;
      event.preventDefault();
      move(keys[event.key]);
    },
  };
  const grip = h("circle", { cx: x, cy: y(value), r: 20, class: "ur-grip" });
  return h("g", props, grip, dot(x, y(value), { r: 7.5, hollow: true }));
}
