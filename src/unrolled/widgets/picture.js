// A widget as an SVG file that stands alone: no stylesheet, no HTML, and every colour written out.
// The browser lays the widget out, and each box and run of text is drawn where it was put.

import { withStill } from "./still.js";

const SVG = "http://www.w3.org/2000/svg";
const XLINK = "http://www.w3.org/1999/xlink";
const INHERITED = /^(fill|stroke|font|text-anchor)/;
const PAINT = `opacity fill-opacity stroke-opacity stroke-width stroke-dasharray stroke-linecap
  stroke-linejoin text-anchor font-family font-size font-style font-weight`.split(/\s+/);
const GEOMETRY = /^(d|points|[cdr]?[xy][12]?|r|width|height|viewBox|transform|id|clip-path)$/;
const NOT_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const SIDES = ["top", "right", "bottom", "left"];

const round = (x) => Math.round(x * 100) / 100;
const pixels = Number.parseFloat;

export function make(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) element.setAttribute(name, typeof value === "number" ? round(value) : value);
  }
  element.append(...children);
  return element;
}

let pen;

/** A `fill` or `stroke` as "#rrggbb" and an opacity: few programs know CSS's other colours. */
export function paint(name, color, opacity = 1) {
  if (color === "none") return { [name]: color };
  pen ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  pen.clearRect(0, 0, 1, 1);
  pen.fillStyle = color;
  pen.fillRect(0, 0, 1, 1);
  const [r, g, b, a] = pen.getImageData(0, 0, 1, 1).data;
  const hex = ((r << 16) | (g << 8) | b).toString(16).padStart(6, "0");
  return { [name]: `#${hex}`, [`${name}-opacity`]: round((opacity * a) / 255) };
}

/** A copy of a part of a figure, which states each style that it does not inherit from `above`. */
export function shape(node, above = {}) {
  if (node instanceof Text) return node.data;
  const style = getComputedStyle(node);
  if (style.display === "none") return [];
  const resolved = (name) => (style[name] === "currentcolor" ? style.color : style[name]);
  const all = {
    ...Object.fromEntries(
      PAINT.map((name) => [name, style.getPropertyValue(name).replace(/(?<=\d)px/g, "")]),
    ),
    ...paint("fill", resolved("fill"), style.fillOpacity),
    ...paint("stroke", resolved("stroke"), style.strokeOpacity),
  };
  const own = Object.entries(all).filter(([name, it]) =>
    INHERITED.test(name) ? String(it) !== String(above[name]) : it !== "1",
  );
  const geometry = [...node.attributes].filter(({ name }) => GEOMETRY.test(name));
  const copy = make(
    node.localName,
    Object.fromEntries([...geometry.map(({ name, value }) => [name, value]), ...own]),
    ...[...node.childNodes].flatMap((child) => shape(child, all)),
  );
  if (node.hasAttribute("href")) copy.setAttributeNS(XLINK, "xlink:href", node.href.baseVal);
  if (node.localName !== "text" || !style.paintOrder.startsWith("stroke")) return copy;
  // A halo lies under its text. Slide programs ignore `paint-order`, so it is drawn apart.
  const halo = copy.cloneNode(true);
  copy.setAttribute("stroke", "none");
  return [halo, copy];
}

function figure(svg) {
  const { x, y } = svg.getBoundingClientRect();
  const parts = [...svg.children].flatMap((child) => shape(child, { stroke: "none" }));
  return make("g", { transform: `translate(${round(x)} ${round(y)})` }, ...parts);
}

/** The background and the borders of an element, on one of the lines that it is on. */
function* box({ x, y, width, height, right, bottom }, style) {
  const rx = pixels(style.borderTopLeftRadius) || null;
  const fill = paint("fill", style.backgroundColor);
  if (fill["fill-opacity"] > 0) yield make("rect", { x, y, width, height, rx, ...fill });
  const edges = SIDES.map((side) => {
    const of = (what) => style.getPropertyValue(`border-${side}-${what}`);
    return { color: of("color"), weight: pixels(of("width")), dashed: of("style") === "dashed" };
  });
  const stroke = ({ color, weight, dashed }) => ({
    fill: "none",
    ...paint("stroke", color),
    "stroke-width": weight,
    "stroke-dasharray": dashed ? "4 3" : null,
  });
  const ring = /^(.*\)) 0px 0px 0px ([\d.]+)px inset$/.exec(style.boxShadow);
  if (ring || edges.every(({ weight }) => weight > 0)) {
    const edge = ring ? { color: ring[1], weight: Number(ring[2]) } : edges[0];
    const w = edge.weight;
    const inside = { x: x + w / 2, y: y + w / 2, width: width - w, height: height - w };
    yield make("rect", { ...inside, rx, ...stroke(edge) });
    return;
  }
  const corners = [x, y, right, y, right, bottom, x, bottom, x, y].map(round);
  for (const [i, edge] of edges.entries()) {
    const d = `M${corners.slice(2 * i, 2 * i + 4).join(" ")}`;
    if (edge.weight > 0) yield make("path", { d, ...stroke(edge) });
  }
}

