// Run inside a built page by ready.py.

const all = (selector) => [...document.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

globalThis.settle = async () => {
  const drawn = () => "drawn" in document.documentElement.dataset;
  for (let tries = 0; tries < 1000 && !drawn(); tries++) await pause(30);
  await document.fonts.ready;
};

globalThis.unfold = async () => {
  for (const button of all(".toggle-hidden .toggle-button")) button.click();
  for (const details of all("article details:not(.hide)")) details.open = true;
  await Promise.allSettled(document.getAnimations().map((it) => it.finished));
  await new Promise(requestAnimationFrame);
  await pause(0); // a box hears of its new size at the end of that frame
};
