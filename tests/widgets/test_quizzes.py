"""Every question of every topic, answered in the page; and the questions that are refused."""

from collections import Counter

import pytest

from unrolled.typesetting.paragraphs import typeset
from unrolled.widgets import Choice, Number, Quiz
from unrolled.widgets.quiz import load_questions, topics


def words(nodes):
    return "".join(node if isinstance(node, str) else words(node[2:]) for node in nodes)


def enter(item, text):
    item.locator("input").fill(text)
    item.locator("input").press("Enter")


def marked(item):
    return item.get_attribute("data-verdict"), item.locator(".ur-feedback > span").text_content()


@pytest.mark.parametrize("topic", topics())
def test_each_answer_gets_its_own_explanation(show, topic):
    view = show(Quiz(topic), 375)
    questions = load_questions(topic)
    for i, question in enumerate(questions):
        item = view.root.locator(".ur-question").nth(i)
        for answer, why in [*question.wrong, (question.right, question.because)]:
            if isinstance(question, Choice):
                item.locator("button").nth(question.options().index((answer, why))).press("Enter")
            else:
                enter(item, repr(float(answer)))
            verdict = "right" if answer == question.right else "wrong"
            assert marked(item) == (verdict, words(typeset(why)))
            assert view.faults() == []
    assert view.root.locator(".ur-score").text_content().startswith(f"{len(questions)} of")


def number(**changes):
    return Number("How much?", **{"right": -0.125, "because": "So.", "hint": "Hint."} | changes)


def test_a_number_can_be_written_in_many_ways(show):
    view = show(Quiz([number()]))
    item = view.root.locator(".ur-question")
    for text in ["−0.125", " -1/8 ", "-1.25e-1", "-.125", "−1.25 × 10^-1", "-12.5%"]:
        enter(item, text)
        assert marked(item) == ("right", "So."), text
    for text in ["an eighth", "1/0", "-0,125", "-1,250", "1 2", "<b>1</b>"]:
        enter(item, text)
        assert marked(item)[0] == "unread", text
    enter(item, "7")
    assert marked(item) == ("wrong", "Hint.")
    assert view.settings() == {"answers": ["7"]}


def test_check_on_an_empty_box_asks_for_a_number(show):
    view = show(Quiz([number()]))
    item = view.root.locator(".ur-question")
    enter(item, "  ")
    assert marked(item) == ("blank", "Type a number first, then press Check.")
    assert view.settings() == {"answers": []}
    item.locator("input").fill("1")
    assert item.get_by_role("status").text_content() == ""


def test_one_stated_rule_says_how_far_a_number_may_be_rounded(show):
    cases = {
        0.26171875: {"0.262": "right", "0.2617": "right", "0.26": "unfinished", "0.261": "wrong"},
        0.9**10: {"34.9%": "right", "35%": "unfinished", "0.3": "wrong"},
        -0.9996: {"-1": "right", "-0.999": "wrong", "1": "wrong"},
        0.1125: {"0.112": "right", "0.113": "right"},
        3325.26: {"3330": "right", "3325": "right", "3300": "unfinished"},
        1e-20: {"1e-20": "right", "0": "wrong"},
        0.0: {"0": "right", "0.001": "wrong"},
        2480.0: {"2480": "right", "2,480": "right", "2481": "wrong", "2,481": "wrong"},
        27: {"27.0": "right", "27.01": "wrong"},
    }
    view = show(Quiz([*(number(right=value) for value in cases), number(tolerance=0.01)]))
    *items, loose = view.root.locator(".ur-question").all()
    for item, verdicts in zip(items, cases.values(), strict=True):
        assert "at least three significant figures" in item.text_content()
        for text, verdict in verdicts.items():
            enter(item, text)
            assert marked(item)[0] == verdict, text
    enter(loose, "-0.13")
    assert marked(loose)[0] == "right"
    assert "to within 0.01" in loose.text_content()


def test_a_questions_key_is_its_own_and_does_not_change():
    keys = [question.for_page()["key"] for topic in topics() for question in load_questions(topic)]
    assert len(set(keys)) == len(keys)
    assert (
        number().for_page()["key"]
        == number(right=3, hint="No.").for_page()["key"]
        == "q-06a1ee61a3f2"
    )
    assert number(key="q-old").for_page()["key"] == "q-old"


def test_the_right_choice_has_no_favourite_place():
    wrong = [("b", "No."), ("c", "No."), ("d", "No.")]
    questions = [Choice(f"Q{i}", right="a", because="Yes.", wrong=wrong) for i in range(400)]
    places = Counter(question.options().index(("a", "Yes.")) for question in questions)
    assert all(70 < places[place] < 130 for place in range(4))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: number(wrong=[(-0.1251, "No.")]), "ambiguous"),
        (lambda: number(wrong=[(1, "No."), (1.0, "Nor.")]), "ambiguous"),
        (lambda: number(wrong=[(1, " ")]), "does not explain"),
        (lambda: number(right=float("nan")), "finite"),
        (lambda: number(because=r"$\nonesuch$"), "unknown command"),
        (lambda: number(because="$x"), "never closed"),
        (lambda: Choice("Q", right="a", because="So.", wrong=[("a", "No.")]), "twice"),
        (lambda: Choice("Q", right="a", because="So.", wrong=["b"]), "pairs"),
        (lambda: Quiz("nonesuch"), "there are .*lstm_gru"),
    ],
)
def test_a_faulty_question_is_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_a_mark_after_a_formula_stays_on_its_line():
    before, (_, look, formula, mark), after = typeset("Is $a = b$? Say why.")
    assert (before, formula[1]["data-tex"], after) == ("Is ", "a = b", " Say why.")
    assert (look, mark) == ({"class": "ur-unbroken"}, "?")
