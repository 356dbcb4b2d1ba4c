"""What a built page must pass in a browser, for the preview and the tests alike."""

from pathlib import Path

from playwright.sync_api import Page

from unrolled.widgets.bundle import bundle

SCRIPT = Path(__file__).with_suffix(".js")


def call(page: Page, function: str) -> list[str]:
    return page.evaluate(f"{bundle(SCRIPT)}; {function}()")


def faults(page: Page) -> list[str]:
    """Raw or broken maths, undrawn widgets, illegible text, and whatever sticks out."""
    return call(page, "faults")
