// Shows in the sidebar how far each page is done, with Export and Import, and tells the reader
// when work cannot be saved.
(() => {
  const progress = globalThis.unrolledProgress;
  const root = new URL("..", document.currentScript.src);
  // progress.py wrote these.
  progress.pages = globalThis.unrolledPages.map((page) => ({
    ...page,
    url: new URL(page.url, root).href,
  }));

  function element(tag, className, textContent = "") {
    return Object.assign(document.createElement(tag), { className, textContent });
  }

  function showTally(link, { exercises, questions }) {
    const keys = [...exercises.map(({ key }) => key), ...questions];
    const right = keys.filter((key) => progress.recall(key)?.verdict === "right").length;
    link.querySelector(".progress-tally")?.remove();
    if (!keys.some(progress.recall)) return;
    const tally = link.appendChild(element("span", "progress-tally"));
    const done = right === keys.length;
    const words = `${right} of ${keys.length} right`;
    tally.title = words;
    tally.toggleAttribute("data-done", done);
    const figures = element("span", "", `${done ? "✓ " : ""}${right}/${keys.length}`);
    figures.setAttribute("aria-hidden", "true");
    tally.append(figures, element("span", "visually-hidden", `, ${words}`));
  }

  function showTallies() {
    // A host may serve a page without its ".html", and the page's own link is "#".
    const path = (url) => new URL(url).pathname.replace(/(index)?(\.html)?$/, "");
    for (const link of document.querySelectorAll("nav.bd-links a.reference")) {
      const page = progress.pages.find(({ url }) => path(url) === path(link.href));
      if (page) showTally(link, page);
    }
  }

  function showFiles() {
    const [files, status] = [element("div", "progress-files"), element("div", "")];
    const say = (sentence) => status.replaceChildren(sentence);
    const [save, load] = ["Export", "Import"].map((name) => element("button", "", name));
    save.addEventListener("click", () => say(progress.exportFile()));
    load.addEventListener("click", () => progress.chooseFile(say));
    status.setAttribute("role", "status");
    files.setAttribute("role", "group");
    files.setAttribute("aria-label", "Your work");
    files.append(element("span", "", "Your work"), save, load, status);
    document.querySelector("nav.bd-links")?.before(files);
  }

  const told = new Set();
  function tell(sentence) {
    if (told.has(sentence)) return;
    told.add(sentence);
    document.querySelector(".progress-notice")?.remove();
    const notice = element("div", "progress-notice");
    notice.setAttribute("role", "alert");
    const close = element("button", "", "Close");
    close.addEventListener("click", () => notice.remove());
    notice.append(element("span", "", sentence), close);
    document.body.append(notice);
  }

  showTallies();
  showFiles();
  progress.onChange(showTallies);
  progress.onTrouble(tell);
})();
