"""Lists what there is to answer on each page, for the sidebar and the review page.

The list is one script, made from the stored doctrees before each writing. So it does not depend
on which pages were read this time, or by which process, and no page depends on it.
"""

import json
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx_exercise.nodes import is_exercise_enumerable_node

from unrolled.notebooks.sources import pages
from unrolled.widgets.bundle import bundle

SCRIPTS = ("progress-store.js", "progress-pages.js", "progress-files.js", "progress.js")
STORE = Path(__file__).with_name("progress_store.js")
STAND_IN = Path(__file__).with_name("storage.js")


def widget_states(doctree: nodes.document) -> list[dict[str, Any]]:
    """The state of each widget, from the script element that widgets.py adds."""
    for raw in doctree.findall(nodes.raw):
        opening, _, rest = raw.astext().partition(">")
        if 'id="widget-state"' in opening:
            models = json.loads(rest.removesuffix("</script>"))["models"]
            return [model["state"] for model in models.values()]
    return []


def kind(state: dict[str, Any]) -> str:
    return state.get("_spec", {}).get("name", "")


def describe(builder: Builder, page: str) -> dict[str, Any]:
    """A page's quiz questions, and those of its exercises that have an answer box."""
    doctree = builder.env.get_doctree(page)
    states = widget_states(doctree)
    numbers = builder.env.toc_fignumbers.get(page, {}).get("exercise", {})
    boxed = {state["about"]["label"] for state in states if kind(state) == "Answer"}
    exercises = []
    for node in doctree.findall(nodes.Element):
        if is_exercise_enumerable_node(node) and node["label"] in boxed:
            number = ".".join(map(str, numbers[node["label"]]))
            exercises.append({"key": node["label"], "title": f"Exercise {number}"})
    quizzes = [state for state in states if kind(state) == "Quiz"]
    return {
        "url": builder.get_target_uri(page),
        "title": builder.env.titles[page].astext(),
        "exercises": exercises,
        "questions": [question["key"] for quiz in quizzes for question in quiz["questions"]],
    }


def store_script() -> str:
    """The store as a plain script, since a page on disk may load no module."""
    return f'(() => {{\n"use strict";\n{bundle(STORE)}}})();\n'


def write_scripts(app: Sphinx, builder: Builder) -> None:
    names = [name for name in pages(Path(app.srcdir, "_toc.yml")) if name in app.env.all_docs]
    listed = json.dumps([describe(builder, name) for name in names], separators=(",", ":"))
    path = Path(app.outdir, "_static", "progress-pages.js")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"globalThis.unrolledPages = {listed};\n", encoding="utf-8")
    path.with_name("progress-store.js").write_text(store_script(), encoding="utf-8")


def guard_storage(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Of all that a page may add, only its meta tags come before the theme's first script."""
    script = f"<script>{STAND_IN.read_text(encoding='utf-8')}</script>"
    context["metatags"] = context.get("metatags", "") + script


def connect(app: Sphinx) -> None:
    app.connect("write-started", write_scripts)
    app.connect("html-page-context", guard_storage)
    for script in SCRIPTS:  # before widgets.js, whose widgets recall their answers
        app.add_js_file(script, priority=400, loading_method="defer")
    app.add_css_file("progress.css", priority=900)