/** One run of text, in the middle of the height of `rect`. */
function run(text, rect, element, anchor) {
  const style = getComputedStyle(element);
  pen.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const { fontBoundingBoxAscent: up, fontBoundingBoxDescent: down } = pen.measureText(text);
  const attributes = {
    x: rect.x + (anchor ? rect.width / 2 : 0),
    y: rect.y + (rect.height + up - down) / 2,
    "text-anchor": anchor,
    "font-family": style.fontFamily,
    "font-size": pixels(style.fontSize),
    "font-style": style.fontStyle === "normal" ? null : style.fontStyle,
    "font-weight": style.fontWeight > 500 ? "bold" : null,
    "text-decoration": style.textDecorationLine === "none" ? null : style.textDecorationLine,
    ...paint("fill", style.color),
  };
  return make("text", attributes, text);
}

/** A text node, as one run for each line that it is on. */
function* words(node) {
  const range = new Range();
  const element = node.parentElement;
  const { whiteSpace, wordSpacing } = getComputedStyle(element);
  const collapses = /^(normal|nowrap)$/.test(whiteSpace);
  if (element.closest("math")) {
    range.selectNode(node);
    const text = node.data.replace(/[\u2061-\u2064]/g, "").trim(); // less the invisible operators
    if (text) yield run(text, range.getBoundingClientRect(), element, "middle");
    return;
  }
  const lines = [];
  for (const { 0: character, index } of node.data.matchAll(/\P{M}\p{M}*/gu)) {
    range.setStart(node, index);
    range.setEnd(node, index + character.length);
    const rect = [...range.getClientRects()].findLast(({ width }) => width > 0);
    if (!rect) continue;
    const isSameLine = Math.abs(rect.y - lines.at(-1)?.rect.y) < rect.height / 2;
    const isSpacedOut = pixels(wordSpacing) > 0 && node.data[index - 1] === " ";
    if (!isSameLine || isSpacedOut) lines.push({ rect, text: "" });
    lines.at(-1).text += collapses ? character.replace(/[\n\t]/, " ") : character;
  }
  for (const { text, rect } of lines) if (text.trim()) yield run(text, rect, element);
}

function* trace(node) {
  if (node instanceof Text) return yield* words(node);
  if (node instanceof SVGSVGElement) return yield figure(node);
  const style = getComputedStyle(node);
  if (style.display === "none" || style.visibility === "hidden") return;
  const parts = [...node.getClientRects()].flatMap((rect) => [...box(rect, style)]);
  if (node.value && node.localName === "input") {
    parts.push(run(node.value, node.getBoundingClientRect(), node, "middle"));
  }
  for (const child of node.childNodes) parts.push(...trace(child));
  yield* style.opacity === "1" ? parts : [make("g", { opacity: style.opacity }, ...parts)];
}

/** The text of an SVG file with these parts. */
export function file({ width, height, title, alt, background }, ...parts) {
  const size = { width: Math.ceil(width), height: Math.ceil(height) };
  const svg = make(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}` },
    make("title", {}, title),
    make("desc", {}, alt),
    make("rect", { ...size, ...background }),
    ...parts,
  );
  for (const text of svg.querySelectorAll("text")) {
    text.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
  }
  return new XMLSerializer().serializeToString(svg).replace(NOT_XML, "\ufffd");
}

/** The text of the SVG file of a widget as it is shown now. */
export function toSvg(root) {
  return withStill(root, (still) => {
    const { x, y, width, height } = still.getBoundingClientRect();
    const background = paint("fill", getComputedStyle(still).backgroundColor);
    const [title, alt] = [root.dataset.widget, root.getAttribute("aria-label")];
    const whole = make("g", { transform: `translate(${round(-x)} ${round(-y)})` }, ...trace(still));
    return file({ width, height, title, alt, background }, whole);
  });
}

/** That SVG as a PNG of twice its size. */
export async function toPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [2 * image.width, 2 * image.height];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}
