// A widget describes its whole picture on every redraw, and `patch` changes only what differs.
// So a control keeps its focus and its drag, and a string can only ever become text.

const HTML = "http://www.w3.org/1999/xhtml";
const SVG = "http://www.w3.org/2000/svg";
const SPACES = { svg: SVG, math: "http://www.w3.org/1998/Math/MathML" };
const shown = new WeakMap(); // element -> { props, children }, as last patched

/** Describe an HTML, SVG or MathML element. Children nest freely; null and false are skipped. */
export function h(tag, props, ...children) {
  return { tag, props: props ?? {}, children };
}

/** The style that makes a theme colour, such as "gradient" or "lstm", the current colour. */
export function tone(color) {
  return color ? `color: var(--ur-${color});` : "";
}

/** The words in a description, without its markup. */
export function plain(node) {
  if (node == null || typeof node === "boolean") return "";
  if (Array.isArray(node)) return node.map(plain).join("");
  if (typeof node === "function") return plain(node(false));
  return typeof node === "object" ? plain(node.children) : String(node);
}

// A child is known by its place in the nest, so a list that grows does not disturb what follows.
function flatten(node, place, inSvg, found) {
  if (node == null || typeof node === "boolean") return found;
  if (typeof node === "function") return flatten(node(inSvg), place, inSvg, found);
  if (Array.isArray(node)) {
    for (let i = 0; i < node.length; i++) flatten(node[i], `${place}.${i}`, inSvg, found);
  } else {
    found.set(`${place}${node.tag ?? ""}${node.props?.type ?? ""}`, node);
  }
  return found;
}

function dispatch(event) {
  shown.get(event.currentTarget).props[`on${event.type}`]?.(event);
}

function update(element, { props, children }) {
  if (!shown.has(element)) shown.set(element, { props: {}, children: new Map() });
  const record = shown.get(element);
  const old = record.props;
  record.props = props;
  for (const name in old) if (!(name in props)) element.removeAttribute(name);
  for (const name in props) {
    const value = props[name];
    if (value === old[name] || name === "value" || name === "checked" || name === "keep") continue;
    if (name.startsWith("on")) {
      if (!old[name]) element.addEventListener(name.slice(2), dispatch);
    } else if (value == null || (value === false && !name.startsWith("aria-"))) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, value);
    }
  }
  patch(element, children);
  if ("checked" in props) element.checked = props.checked;
  if ("value" in props && element.value !== String(props.value)) {
    // `keep` lets a box hold on to what is half typed in it.
    const typing = element === document.activeElement && props.keep?.(element.value);
    if (!typing) element.value = props.value;
  }
}

/** Make the children of `parent` match a description. */
export function patch(parent, description) {
  if (!shown.has(parent)) shown.set(parent, { props: {}, children: new Map() });
  const { children } = shown.get(parent);
  const space = parent.localName === "foreignObject" ? HTML : parent.namespaceURI;
  const wanted = flatten(description, "", space === SVG, new Map());
  for (const [key, child] of children) {
    if (!wanted.has(key)) {
      children.delete(key);
      child.remove();
    }
  }
  let next = parent.firstChild;
  for (const [key, node] of wanted) {
    const kept = children.get(key);
    const child =
      kept ??
      (node.tag ? document.createElementNS(SPACES[node.tag] ?? space, node.tag) : new Text());
    if (node.tag) update(child, node);
    else if (child.data !== String(node)) child.data = node;
    if (kept) {
      next = kept.nextSibling;
    } else {
      children.set(key, child);
      parent.insertBefore(child, next);
    }
  }
}
