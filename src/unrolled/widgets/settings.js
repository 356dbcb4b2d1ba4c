// A widget's settings as text: a part of an address, such as "Softmax.sure;logits=1,0,-2", or a call.

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/;
const items = (value) => [value].flat(Infinity);

/** What differs from `start`, or from a preset if fewer settings differ from that. */
function difference(state, start, presets) {
  const from = ({ name, settings }) => ({
    preset: name,
    changed: Object.keys(settings).filter((key) => !same(settings[key], state[key])),
  });
  return [{ settings: start }, ...presets]
    .map(from)
    .reduce((best, next) => (next.changed.length < best.changed.length ? next : best));
}

/** The Python that makes a widget in this state. */
export function writeCall({ name, defaults, presets }, state) {
  const literal = (value) => {
    if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
    return typeof value === "boolean" ? (value ? "True" : "False") : JSON.stringify(value);
  };
  const { preset, changed } = difference(state, defaults, presets);
  const pairs = [["preset", preset], ...changed.map((key) => [key, state[key]])];
  const given = pairs.filter(([, value]) => value !== undefined);
  return `${name}(${given.map(([key, value]) => `${key}=${literal(value)}`).join(", ")})`;
}

// A chat program would take a last full stop for the end of the sentence, and leave it out.
const encode = (item) =>
  String(new URLSearchParams({ "": item }))
    .slice(1)
    .replace(/[-.*_]$/, (last) => `%${last.charCodeAt(0).toString(16).toUpperCase()}`);

/** What follows a widget's name in its address. In the opening state, that is nothing. */
export function writeSettings({ opening, presets }, state) {
  const { preset, changed } = difference(state, opening, presets);
  const pairs = changed.map((key) => `;${key}=${items(state[key]).map(encode)}`);
  return (preset ? `.${preset}` : "") + pairs.join("");
}

/** One number, option, flag or text, within the limits that traits.py gave; or else undefined. */
function readItem(encoded, { options, min, max, whole, longest }) {
  let text;
  try {
    text = decodeURIComponent(encoded.replaceAll("+", " "));
  } catch {
    return undefined;
  }
  if (options) return options.find((option) => String(option) === text);
  if (longest !== undefined) return [...text].length <= longest ? text : undefined;
  if (min === undefined) return [true, false].find((flag) => String(flag) === text);
  const x = NUMBER.test(text) ? Number(text) : Number.NaN;
  return x >= min && x <= max && (!whole || Number.isInteger(x)) ? x : undefined;
}

/** A list has a length of its own. Anything else is shaped `like` its default, row after row. */
function readValue(text, limits, like) {
  const listed = Array.isArray(like) ? text.split(",").filter(() => text) : [text];
  const { shortest, longest } = limits;
  const [least, most] =
    shortest === undefined ? Array(2).fill(items(like).length) : [shortest, longest];
  if (listed.length < least || listed.length > most) return undefined;
  const read = listed.map((item) => readItem(item, limits));
  if (read.includes(undefined)) return undefined;
  const fill = (part) => (Array.isArray(part) ? part.map(fill) : read.shift());
  return shortest === undefined ? fill(like) : read;
}

/** Every setting, from what `writeSettings` wrote. Whatever is not allowed is passed over. */
export function readSettings({ opening, presets, limits }, text) {
  const [head, ...pairs] = text.split(";");
  const settings = { ...(presets.find(({ name }) => head === `.${name}`)?.settings ?? opening) };
  for (const key of Object.keys(limits)) {
    const given = pairs.find((pair) => pair.startsWith(`${key}=`))?.slice(key.length + 1);
    if (given === undefined) continue;
    settings[key] = readValue(given, limits[key], opening[key]) ?? settings[key];
  }
  return settings;
}
