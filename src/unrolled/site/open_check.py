"""Turns each cell tagged `open-check` into a box in which a reader can break it and run it."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from docutils import nodes
from nbformat import NotebookNode

from unrolled.widgets.base import HERE, Widget
from unrolled.widgets.python_widget import PythonWidget
from unrolled.widgets.traits import Data

TAG = "open-check"
FILES = (Path(__file__), Path(__file__).with_suffix(".js"))


class OpenCheck(Widget):
    description = "A check that you can edit and run."
    styles = (*PythonWidget.styles, HERE / "code_box.css")

    key = Data("open-check")  # under which the reader's version is kept
    source = Data("")
    output = Data("")


def open_checks(doctree: nodes.document, notebook: NotebookNode) -> Iterator[tuple[str, Any]]:
    """Make a widget's place round each such cell, and give its model's name and the model.

    The cell stays in the page until the widget is drawn, and so for good without JavaScript.
    """
    for shown in list(doctree.findall(nodes.container)):
        if f"tag_{TAG}" not in shown["classes"]:
            continue
        cell, name = notebook.cells[shown["cell_index"]], f"{TAG}-{shown['cell_index']}"
        output = "".join(it.get("text") or it.data["text/plain"] for it in cell.outputs)
        source = cell.source.strip()
        key = f"{TAG}-{sha256(source.encode()).hexdigest()[:12]}"
        widget = OpenCheck(key=key, source=source, output=output)
        place = shown.parent.index(shown)
        shown.parent.insert(place + 1, nodes.raw("", "</div>", format="html"))
        opening = f'<div class="widget" data-model="{name}">'
        shown.parent.insert(place, nodes.raw("", opening, format="html"))
        yield name, {"state": widget.get_state()}
        widget.close()
