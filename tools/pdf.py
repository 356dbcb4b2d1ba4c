"""`make pdf`: print the built site in Chromium."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tools import chromium
from unrolled.paper.printing import write_paper

if __name__ == "__main__":
    with sync_playwright() as playwright:
        write_paper(chromium.launch(playwright), Path.cwd())
