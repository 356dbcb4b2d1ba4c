import numpy as np
from numpy.testing import assert_allclose

from unrolled.nn import scan
from unrolled.widgets import Scan


def test_both_methods_match_the_library_in_both_directions(show):
    page, (a, b, g) = show(Scan()), np.random.default_rng(0).uniform(-1, 1, (3, 6))
    h, backward = scan(a[None, :, None], b[None, :, None])
    _, db = backward(g[None, :, None])
    for direction, expected in [("forward", h.ravel()), ("backward", db.ravel()[::-1])]:
        shown = page.compute(a=a.tolist(), b=b.tolist(), g=g.tolist(), direction=direction)
        for method in ("loop", "tree"):
            assert_allclose([pair["b"] for pair in shown[method][-1]], expected)


def test_its_first_round_has_the_halves_of_the_hand_example(show):
    pairs = show(Scan()).compute()["tree"][1]
    assert [(pairs[t]["a"], pairs[t]["b"]) for t in (1, 3)] == [(1 / 8, 2), (3 / 8, 17 / 4)]


def test_going_backward_every_box_but_the_first_gate_changes_the_picture(show):
    view = show(Scan(direction="backward", rounds=5))
    tree = view.root.get_by_role("group", name="Tree")
    _, *boxes = view.root.get_by_role("textbox").all()
    assert len(boxes) == 11
    for box in boxes:
        before = tree.text_content()
        box.fill("2")
        assert tree.text_content() != before
