// A copy of a widget that is laid out to be saved: each control has become the value that it held.

function value(control) {
  const span = document.createElement("span");
  span.className = "ur-readout";
  if (control.localName === "textarea") span.style.whiteSpace = "pre-wrap";
  if (control.localName === "button") span.append(...control.cloneNode(true).childNodes);
  else if (control.type === "checkbox") span.append(control.checked ? "on" : "off");
  else span.append(control.selectedOptions?.[0].text ?? control.value);
  return span;
}

/** Call `use` with the copy, which is in the page for only that long, and give what it gives. */
export function withStill(root, use) {
  const still = root.cloneNode(true);
  const controls = (from) => [...from.querySelectorAll("input, textarea, select, button")];
  const copies = controls(still);
  for (const [i, control] of controls(root).entries()) {
    if (control.matches(".ur-cell")) continue; // a matrix keeps its boxes
    if (control.matches("[type=range], button:not([aria-pressed=true])")) copies[i].remove();
    else copies[i].replaceWith(value(control));
  }
  for (const part of still.querySelectorAll(".ur-footer, .ur-segments:empty")) {
    part.remove();
  }
  // MathML swaps a lone letter for one that only a maths font has. An italic is safer in a file.
  for (const symbol of still.querySelectorAll("mi:not([mathvariant=normal])")) {
    if (/^[A-Za-zα-ω∂]$/.test(symbol.textContent)) symbol.classList.add("ur-italic");
  }
  const boxes = [...root.querySelectorAll("[data-scrolls]")];
  const hidden = Math.max(0, ...boxes.map((box) => box.scrollWidth - box.clientWidth));
  still.classList.add("ur-still");
  still.style.width = `${root.offsetWidth + hidden}px`;
  still.style.paddingInline = getComputedStyle(root).paddingLeft;
  root.after(still);
  try {
    return use(still);
  } finally {
    still.remove();
  }
}
