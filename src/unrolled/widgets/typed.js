// What a reader has typed into a widget's text boxes, which no preset may lose.

/**
 * `typed` holds the reader's last text for each trait, and `textBox` writes to it. `kept(settings)`
 * gives a preset's settings with that text left in place, unless the preset names its own.
 */
export function typedTexts({ opening, presets, texts }, state) {
  const typed = {};
  const stock = [opening, ...presets.map(({ settings }) => settings)];
  // A text that came by an address, or from Python, is the reader's too.
  const isOwn = (name) =>
    state[name].trim() !== "" &&
    (state[name] === typed[name] || stock.every((settings) => settings[name] !== state[name]));

  function kept(settings) {
    const keeps = presets.find((preset) => preset.settings === settings)?.keeps ?? [];
    const own = keeps.filter(isOwn).map((name) => [name, state[name]]);
    return { ...settings, ...Object.fromEntries(own) };
  }

  /** Call this before `settings` are applied. Reset alone forgets the reader's text. */
  function setAside(settings) {
    for (const name of texts) {
      if (settings === opening) delete typed[name];
      else if (isOwn(name)) typed[name] ??= state[name];
    }
  }

  return { typed, kept, setAside };
}
