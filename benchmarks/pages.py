"""How long chapters 7 and 11 block the main thread as they open.

Blocking time is the sum, over all tasks, of what each lasts beyond 50 ms, from the request until
the widgets are there and 1.5 s have passed with no long task. Pages are opened from
disk at 390 px, each in a fresh context. Run `make book` first.
"""

import statistics
import sys
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tools import chromium

CHAPTERS = ["07-bptt", "11-lstm-gru"]
ROUNDS = 5
SCRIPT = Path(__file__).resolve().with_suffix(".js")


def blocked(browser: Browser, page: Path, slowed: int) -> float:
    with browser.new_context(viewport={"width": 390, "height": 844}) as context:
        tab = context.new_page()
        tab.add_init_script(path=SCRIPT)
        context.new_cdp_session(tab).send("Emulation.setCPUThrottlingRate", {"rate": slowed})
        tab.goto(page.as_uri(), timeout=300_000)
        return tab.evaluate("blockingTime()")


def main(site: Path) -> None:
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for name in CHAPTERS:
            for slowed, rounds in [(1, ROUNDS), (4, 1)]:
                page = site / "book" / f"{name}.html"
                took = statistics.median(blocked(browser, page, slowed) for _ in range(rounds))
                label = name + f", CPU slowed {slowed}×" * (slowed > 1)
                print(f"{label:32}{took:6.0f} ms", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else SCRIPT.parents[1] / "_build/html")
