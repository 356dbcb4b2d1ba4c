"""How long chapters 7 and 11 block the main thread as they open, beside the first release's.

Blocking time is the sum, over all tasks, of what each lasts beyond 50 ms, from the request until
the maths and the widgets are there and 1.5 s have passed with no long task. Pages are opened from
disk at 390 px, each in a fresh context, and the two builds take turns. Run `make book` first.
"""

import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import yaml
from _released import ROOT, checkout
from playwright.sync_api import Browser, sync_playwright

from tools import chromium

CHAPTERS = ["07-bptt", "11-lstm-gru"]
ROUNDS, BUDGET = 5, 1 / 3
SCRIPT = Path(__file__).resolve().with_suffix(".js")


def released_site() -> Path:
    """Built once, of these chapters alone. Their links to the others fail, which does no harm."""
    folder = checkout()
    if not (folder / "_build/html/book" / f"{CHAPTERS[-1]}.html").exists():
        listed = [{"file": f"book/{name}"} for name in [*CHAPTERS, "bibliography"]]
        toc = {"format": "jb-book", "root": "book/index", "parts": [{"chapters": listed}]}
        (folder / "_toc.yml").write_text(yaml.safe_dump(toc))
        shutil.rmtree(folder / "_build", ignore_errors=True)
        env = os.environ | {"PYTHONPATH": str(folder / "src")}
        command = [sys.executable, "-m", "unrolled.site.build"]
        subprocess.run(command, cwd=folder, env=env, capture_output=True)
    return folder / "_build/html"


def blocked(browser: Browser, page: Path, slowed: int) -> float:
    with browser.new_context(viewport={"width": 390, "height": 844}) as context:
        tab = context.new_page()
        tab.add_init_script(path=SCRIPT)
        context.new_cdp_session(tab).send("Emulation.setCPUThrottlingRate", {"rate": slowed})
        tab.goto(page.as_uri(), timeout=300_000)
        return tab.evaluate("blockingTime()")


def main(site: Path) -> None:
    sites, over = [site, released_site()], []
    print(f"{'blocking time, ms':32}{'now':>8}{'released':>10}{'ratio':>8}")
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for name in CHAPTERS:
            for slowed, rounds in [(1, ROUNDS), (4, 1)]:
                pages = [each / "book" / f"{name}.html" for each in sites]
                times = [[blocked(browser, it, slowed) for it in pages] for _ in range(rounds)]
                now, then = map(statistics.median, zip(*times, strict=True))
                label = name + f", CPU slowed {slowed}×" * (slowed > 1)
                print(f"{label:32}{now:8.0f}{then:10.0f}{now / then:8.2f}", flush=True)
                over += [label] * (now > BUDGET * then)
    if over:
        sys.exit(f"Over a third of the release's time: {'; '.join(over)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "_build/html")
