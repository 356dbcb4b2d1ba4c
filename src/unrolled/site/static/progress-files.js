// Export and Import, for the sidebar and the review page. Each gives a sentence for the reader.
(() => {
  const progress = globalThis.unrolledProgress;
  const answers = (n) => `${n} answer${n === 1 ? "" : "s"}`;

  // No page can find this out by trying, since it cannot see what another has stored.
  progress.split =
    location.protocol === "file:" &&
    navigator.userAgent.includes("Firefox/") &&
    "When the book is opened from disk, Firefox keeps each page’s work apart. Export and import on each page that you have worked on, from its sidebar.";

  progress.exportFile = () => {
    const page = /[^/]*?(?=(\.html)?$)/.exec(location.pathname)[0];
    const download = `unrolled-progress${progress.split ? `-${page}` : ""}.json`;
    const file = new Blob([progress.exportText()], { type: "application/json" });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    const unreadable = progress.countUnreadable();
    const sentences = [
      `Exported as ${download}.`,
      progress.split && `It holds only this page’s work. ${progress.split}`,
      unreadable > 0 && `It leaves out ${answers(unreadable)} that this edition cannot read.`,
    ];
    return sentences.filter(Boolean).join(" ");
  };

  const chooser = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  progress.chooseFile = (say) => {
    chooser.onchange = async () => {
      const [file] = chooser.files;
      if (!file) return;
      try {
        const count = await progress.importFile(file);
        say(`Imported ${answers(count)}${progress.split ? ", for this page only" : ""}.`);
      } catch (error) {
        say(`${error.message}, so nothing was changed.`);
      }
      chooser.value = ""; // so that the same file can be chosen again
    };
    chooser.click();
  };
})();
