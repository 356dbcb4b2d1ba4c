// A flat map of a few vectors: their shadows on the plane along which they differ most.

import { add, dot as inner, matvec, scale, subtract, sum, vecmat } from "../../widgets/numeric.js";
import { box, dot, figure, label, line } from "../../widgets/svg.js";
import { strong, textWidth } from "../../widgets/text.js";

const ROUNDS = 200;
const squares = (rows) => sum(rows.map((row) => inner(row, row)));

/** The direction of greatest spread, by repeated multiplication. */
function widest(rows) {
  const products = rows.map((row) => matvec(rows, row));
  const unit = (v) => scale(v, 1 / Math.sqrt(inner(v, v)));
  let mix = products[0]; // how much of each row goes into the direction
  for (let i = 0; i < ROUNDS; i++) {
    const before = mix;
    mix = unit(matvec(products, mix));
    if (i > 0 && inner(mix, before) > 1 - 1e-10) break; // it has stopped turning
  }
  return unit(vecmat(mix, rows));
}

/** The first two principal components of each row, and the share of the spread that they keep. */
export function flatten(rows) {
  const centre = scale(rows.reduce(add), 1 / rows.length);
  const centred = rows.map((row) => subtract(row, centre));
  const first = widest(centred);
  const rest = centred.map((row) => subtract(row, scale(first, inner(row, first))));
  const second = widest(rest);
  const points = centred.map((row) => [inner(row, first), inner(row, second)]);
  return { points, kept: squares(points) / squares(centred) };
}

/** Points in pixels, at one scale for both axes. */
function fit(points, size) {
  const sides = [0, 1].map((k) => {
    const values = points.map((point) => point[k]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, zoom: (size[k] - 56) / (high - low) };
  });
  const zoom = Math.min(...sides.map((side) => side.zoom));
  return points.map((point) => point.map((x, k) => size[k] / 2 + zoom * (x - sides[k].middle)));
}

/** For each name in turn, the nearest place that is clear of the dots and of earlier names. */
function placeNames(names, spots, [width, height]) {
  const taken = spots.map(([x, y]) => ({ x, y, w: 8, h: 8 }));
  const apart = (a, b) =>
    2 * Math.abs(a.x - b.x) >= a.w + b.w || 2 * Math.abs(a.y - b.y) >= a.h + b.h;
  const inside = ({ x, y, w }) => Math.min(x, width - x) > w / 2 + 2 && y > 11 && y < height - 9;
  return names.map((name, i) => {
    const [[x, y], w] = [spots[i], textWidth(name, 14) + 4];
    const tries = [0, -14, 14, -28, 28, -42, 42, -56, 56, -70, 70].flatMap((dy) =>
      [0, w / 2 + 6, -w / 2 - 6].map((dx) => ({ x: x + dx, y: y + dy, w, h: 15 })),
    );
    const place = tries.find((each) => inside(each) && taken.every((other) => apart(each, other)));
    if (place) taken.push(place);
    return place;
  });
}

/** The first name is the chosen word, and the `near` after it are those in the list. */
export function map(names, points, near, size) {
  const spots = fit(points, size);
  const places = placeNames(names, spots, size);
  const color = (i) => (i === 0 ? "input" : i <= near ? "ink" : "muted");
  const isFar = (place, i) => place && Math.abs(place.y - spots[i][1]) > 20;
  return figure(
    { width: size[0], height: size[1], label: `A map of the words around ${names[0]}` },
    box(0, 2, size[0], size[1] - 2, { color: "line", fill: 0, outline: true, radius: 6 }),
    places.map(
      (place, i) => isFar(place, i) && line([spots[i], [place.x, place.y]], { color: "line" }),
    ),
    spots.map(([x, y], i) => dot(x, y, { r: i ? 3 : 5, color: color(i), hollow: i > near })),
    places.map((place, i) => {
      const name = i ? names[i] : strong(names[i], "input");
      return place && label(place.x, place.y, name, { color: color(i), halo: true });
    }),
  );
}
