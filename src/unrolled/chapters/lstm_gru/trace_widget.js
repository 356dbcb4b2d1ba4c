import { choice, row, slider, textBox, upTo } from "../../widgets/controls.js";
import { h } from "../../widgets/dom.js";
import { fixed, straight } from "../../widgets/format.js";
import { argmax, largest, mean } from "../../widgets/numeric.js";
import { layer } from "../../widgets/recurrent.js";
import { list, MODELS, math, say, strong, token } from "../../widgets/text.js";
import { widget } from "../../widgets/widget.js";

export function compute({ text, cell, models }) {
  const { H, read } = layer(cell, models[cell].E, models[cell]);
  const typed = [...straight(text)];
  const characters = typed.filter((each) => models.tokens.includes(each));
  const unknown = [...new Set(typed)].filter((each) => !models.tokens.includes(each));
  const steps = read(characters.map((each) => models.tokens.indexOf(each)));
  return { characters, unknown, steps, H };
}

const STRIPS = {
  lstm: { f: "Forget gate", i: "Input gate", o: "Output gate", c: "Cell state" },
  gru: { u: "Update gate", r: "Reset gate", h: "State" },
};
const SHADES = 22;

// A gate is shaded from 0 to 1. A state is shaded by its size, and underlined where negative.
// The character that is `chosen`, counting from 1, is outlined and has its value written out.
function strip(name, letter, characters, values, chosen) {
  const isGate = name.endsWith("gate");
  const most = isGate ? 1 : Math.max(1, largest(values));
  const shaded = (content, value, props) => {
    const color = isGate ? "weight" : value < 0 ? "input" : "state";
    const share = 2 * Math.round((SHADES * Math.abs(value)) / most);
    const style = `--shade: var(--ur-${color}); --share: ${share}%;`;
    return h("span", { style, "data-negative": value < 0 && "", ...props }, content);
  };
  const key = (isGate ? [0, 0.5, 1] : [-most, 0, most]).map((v) => shaded(` ${fixed(v, 1)} `, v));
  const readout = chosen.value > 0 && [" = ", strong(fixed(values[chosen.value - 1]), "ink")];
  const onclick = ({ target, currentTarget }) =>
    target !== currentTarget && chosen.set([...currentTarget.children].indexOf(target) + 1);
  return h(
    "div",
    {},
    h(
      "div",
      { class: "ur-heading" },
      h("span", { class: "ur-label" }, `${name} `, math(`${letter}_t`), readout),
      h("span", { class: "ur-token ur-painted ur-key" }, key),
    ),
    h(
      "div",
      { class: "ur-token ur-painted", onclick },
      characters.map((each, t) =>
        shaded(each, values[t], { "data-chosen": t + 1 === chosen.value && "" }),
      ),
    ),
  );
}

function sentence(who, { characters, unknown }, kept, least) {
  const left = unknown.length > 0 && [
    " The model never saw ",
    list(unknown.slice(0, 5).map((each) => ["“", token(each), "”"])),
    unknown.length > 5 ? ", among others" : "",
    ", and skips what it never saw.",
  ];
  if (characters.length === 0) return say("Type something for the model to read.", left);
  const name = characters[least] === " " ? "a space" : ["“", token(characters[least]), "”"];
  return say(
    `On this text ${who} keeps `,
    strong(fixed(mean(kept))),
    " of its stored value a step, on average. It keeps least, ",
    strong(fixed(kept[least])),
    ", on reading ",
    name,
    `, at character ${least + 1}.`,
    left,
  );
}

export default widget(({ state, bind }) => {
  const result = compute(state);
  const { characters, steps, H } = result;
  const unit = upTo(bind("unit"), H);
  const pick = (units) => (unit.value ? units[unit.value - 1] : mean(units));
  const of = (letter) => steps.map((step) => pick(step[letter]));
  const kept = state.cell === "lstm" ? of("f") : of("u").map((u) => 1 - u);
  const least = argmax(kept.map((share) => -share));
  const value = state.character || least + 1;
  const chosen = upTo({ ...bind("character"), value, min: 1 }, steps.length);
  return [
    textBox("Text", bind("text")),
    row(
      choice("Cell", bind("cell"), { labels: MODELS }),
      slider("Unit", unit, { format: (n) => (n ? `${n} of ${H}` : "mean of all") }),
      steps.length > 1 && slider(["Values at character ", math("t")], chosen),
    ),
    h(
      "div",
      { class: "ur-strips" },
      Object.entries(STRIPS[state.cell]).map(([letter, name]) =>
        strip(name, letter, characters, of(letter), chosen),
      ),
    ),
    sentence(unit.value ? `unit ${unit.value}` : "the mean unit", result, kept, least),
  ];
});
