"""Questions that the page marks."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from unrolled._folders import folder_name, modules
from unrolled.widgets.base import Widget
from unrolled.widgets.question import Choice, Number
from unrolled.widgets.traits import Data, Setting


def topics() -> list[str]:
    """The name of every chapter's folder that has questions."""
    return [path.parent.name for path in modules("questions.py").values()]


def load_questions(topic: str) -> list[Choice | Number]:
    """The `QUESTIONS` of one chapter."""
    module = f"unrolled.chapters.{folder_name(topic)}.questions"
    if module not in modules("questions.py"):
        raise ValueError(f"There is no quiz on {topic!r}; there are {', '.join(topics())}.")
    return import_module(module).QUESTIONS


class Answers(Setting):
    """What the reader gave for each question so far: the text typed, or the option's letter."""

    def __init__(self) -> None:
        super().__init__([], "a list of strings", longest=40)

    def clean(self, value: Any) -> Any:
        fits = isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
        return list(value) if fits else None


class Quiz(Widget):
    """The questions of a chapter, such as "lstm_gru", or a list of your own."""

    description = "A quiz that marks each answer and explains what is right or wrong about it."
    shareable = False

    questions = Data()
    answers = Answers()

    def __init__(self, topic: str | Sequence[Choice | Number] = "index", **settings: Any) -> None:
        questions = load_questions(topic) if isinstance(topic, str) else topic
        listed = isinstance(questions, Sequence) and len(questions) > 0
        if not listed or not all(isinstance(each, Choice | Number) for each in questions):
            raise ValueError("A quiz needs a topic, or a list of Choice and Number questions.")
        super().__init__(questions=[question.for_page() for question in questions], **settings)
