// A link in the prose to "#OuterProduct.repeated-token" sets that preset of that widget.

import { isInView, results, reveal, wayBackTo } from "./reveal.js";
import { same } from "./settings.js";

function distance(a, b) {
  const [p, q] = [a.getBoundingClientRect(), b.getBoundingClientRect()];
  return Math.max(p.top - q.bottom, q.top - p.bottom);
}

/** The widget of this name that is nearest to the link, in the link's own page or notebook. */
function nearest(link, name) {
  const page = link.closest(".jp-Notebook") ?? document;
  const widgets = [...page.querySelectorAll(`[data-widget="${name}"]`)];
  return widgets.sort((a, b) => distance(a, link) - distance(b, link))[0];
}

/**
 * Whenever a link to a preset is followed, call `follow(settings)` and show what that changed.
 * `offer` is given a function that returns to the link while it is out of sight, or else null.
 * The offer ends when the widget leaves the screen.
 */
export function followLinks(root, { name, presets }, { follow, offer, signal }) {
  let left = null; // where the reader was, as the site's place.js noted it, and the way there

  function onClick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // meant for a new tab
    const link = event.target.closest?.("a[href]");
    const address = link?.getAttribute("href");
    const preset = presets.find((each) => address?.endsWith(`#${name}.${each.name}`));
    if (!preset || nearest(link, name) !== root) return;
    event.preventDefault();
    event.stopPropagation(); // or JupyterLab looks for a heading of that name
    const [before, goBack] = [results(root), wayBackTo(link)];
    left = { place: history.state?.place, goBack };
    offer(null);
    follow(preset.settings);
    reveal(root, before);
    if (isInView(link)) return;
    observer.observe(root);
    offer(() => {
      offer(null);
      goBack();
    });
  }

  // After Back, the keyboard goes on from the link, even if the widget has not its former height.
  function onHistory() {
    if (!left?.place) return;
    offer(null);
    if (same(history.state?.place, left.place)) requestAnimationFrame(left.goBack);
  }

  const observer = new IntersectionObserver((seen) => seen.at(-1).isIntersecting || offer(null));
  signal.addEventListener("abort", () => observer.disconnect());
  addEventListener("popstate", onHistory, { signal });
  document.addEventListener("click", onClick, { capture: true, signal });
}
