"""What the parts that all widgets share must do."""

import re

import numpy as np
import pytest

from unrolled.widgets import GateTrace, JacobianDecay, OuterProduct
from unrolled.widgets.base import HERE, STYLES
from unrolled.widgets.bundle import EXPORT, IMPORT
from unrolled.widgets.traits import pack


def test_a_box_keeps_its_focus_and_what_is_half_typed(show):
    view = show(OuterProduct())
    box = view.root.get_by_label("g, row 1, column 1")
    box.focus()
    view.page.keyboard.type("-1/4")
    assert (box.input_value(), view.settings()["g"][0][0]) == ("-1/4", -0.25)
    box.blur()
    assert box.input_value() == "−0.25"
    box.focus()
    view.page.keyboard.type("500")
    box.blur()
    assert (box.input_value(), view.settings()["g"][0][0]) == ("−0.25", -0.25)


def test_a_change_from_python_redraws(show):
    view = show(OuterProduct())
    view.set(eta=1)
    assert "−2.4" in view.root.get_by_role("status").text_content()
    assert view.root.get_by_role("slider").input_value() == "1"


def test_a_link_sets_a_preset(show):
    view = show(OuterProduct())
    link = '<a href="#OuterProduct.repeated-token">twice</a>'
    view.page.evaluate("link => document.body.insertAdjacentHTML('afterbegin', link)", link)
    view.page.get_by_role("link").click()
    assert view.settings()["tokens"] == ["cats", "like", "cats"]


def test_a_narrower_window_redraws(show):
    view = show(OuterProduct())
    view.page.set_viewport_size({"width": 375, "height": 900})
    view.page.locator("[data-narrow]").wait_for()
    assert view.faults() == []


def test_the_fault_finder_finds_faults(show):
    view = show(OuterProduct(), 375)
    for inside, html, fault in [
        (".ur-say", "NaN", "holds"),
        (".ur-say", "<b>–</b>", "holds"),
        (".ur-say", "<img>", "text became"),
        (".ur-say", '<p style="font-size: 9px">a</p>', "too small"),
        (".ur-say", '<p style="width: 2000px">a</p>', "sticks out"),
        (".ur-say", '<b title="b">a</b>', "hover"),
        (".ur-say", '<button style="width: 9px; padding: 0"></button>', "hard to hit"),
        (".ur-say", '<input type="text" style="font-size: 15px">', "zoom"),
        (".ur-say", '<div class="ur-figure"><svg width="9"></svg></div>', "blank"),
        ("svg", '<text y="12">a</text><text x="3" y="15">b</text>', "overlaps"),
        ("svg", '<text y="2">a</text>', "leaves its figure"),
    ]:
        holder = view.root.locator(inside).first
        before = holder.inner_html()
        holder.evaluate("(holder, html) => { holder.innerHTML += html }", html)
        (found,) = view.faults()
        assert fault in found
        holder.evaluate("(holder, html) => { holder.innerHTML = html }", before)


def test_a_log_slider_reaches_both_ends_and_every_key_moves_it(show):
    view = show(JacobianDecay())
    for keys, steps in [(["Home"], 2), (["ArrowRight"] * 2, 4), (["End"], 512)]:
        for key in keys:
            view.root.get_by_role("slider", name="Steps").press(key)
        assert view.settings()["steps"] == steps


def test_a_layer_reuses_only_the_steps_that_are_unchanged(show):
    view = show(GateTrace())
    for text in ["the cat", "she cat", "she hat"]:
        reused = view.compute(text=text)["steps"]
    assert reused == show(GateTrace(text="she hat")).compute()["steps"]


def test_every_shared_export_and_class_is_used():
    sources = {path: path.read_text(encoding="utf-8") for path in HERE.parents[1].rglob("*.js")}
    imported = {
        ((path.parent / file).resolve(), name.split()[0])
        for path, source in sources.items()
        for names, file in IMPORT.findall(source)
        for name in names.split(",")
        if name.strip()
    }
    shared = [path for path in sources if path.parent == HERE and path.name != "quiz.js"]
    exported = {(path.resolve(), name) for path in shared for name in EXPORT.findall(sources[path])}
    assert exported and exported - imported == set()
    typesetter = (HERE.parent / "typesetting").glob("*.py")
    code = "".join([*sources.values(), *(path.read_text("utf-8") for path in typesetter)])
    styles = "".join(path.read_text(encoding="utf-8") for path in STYLES[1:])
    assert set(re.findall(r"\.(ur-[\w-]+)", styles)) - set(re.findall(r"ur-[\w-]+", code)) == set()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"eta": float("nan")}, "eta must be a number from 0 to 1"),
        ({"g": [1, 2]}, "3×3 numbers"),
        ({"tokens": ["cows"]}, "'cats'"),
        ({"rate": 1}, "no setting 'rate'"),
        ({"preset": "twice"}, "repeated-token"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        OuterProduct(**settings)


def test_arrays_arrive_whole(show):
    values = np.random.default_rng(0).normal(size=(2, 3, 4)) * np.logspace(-7, 3, 4)
    arrays = {name: values.astype(name) for name in ("float16", "float32", "float64")}
    integers = {"uint8": np.array([0, 255]), "int16": np.array([-1]), "int32": np.array([70000])}
    widget = OuterProduct()
    packed = {name: pack(array, name) for name, array in (arrays | integers).items()}
    widget.table = widget.table | packed
    table = show(widget).state()["table"]
    for name, array in (arrays | integers).items():
        assert (packed[name]["dtype"], table[name]) == (name, array.tolist())


def test_numbers_print_as_in_a_book(show):
    view = show(OuterProduct())
    for function, value, text in [
        ("fixed", -0.001, "0.00"),
        ("short", -0.4, "−0.4"),
        ("short", 100, "100"),
        ("number", 3325.26, "3325"),
        ("number", -3.5e-15, "−3.5×10⁻¹⁵"),
        ("number", 9.9999e-9, "10⁻⁸"),
        ("number", None, "–"),
        ("fromLog10", -399.69897, "2×10⁻⁴⁰⁰"),
    ]:
        assert view.call("widgets/format.js", function, value) == text


def test_linear_algebra_matches_numpy(show):
    view = show(OuterProduct())
    rng = np.random.default_rng(0)
    A, B, v = rng.normal(size=(2, 3)), rng.normal(size=(3, 4)), rng.normal(size=3)
    for function, arguments, right in [
        ("matmul", (A, B), A @ B),
        ("matvec", (A, v), A @ v),
        ("vecmat", (v, B), v @ B),
    ]:
        result = view.call("widgets/numeric.js", function, *(a.tolist() for a in arguments))
        np.testing.assert_allclose(result, right)
