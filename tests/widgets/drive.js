// The parts of the generic tests that run in the page, where they are quick.

const root = () => document.querySelector("[data-widget]");
const CONTROLS =
  ":is(input, textarea, select, button, [role=slider], [role=button]):not(.ur-footer *)";
const controls = () => [...root().querySelectorAll(CONTROLS)];
const fire = (element, type) => element.dispatchEvent(new Event(type, { bubbles: true }));

/** The ends of one control's range, as functions. */
function moves(control, nonsense) {
  const enter = (value) => () => {
    control.focus({ preventScroll: true });
    control.value = value;
    fire(control, control.options ? "change" : "input");
    control.form?.requestSubmit();
  };
  if (control.type === "range") return [control.min, control.max].map(enter);
  if (control.options) return [...control.options].map(({ value }) => enter(value));
  if (control.matches("[type=text], textarea")) {
    const ends = control.ariaDescription?.match(/−?\d[\d.]*/g) ?? []; // "from −9 to 9"
    const typed = control.matches(".ur-cell:not(:first-child)") ? ends : [...ends, ...nonsense];
    return typed.map((text) => enter(text.slice(0, control.maxLength >>> 0)));
  }
  if (control.role === "slider") {
    const press = (key) => () => control.dispatchEvent(new KeyboardEvent("keydown", { key }));
    return ["Home", "End"].map(press);
  }
  // A button that can be used up, such as Next, is pressed until it is.
  const click = () => {
    let [presses, most] = [0, control.ariaDisabled === null ? 1 : 99];
    while (presses++ < most && control.ariaDisabled !== "true") {
      const before = root().textContent;
      control.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
      if (root().textContent === before) most = 0;
    }
  };
  return control.type === "checkbox" ? [click, click] : [click];
}

const nameOf = (control) =>
  `${control.closest("[role=group]").ariaLabel} ${control.ariaLabel ?? (control.closest("label") ?? control).textContent}`;

/** Each control and its name, in the opening state or in the first preset that shows it. */
function* everyControl() {
  const done = new Set();
  const presets = [...root().querySelectorAll("[data-preset]")].reverse();
  for (const start of [preview.reset, ...presets.map((preset) => () => preset.click())]) {
    start();
    for (const [i, name] of controls().map(nameOf).entries()) {
      if (done.has(name)) continue;
      done.add(name);
      start();
      yield [controls()[i], name];
    }
  }
}

/** Take each control to its ends. */
export function useEveryControl(nonsense) {
  const [sent, faults] = [[], []];
  for (const [control] of everyControl()) {
    for (const move of moves(control, nonsense)) {
      move();
      sent.push(structuredClone(preview.settings()));
      faults.push(...preview.faults().map((fault) => [fault, sent.at(-1)]));
    }
  }
  return { sent, faults };
}

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
const NUMERAL = String.raw`−?[\d.]*\d(?:×10)?[${RAISED}]*`;
const TERM = String.raw`(?:−?log|tanh|[(\[])*${NUMERAL}(?:[)\]][${RAISED}]*)*`;
const SUM = new RegExp(
  String.raw`(?<![\p{L}\d.])(${TERM}(?:(?: [−+×]|,) ${TERM})*) = (\[[^\]]*\]|${NUMERAL})`,
  "gu",
);

/** The value of arithmetic as a widget prints it. Of each vector, it takes entry `i`. */
function evaluate(text, i) {
  const power = (digits) => [...digits].map((d) => "0123456789-"[RAISED.indexOf(d)]).join("");
  const code = text
    .replace(/\[[^\]]*\]/g, `$&[${i}]`)
    .replace(new RegExp(`[${RAISED}]+`, "gu"), (digits) => `**(${power(digits)})`)
    .replace(/(?<! )−|−(?! )/g, "(-1)*")
    .replaceAll("−", "-")
    .replaceAll("×", "*");
  return new Function("tanh", "log", `return ${code}`)(Math.tanh, Math.log);
}

/** Each sum that is written out now, and whether working it by hand gives the digits shown. */
function sums() {
  const parts = [...root().querySelectorAll(":scope > :not(:has(svg))")];
  const text = parts.map((part) => part.textContent.replaceAll("\u00a0", " ")).join("\n");
  const found = [...text.matchAll(SUM)].filter(([, left]) => / [−+×] |log|[⁰¹²³⁴-⁹]$/u.test(left));
  return found.map(([written, left, right]) => {
    const unopened = left.split("(").length > left.split(")").length; // the sum is in brackets
    const agrees = right.split(",").every((entry, i) => {
      const [worked, shown] = [evaluate(unopened ? left.slice(1) : left, i), evaluate(right, i)];
      if (!Number.isFinite(worked) || (shown === 0 && right.includes("⁻"))) return true; // no float
      const [, whole, decimals = "", ten] = entry.match(/(\d+)(?:\.(\d+))?(×10|[⁰¹²³⁴-⁹⁻])?/u);
      // A last zero is not printed, so "0.5" may stand for 0.50: ask for two figures at least.
      const second = 10 ** (Math.floor(Math.log10(Math.abs(shown))) - 1);
      const last = ten ? second / 10 ** Math.max(decimals.length - 1, 0) : 10 ** -decimals.length;
      const unit = Math.min(last, whole + decimals === "0" ? 1e-4 : second);
      return Math.abs(worked - shown) <= 0.5001 * unit;
    });
    return [written, agrees];
  });
}

/** The sums that are written out in these states. */
export async function sumsIn(states) {
  const found = [];
  for (const state of states) {
    for (const name in state) preview.model.set(name, state[name]);
    await null;
    found.push(...sums());
  }
  return found;
}

/**
 * The controls that cannot share `room` pixels of height with any picture that they change.
 * Of a picture that is taller than 350 pixels, that much is enough.
 */
export function farFromResults(room) {
  const pictures = () => [...root().querySelectorAll(".ur-figure > svg, .ur-strips, .ur-places")];
  const far = [];
  for (const [control, name] of everyControl()) {
    const at = (control.closest("[data-trait]") ?? control).getBoundingClientRect();
    const before = pictures().map((it) => [it, it.innerHTML, it.getBoundingClientRect()]);
    const spans = moves(control, ["1"]).flatMap((move) => {
      move();
      return before
        .filter(([it, drawn]) => it.innerHTML !== drawn)
        .map(([, , { top, bottom }]) => {
          const span = Math.max(at.bottom, bottom) - Math.min(at.top, top);
          return span - Math.max(0, bottom - top - 350);
        });
    });
    if (spans.length > 0 && Math.min(...spans) > room) far.push([name, Math.min(...spans)]);
  }
  return far;
}

/** The faults in each of these states, set as Python would set them. */
export async function visit(states) {
  const faults = [];
  for (const state of states) {
    for (const name in state) preview.model.set(name, state[name]);
    await null; // the redraw is a microtask
    faults.push(...preview.faults().map((fault) => [fault, state]));
  }
  return faults;
}
