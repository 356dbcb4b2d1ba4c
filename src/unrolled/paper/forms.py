"""A quiz and the practice problems, for paper: each question, followed by its solution."""

from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any

from unrolled.typesetting.mathml import Node, markup


def _html(nodes: Iterable[Node]) -> str:
    return "".join(map(markup, nodes))


def _box(kind: str, title: str, body: str) -> str:
    return f'<div class="admonition {kind}"><p class="admonition-title">{title}</p>{body}</div>'


def _rounded(value: float) -> str:
    return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}").replace("-", "−")


def quiz(state: dict[str, Any]) -> str:
    asked, answers = [], []
    for question in state["questions"]:
        options = "".join(f"<li>{_html(it['text'])}</li>" for it in question.get("options", ()))
        asked.append(f'<li>{_html(question["prompt"])}<ol type="a">{options}</ol></li>')
        given = question.get("options") or question["values"]
        k, right = next((k, it) for k, it in enumerate(given) if it["right"])
        said = f"({ascii_lowercase[k]})" if options else _rounded(right["value"])
        answers.append(f"<li><b>Answer: {said}.</b> {_html(right['why'])}</li>")
    listed = ('<ol class="questions">{}</ol>'.format("".join(each)) for each in (asked, answers))
    return next(listed) + _box("solution", "Answers to the questions", next(listed))


def practice(state: dict[str, Any]) -> str:
    """The first problem of each family."""
    boxes = ["<p>On the site, “Another one” sets each of these again in a new form.</p>"]
    for number, family in enumerate(state["sets"], start=1):
        problem = family["first"]
        title = f"Practice {number} ({family['kind']}: {family['title']})"
        lines = problem["formulas"]["lines"] if "formulas" in problem else problem["numbers"]
        blanks = "".join(f"<span>{_html(line['shown'])}</span>" for line in lines)
        question = f'<div class="ur-posed">{_html(problem["question"])}</div>'
        boxes.append(_box("exercise", title, f'{question}<p class="blanks">{blanks}</p>'))
        boxes.append(_box("solution", f"Solution to {title}", _html(problem["solution"])))
    return "".join(boxes)
