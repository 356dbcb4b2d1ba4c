"""One widget alone in Chromium, for tests, benchmarks and screenshots. Needs Playwright.

python -m tools.widget_preview OuterProduct preset=repeated-token eta=0.5
"""

import argparse
import base64
import json
from pathlib import Path
from typing import Any

from ipywidgets.widgets.widget import _remove_buffers
from playwright.sync_api import Browser, sync_playwright

from tools import chromium
from unrolled import widgets
from unrolled.widgets.base import Widget
from unrolled.widgets.bundle import bundle
from unrolled.widgets.python_widget import PythonWidget

SCRIPTS = Path(__file__).parents[1] / "src" / "unrolled"
WIDTHS = {"wide": 780, "phone": 375}
PAGE = """<!doctype html><html lang="en" data-theme="{theme}"><title>Preview</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<body style="margin: 16px; background: var(--ur-paper)">
<main class="widget" {place}></main></body></html>"""


def widget_names() -> list[str]:
    """The name of every widget that `unrolled.widgets` exports."""
    return [name for name in widgets.__all__ if name not in ("Choice", "Number")]


class Preview:
    """`page` is the Playwright page, `root` the widget's element, `errors` the console's errors.

    At a phone's width or less, the page has a touch screen and no mouse. What the widget asks
    of Python, this process answers. With a `fragment`, such as "" or "#Softmax;target=I", the
    widget is as on the site, at that address. With none it is as in a notebook.
    """

    def __init__(
        self,
        browser: Browser,
        widget: Widget,
        width: int = 780,
        dark: bool = False,
        fragment: str | None = None,
    ) -> None:
        self.widget = widget
        phone = width <= WIDTHS["phone"]
        self.page = browser.new_page(
            viewport={"width": width, "height": 900}, has_touch=phone, is_mobile=phone
        )
        self.errors = chromium.watch(self.page)
        if isinstance(widget, PythonWidget):
            self.page.expose_function("reply", lambda message: json.dumps(widget.reply(message)))
        place = "" if fragment is None else "data-model"
        self.page.set_content(PAGE.format(theme="dark" if dark else "light", place=place))
        if fragment:
            self.page.evaluate("to => history.replaceState(null, '', location.href + to)", fragment)
        state, paths, buffers = _remove_buffers(widget.get_state())
        encoded = [base64.b64encode(buffer).decode() for buffer in buffers]
        message = {"state": state, "buffers": list(zip(paths, encoded, strict=True))}
        self.call(Path(__file__).with_suffix(".js"), "open", message)
        self.root = self.page.locator("[data-widget]")

    def call(self, file: str | Path, function: str, *arguments: Any) -> Any:
        """Call an export of a file: any path, or one of ours, such as `widgets/format.js`."""
        source = base64.b64encode(bundle(SCRIPTS / file).encode()).decode()
        return self.page.evaluate(
            "async ([url, name, json]) => (await import(url))[name](...JSON.parse(json))",
            [f"data:text/javascript;base64,{source}", function, json.dumps(arguments)],
        )

    def compute(self, function: str = "compute", **changes: Any) -> Any:
        """Call an export of the widget's module on its state, with these settings changed."""
        return self.page.evaluate(
            "([name, changes]) => preview.module[name]({ ...preview.state(), ...changes })",
            [function, changes],
        )

    def state(self) -> dict[str, Any]:
        """Every trait, as the drawing function gets it."""
        return self.page.evaluate("preview.state()")

    def settings(self) -> dict[str, Any]:
        """The settings as Python would see them now."""
        return self.page.evaluate("preview.settings()")

    def set(self, **settings: Any) -> None:
        """Change traits, as Python would."""
        for name, value in settings.items():
            setattr(self.widget, name, value)
        self.page.evaluate(
            "s => { for (const n in s) preview.model.set(n, s[n]); preview.model.save_changes() }",
            self.widget.get_state(list(settings)),
        )

    def faults(self) -> list[str]:
        """The console's errors, and whatever widget_faults.js finds in what is shown now."""
        return self.page.evaluate("preview.faults()") + self.errors


def main() -> None:
    parser = argparse.ArgumentParser(description="Photograph a widget: wide, phone, light, dark.")
    parser.add_argument("name", choices=widget_names())
    parser.add_argument("settings", nargs="*", help="name=value, where a value is JSON or a word")
    parser.add_argument("--out", type=Path, default=Path("_build/widgets"))
    arguments = parser.parse_intermixed_args()
    settings = {}
    for name, _, text in (setting.partition("=") for setting in arguments.settings):
        try:
            settings[name] = json.loads(text)
        except json.JSONDecodeError:
            settings[name] = text
    try:
        widget = getattr(widgets, arguments.name)(**settings)
    except ValueError as error:
        parser.error(str(error))
    faults = []
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for size, width in WIDTHS.items():
            for theme in ("light", "dark"):
                view = Preview(browser, widget, width, dark=theme == "dark")
                path = arguments.out / f"{arguments.name}-{size}-{theme}.png"
                # A screenshot that is taller than the window would switch the touch screen off.
                height = view.page.evaluate("document.documentElement.scrollHeight")
                view.page.set_viewport_size({"width": width, "height": height})
                view.page.locator("main").screenshot(path=path)
                print(path)
                faults += [f"{size}: {fault}" for fault in view.faults()]
    if faults:
        parser.exit(1, "\n".join(dict.fromkeys(faults)) + "\n")


if __name__ == "__main__":
    main()
