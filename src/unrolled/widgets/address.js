// Keeps a widget's settings in the page's address: "#Gates;f=0.5&GateTrace.quotes".
// A link to a section takes the fragment for itself, so `history.state.widgets` holds them too.

import { results, reveal } from "./reveal.js";
import { readSettings, same, writeSettings } from "./settings.js";

const PAUSE = 300; // milliseconds between writes: WebKit throws after 100 in 10 seconds
const PART = /^([A-Z]\w*(?:-\d+)?)(.*)$/s;

/** The widgets that the fragment names, each with the text of its settings. */
function named() {
  const parts = location.hash.slice(1).split("&");
  const matches = parts.map((part) => PART.exec(part)).filter(Boolean);
  return new Map(matches.map(([, id, text]) => [id, text]));
}

const withFragment = (fragment) => location.href.split("#")[0] + (fragment && `#${fragment}`);

/**
 * Take up the settings in the address, now and after Back and Forward, until `signal` aborts.
 * A reader who arrives by an address is shown the widget that it names first.
 */
export function keepAddress(root, spec, state, apply, signal) {
  const place = [...document.querySelectorAll(`[data-widget="${spec.name}"]`)].indexOf(root);
  const id = place > 0 ? `${spec.name}-${place + 1}` : spec.name;
  const recorded = () => history.state?.widgets?.[id];
  let before; // what the widget showed until the address was read
  const show = () => reveal(root, before);
  let timer = null;

  function record(settings, address) {
    const widgets = { ...history.state?.widgets, [id]: writeSettings(spec, settings) };
    history.replaceState({ ...history.state, widgets }, "", address);
  }

  function write() {
    const text = writeSettings(spec, state);
    if (text === recorded()) return false;
    const others = Object.entries(history.state?.widgets ?? {}).filter(([key]) => key !== id);
    const parts = [[id, text], ...others].filter(([, settings]) => settings);
    record(state, withFragment(parts.map((part) => part.join("")).join("&")));
    return true;
  }

  // The first change of a drag is written at once, and its last within a pause.
  function changed() {
    if (timer !== null || !write()) return;
    timer = setTimeout(() => {
      timer = null;
      changed();
    }, PAUSE);
  }

  /** Whether the address is new to this widget, and is meant to show it. */
  function read() {
    const [parts, isNew] = [named(), recorded() === undefined];
    const text = recorded() ?? parts.get(id);
    const settings = text === undefined ? state : readSettings(spec, text);
    before = results(root);
    if (isNew) record(settings); // first, or applying them would rewrite the others' parts too soon
    if (Object.keys(spec.limits).some((key) => !same(settings[key], state[key]))) apply(settings);
    return isNew && parts.keys().next().value === id && !history.state.place;
  }

  const sync = () => (recorded() === undefined ? record(state) : write());
  const onLink = (event) => {
    if (!event.target.closest?.("a[href]")) return;
    sync(); // into the entry that is being left,
    setTimeout(() => signal.aborted || sync()); // and into one that a script has pushed
  };
  addEventListener("click", onLink, { capture: true, signal });
  addEventListener("popstate", () => read() && show(), { signal });
  return {
    open: () => read() && document.addEventListener("unrolled:drawn", show, { once: true, signal }),
    changed,
    write,
    link: () => withFragment(id + writeSettings(spec, state)),
  };
}
