// Hovering, focusing or tapping a reference shows what it leads to, beside the line being read.
(() => {
  const article = document.querySelector("article");
  if (!article) return;
  const folder = new URL("link-previews/", document.currentScript.src);
  const preview = Object.assign(document.createElement("aside"), {
    className: "link-preview",
    hidden: true,
  });
  preview.id = "link-preview";
  preview.setAttribute("aria-label", "Preview");
  article.append(preview);
  const pages = new Map();
  let shown = null; // the link
  let timer;

  const reference = (node) =>
    node.closest?.(
      "article a.internal[href*='#']:not([href$='#'], .link-preview a, .admonition-title a)",
    );

  async function pageOf(link) {
    if (link.pathname === location.pathname) return article;
    const name = link.pathname.split("/").pop().replace(".html", ".js");
    const parse = (text) => new DOMParser().parseFromString(text, "text/html");
    if (!pages.has(name))
      pages.set(name, globalThis.unrolledLoad(new URL(name, folder)).then(parse));
    return pages.get(name).catch(() => {
      pages.delete(name); // so that it is tried again
    });
  }

  /** What is worth showing of a target: a term's sentence, or the start of a section. */
  function parts(target) {
    if (target.matches("dt")) return [target, target.nextElementSibling];
    if (target.matches("strong")) return [target.closest("p, li")];
    if (!target.matches("section")) return [target];
    return [target.firstElementChild, target.querySelector(":scope > p, section > p")];
  }

  function copyOf(part, link) {
    const copy = document.importNode(part, true);
    for (const it of copy.querySelectorAll(".headerlink, .widget, .toggle-button")) it.remove();
    for (const it of [copy, ...copy.querySelectorAll("[id]:not(svg *)")]) it.removeAttribute("id");
    for (const it of copy.querySelectorAll("a")) it.href = new URL(it.getAttribute("href"), link);
    copy.classList.remove("arrived");
    return copy;
  }

  function place() {
    const line = shown.getBoundingClientRect();
    const column = article.getBoundingClientRect();
    const header = document.querySelector(".bd-header-article").getBoundingClientRect().bottom;
    const [above, below] = [line.top - header - 14, innerHeight - line.bottom - 14];
    Object.assign(preview.style, { left: `${column.left + 6}px`, width: `${column.width - 12}px` });
    preview.style.maxHeight = "none";
    const under = preview.offsetHeight <= below || below >= above;
    preview.style.maxHeight = `${under ? below : above}px`;
    preview.style.top = `${under ? line.bottom + 6 : line.top - 6 - preview.offsetHeight}px`;
  }

  async function show(link) {
    clearTimeout(timer);
    if (shown === link) return true;
    hide();
    shown = link;
    const page = await pageOf(link);
    const target = page?.querySelector(`#${CSS.escape(decodeURIComponent(link.hash.slice(1)))}`);
    if (shown !== link) return true;
    if (!target) return false;
    const title = Object.assign(document.createElement("b"), {
      textContent: target.dataset.title ?? "",
    });
    const go = Object.assign(document.createElement("a"), { href: link.href, className: "go" });
    go.textContent = `Go to ${page.querySelector("h1").textContent.replace(/#$/, "")} →`;
    if (page === article) go.textContent = "Go there →";
    const copies = parts(target).flatMap((part) => (part ? copyOf(part, link) : []));
    preview.replaceChildren(title, ...copies, go);
    preview.hidden = false;
    link.setAttribute("aria-describedby", preview.id);
    place();
    preview.scrollTop = 0;
    return true;
  }

  function hide() {
    clearTimeout(timer);
    shown?.removeAttribute("aria-describedby");
    shown = null;
    preview.hidden = true;
    preview.replaceChildren();
  }

  function later(act, milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(act, milliseconds);
  }

  let touch = false;
  addEventListener("pointerdown", (event) => (touch = event.pointerType !== "mouse"), true);
  addEventListener("pointerover", ({ target, pointerType }) => {
    if (pointerType !== "mouse") return;
    const link = reference(target);
    if (link) later(() => show(link), 200);
    else if (preview.contains(target)) clearTimeout(timer);
    else if (!shown?.matches(":focus-visible")) later(hide, 250);
  });
  addEventListener("focusin", ({ target }) => {
    if (reference(target) && target.matches(":focus-visible")) show(target);
    else if (target !== shown && !preview.contains(target)) hide();
  });
  addEventListener("keydown", (event) => {
    touch = false;
    if (event.key === "Escape") hide();
    const by = { ArrowDown: 40, ArrowUp: -40 }[event.key];
    if (by && event.target === shown && preview.scrollHeight > preview.clientHeight) {
      event.preventDefault();
      preview.scrollBy(0, by);
    }
  });
  // The first tap previews, and a second follows the link.
  article.addEventListener("click", (event) => {
    const link = reference(event.target);
    if (link && touch && link !== shown) {
      event.preventDefault();
      show(link).then((found) => found || location.assign(link.href));
    } else if (!preview.contains(event.target) || event.target.closest("a")) setTimeout(hide);
  });
  addEventListener("scroll", () => !preview.hidden && place());
  addEventListener("pagehide", hide);
})();
