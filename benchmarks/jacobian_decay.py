"""One move of JacobianDecay's slider, beside the same plot from `ipywidgets.interact`.

The widget runs in Chromium with every panel open. Its wall time runs from the event to the end of
layout, and its CPU time is all that the page's main thread does; neither counts rasterising.
The peer computes in NumPy and renders a PNG, as the inline backend does. It runs in this process,
so it pays nothing for a kernel's messages or for showing the image.
"""

import contextlib
import io
import sys
import time
from pathlib import Path

import ipywidgets
import numpy as np
from matplotlib.figure import Figure
from playwright.sync_api import Browser, sync_playwright

from tools import chromium
from tools.widget_preview import Preview
from unrolled.chapters.vanishing_gradients.widget import MATRICES, NOISE, UNITS, JacobianDecay

SCALES = np.geomspace(0.2, 6, 20).round(2).tolist()
BUDGET, AIM = 16, 10  # milliseconds, and times faster


def plot(scale: float, steps: int) -> bytes:
    W, h, slopes = scale * MATRICES["orthogonal"], np.zeros(UNITS), []
    for noise in NOISE[:steps]:
        h = np.tanh(W @ h + 0.3 * noise)
        slopes.append(1 - h**2)
    product, sizes = np.eye(UNITS), [0.0]
    for slope in reversed(slopes):
        product = (product * slope) @ W
        size = np.linalg.norm(product, 2)
        product /= size
        sizes.append(sizes[-1] + np.log10(size))
    figure, png = Figure(figsize=(7.4, 3.5)), io.BytesIO()
    curve, strip = figure.subplots(2, sharex=True, height_ratios=[6, 1])
    curve.plot(sizes)
    curve.plot([0, steps], [0, steps * np.log10(scale)], "--")
    curve.set_ylabel("log₁₀ gradient size")
    strip.imshow(1 - np.transpose(slopes[::-1]), aspect="auto")
    strip.set_xlabel("steps back from the loss")
    figure.savefig(png, bbox_inches="tight")
    return png.getvalue()


def time_peer(steps: int) -> tuple[float, float]:
    """The median wall time and the mean CPU time of a move, in milliseconds."""
    images, wall = [], []
    slider = ipywidgets.FloatSlider(1, min=0.1, max=8)
    with contextlib.redirect_stdout(io.StringIO()):
        ipywidgets.interact(lambda scale: images.append(plot(scale, steps)), scale=slider)
        slider.value = 0.9  # warm up
        images.clear()
        cpu = time.process_time()
        for scale in SCALES:
            start = time.perf_counter()
            slider.value = scale
            wall.append(time.perf_counter() - start)
        cpu = time.process_time() - cpu
    if len(images) != len(SCALES):  # interact hides exceptions
        sys.exit(f"The peer drew {len(images)} plots of {len(SCALES)}.")
    return 1000 * float(np.median(wall)), 1000 * cpu / len(SCALES)


def time_widget(browser: Browser, steps: int) -> tuple[float, float]:
    """The same two figures."""
    view = Preview(browser, JacobianDecay(steps=steps, more=True))
    script = str(Path(__file__).resolve().with_suffix(".js"))
    session = view.page.context.new_cdp_session(view.page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    view.call(script, "sweep", SCALES[::4])  # warm up
    before = busy()
    wall = view.call(script, "sweep", SCALES)
    cpu = busy() - before
    view.page.close()
    return float(np.median(wall)), 1000 * cpu / len(SCALES)


def main() -> None:
    print(f"{'steps':>5}{'clock':>7}{'widget':>12}{'interact':>12}{'ratio':>8}")
    missed = []
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for steps in (50, 512):
            ours, peer = time_widget(browser, steps), time_peer(steps)
            for clock, a, b in zip(("wall", "CPU"), ours, peer, strict=True):
                print(f"{steps:5}{clock:>7}{a:9.1f} ms{b:9.1f} ms{b / a:7.1f}×")
            if ours[1] > BUDGET or peer[1] < AIM * ours[1]:
                missed.append(steps)
    if missed:
        sys.exit(f"By CPU time, over {BUDGET} ms or under {AIM} times faster at {missed} steps.")


if __name__ == "__main__":
    main()
