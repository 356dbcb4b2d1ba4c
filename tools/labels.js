// Where the labels of a picture collide, for figures and widgets alike.

/** The size of a label's letters on the screen. Its subscripts may be smaller. */
export function pixels(label) {
  const { a, b } = label.getScreenCTM?.() ?? { a: 1, b: 0 };
  const sizes = [label, ...label.querySelectorAll("tspan")].map(
    (it) => getComputedStyle(it).fontSize,
  );
  return Math.max(...sizes.map(Number.parseFloat)) * Math.hypot(a, b);
}

/** About where a label's ink is. Its box also holds some space above and below the letters. */
function ink(label) {
  const { left, right, top, bottom } = label.getBoundingClientRect();
  const upright = Math.abs(label.getScreenCTM?.().b ?? 0) < 0.01;
  const [dx, dy] = upright ? [0.5, 0.2 * pixels(label)] : [0.2 * pixels(label), 0.5];
  return { left: left + dx, right: right - dx, top: top + dy, bottom: bottom - dy };
}

const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const beyond = (a, b) =>
  Math.max(b.left - a.left, a.right - b.right, b.top - a.top, a.bottom - b.bottom);

/** The labels that lie on each other, or pass the edge of `frame`, if there is one. */
export function labelFaults(labels, frame, name) {
  const boxes = labels.map(ink);
  const edges = frame?.getBoundingClientRect();
  return labels.flatMap((label, i) => [
    ...labels
      .filter((_, j) => j < i && meet(boxes[i], boxes[j]))
      .map((other) => `${name(label)} overlaps ${name(other)}`),
    ...(edges && beyond(boxes[i], edges) > 0.5 ? [`${name(label)} leaves its figure`] : []),
  ]);
}
