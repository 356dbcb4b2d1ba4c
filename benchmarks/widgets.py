"""How long each widget takes to redraw in Chromium, against one frame of 16 ms.

A redraw is timed from the reader's event to the end of style and layout; painting is not counted.
"Controls" is sliders, knobs, menus, switches, buttons and presets, and "typing" is one keystroke.
Each has at least 400 redraws with no warm-up, so 20 or more lie above the 95th percentile.

"Opening" is the first drawing, with the unpacking of the data, and "first" is the first redraw
after it, while the code is still cold. A page has one of each, so they come from five fresh pages.
They are printed but not held to the budget. Name widgets to time only those.
"""

import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from tools import chromium
from tools.widget_preview import Preview, widget_names
from unrolled import widgets
from unrolled.widgets.base import Widget

BUDGET = 16  # milliseconds
REDRAWS, PAGES = 400, 5
SCRIPT = Path(__file__).resolve().with_suffix(".js")


def measure(browser: Browser, widget: Widget, kind: str, least: int) -> tuple[float, list[float]]:
    """On a fresh page, the time to open, and the times of at least `least` redraws."""
    view = Preview(browser, widget)
    with view.page:
        return view.page.evaluate("preview.opened"), view.call(SCRIPT, "timeRedraws", kind, least)


def columns(times: list[float], percentiles: list[int]) -> str:
    return "".join(f"{time:8.1f}" for time in np.percentile(times, percentiles))


def main(names: list[str]) -> None:
    print(f"{'milliseconds':20}{'opening':>16}{'first':>16}{'controls':>32}{'typing':>32}")
    headings = ["median", "slowest"] * 2 + ["redraws", "median", "95th", "slowest"] * 2
    print(" " * 20 + "".join(f"{heading:>8}" for heading in headings))
    over = []
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for name in names:
            widget = getattr(widgets, name)()
            cold = [measure(browser, widget, "controls", 1) for _ in range(PAGES)]
            line = columns([opened for opened, _ in cold], [50, 100])
            line += columns([first for _, (first,) in cold], [50, 100])
            for kind in ("controls", "typing"):
                if times := measure(browser, widget, kind, REDRAWS)[1]:
                    line += f"{len(times):8}{columns(times, [50, 95, 100])}"
                    if np.percentile(times, 95) > BUDGET:
                        over.append(f"{name} ({kind})")
            print(f"{name:20}{line}", flush=True)
    if over:
        sys.exit(f"Over {BUDGET} ms at the 95th percentile: {', '.join(over)}")


if __name__ == "__main__":
    main(sys.argv[1:] or widget_names())
