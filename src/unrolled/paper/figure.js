// Run inside a built page by pictures.py: its figures and widgets as SVG files that stand alone.
import { file, make, paint, shape, toSvg } from "../widgets/picture.js";

const GAP = 20;
const FONTS = `--ur-sans: Arial, "Liberation Sans", Helvetica, sans-serif;
  --ur-serif: "Times New Roman", "Liberation Serif", Times, serif`;

/** A panel's frame, grown to hold any label that passes it in these fonts. */
function extent(svg) {
  const { width, height } = svg.viewBox.baseVal;
  const toPanel = svg.getScreenCTM().inverse();
  const points = [...svg.querySelectorAll("text")].flatMap((text) => {
    const { left, top, right, bottom } = text.getBoundingClientRect();
    return [new DOMPoint(left, top), new DOMPoint(right, bottom)];
  });
  const corners = [...points.map((p) => p.matrixTransform(toPanel)), { x: 0, y: 0 }];
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { svg, x, y, width: Math.max(width, ...xs) - x, height: Math.max(height, ...ys) - y };
}

/** Up to three panels stand in a row, and more in two. */
function figureSvg(plate, title) {
  plate.style.cssText = FONTS;
  const panels = [...plate.querySelectorAll(".ur-panels > svg")].map(extent);
  const across = panels.length > 3 ? Math.ceil(panels.length / 2) : panels.length;
  const tallest = Math.max(...panels.map(({ height }) => height));
  let [left, width] = [GAP, 0];
  const parts = panels.map((panel, i) => {
    if (i === across) left = GAP;
    const top = GAP + (i < across ? 0 : tallest + GAP) + (tallest - panel.height) / 2;
    const transform = `translate(${left - panel.x} ${top - panel.y})`;
    left += panel.width + GAP;
    width = Math.max(width, left);
    const shapes = [...panel.svg.children].flatMap((child) => shape(child, { stroke: "none" }));
    return make("g", { transform }, ...shapes);
  });
  const height = GAP + Math.ceil(panels.length / across) * (tallest + GAP);
  const alt = plate.querySelector(".ur-panels").getAttribute("aria-label");
  return file({ width, height, title, alt, background: paint("fill", "white") }, ...parts);
}

/** The words of a caption, with its maths as LaTeX. */
function words(caption) {
  const copy = caption.cloneNode(true);
  copy.querySelector(".number").remove();
  for (const maths of copy.querySelectorAll("[data-tex]"))
    maths.replaceWith(`$${maths.dataset.tex}$`);
  return copy.textContent.trim();
}

globalThis.pictures = (unpictured) => {
  const all = (selector) => [...document.querySelectorAll(`article ${selector}`)];
  const widgets = all("[data-widget]")
    .filter((root) => !unpictured.includes(root.dataset.widget))
    .map((root) => ({
      title: root.dataset.widget,
      anchor: root.closest(".widget").dataset.model,
      caption: root.getAttribute("aria-label"),
      svg: toSvg(root),
    }));
  const figures = all("figure[id]:has(.ur-panels)").map((plate) => {
    const title = plate.querySelector("figcaption .number").textContent;
    const caption = words(plate.querySelector("figcaption"));
    return { title, anchor: plate.id, caption, svg: figureSvg(plate, title) };
  });
  return [figures, widgets];
};
