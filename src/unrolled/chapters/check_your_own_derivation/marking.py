"""Answer the Checker's requests. The page's own Python runs this, so it imports no widget."""

from typing import Any

from unrolled.checks.answers.checking import check, checker_of
from unrolled.exercises.formula_box import preview_of, response_of


def respond(request: dict[str, Any]) -> dict[str, Any]:
    """The verdict on `forward`, `shapes` and `gradient`; or, typeset, the one `preview` names."""
    forward, shapes, gradient = request["forward"], request["shapes"], request["gradient"]
    if request.get("preview") == "gradient":
        return preview_of(lambda: checker_of(forward, shapes).preview(gradient))
    if request.get("preview"):
        return preview_of(lambda: checker_of(forward, shapes).definitions())
    return response_of(check(forward, shapes, gradient))
