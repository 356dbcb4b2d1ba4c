"""Get a built page ready to be pictured."""

from pathlib import Path

from playwright.sync_api import Page

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def settle(page: Page) -> None:
    """Wait for the fonts and the widgets."""
    page.evaluate(f"{SCRIPT}; settle()")


def unfold(page: Page) -> None:
    """Open every folded solution and note."""
    page.evaluate(f"{SCRIPT}; unfold()")
