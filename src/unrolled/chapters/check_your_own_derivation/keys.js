// The buttons under the gradient's box, as `formulaBox` takes them.

const MOST = 24; // names: four rows on a phone
const LEFT_SIDE = /^(.*?)&?(?:[=:∈]|\\in\b)/;
const SIGNS = [
  { text: "∂", name: "partial" },
  { text: "ᵀ", name: "transpose" },
  { text: "⊙", name: "entrywise product" },
  { text: "Σ_", name: "sum" },
  { text: "_{", after: "}", name: "subscript", shown: ["_{ }"] },
  { text: "δ", name: "delta" },
  { text: "σ", name: "sigma" },
];

/** A row of the names that the forward pass and the shapes introduce, as typed, and one of signs. */
export function keys({ forward, shapes }) {
  const names = `${shapes}\n${forward}`
    .split("\n")
    .flatMap((line) => LEFT_SIDE.exec(line)?.[1].split(/,(?![^{]*})/) ?? [])
    .map((name) => name.trim())
    .filter((name) => /^[^\s#]{1,20}$/.test(name));
  return [[...new Set(names)].slice(0, MOST).map((text) => ({ text })), SIGNS];
}
