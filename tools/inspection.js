// Run inside a built page by inspection.py.
import { labelFaults, pixels } from "./labels.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const excerpt = (node) => node.textContent.trim().replace(/\s+/g, " ").slice(0, 80);
const undrawn = () => all(".widget[data-model] > .widget-fallback");

/** axe-core is slow on thousands of small elements. So a formula keeps its size and its text alone. */
globalThis.hollow = () => {
  const sized = all("article math").map((it) => [it, it.getBoundingClientRect()]);
  for (const [it, { width, height }] of sized) {
    it.replaceChildren(it.textContent);
    Object.assign(it.style, { width: `${width}px`, height: `${height}px` });
  }
};

function rawMaths() {
  const walker = document.createTreeWalker(document.querySelector("article"), NodeFilter.SHOW_TEXT);
  const found = [];
  while (walker.nextNode()) {
    const text = walker.currentNode;
    if (text.parentElement.closest("pre, code, script, style, annotation, metadata")) continue;
    if (/\\[a-zA-Z([]|\$[^$\s][^$]*[_^][^$]*\$/.test(text.data)) found.push(text);
  }
  return found;
}

/** Elements that pass the edge of the text column, with no box of their own to scroll in. */
function stickingOut() {
  const article = document.querySelector("article");
  const edge = article.getBoundingClientRect().right + 1;
  const contained = (element) => {
    for (let box = element.parentElement; box !== article; box = box.parentElement) {
      if (getComputedStyle(box).overflowX !== "visible") return true;
    }
    return false;
  };
  const out = all("article *").filter(
    (it) => it.getBoundingClientRect().right > edge && it.checkVisibility() && !contained(it),
  );
  return out.filter((it) => !out.includes(it.parentElement) && !it.closest(".margin, .sidenote"));
}

const paint = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

/** The luminance, as WCAG defines it, of CSS colours painted one over another. */
function luminance(colours) {
  for (const colour of ["white", ...colours]) {
    paint.fillStyle = colour;
    paint.fillRect(0, 0, 1, 1);
  }
  const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((byte) =>
    byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

const backgrounds = (it) =>
  it ? [...backgrounds(it.parentElement), getComputedStyle(it).backgroundColor] : [];

/** Text in an SVG may lie on a shape, so it passes if it stands out from the page or the shape. */
function hardToRead(element) {
  const style = getComputedStyle(element);
  const page = backgrounds(element);
  const inSvg = element instanceof SVGElement;
  const standsOut = (behind) => {
    const [a, b] = [luminance(behind), luminance([...behind, inSvg ? style.fill : style.color])];
    return Math.max(a, b) + 0.05 >= 3 * (Math.min(a, b) + 0.05);
  };
  if (standsOut(page)) return false;
  if (!inSvg) return true;
  const { x, y, width, height } = element.getBoundingClientRect();
  const [across, down] = [x + width / 2, y + height / 2];
  return ![...element.closest("svg").querySelectorAll("rect, circle, path")].some((shape) => {
    const { left, right, top, bottom } = shape.getBoundingClientRect();
    const under = left <= across && across <= right && top <= down && down <= bottom;
    const { fill } = getComputedStyle(shape);
    return under && fill !== "none" && standsOut([...page, fill]);
  });
}

function colourFaults() {
  const hasText = (it) => [...it.childNodes].some((node) => node.data?.trim());
  const shown = all("article *:not(math *, [aria-disabled=true], title, desc, style)").filter(
    (it) => it.checkVisibility(),
  );
  const dark = document.documentElement.dataset.theme === "dark";
  const isPlate = (it) => it.clientWidth > 300 && luminance(backgrounds(it)) > 0.7;
  const texts = shown.filter((it) => hasText(it) || it.localName === "math");
  return [
    ...texts.filter(hardToRead).map((it) => `hard to read: ${excerpt(it)}`),
    ...shown.filter((it) => dark && isPlate(it)).map((it) => `light plate: ${excerpt(it)}`),
  ];
}

const SMALLEST = 10; // pixels, for a label; its subscripts may be smaller

function pictureFaults(svg) {
  const labels = [...svg.querySelectorAll("text")].filter((it) => excerpt(it));
  const clips = getComputedStyle(svg).overflow !== "visible";
  return [
    ...labelFaults(labels, clips ? svg : null, excerpt),
    ...labels.filter((it) => pixels(it) < SMALLEST).map((it) => `too small: ${excerpt(it)}`),
  ];
}

globalThis.faults = () => {
  const spill = document.documentElement.scrollWidth - document.documentElement.clientWidth;
  return [
    ...rawMaths().map((it) => `raw LaTeX: ${excerpt(it)}`),
    ...undrawn().map((it) => `widget did not draw: ${excerpt(it)}`),
    ...stickingOut().map((it) => `too wide: <${it.localName}> ${excerpt(it)}`),
    ...colourFaults(),
    ...all("article figure svg")
      .filter((it) => it.checkVisibility())
      .flatMap(pictureFaults),
    ...(spill > 0 ? [`the page scrolls sideways by ${spill} px`] : []),
  ];
};
