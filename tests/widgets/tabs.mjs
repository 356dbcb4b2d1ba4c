// Plays random sequences on the real store and draft.js, with a context for each tab.
// It reads {store, draft, seeds, steps} on its input, and prints what was lost and what was tried.

import { readFileSync } from "node:fs";
import { createContext, runInContext, Script } from "node:vm";

const { store, draft, seeds, steps } = JSON.parse(readFileSync(0, "utf8"));
const PAGE = new Script(`${store}\n${draft.replace(/^export /gm, "")}`);
const STUB = "the stub";
const BOXES = [
  ["ex-a", "code"],
  ["ex-b", "left"],
  ["ex-b", "__proto__"],
];
const tried = {};

/** A tab hears of the others' writes only when `hear` is called, as a frozen one does. */
function openTab(storage) {
  const listeners = {};
  const page = createContext({
    unrolledStorage: storage,
    navigator: {},
    addEventListener: (name, listener) => Object.assign(listeners, { [name]: listener }),
    ...{ EventTarget, Event, CustomEvent },
  });
  PAGE.runInContext(page);
  const draftOf = runInContext("draftOf", page);
  const drafts = BOXES.map((box) => draftOf(...box, { stock: [STUB], onChange() {} }));
  return { drafts, progress: page.unrolledProgress, hear: () => listeners.storage({ key: null }) };
}

async function play(seed) {
  let state = seed;
  function pick(list) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return list[Math.floor((state / 2 ** 32) * list.length)];
  }
  let full = false;
  const storage = Object.create({
    getItem: (name) => storage[name] ?? null,
    setItem(name, text) {
      if (full) throw new Error("full");
      storage[name] = text;
    },
  });
  const tabs = [0, 1, 2].map(() => openTab(storage));
  const files = [];
  const log = [];
  // A text is owed until the reader edits it where they can see it. One that was right, for good.
  const owed = BOXES.map(() => new Set());
  const passed = BOXES.map(() => new Set());

  const ACTS = {
    type({ drafts }, b) {
      const text = `text ${log.length}`;
      owed[b].delete(drafts[b].text);
      owed[b].add(text);
      drafts[b].type(text);
    },
    pass({ drafts }, b) {
      if (drafts[b].text !== STUB) passed[b].add(drafts[b].text);
      drafts[b].mark("right", { verdict: "right" });
    },
    fail: ({ drafts }, b) => drafts[b].mark("wrong", { verdict: "wrong" }),
    reset: ({ drafts }, b) => drafts[b].put(STUB),
    back: ({ drafts }, b) => drafts[b].put(drafts[b].previous() ?? drafts[b].text),
    hear: (tab) => tab.hear(),
    reload: (tab) => Object.assign(tab, openTab(storage)),
    export: ({ progress }) => files.push(progress.exportText()),
    import: ({ progress }) => progress.importFile(new Blob([pick(files) ?? progress.exportText()])),
    /** One tab finds no room, another then writes, and the first tries again. */
    squeeze(tab, b) {
      full = true;
      ACTS.type(tab, b);
      full = false;
      log.push("room again");
      ACTS.type(pick(tabs), b);
      log.push("once more");
      ACTS.type(tab, b);
    },
  };

  for (let step = 0; step < steps; step++) {
    const [act, t, b] = [
      ["type", "type", ...Object.keys(ACTS)],
      [0, 1, 2],
      [0, 1, 2],
    ].map(pick);
    log.push(`${act} in tab ${t}, box ${b}`);
    tried[act] = (tried[act] ?? 0) + 1;
    await ACTS[act](tabs[t], b);
  }

  // What a new tab reaches with the one button that steps back.
  return openTab(storage).drafts.flatMap((draft, b) => {
    const reached = new Set();
    while (!reached.has(draft.text)) {
      reached.add(draft.text);
      draft.put(draft.previous() ?? draft.text);
    }
    const lost = [...owed[b], ...passed[b]].filter((text) => !reached.has(text));
    return lost.length > 0 ? [{ seed, box: b, lost, log }] : [];
  });
}

const losses = [];
for (let seed = 1; seed <= seeds; seed++) losses.push(...(await play(seed)));
console.log(JSON.stringify({ losses: losses.slice(0, 3), tried }));
