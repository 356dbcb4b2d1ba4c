"""What every exported widget must do. A new widget gets these tests by being exported."""

from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe

from tools.widget_preview import Preview, widget_names
from unrolled import widgets
from unrolled.widgets.traits import Text

DRIVE = Path(__file__).with_name("drive.js")
WIDTHS = {"wide": 780, "phone": 320}  # what fits the narrowest phone fits the others
SCREEN = 600  # what the site's header leaves of a phone that is 667 pixels high
HTML = "<img src=x onerror=alert(1)>"
# Reset puts back everything but the list of what it has set aside.
WITHOUT_EARLIER_WORK = """root => {
  const copy = root.cloneNode(true);
  for (const list of copy.querySelectorAll(".ur-earlier")) list.remove();
  return copy.textContent;
}"""
NONSENSE = ["", " ", "-", "1/0", "1e999", "-9", "0", "constructor", "é 猫 🐈", "W" * 300, HTML]
NONSENSE += ["<script>", "a " * 150, "i" * 300]
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
WITH_TEXT = [widgets.Alignment, widgets.Beam, widgets.GateTrace, widgets.Neighbours, widgets.Window]
WITH_SUMS = {"BPTT", "Gates", "JacobianDecay", "Memory", "OuterProduct", "Softmax", "Unroll"}


@pytest.fixture(scope="module", params=widget_names())
def cls(request):
    return getattr(widgets, request.param)


@pytest.fixture(scope="module")
def pages(browser, cls):
    """Opening a page is the slow part, so a widget's tests share one of each width."""
    views = {size: Preview(browser, cls(), width) for size, width in WIDTHS.items()}
    yield views
    for view in views.values():
        view.page.close()


def reset(view):
    view.page.evaluate("preview.reset()")
    return view


@pytest.fixture(params=WIDTHS)
def view(request, pages):
    yield reset(pages[request.param])
    assert pages[request.param].errors == []


@pytest.fixture
def wide(pages):
    yield reset(pages["wide"])
    assert pages["wide"].errors == []


@pytest.fixture
def phone(pages):
    yield reset(pages["phone"])
    assert pages["phone"].errors == []


def test_it_describes_itself_without_javascript(cls):
    data, _ = cls()._repr_mimebundle_()
    assert data["text/plain"] == cls.description
    assert cls.description.endswith(".")


def test_every_preset_draws_and_reset_returns(cls, view):
    assert view.root.get_attribute("data-widget") == cls.__name__
    assert view.faults() == []
    opening = view.settings(), view.root.text_content()
    for name, preset in cls.presets.items():
        view.root.locator(f"[data-preset='{name}']").dispatch_event("click")
        changes = {key: np.asarray(value).tolist() for key, value in preset.settings.items()}
        assert view.settings() == opening[0] | changes
        assert view.faults() == [], name
    assert (reset(view).settings(), view.root.text_content()) == opening


def test_every_control_survives_its_extremes_and_nonsense(cls, phone):
    opening = phone.settings(), phone.root.evaluate(WITHOUT_EARLIER_WORK)
    result = phone.call(DRIVE, "useEveryControl", NONSENSE)
    assert result["faults"] == []
    for name, limits in phone.widget._spec["limits"].items():
        values = [settings[name] for settings in result["sent"]]
        for value in values:
            getattr(cls, name).validate(phone.widget, value)  # Python takes what the page sends
        assert any(value != values[0] for value in values), f"no control changes {name}"
        if "options" in limits and "longest" not in limits:
            assert set(values) == set(limits["options"]), name
        if "min" in limits and not limits["whole"]:  # a count may stop at the length of a text
            assert (np.min(values), np.max(values)) == (limits["min"], limits["max"]), name
    assert (reset(phone).settings(), phone.root.evaluate(WITHOUT_EARLIER_WORK)) == opening


