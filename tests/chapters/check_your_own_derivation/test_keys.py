"""The buttons under the gradient's box."""

from playwright.sync_api import expect

from unrolled.widgets import Checker


def test_the_buttons_have_the_names_that_the_reader_gave(show):
    forward, shapes = "c₁ = W₁ x\n\\ell &= sum(c₁)", "W₁, U_{i,j} ∈ ℝ^(H×d)\nx \\in R^d"
    view = show(Checker(forward=forward, shapes=shapes, gradient=""), 375)
    names = view.root.locator(".ur-keys > div").first.get_by_role("button")
    expect(names).to_have_text(["W₁", "U_{i,j}", "x", "c₁", r"\ell"])
    names.first.tap()
    expect(view.root.get_by_role("textbox", name="Gradient")).to_have_value("W₁")
    assert view.faults() == []
