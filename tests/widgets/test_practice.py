"""The practice widget, alone in a page, with this process as its Python."""

import pytest
from playwright.sync_api import expect

from unrolled.exercises import families
from unrolled.widgets import Practice

SLOW = {"timeout": 60_000}  # milliseconds


def press(view, name):
    view.root.get_by_role("button", name=name).click()


def test_another_one_brings_new_numbers_and_empty_boxes(show):
    view, family = show(Practice("bptt"), 320), families("bptt")[0]
    boxes = view.root.get_by_role("textbox")
    for seed in (1, 2):
        expect(view.root).to_have_attribute("data-seed", str(seed), **SLOW)
        expect(boxes.first).to_have_value("")
        expect(view.root.locator(".ur-hint .ur-lines")).to_have_count(0)
        for box, value in zip(
            boxes.all(), family.problem(seed).exercise.values.values(), strict=True
        ):
            box.fill(f"{value:g}")
        press(view, "Check")
        expect(view.root).to_have_attribute("data-verdict", "right")
        press(view, "Solution")
        expect(view.root.locator(".ur-hint .ur-lines")).to_be_visible()
        assert view.faults() == []
        press(view, "Another one")


def test_a_formula_is_held_to_the_structure_on_show(show):
    view, family = show(Practice("outer_product_gradient")), families("outer_product_gradient")[1]
    right = list(family.problem(2).exercise.worked.values())
    press(view, "Derive")
    press(view, "Another one")
    expect(view.root).to_have_attribute("data-seed", "2", **SLOW)
    for answers, verdict in [([right[0], "x^T g"], "wrong"), (right, "right")]:
        for box, answer in zip(view.root.get_by_role("textbox").all(), answers, strict=True):
            box.fill(answer)
        press(view, "Check")
        expect(view.root).to_have_attribute("data-verdict", verdict, **SLOW)
    press(view, "By hand")
    press(view, "Derive")
    expect(view.root).to_have_attribute("data-verdict", "right")


def test_an_unknown_chapter_is_named():
    with pytest.raises(ValueError, match=r"No chapter 'lstm' has problems\. These do: attention"):
        Practice("lstm")
