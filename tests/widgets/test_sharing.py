"""Each widget's address, its Python call and its saved pictures."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tools.widget_preview import Preview, widget_names
from unrolled import widgets
from unrolled.widgets import Checker, Gates, OuterProduct, Quiz, Softmax, Window

SHAREABLE = [name for name in widget_names() if getattr(widgets, name).shareable]
AWKWARD = '<b>&;=,+%# "é猫🐈\\.'
BAD = ["NaN", "1e999", "-1e9", "null", "__proto__", "<img src=x>", "0x1", "1,", "0," * 40 + "0", ""]
NEVER_TEXT = ["%", "%E0%A4%A", "9" * 50_000]
SVG = "{http://www.w3.org/2000/svg}"
# A page with no origin, like one on plain http, has no navigator.clipboard. This is the other way.
COPIED = "addEventListener('copy', ({ target }) => { window.copied = target.value })"


def unusual(rng, limits, like):
    """A value that a trait allows, and that is not `like`."""
    if "min" in limits:
        value = rng.uniform(limits["min"], limits["max"], np.shape(like))
        other = value.round().astype(int).tolist() if limits["whole"] else value.tolist()
    elif "shortest" in limits:
        picks = rng.integers(len(limits["options"]), size=limits["longest"])
        other = [limits["options"][i] for i in picks]
    elif "options" in limits:
        other = limits["options"][rng.integers(len(limits["options"]))]
    else:
        other = AWKWARD[-limits["longest"] :] if "longest" in limits else not like
    return other if other != like else unusual(rng, limits, like)


def copy(view, label):
    view.page.evaluate(COPIED)
    button = view.root.get_by_role("button", name=label)
    button.press("Enter")
    expect(view.root.locator(".ur-note[aria-live]")).to_contain_text("is copied")
    expect(button).to_be_focused()
    return view.page.evaluate("copied")


def save(view, kind):
    with view.page.expect_download() as download:
        view.root.get_by_role("button", name=f"Save as {kind}").press("Enter")
    assert download.value.suggested_filename == f"{type(view.widget).__name__}.{kind.lower()}"
    return download.value.path().read_bytes()


def go(view, fragment):
    """Put a new fragment in the address bar, and give the settings that it leads to."""
    view.page.evaluate(
        """fragment => new Promise((done) => {
          addEventListener("hashchange", done, { once: true });
          location.hash = fragment;
        })""",
        fragment,
    )
    return view.settings()


@pytest.fixture(scope="module", params=SHAREABLE)
def shared(request, browser):
    view = Preview(browser, getattr(widgets, request.param)(), fragment="")
    yield view
    view.page.close()
    assert view.errors == []


@pytest.fixture
def view(shared):
    shared.page.evaluate("preview.reset()")
    return shared


def test_a_link_and_a_call_give_the_same_state_afresh(view, show):
    cls, spec, rng = type(view.widget), view.widget._spec, np.random.default_rng(0)
    state = {key: unusual(rng, spec["limits"][key], like) for key, like in spec["opening"].items()}
    view.set(**state)
    link = copy(view, "Copy link")
    assert re.fullmatch(r"about:blank#[\w.;=,%+*-]*\w", link)
    fresh = show(cls(), fragment=link.removeprefix("about:blank"))
    assert fresh.settings() == state
    assert fresh.root.locator(".ur-say").all_inner_texts() == (
        view.root.locator(".ur-say").all_inner_texts()
    )
    call = view.call("widgets/settings.js", "writeCall", spec, state)
    assert eval(call, {cls.__name__: cls})._spec["opening"] == state


def test_a_preset_has_its_name_for_an_address(view):
    spec = view.widget._spec
    for preset in spec["presets"]:
        assert go(view, f"{spec['name']}.{preset['name']}") == preset["settings"]
        name = f".{preset['name']}" * (preset["settings"] != spec["opening"])
        assert copy(view, "Copy link") == f"about:blank#{spec['name']}{name}"


def test_a_bad_value_falls_back(view):
    spec = view.widget._spec
    texts = [key for key, limits in spec["limits"].items() if limits.keys() == {"longest"}]
    for bad in BAD + NEVER_TEXT:
        keys = [key for key in spec["limits"] if bad in NEVER_TEXT or key not in texts]
        pairs = "".join(f";{key}={bad}" for key in [*keys, "__proto__", "constructor", "absent"])
        assert go(view, f"{spec['name']}.__proto__{pairs}") == spec["opening"], bad[:20]
    for key, limits in spec["limits"].items():
        size = np.size(spec["opening"][key])
        beyond = ["x" * (limits["longest"] + 1)] if key in texts else []
        if "min" in limits:
            numbers = [limits["min"] - 1, limits["max"] + 1]
            numbers += [limits["min"] + 0.5] * limits["whole"]
            beyond = [",".join([str(number)] * size) for number in numbers]
            beyond.append(",".join([str(limits["max"])] * (size + 1)))
        elif "shortest" in limits:
            beyond = [",".join([str(limits["options"][0])] * (limits["longest"] + 1))]
        for bad in beyond:
            assert go(view, f"{spec['name']};{key}={bad}") == spec["opening"], (key, bad)


def test_its_picture_stands_alone(view):
    source = save(view, "SVG")
    svg = ElementTree.fromstring(source)
    assert not re.search(rb"foreignObject|var\(|currentcolor|color\(| class=| style=|NaN", source)
    written = "".join("".join(text.itertext()) for text in svg.iter(f"{SVG}text"))
    shown = view.root.locator(".ur-say, .ur-readout, text, td").all_text_contents()
    shown += view.root.locator("[type=text], select").evaluate_all("a => a.map(it => it.value)")
    for text in shown:
        assert re.sub(r"\s", "", text) in re.sub(r"\s", "", written)
    assert "Reset" not in written.replace("Reset gate", "")
    png = Image.open(io.BytesIO(save(view, "PNG")))
    assert png.size == (2 * int(svg.get("width")), 2 * int(svg.get("height")))
    pixels = np.asarray(png.convert("RGBA"))
    assert (pixels[..., 3] == 255).all() and (pixels[0, 0] == 255).all()
    assert 0.01 < (pixels[..., :3] < 200).any(axis=-1).mean() < 0.5
    assert view.faults() == []


def test_a_dark_picture_keeps_typed_text_as_text(show):
    view = show(Window(text="<b>&amp; \x01 猫"), 320, dark=True)
    svg = ElementTree.fromstring(save(view, "SVG"))
    assert "<b>&amp;" in [text.text for text in svg.iter(f"{SVG}text")]
    assert svg.find(f"{SVG}rect").get("fill") == "#121212"
    assert view.faults() == []


def test_one_bad_value_spoils_no_other(show):
    view = show(Gates(), fragment="#Absent;f=0.1&Gates;f=2;i=0.5;cell=%")
    assert view.settings() == view.widget._spec["opening"] | {"i": 0.5}


def test_a_drag_writes_the_address_a_few_times_and_adds_no_history(show):
    view = show(OuterProduct(), fragment="")
    length, writes = view.page.evaluate(
        """() => {
          const [slider, before] = [document.querySelector("[type=range]"), history.length];
          let writes = 0;
          history.replaceState = (...all) => {
            writes++;
            History.prototype.replaceState.apply(history, all);
          };
          for (let i = 0; i <= 200; i++) {
            slider.value = i / 200;
            slider.dispatchEvent(new Event("input"));
          }
          return [history.length - before, writes];
        }"""
    )
    assert (length, writes) == (0, 1)
    view.page.wait_for_function("location.hash === '#OuterProduct;eta=1'")
    view.root.get_by_role("button", name="Reset").click()
    view.page.wait_for_function("location.href === 'about:blank'")


def test_a_notebook_keeps_its_address_and_offers_python(show):
    view = show(OuterProduct(eta=0.5))
    link = '<a href="#OuterProduct.repeated-token">twice</a><div style="height: 3000px"></div>'
    view.page.evaluate("link => document.body.insertAdjacentHTML('afterbegin', link)", link)
    assert copy(view, "Copy Python") == "OuterProduct(eta=0.5)"
    view.page.get_by_role("link").click()
    expect(view.root).to_be_focused()
    assert copy(view, "Copy Python") == 'OuterProduct(preset="repeated-token")'
    view.root.get_by_role("button", name="Back to the text").click()
    expect(view.page.get_by_role("link")).to_be_in_viewport()
    expect(view.page.get_by_role("link")).to_be_focused()
    assert view.page.evaluate("[location.href, history.state]") == ["about:blank", None]


def test_a_link_that_cannot_be_copied_is_shown(show):
    view = show(Softmax(), 320, fragment="#Softmax;temperature=2")
    view.page.evaluate("() => { document.execCommand = () => false }")
    view.root.get_by_role("button", name="Copy link").tap()
    expect(view.root.locator(".ur-note[aria-live]")).to_have_text(f"Copy this: {view.page.url}")
    assert [fault for fault in view.faults() if "button" in fault or "Copy" in fault] == []


@pytest.mark.parametrize("cls", [Quiz, Checker])
def test_answers_stay_out_of_the_address(show, cls):
    view = show(cls(), fragment="")
    view.root.locator("input, textarea").first.fill("1")
    assert view.root.locator(".ur-actions button").all_text_contents() == ["Reset"]
    assert view.page.evaluate("[location.href, history.state]") == ["about:blank", None]
