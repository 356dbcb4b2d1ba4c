// A derivation in an address's fragment: "#check=", then a JSON list of texts in URL-safe base64.

const START = "#check=";
const LONGEST = 250_000; // more than full boxes can make

export const isLink = (fragment) => fragment.startsWith(START);

export function writeLink(texts) {
  const bytes = new TextEncoder().encode(JSON.stringify(texts));
  const encoded = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return START + encoded.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function decode(fragment) {
  try {
    const encoded = fragment.slice(START.length).replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    return null;
  }
}

/** `{texts}`, each within its one of `limits`; or `{fault}`, a sentence for the reader. */
export function readLink(fragment, limits) {
  const tooLong = { fault: "This link holds more than the boxes can take, so it was not opened." };
  if (fragment.length > LONGEST) return tooLong;
  const texts = decode(fragment);
  const whole = Array.isArray(texts) && texts.length === limits.length;
  if (!whole || texts.some((text) => typeof text !== "string")) {
    return { fault: "This link is damaged or cut short, so it was not opened." };
  }
  return texts.some((text, k) => text.length > limits[k]) ? tooLong : { texts };
}
