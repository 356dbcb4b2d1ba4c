// Hovering, focusing or tapping a reference shows what it leads to, beside the line being read.
(() => {
  const article = document.querySelector("article");
  if (!article) return;
  const folder = new URL("peeks/", document.currentScript.src);
  const peek = Object.assign(document.createElement("aside"), { className: "peek", hidden: true });
  peek.id = "peek";
  peek.setAttribute("aria-label", "Preview");
  article.append(peek);
  const pages = new Map();
  let shown = null; // the link
  let timer;

  const reference = (node) =>
    node.closest?.("article a.internal[href*='#']:not([href$='#'], .peek a, .admonition-title a)");

  function pageOf(link) {
    if (link.pathname === location.pathname) return article;
    const name = link.pathname.split("/").pop().replace(".html", ".js");
    const load = (done) => {
      const script = Object.assign(document.createElement("script"), {
        src: new URL(name, folder),
      });
      script.onload = () => done(new DOMParser().parseFromString(script.gives, "text/html"));
      script.onerror = () => pages.delete(name) && done(null);
      document.head.append(script);
    };
    if (!pages.has(name)) pages.set(name, new Promise(load));
    return pages.get(name);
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
    Object.assign(peek.style, { left: `${column.left + 6}px`, width: `${column.width - 12}px` });
    peek.style.maxHeight = "none";
    const under = peek.offsetHeight <= below || below >= above;
    peek.style.maxHeight = `${under ? below : above}px`;
    peek.style.top = `${under ? line.bottom + 6 : line.top - 6 - peek.offsetHeight}px`;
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
    peek.replaceChildren(title, ...copies, go);
    peek.hidden = false;
    link.setAttribute("aria-describedby", peek.id);
    place();
    peek.scrollTop = 0;
    return true;
  }

  function hide() {
    clearTimeout(timer);
    shown?.removeAttribute("aria-describedby");
    shown = null;
    peek.hidden = true;
    peek.replaceChildren();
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
    else if (peek.contains(target)) clearTimeout(timer);
    else if (!shown?.matches(":focus-visible")) later(hide, 250);
  });
  addEventListener("focusin", ({ target }) => {
    if (reference(target) && target.matches(":focus-visible")) show(target);
    else if (target !== shown && !peek.contains(target)) hide();
  });
  addEventListener("keydown", (event) => {
    touch = false;
    if (event.key === "Escape") hide();
    const by = { ArrowDown: 40, ArrowUp: -40 }[event.key];
    if (by && event.target === shown && peek.scrollHeight > peek.clientHeight) {
      event.preventDefault();
      peek.scrollBy(0, by);
    }
  });
  // The first tap peeks, and a second follows the link.
  article.addEventListener("click", (event) => {
    const link = reference(event.target);
    if (link && touch && link !== shown) {
      event.preventDefault();
      show(link).then((found) => found || location.assign(link.href));
    } else if (!peek.contains(event.target) || event.target.closest("a")) setTimeout(hide);
  });
  addEventListener("scroll", () => !peek.hidden && place());
  addEventListener("pagehide", hide);
})();
