// The page's side of answers.py. It gives each verdict and its seconds, and the longest task.
async (requests) => {
  let longest = 0;
  const hear = (tasks) => {
    longest = Math.max(longest, ...tasks.map((task) => task.duration));
  };
  const observer = new PerformanceObserver((list) => hear(list.getEntries()));
  observer.observe({ type: "longtask" });
  const answers = [];
  for (const request of requests) {
    const start = performance.now();
    const { verdict } = await unrolledPython.call("unrolled.exercises.formula_box", request);
    answers.push([verdict, (performance.now() - start) / 1000]);
  }
  hear(observer.takeRecords());
  return [answers, longest];
};
