// Loads the search when it is first wanted.
(() => {
  const folder = new URL("search/", document.currentScript.src);
  const load = (name) => globalThis.unrolledLoad(new URL(name, folder));

  const page = document.getElementById("search-results");
  const dialog = document.getElementById("pst-search-dialog");
  const form = (page?.parentElement ?? dialog).querySelector("form.bd-search");
  const results = page ?? dialog.appendChild(document.createElement("div"));
  results.classList.add("search-results");
  const status = results.appendChild(document.createElement("p"));
  status.setAttribute("role", "status");

  let started = false;
  async function start() {
    if (started) return;
    started = true;
    status.textContent = "Loading the search…";
    try {
      const [main, index] = await Promise.all([load("main.js"), load("index.js")]);
      await main.offer(index, { form, status, root: new URL("../..", folder) });
    } catch (error) {
      started = false;
      status.textContent = "The search could not be loaded. Type to try again.";
      console.error(error);
    }
  }

  const address = new URL(location);
  const { q: input } = form.elements;
  input.addEventListener("focus", start);
  input.addEventListener("input", start);
  const left = history.state?.search; // the reader has come Back from a result
  if (page) {
    input.value = address.searchParams.get("q") ?? "";
    if (!left) input.focus();
    start();
  } else if (left) {
    input.value = left.query;
    dialog.showModal();
    start();
  }

  const words = address.searchParams.get("highlight");
  if (words !== null && !page) {
    address.searchParams.delete("highlight");
    history.replaceState(history.state, "", address);
    const drawn = new Promise((resolve) => {
      if ("drawn" in document.documentElement.dataset) resolve();
      else document.addEventListener("unrolled:drawn", () => setTimeout(resolve));
    });
    const fresh = !history.state?.place;
    Promise.all([load("main.js"), drawn]).then(([main]) => main.arrive(words, fresh));
  }
})();