def awkward(rng, limits, like):
    """A value that a trait allows, usually at one of its ends."""

    def pick(options):
        return options[rng.integers(len(options))]

    if "min" in limits:
        low, high, shape = limits["min"], limits["max"], np.shape(like)
        inside = rng.uniform(low, high, shape)
        mixed = rng.choice([low, high], shape)
        value = pick([low, high, mixed, np.clip(0, low, high), inside]) + np.zeros(shape)
        return value.astype(int if limits["whole"] else float).tolist()
    if "shortest" in limits:
        length = pick([limits["shortest"], limits["longest"]])
        return [pick(limits["options"]) for _ in range(length)]
    if "options" in limits:
        return pick(limits["options"])
    if "longest" in limits:
        texts = [text[: limits["longest"]] for text in NONSENSE]
        return pick([like, *texts]) if isinstance(like, str) else [pick(texts) for _ in range(5)]
    return pick([False, True])


def test_extremes_survive_each_other(view):
    rng, opening, limits = np.random.default_rng(0), view.settings(), view.widget._spec["limits"]
    states = [{key: awkward(rng, limits[key], opening[key]) for key in limits} for _ in range(30)]
    assert view.call(DRIVE, "visit", states) == []


def test_each_control_shares_a_phones_screen_with_what_it_changes(cls, phone):
    phone.page.set_viewport_size({"width": 375, "height": 667})
    phone.page.evaluate(NEXT_FRAME)
    far = phone.call(DRIVE, "farFromResults", SCREEN)
    phone.page.set_viewport_size({"width": WIDTHS["phone"], "height": 900})
    phone.page.evaluate(NEXT_FRAME)
    assert far == []


def ordinary(rng, limits, like):
    """Any value that a trait allows. A number has from one to three decimals."""
    if "min" not in limits:
        return like if isinstance(like, str) and "longest" in limits else awkward(rng, limits, like)
    value = rng.uniform(limits["min"], limits["max"], np.shape(like))
    if limits["whole"]:
        return value.round().astype(int).tolist()
    small = rng.choice([1, 1, 0.01])
    return np.clip((small * value).round(rng.integers(1, 4)), limits["min"], limits["max"]).tolist()


def test_every_sum_that_is_written_out_can_be_checked_by_hand(cls, wide):
    rng, opening, limits = np.random.default_rng(0), wide.settings(), wide.widget._spec["limits"]
    states = [preset["settings"] for preset in wide.widget._spec["presets"]]
    if cls.__name__ in WITH_SUMS:
        states += [{k: ordinary(rng, limits[k], opening[k]) for k in limits} for _ in range(80)]
    sums = wide.call(DRIVE, "sumsIn", states)
    assert [written for written, agrees in sums if not agrees] == []
    assert len(sums) > 15 if cls.__name__ in WITH_SUMS else sums == []


@pytest.mark.parametrize("kind", WITH_TEXT)
def test_no_preset_loses_what_the_reader_typed_and_a_full_box_says_so(kind, show):
    phone = show(kind(), WIDTHS["phone"])
    (name,), control = phone.widget._spec["texts"], phone.root.locator(".ur-text")
    box = control.locator("input")
    assert control.get_attribute("data-trait") == name and kind.presets
    for key, preset in kind.presets.items():
        box.fill("my own")
        pill = phone.root.locator(f"[data-preset='{key}']")
        pill.dispatch_event("click")
        assert box.input_value() == preset.settings.get(name, "my own")
        assert pill.get_attribute("aria-pressed") == "true"
        assert phone.faults() == []
    for pill in phone.root.locator("[data-preset]").all():
        pill.dispatch_event("click")
    phone.root.get_by_role("button", name="Back to your text").dispatch_event("click")
    assert phone.settings()[name] == "my own"
    assert "This box is full" not in phone.root.text_content()
    phone.page.keyboard.insert_text("x" * 300)
    assert f"it takes {len(box.input_value())} characters" in phone.root.text_content()


def test_every_widget_with_a_text_box_is_tested_for_it():
    kinds = [getattr(widgets, name) for name in widget_names()]
    typed = {k for k in kinds if any(isinstance(it, Text) for it in k.class_traits().values())}
    assert typed == {*WITH_TEXT, widgets.Checker}  # which has drafts, and its own tests


def test_axe_finds_nothing_serious(wide):
    for theme in ("dark", "light"):
        wide.page.evaluate("theme => { document.documentElement.dataset.theme = theme }", theme)
        violations = Axe().run(wide.page).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], theme
