// Keeps a reader's work in localStorage, as `unrolledProgress`. See docs/reader/using.md.
// Each entry is an item of its own, read afresh before each write, so tabs do not undo each other.

import { merged, opened, updated, VERSION } from "../widgets/entries.js";

const FORMAT = "unrolled-progress";
const PREFIX = `${FORMAT}:`;
const LARGEST_FILE = 16e6; // bytes: more than a browser's storage can hold
const TROUBLE = {
  unsaved:
    "This browser's storage is blocked or full, so your answers will be lost when you leave this page, unless you export them. Checking them still works.",
  unreadable:
    "What was saved for this answer is damaged, or comes from a newer edition. It has been left as it is, so your new answer will be lost when you leave this page.",
};

const storage = globalThis.unrolledStorage; // from storage.js; undefined if it is blocked
const events = new EventTarget();
const unsaved = new Map(); // key -> the `entry` that could not be stored, and the item it is `over`
const changed = () => events.dispatchEvent(new Event("change"));

const isText = (it) => typeof it === "string";
const isTexts = (it) => Array.isArray(it) && it.every(isText);
const isObject = (it) => typeof it === "object" && it !== null && !Array.isArray(it);
const isTable = (it, fits) => isObject(it) && Object.values(it).every(fits);
const isEntry = (it) =>
  isObject(it) &&
  it.version === VERSION &&
  isTable(it.drafts, isText) &&
  isTable(it.verdicts, isText) &&
  isText(it.verdict) &&
  (it.others === undefined || isTable(it.others, isTexts));

/** What `work` returns, or undefined if it throws, as blocked storage and bad JSON do. */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const item = (key) => attempt(() => storage.getItem(PREFIX + key));

/** The stored entry: undefined if there is none, and null if it cannot be read. */
function stored(key) {
  const text = item(key);
  if (!isText(text)) return undefined;
  const entry = attempt(() => JSON.parse(text));
  return isEntry(entry) ? opened(key, entry) : null;
}

function store(key, entry) {
  storage.setItem(PREFIX + key, JSON.stringify(entry));
  return true;
}

const storedKeys = () =>
  (attempt(() => Object.keys(storage)) ?? [])
    .filter((name) => name.startsWith(PREFIX))
    .map((name) => name.slice(PREFIX.length));

function recall(key) {
  const [saved, { entry, over }] = [stored(key) ?? undefined, unsaved.get(key) ?? {}];
  if (!entry) return saved;
  return saved && item(key) !== over ? merged(entry, saved) : entry; // another tab found room
}

/** Ask the browser, once, not to clear the storage when it is short of room or the site is idle. */
let asked = false;
function askToPersist() {
  if (!asked) navigator.storage?.persist?.().catch(() => {});
  asked = true;
}

function remember(key, change) {
  const entry = updated(recall(key), change);
  const unreadable = stored(key) === null;
  if (!unreadable && attempt(() => store(key, entry))) {
    unsaved.delete(key);
    askToPersist();
  } else {
    unsaved.set(key, { entry, over: item(key) });
    const detail = unreadable ? TROUBLE.unreadable : TROUBLE.unsaved;
    events.dispatchEvent(new CustomEvent("trouble", { detail }));
  }
  changed();
}

/** Every readable entry, as pairs of a key and its entry. */
const entries = () =>
  [...new Set([...storedKeys(), ...unsaved.keys()])]
    .sort()
    .map((key) => [key, recall(key)])
    .filter(([, entry]) => entry);

async function entriesOf(file) {
  if (file.size > LARGEST_FILE) throw new Error("That file is over 16 MB, too large to be ours");
  const text = await file.text().catch(() => {
    throw new Error("That file could not be opened");
  });
  const data = attempt(() => JSON.parse(text));
  if (data === undefined) throw new Error("That file is damaged, or is not a progress file");
  if (data?.format !== FORMAT) throw new Error("That is not a progress file of this book");
  if (data.version > VERSION) throw new Error("That file comes from a newer edition of the book");
  if (data.version !== VERSION || !isTable(data.entries, isEntry)) {
    throw new Error("That progress file is damaged");
  }
  return Object.entries(data.entries);
}

/** Merge a file's entries, all or none, and count them. An error's message names the cause. */
async function importFile(file) {
  const incoming = await entriesOf(file);
  if (incoming.some(([key]) => stored(key) === null)) {
    throw new Error("That file would replace saved work that this edition cannot read");
  }
  const before = [];
  try {
    for (const [key, entry] of incoming) {
      const old = storage.getItem(PREFIX + key);
      store(key, merged(recall(key), opened(key, entry)));
      before.push([PREFIX + key, old]);
    }
  } catch {
    for (const [name, old] of before.reverse()) {
      if (old === null) storage.removeItem(name);
      else storage.setItem(name, old);
    }
    throw new Error("This browser's storage is blocked or full");
  }
  for (const [key] of incoming) unsaved.delete(key);
  askToPersist();
  changed();
  return incoming.length;
}

function exportText() {
  const data = { format: FORMAT, version: VERSION, entries: Object.fromEntries(entries()) };
  return `${JSON.stringify(data, null, 2)}\n`;
}

function clear() {
  for (const key of storedKeys()) storage.removeItem(PREFIX + key);
  unsaved.clear();
  changed();
}

addEventListener("storage", ({ key }) => (key === null || key.startsWith(PREFIX)) && changed());
addEventListener("pageshow", ({ persisted }) => persisted && changed()); // on going Back

globalThis.unrolledProgress = {
  recall,
  remember,
  entries,
  importFile,
  exportText,
  clear,
  countUnreadable: () => storedKeys().filter((key) => stored(key) === null).length,
  onChange: (listener, signal) => events.addEventListener("change", listener, { signal }),
  onTrouble: (listener) => events.addEventListener("trouble", ({ detail }) => listener(detail)),
};
