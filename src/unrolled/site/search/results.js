// The list of results under a search field, in the dialog or on the search page.
import { element, result } from "./excerpt.js";
import { lookUp, numbered } from "./numbers.js";
import { Ranking } from "./ranking.js";
import { LONGEST_QUERY } from "./words.js";

const AT_A_TIME = 12;
const HINT = "Type a word, a question, a symbol such as W_h or a number such as 7.18.";

function report(query, { found, missing }) {
  if (!query.trim()) return HINT;
  const quoted = missing
    .slice(0, 3)
    .map((it) => `“${it.length > 30 ? `${it.slice(0, 30)}…` : it}”`);
  const sentences = [
    found.length ? `${found.length} result${found.length > 1 ? "s" : ""}.` : "No results.",
    missing.length && `The book does not have ${quoted.join(" or ")}.`,
    query.length > LONGEST_QUERY && `Only the first ${LONGEST_QUERY} characters were used.`,
    !found.length && "Try another name for the idea, or look through the glossary.",
  ];
  return sentences.filter(Boolean).join(" ");
}

export async function offer(index, { form, status, root }) {
  const ranking = await Ranking.of(index);
  const named = numbered(index.entries);
  const { q: input } = form.elements;
  const dialog = form.closest("dialog");
  const list = element("ol");
  const more = element("button", "search-more", "More results");
  status.after(list, more);
  const links = () => [...list.querySelectorAll("a")];
  const keep = (search, address) => history.replaceState({ ...history.state, search }, "", address);
  let found = [];

  function extend(count) {
    const next = found.slice(list.children.length, count);
    list.append(...next.map((hit) => result(hit, index.formulas, root)));
    more.hidden = list.children.length === found.length;
  }

  function update() {
    const exact = lookUp(input.value.slice(0, LONGEST_QUERY), named);
    const ranked = ranking.search(exact.rest);
    const others = ranked.found.filter(
      ({ entry }) => !exact.found.some((it) => it.entry === entry),
    );
    found = [...exact.found, ...others];
    const missing = [...exact.missing, ...ranked.missing];
    status.textContent = report(input.value, { found, missing });
    list.replaceChildren();
    extend(AT_A_TIME);
  }

  function focus(number) {
    if (number >= list.children.length) extend(number + AT_A_TIME);
    const link = links()[number];
    link?.focus({ preventScroll: true });
    link?.parentElement.scrollIntoView({ block: "nearest", behavior: "instant" });
  }

  let timer;
  function follow() {
    clearTimeout(timer);
    const address = new URL(location);
    address.search = input.value && new URLSearchParams({ q: input.value.slice(0, LONGEST_QUERY) });
    keep(null, address);
  }

  input.addEventListener("input", () => {
    update();
    clearTimeout(timer);
    if (!dialog) timer = setTimeout(follow, 200); // Safari limits how often an address may change
  });
  more.addEventListener("click", () => focus(list.children.length));
  dialog?.addEventListener("close", () => keep(null));

  form.addEventListener("submit", (event) => {
    input.value = input.value.slice(0, LONGEST_QUERY); // a server refuses a very long address
    if (dialog) return;
    event.preventDefault();
    follow();
    focus(0);
  });

  // The theme takes a click by the keyboard for one outside the dialog, and closes it.
  status.parentElement.addEventListener("click", (event) => event.stopPropagation());
  list.addEventListener("click", (event) => {
    const number = links().indexOf(event.target.closest("a"));
    if (number < 0) return;
    if (!dialog) follow();
    const here = links()[number].href.split("#")[0] === location.href.split("#")[0];
    if (here) dialog?.close();
    else keep({ query: input.value, number });
  });

  form.parentElement.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const at = links().indexOf(event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && (at >= 0 || event.target === input)) {
      event.preventDefault();
      if (at + step < 0) input.focus();
      else focus(at + step);
    } else if (at >= 0 && (event.key.length === 1 || event.key === "Backspace")) {
      input.focus(); // and the key goes there
    }
  });

  update();
  const left = history.state?.search;
  if (left?.query === input.value) focus(left.number);
}
