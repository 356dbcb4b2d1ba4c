"""The browser that previews and tests use. Run as a program, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, Playwright, Route

# Chromium itself calls home unless it is told not to.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Chromium without its windows and toolbars. It opens a page in less than half the time.
SHELL = "chromium-headless-shell"
# Left alone, it rounds the width of each letter, which the full browser does not.
TRUE_WIDTHS = "--font-render-hinting=none"


def on_path() -> str | None:
    return shutil.which(SHELL) or shutil.which("chromium") or shutil.which("chromium-browser")


def launch(playwright: Playwright) -> Browser:
    """The Chromium on PATH, or else Playwright's own."""
    return playwright.chromium.launch(executable_path=on_path(), args=[*QUIET, TRUE_WIDTHS])


def watch(page: Page) -> list[str]:
    """Cut a page off from other hosts. The list returned fills with its errors and its tries."""
    problems: list[str] = []

    def is_outside(url: str) -> bool:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and parts.hostname != "127.0.0.1"

    def refuse(route: Route) -> None:
        problems.append(f"request to another host: {route.request.url}")
        route.abort()

    page.route(is_outside, refuse)
    page.on("pageerror", lambda error: problems.append(f"uncaught: {error}"))
    page.on(
        "console",
        lambda message: (
            problems.append(f"console: {message.text} ({message.location['url'][:200]})")
            if message.type == "error"
            else None
        ),
    )
    return problems


def can_use_apt() -> bool:
    release = Path("/etc/os-release")
    debian = release.exists() and "ID=debian" in release.read_text(encoding="utf-8").splitlines()
    return debian and os.geteuid() == 0


def apt_install(*arguments: str) -> None:
    subprocess.run(["apt-get", "update", "-qq"], check=True)
    subprocess.run(["apt-get", "install", "-y", "-qq", *arguments], check=True)


def install() -> None:
    if can_use_apt() and not shutil.which(SHELL):
        apt_install(SHELL)
    elif not on_path():
        subprocess.run([sys.executable, "-m", "playwright", "install", SHELL], check=True)


if __name__ == "__main__":
    install()
