// Mounts one widget in a blank page, for tools/widget_preview.py. `window.preview` is its handle.

import { unpack } from "../src/unrolled/widgets/unpack.js";
import { faults } from "./widget_faults.js";

export async function open({ state, buffers }) {
  for (const [path, data] of buffers) {
    const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
    path.slice(0, -1).reduce((inner, key) => inner[key], state)[path.at(-1)] = new DataView(
      bytes.buffer,
    );
  }
  const saved = { ...state }; // what Python would have been told
  const events = {};
  const listeners = (event) => {
    events[event] ??= new Set();
    return events[event];
  };
  const tell = (event, content) => {
    for (const listener of [...listeners(event)]) listener(content);
  };
  const model = {
    get: (name) => state[name],
    set(name, value) {
      state[name] = value;
      tell(`change:${name}`);
    },
    save_changes: () => Object.assign(saved, state),
    on: (event, listener) => listeners(event).add(listener),
    off: (event, listener) => listeners(event).delete(listener),
    send: async (message) => tell("msg:custom", JSON.parse(await window.reply(message))),
  };
  document.head.appendChild(document.createElement("style")).textContent = state._css;
  const url = URL.createObjectURL(new Blob([state._esm], { type: "text/javascript" }));
  const module = await import(url);
  const el = document.querySelector("main").appendChild(document.createElement("div"));
  const start = performance.now();
  let close = module.default.render({ model, el });
  el.getBoundingClientRect(); // forces style and layout
  const opened = performance.now() - start;
  const pick = (from, names) => Object.fromEntries(names.map((name) => [name, from[name]]));
  window.preview = {
    module,
    model,
    close: () => close(),
    /** Press Reset or, if the widget has none, open it afresh. */
    reset() {
      const button = el.querySelector("[data-reset]");
      if (button) return button.click();
      close();
      close = module.default.render({ model, el });
    },
    opened, // the milliseconds that the first drawing took
    faults: () => faults(el.querySelector("[data-widget]")),
    state: () => unpack(pick(state, state._spec.traits)),
    settings: () => pick(saved, Object.keys(state._spec.limits)),
  };
}
