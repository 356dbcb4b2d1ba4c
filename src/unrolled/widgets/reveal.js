// Scrolls a widget into view. Of one that is taller than the screen, it shows what has changed.

const GAP = 8;
const BUTTON = 44; // kept clear at the foot of a screen with no header, for "Back to the text"
const FURNITURE = ".ur-ruler, .ur-footer, .ur-back, .ur-control, .ur-toggle, :has(.ur-control)";

/** What scrolls, and the top and bottom of what can be seen of it, below any sticky header. */
function screenOf(root) {
  const notebook = root.closest(".jp-WindowedPanel-outer");
  const scroller = notebook ?? document.documentElement;
  const { offsetTop, height } = visualViewport; // less than the window, if the reader has zoomed
  const { top, bottom } = notebook?.getBoundingClientRect() ?? {
    top: offsetTop,
    bottom: offsetTop + height,
  };
  const header = Number.parseFloat(getComputedStyle(scroller).scrollPaddingTop) || GAP;
  return { scroller, top: top + header, bottom: bottom - GAP };
}

/** The widget's figures, and its other parts that are not controls, each with what it holds now. */
export function results(root) {
  const parts = [...root.children].flatMap((child) => {
    const figures = [...child.querySelectorAll(".ur-figure")];
    return figures.length > 0 ? figures : child.matches(FURNITURE) ? [] : child;
  });
  return new Map(parts.map((part) => [part, part.innerHTML]));
}

/** How far to scroll so that the most of `parts` is seen. A chart counts for more than the rest. */
function bestMove(frame, parts, top, bottom) {
  const boxes = parts.map((part) => ({
    box: part.getBoundingClientRect(),
    weight: part.querySelector("svg svg") ? 4 : 1, // only a chart clips its lines
  }));
  const worth = (by) =>
    boxes.reduce((total, { box, weight }) => {
      const seen = Math.min(box.bottom - by, bottom) - Math.max(box.top - by, top);
      return total + weight * Math.max(Math.round(seen), 0) * (seen > box.height - 1 ? 2 : 1);
    }, 0);
  // Of equal moves the first wins, which is the one that shows the most controls.
  return [frame.top - top, ...boxes.flatMap(({ box }) => [box.top - top, box.bottom - bottom])]
    .filter((by) => by >= frame.top - top)
    .sort((a, b) => a - b)
    .reduce((best, by) => (worth(by) > worth(best) ? by : best));
}

/** Show the widget and give it the focus. `before` is what `results` gave before a change. */
export function reveal(root, before = new Map()) {
  const { scroller, top, bottom } = screenOf(root);
  const frame = root.getBoundingClientRect();
  const all = [...results(root)];
  const changed = all.filter(([part, held]) => before.get(part) !== held);
  const parts = (changed.length > 0 ? changed : all).map(([part]) => part);
  const foot = root.closest(".bd-article") ? bottom : bottom - BUTTON;
  const by =
    frame.height <= foot - top
      ? Math.min(frame.top - top, Math.max(frame.bottom - foot, 0))
      : bestMove(frame, parts, top, foot);
  scroller.scrollBy({ top: by, behavior: "instant" });
  root.focus({ preventScroll: true });
}

export function isInView(element) {
  const [{ top, bottom }, box] = [screenOf(element), element.getBoundingClientRect()];
  return box.top >= top && box.bottom <= bottom;
}

/** A function that puts an element back where it is on the screen now, and gives it the focus. */
export function wayBackTo(element) {
  const { top } = element.getBoundingClientRect();
  return () => {
    const by = element.getBoundingClientRect().top - top;
    screenOf(element).scroller.scrollBy({ top: by, behavior: "instant" });
    element.focus({ preventScroll: true });
  };
}
