// The boxes of a ByHand exercise, which the page marks with no Python.

import { VERBATIM } from "./controls.js";
import { h } from "./dom.js";
import { markNumber, ROUNDING } from "./rounding.js";
import { typeset } from "./typeset.js";
import { verdict } from "./verdict.js";

const RULE = `A decimal or a fraction will do. ${ROUNDING}`;
const BLANK = { message: "Write a number in a box first." };
const POINT = "Write a decimal with a point, not a comma.";
const SIGNS = { right: "✓", wrong: "✗", unreadable: "?" };
const SAID = {
  wrong: "Look again at ",
  unreadable: "Write one number, such as −0.25 or 3/4, for ",
  unfinished: "Right so far. Still to do: ",
};
const WORST_FIRST = Object.keys(SAID);

/** A draft holds the entries of a vector or a matrix, one a line. */
function entries({ rows }, text) {
  const texts = text.split("\n");
  const width = rows[0].length;
  return rows.flat().map((value, k) => {
    const [row, column] = [Math.floor(k / width) + 1, (k % width) + 1];
    const place = rows.length > 1 ? `row ${row}, column ${column}` : width > 1 && `entry ${column}`;
    const text = texts[k] ?? "";
    const mark = text.trim() ? markNumber(text, value) : "unfinished";
    const isRough = mark === "rough";
    return { text, place, word: isRough ? "wrong" : mark, isRough };
  });
}

const worst = (cells) => WORST_FIRST.find((w) => cells.some(({ word }) => word === w)) ?? "right";

function summary(kind, asked, cells) {
  if (!SAID[kind]) return { verdict: kind };
  const named = asked.flatMap(({ shown }, i) => {
    const places = cells[i].filter(({ word }) => word === kind).map(({ place }) => place);
    if (places.length === 0) return [];
    const which = places.length > 3 ? `${places.length} entries` : places.join("; ");
    const [first, ...rest] = shown;
    const inSentence =
      typeof first === "string" ? first.replace(/^./, (c) => c.toLowerCase()) : first;
    return [[typeset([inSentence, ...rest]), places.length < cells[i].length && ` (${which})`]];
  });
  const between = (i) => (i === 0 ? SAID[kind] : i === named.length - 1 ? " and " : ", ");
  const more = cells.flat().some(({ isRough }) => isRough) && " If you rounded, keep more digits.";
  const hasComma = ({ word, text }) => word === kind && /\d,\d/.test(text);
  const point = kind === "unreadable" && cells.flat().some(hasComma) && ` ${POINT}`;
  const places = named.map((each, i) => [between(i), each]);
  return { verdict: kind, words: [places, ".", more, point] };
}

export function byHand(sheet, { state: { numbers }, local }) {
  const prompt = local("prompt", false);
  const cells = numbers.map((asked, i) => entries(asked, sheet.lines[i].text));
  // A later edition may ask for other values, so what was checked before is marked afresh.
  for (const [i, line] of sheet.lines.entries()) {
    const verdict = worst(cells[i]);
    if (line.response && line.response.verdict !== verdict) sheet.mark(line, { verdict });
  }

  function check() {
    for (const line of sheet.written()) {
      sheet.mark(line, { verdict: worst(cells[sheet.lines.indexOf(line)]) });
    }
    prompt.set(sheet.written().length === 0);
  }

  const items = sheet.lines.map((line, i) => {
    const { shown, name, rows } = numbers[i];
    const inputs = cells[i].map(({ text, place, word }, k) =>
      h("input", {
        ...VERBATIM, // the full keyboard, which has the minus sign and the slash
        value: text,
        maxlength: 40,
        enterkeyhint: "go",
        "aria-label": place ? `${name}, ${place}` : name,
        "aria-invalid": Boolean(line.response) && (word === "wrong" || word === "unreadable"),
        oninput({ target }) {
          const texts = cells[i].map((cell, j) => (j === k ? target.value : cell.text));
          sheet.write(line, texts.join("\n"));
          prompt.set(false);
        },
        onkeydown: (event) => event.key === "Enter" && check(),
      }),
    );
    const word = line.response?.verdict;
    const grid = { style: `--columns: ${rows[0].length}`, "data-several": inputs.length > 1 };
    return h(
      "div",
      { class: "ur-number", "data-box": line.box, "data-verdict": word },
      h("span", { class: "ur-asked-left" }, typeset(shown)),
      h(
        "div",
        { class: "ur-marked" },
        h("div", { class: "ur-entries", ...grid }, inputs),
        h("b", { "aria-hidden": true }, SIGNS[word]),
      ),
    );
  });
  const body = [h("div", { class: "ur-numbers" }, items), h("div", { class: "ur-label" }, RULE)];
  const outcome = verdict(prompt.value ? BLANK : summary(sheet.verdict(), numbers, cells));
  return { body, check, outcome };
}
