// Runs before a page's own scripts, for pages.py.
const tasks = [];
new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: "longtask" });

globalThis.blockingTime = async () => {
  let seen;
  while (seen !== tasks.length || document.querySelector("[data-model] > .widget-fallback")) {
    seen = tasks.length;
    await new Promise((done) => setTimeout(done, 1500));
  }
  return tasks.reduce((sum, task) => sum + task.duration - 50, 0);
};
