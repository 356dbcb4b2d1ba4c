"""Figures, equations and widgets each bring their own styles to one shared page."""

import re
from importlib.resources import files
from itertools import combinations
from pathlib import Path

PARTS = {"figures": ["figures"], "checks": ["checks/*"], "widgets": ["widgets", "chapters/*"]}


def test_no_two_parts_style_the_same_class():
    classes = {
        part: {
            name
            for pattern in patterns
            for sheet in Path(str(files("unrolled"))).glob(f"{pattern}/*.css")
            if sheet.name != "scrolling.css"  # the one rule that they are meant to share
            for name in re.findall(r"\.(ur-[\w-]+)", sheet.read_text(encoding="utf-8"))
        }
        for part, patterns in PARTS.items()
    }
    assert all(classes.values())
    for a, b in combinations(classes, 2):
        assert classes[a] & classes[b] == set(), (a, b)
