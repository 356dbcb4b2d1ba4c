"""The colours of theme.css, for Python."""

import re
from importlib.resources import files

THEME = files(__package__).joinpath("theme.css").read_text(encoding="utf-8")

LIGHT, DARK = (
    dict(re.findall(r"--ur-([a-z]+): (#[0-9a-f]{6});", block))
    for block in re.findall(r"\{(.*?)\}", THEME, re.DOTALL)
)


def color(name: str) -> str:
    """The colour of a role ("gradient") or a model ("lstm"), to hand to Matplotlib.

    This is the light theme's value. A `Plot` swaps it for the CSS variable, so the
    finished figure follows the page.
    """
    if name not in LIGHT:
        raise ValueError(f"There is no colour {name!r}. Choose from {', '.join(LIGHT)}.")
    return LIGHT[name]


def variable(name: str) -> str:
    """The CSS value that follows the page's theme."""
    color(name)
    return f"var(--ur-{name})"
