"""The questions that a reader of this subject must meet are each asked, on a page of the book."""

import re
from pathlib import Path

import pytest

from unrolled.notebooks.outline import REPOSITORY, read_book
from unrolled.widgets.quiz import load_questions, topics

# For each, a pattern for the prompt and one for the right answer.
REQUIRED = {
    "what a state can do that a window cannot": ("state do that a window", "steps back"),
    "what is multiplied repeatedly": ("multiplied by at each step back", "W_h.*diag"),
    "the LSTM's gates and their jobs": ("LSTM.*gates", r"\$f .*\$i .*\$o "),
    "the GRU's gates and their jobs": ("gates of .*GRU", r"\$u\$.*\$r\$"),
    "why truncate": ("Why truncate", "storage"),
    "when a bidirectional network is allowed": ("bidirectional|both directions", "."),
    "where the bottleneck is": ("Where is the bottleneck", "vector"),
    "why attention beat bigger networks": ("attention beat bigger", "grows with the input"),
    "why output recurrence is weaker": ("output-to-hidden.*weaker", "target"),
    "where teacher forcing comes from": ("teacher forcing come from", "likelihood"),
    "what teacher forcing costs": ("Running free.*never recovers", r"^0\.45"),
    "what mitigates that": ("reduces exposure bias", "own outputs"),
    "the gradient at the logits": ("gradient at the target's logit", r"^-0\.8"),
    "why per-step copies of a weight": ("own copy", "used once"),
    "a power that vanishes": (r"by 0\.2.*after five", r"^0\.00032"),
    "a power that explodes": (r"by 1\.5.*after 20", r"^3325\."),
}


@pytest.fixture(scope="module")
def quizzed():
    texts = [(REPOSITORY / "book" / f"{page.name}.md").read_text("utf-8") for page in read_book()]
    names = re.findall(r'^Quiz\((?:"([\w-]+)")?\)', "\n".join(texts), re.MULTILINE)
    return {name or "index" for name in names}


def test_every_quiz_is_on_a_page(quizzed):
    assert sorted(quizzed) == topics()


@pytest.mark.parametrize("subject", REQUIRED)
def test_a_required_question_is_asked(quizzed, subject):
    prompt, answer = REQUIRED[subject]
    asked = [question for topic in quizzed for question in load_questions(topic)]
    assert any(re.search(prompt, it.prompt) and re.search(answer, str(it.right)) for it in asked)


def test_no_question_is_asked_twice():
    prompts = [question.prompt for topic in topics() for question in load_questions(topic)]
    assert len(set(prompts)) == len(prompts)


def test_a_question_can_be_answered_alone_as_the_review_page_shows_it():
    leans = re.compile(
        r"^(in|for|with) (the|that) same|\b(this chapter|as before|our \w+ words|we saw)\b"
        r"|\b(previous|last|next) (question|example)|\b(example|table|widget) above",
        re.IGNORECASE,
    )
    for question in (it for topic in topics() for it in load_questions(topic)):
        texts = [question.prompt, question.because, *(why for _, why in question.wrong)]
        assert not any(map(leans.search, texts)), question.prompt


def test_a_reworded_question_keeps_the_key_of_its_stored_answers():
    keys = [it.for_page()["key"] for topic in topics() for it in load_questions(topic)]
    published = Path(__file__).with_name("question-keys.txt").read_text("utf-8").split()
    assert len(set(keys)) == len(keys)
    assert set(published) <= set(keys)


def test_the_review_answers_agree_with_its_explanations():
    numbers = [it.right for it in load_questions("review") if not isinstance(it.right, str)]
    assert numbers == pytest.approx([4, -0.2, 0.45, 0.3486784401, 0.26171875, 5, 0.09])
