"""The review page's panel. It needs the site's stored progress, so it is no public widget."""

from unrolled.widgets.base import HERE, Widget
from unrolled.widgets.quiz import load_questions, topics
from unrolled.widgets.traits import Data


class Missed(Widget):
    """What the reader got wrong anywhere in the book, with Export, Import and Clear."""

    description = "The questions and exercises that you got wrong, and your saved progress."
    styles = (HERE / "quiz.css",)

    questions = Data()

    def __init__(self) -> None:
        every = [question for topic in topics() for question in load_questions(topic)]
        super().__init__(questions=[question.for_page() for question in every])
