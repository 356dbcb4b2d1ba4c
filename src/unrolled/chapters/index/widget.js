import { linear } from "../../widgets/chart.js";
import { row, slider } from "../../widgets/controls.js";
import { checkable, number } from "../../widgets/format.js";
import { range } from "../../widgets/numeric.js";
import { bars, figure, fitted, label } from "../../widgets/svg.js";
import { say, strong } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

const STEPS = 5;
const FLOOR = 170; // where the bars stand

export const compute = ({ w }) => range(STEPS + 1).map((t) => w ** t);

function picture(memory, width) {
  const pitch = width / memory.length;
  const y = linear([0, Math.max(1.25, ...memory)], [FLOOR, 22]);
  const format = (x) => fitted(x, pitch - 4, { most: 3 });
  const step = (t) => (t === 0 ? "start" : `step ${t}`);
  return figure(
    { width, height: FLOOR + 24, label: "The memory at the start and after each step" },
    bars(0, y, memory, { pitch, color: (t) => (t === 0 ? "input" : "state"), format }),
    memory.map((_, t) =>
      label((t + 0.5) * pitch, FLOOR + 14, step(t), { color: "muted", size: 12 }),
    ),
  );
}

function sentence({ w }, memory) {
  const shown = checkable([w], (each) => number(each ** STEPS))(w);
  const fate = w < 1 ? "fades" : w > 1 ? "blows up" : "lasts";
  return [
    [strong(`The memory ${fate}.`), " After five steps it is "],
    [`1${` × ${shown}`.repeat(STEPS)} = `, strong(number(memory[STEPS]), "state"), "."],
  ];
}

export default widget(({ state, bind, width }) => {
  const memory = compute(state);
  return [
    row(slider("Weight", bind("w"), { step: 0.05, color: "weight" })),
    picture(memory, Math.min(width, 560)),
    say(sentence(state, memory)),
  ];
});
