"""A widget that puts questions to Python. python.js is the other end."""

from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from unrolled.widgets.base import HERE, Widget


class PythonWidget(Widget):
    """In Jupyter the kernel answers, with the `respond` of the one module that `python` names."""

    python: ClassVar[str]
    shareable = False  # its settings do not hold what Python replied
    styles: ClassVar[tuple[Path, ...]] = (HERE / "verdict.css",)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.on_msg(lambda _widget, message, _buffers: self.send(self.reply(message)))

    def reply(self, message: dict[str, Any]) -> dict[str, Any]:
        """The `response` to a message's `request`, or an `error`, under the message's `id`."""
        reply = {"id": message.get("id")}
        if message.get("module") != self.python:
            return reply | {"error": f"{type(self).__name__} asks only {self.python}."}
        try:
            return reply | {"response": import_module(self.python).respond(message["request"])}
        except Exception as error:
            return reply | {"error": f"{type(error).__name__}: {error}"}
