// Bind a drawing function to a Python widget's traits, and give it its footer, address and links.

import { keepAddress } from "./address.js";
import { h, patch } from "./dom.js";
import { footer } from "./footer.js";
import { followLinks } from "./links.js";
import { typedTexts } from "./typed.js";
import { unpack } from "./unpack.js";

const NARROW = 520;
const NOTE = 4000; // milliseconds for which the footer says "The link is copied."

function mount(draw, hasFooter, model, el) {
  const spec = model.get("_spec");
  const state = Object.fromEntries(spec.traits.map((name) => [name, unpack(model.get(name))]));
  const onSite = el.closest(".widget[data-model]") !== null; // a notebook's address is not ours
  const host = document.createElement("div");
  el.classList.add("ur-host");
  el.append(host);
  const frame = {
    class: "ur-widget mathjax_ignore tex2jax_ignore",
    role: "group",
    tabindex: hasFooter && -1, // a link brings the focus here
    "aria-label": spec.description,
    "data-widget": spec.name,
    "data-lm-suppress-shortcuts": "true", // keys pressed here are not JupyterLab's commands,
    onkeydown: (event) => event.key.startsWith("Arrow") && event.stopPropagation(), // nor the site's
  };
  const closed = new AbortController();
  const { signal } = closed;
  const kept = new Map();
  const texts = typedTexts(spec, state);
  let locals = {};
  let width = 0;
  let setting = false;
  let address = null;
  let wayBack = null; // to the link that led here, if it is out of sight

  function set(changes) {
    setting = true; // one redraw for all the changes
    for (const [name, value] of Object.entries(changes)) model.set(name, value);
    setting = false;
    model.save_changes();
    note.value = "";
    redraw();
    address?.changed();
  }

  const note = {
    value: "",
    set(value, { stays = false } = {}) {
      clearTimeout(note.timer);
      if (value && !stays) note.timer = setTimeout(() => note.set(""), NOTE);
      note.value = value;
      redraw();
    },
  };

  function apply(settings) {
    if (host.contains(document.activeElement) && document.activeElement.type === "text") {
      document.activeElement.blur(); // drop what is half typed
    }
    locals = {};
    texts.setAside(settings);
    set(structuredClone(texts.kept(settings)));
  }

  const bind = (name) => ({
    ...spec.limits[name],
    name,
    value: state[name],
    typed: texts.typed,
    set: (value) => set({ [name]: value }),
  });

  const local = (name, initial) => ({
    value: locals[name] ?? initial,
    set(value) {
      locals[name] = value;
      redraw();
    },
  });

  function once(name, make) {
    if (!kept.has(name)) kept.set(name, make());
    return kept.get(name);
  }

  function redraw() {
    const narrow = width < NARROW;
    const marks = { "data-narrow": narrow };
    const root = (attributes) => Object.assign(marks, attributes);
    const tools = { state, set, bind, local, width, narrow, model, redraw, once, root, signal };
    const body = (width > 0 || !hasFooter) && draw(tools);
    const ruler = h("div", { class: "ur-ruler" });
    const back =
      wayBack &&
      h("button", { type: "button", class: "ur-back", onclick: wayBack }, "Back to the text");
    const foot = hasFooter && footer({ spec, state, apply, kept: texts.kept, address, note });
    patch(host, h("div", { ...frame, ...marks }, ruler, back, body, foot));
  }

  redraw();
  if (onSite && hasFooter && spec.shareable) {
    address = keepAddress(host.firstChild, spec, state, apply, signal);
  }
  // The ruler has no height, so a redraw that makes the widget taller does not call this again.
  const ruler = host.querySelector(".ur-ruler");
  function measure() {
    if (ruler.clientWidth === 0 || ruler.clientWidth === width) return;
    width = ruler.clientWidth;
    redraw();
  }
  const observer = new ResizeObserver(measure);
  observer.observe(ruler);
  measure();

  let waiting = false;
  const listeners = spec.traits.map((name) => [
    `change:${name}`,
    () => {
      state[name] = unpack(model.get(name));
      if (setting || waiting) return;
      waiting = true; // Python may have changed several traits in one message
      queueMicrotask(() => {
        waiting = false;
        redraw();
      });
    },
  ]);
  for (const [event, listener] of listeners) model.on(event, listener);
  address?.open();
  function follow(settings) {
    // The new entry starts with the other widgets' settings, and with no place of its own.
    if (onSite) history.pushState({ widgets: history.state?.widgets }, "");
    apply(settings);
    address?.write();
  }
  function offer(goBack) {
    wayBack = goBack;
    redraw();
  }
  followLinks(host.firstChild, spec, { follow, offer, signal });

  return () => {
    for (const [event, listener] of listeners) model.off(event, listener);
    closed.abort();
    observer.disconnect();
    host.remove();
  };
}

/**
 * The default export of a widget's module. `draw({ state, set, bind, local, width, narrow })`
 * describes the whole widget, and is called again when a trait or the width changes.
 * `local(name, initial)` binds a value that Python and the address never see, and that presets and
 * Reset forget.
 * For a widget that waits on something, `draw` also gets the `model`, `redraw()`, a `signal` that
 * aborts when it closes, `once(name, make)`, which keeps what `make` gives for as long as it is
 * open, and `root(attributes)`. With `plain` it has no footer, and is drawn even while it is hidden.
 */
export function widget(draw, { plain = false } = {}) {
  return { render: ({ model, el }) => mount(draw, !plain, model, el) };
}

/** Wrap a costly function so that it runs again only when an argument changes. */
export function memo(compute) {
  let last;
  return (...args) => {
    if (!last || args.some((arg, i) => arg !== last.args[i])) {
      last = { args, result: compute(...args) };
    }
    return last.result;
  };
}
