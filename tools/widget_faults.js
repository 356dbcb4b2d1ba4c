// What a reader would see as broken in a widget, as sentences. Previews and tests both ask.
import { labelFaults } from "./labels.js";

const JUNK = /NaN|undefined|Infinity|\bnull\b|\[object /;
const UNPRINTABLE = /[–∞]/; // what format.js prints for a number that is not one
const CONTROLS = "input, textarea, select, button, [tabindex]";
const SMALLEST = { text: 12, target: 24, typed: 16 }; // pixels

const named = (element) =>
  `<${element.localName}> "${(element.ariaLabel ?? element.textContent).slice(0, 30)}"`;
const fontSize = (element) => Number.parseFloat(getComputedStyle(element).fontSize);

function* contents(root) {
  const frame = root.getBoundingClientRect();
  if (!root.querySelector(":scope > :not(.ur-ruler, .ur-footer)")) yield "nothing is drawn";
  for (const element of root.querySelectorAll("*")) {
    for (const { name, value } of element.attributes) {
      if (JUNK.test(value)) yield `${named(element)} has ${name}="${value.slice(0, 40)}"`;
    }
    if (element.matches("img, script")) yield `text became a ${element.localName} element`;
    if (element.matches("[title], title")) yield `${named(element)} has words that need a hover`;
    if (element.matches(".ur-figure > svg") && element.getBBox().height === 0) {
      yield "a figure is blank";
    }
    const text = [...element.childNodes].map((node) => node.data ?? "").join("");
    const isWords = element.closest(".ur-question, .ur-token");
    if (JUNK.test(text) || (!isWords && UNPRINTABLE.test(text))) yield `the text holds ${text}`;
    if (element.closest("svg svg, option")) continue;
    if (text.trim() && fontSize(element) < SMALLEST.text) yield `${named(element)} is too small`;
    if (element.closest("[data-scrolls] *")) continue;
    if (!text.trim() && !element.matches(`.ur-figure, ${CONTROLS}`)) continue;
    const { left, right, width } = element.getBoundingClientRect();
    if (width > 0 && (left < frame.left || right > frame.right)) {
      yield `${named(element)} sticks out`;
    }
  }
}

function* labels(root) {
  for (const figure of root.querySelectorAll(".ur-figure")) {
    const all = [...figure.querySelectorAll("text, input")];
    const written = all.filter((each) => each.value ?? each.textContent.trim());
    yield* labelFaults(written, figure.firstChild, named);
  }
}

function* targets(root) {
  const byTouch = matchMedia("(pointer: coarse)").matches;
  for (const control of root.querySelectorAll(CONTROLS)) {
    const target = control.type === "checkbox" ? control.closest("label") : control;
    const { width, height } = target.getBoundingClientRect();
    if (Math.min(width, height) < SMALLEST.target) yield `${named(control)} is hard to hit`;
    if (
      byTouch &&
      control.matches("select, textarea, [type=text]") &&
      fontSize(control) < SMALLEST.typed
    ) {
      yield `${named(control)} makes a phone zoom`;
    }
  }
}

export function faults(root) {
  return [...new Set([...contents(root), ...labels(root), ...targets(root)])];
}
