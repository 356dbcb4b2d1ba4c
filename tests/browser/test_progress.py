"""A reader's progress, in two editions of a small book that share one browser's storage."""

import json
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tools import chromium, inspection
from tools.preview import make_book
from unrolled.chapters.review.missed import Missed
from unrolled.widgets import Number
from unrolled.widgets.quiz import load_questions

SAMPLE = Path(__file__).with_name("progress-format-1.json").read_text(encoding="utf-8")
PREFIX, LABEL = "unrolled-progress:", "ex-bptt-negative-weight"
HEAD = "---\nkernelspec: {name: python3, display_name: Python 3}\n"
HEAD += "jupytext: {text_representation: {extension: .md, format_name: myst}}\n---\n"
BPTT = load_questions("bptt")
AT, NUMBER = next((i, it) for i, it in enumerate(BPTT) if isinstance(it, Number))
OWN = {
    "gate": 'Choice("Which is a gate?", right="forget", because=".", wrong=[("tanh", ".")])',
    "more options": """Choice("Which is a gate?", right="forget", because=".",
        wrong=[(name, ".") for name in ("tanh", "loss", "bias", "logit")])""",
    "product": 'Number("What is 6 times 7?", right=42, because=".", hint=".")',
    "sum": 'Number("What is 1 + 1?", right=2, because=".", hint=".")',
    "misprint": 'Number("What is 2 + 2?", right=5, because=".", hint=".")',
    "mended": 'Number("What is 2 + 2?", right=4, because=".", hint=".")',
}


def cell(code):
    imports = "from unrolled.widgets import Answer, Choice, Number, Quiz"
    return f"\n```{{code-cell}} ipython3\n:tags: [remove-input]\n\n{imports}\n{code}\n```\n"


def own_chapter(*names):
    return f"{HEAD}# Gates\n" + cell(f"Quiz([{', '.join(OWN[name] for name in names)}])")


@pytest.fixture(scope="module")
def editions(repository, run_build, tmp_path_factory):
    """The two sites, and the pages that ran again for the second."""
    folder = tmp_path_factory.mktemp("progress")
    exercises = "".join(
        f"\n:::{{exercise}}\n:label: {label}\nTry.\n:::\n" for label in ("ex-essay", LABEL)
    )
    review = (repository / "book/review.md").read_text(encoding="utf-8")
    chapters = {
        "07-bptt": f"{HEAD}# Backpropagation through time\n{exercises}"
        + cell(f'Answer("{LABEL}")')
        + cell('Quiz("bptt")'),
        "08-gates": own_chapter("gate", "product", "misprint"),
        "glossary": "# Glossary\n",  # Sphinx reads in parallel from six pages on
        "review": f"{HEAD}# Review\n\n{review[review.index('## What you got wrong') :]}",
    }

    def build(name):
        make_book(folder, repository, chapters)
        result = run_build(folder)
        assert result.returncode == 0, result.stderr
        shutil.copytree(folder / "_build/html", folder / "_build" / name)
        return {
            it.stem: it.stat().st_mtime for it in folder.glob("_build/.doctrees/book/*.doctree")
        }

    first = build("first")
    chapters["08-gates"] = own_chapter("sum", "mended", "product", "more options")
    again = [name for name, time in build("second").items() if time != first[name]]
    return folder / "_build", again


@pytest.fixture
def visit(browser, editions):
    """Open a page in a new tab of one browser, whose storage starts empty."""
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:

        def visit(name, edition="first", script=""):
            page = context.new_page()
            errors.append(chromium.watch(page))
            page.add_init_script(script)
            page.goto((editions[0] / edition / "book" / f"{name}.html").as_uri())
            expect(page.locator(".widget-fallback")).to_have_count(0)
            return page

        yield visit
    assert [error for tab in errors for error in tab] == []


def question(page, index):
    return page.locator(".ur-question").nth(index)


def enter(item, text):
    item.locator("input").fill(str(text))
    item.locator("input").press("Enter")


def press(where, name):
    where.get_by_role("button", name=name).last.click()  # the sidebar has an Export too


def tally(page, title):
    return page.locator("nav.bd-links a", has_text=title).locator(".visually-hidden")


def storage(page):
    return page.evaluate("JSON.stringify(Object.entries(localStorage).sort())")


def upload(page, content):
    """Import a file, and give what the page says of it."""
    press(page, "Clear")  # so that the last sentence is gone
    press(page, "Keep it")
    data = content if isinstance(content, bytes) else content.encode()
    with page.expect_file_chooser() as chooser:
        press(page, "Import")
    chooser.value.set_files({"name": "a.json", "mimeType": "application/json", "buffer": data})
    status = page.locator(".ur-missed-saved [role=status]")
    expect(status).not_to_be_empty()
    return status.text_content()


def export(page):
    with page.expect_download() as download:
        press(page, "Export")
    return download.value.path().read_text(encoding="utf-8")


def entry(text, verdict, box="answer"):
    return {"version": 1, "drafts": {box: text}, "verdicts": {box: verdict}, "verdict": verdict}


def file_of(entries):
    return json.dumps({"format": "unrolled-progress", "version": 1, "entries": entries})


def test_a_changed_chapter_runs_alone(editions):
    assert editions[1] == ["08-gates"]


def test_answers_outlast_a_reload_another_tab_and_a_later_edition(visit):
    page, other = visit("08-gates"), visit("08-gates")
    expect(page.locator(".progress-tally")).to_have_count(0)
    press(question(page, 0), "forget")
    expect(tally(page, "Gates")).to_have_text(", 1 of 3 right")
    letter = page.locator("[aria-pressed=true] .ur-letter").text_content()
    question(other, 1).locator("input").fill("4")
    enter(question(other, 2), 5)
    expect(tally(page, "Gates")).to_have_text(", 2 of 3 right")
    page.reload()
    expect(page.locator(".ur-score")).to_have_text("2 of 3 right")
    expect(question(page, 1).locator("input")).to_have_value("4")
    expect(question(page, 1).get_by_role("status")).to_be_empty()

    later = visit("08-gates", "second")
    expect(later.locator(".ur-options [aria-pressed=true]")).to_contain_text("forget")
    assert later.locator("[aria-pressed=true] .ur-letter").text_content() != letter
    expect(question(later, 1)).to_have_attribute("data-verdict", "wrong")
    expect(tally(later, "Gates")).to_have_text(", 1 of 4 right")
    press(later, "Reset")
    later.reload()
    expect(later.locator(".ur-score")).to_have_text("0 of 4 right")
    expect(question(later, 2).locator("input")).to_have_value("")
    expect(tally(later, "Gates")).to_have_text(", 1 of 4 right")


def test_the_review_offers_again_what_was_got_wrong(visit):
    chapter, review = visit("07-bptt"), visit("review")
    expect(review.get_by_text("There is nothing to try again.")).to_be_visible()
    enter(question(chapter, AT), 12345)
    enter(question(chapter, AT), NUMBER.right)
    box = chapter.locator("[data-widget=Answer] input").first
    box.fill("7")
    box.press("Enter")
    expect(tally(review, "Backprop")).to_have_text(f", 1 of {len(BPTT) + 1} right")
    expect(review.locator(".ur-question")).to_have_count(1)
    expect(question(review, 0).locator("input")).to_have_value("")
    expect(review.get_by_role("link", name="Exercise 7.2")).to_be_visible()
    review.set_viewport_size({"width": 375, "height": 800})
    assert inspection.faults(review) == []
    found = Axe().run(review, context="article", options={"preload": False}).response["violations"]
    assert [it["id"] for it in found if it["impact"] in ("serious", "critical")] == []

    for tries, left in [((12345, NUMBER.right), 1), ((NUMBER.right,), 0)]:
        for text in tries:
            enter(question(review, 0), text)
        expect(question(review, 0)).to_have_attribute("data-verdict", "right")
        review.reload()
        expect(review.get_by_role("button", name="Clear")).to_be_visible()
        expect(review.locator(".ur-question")).to_have_count(left)
    review.get_by_role("link", name="Exercise 7.2").click()
    expect(review.locator(".exercise:target")).to_be_in_viewport()
    expect(review.locator("[data-widget=Answer] input").first).to_have_value("7")


def test_format_1_opens_however_it_was_saved_and_clear_asks_first(visit):
    page = visit("review")
    page.evaluate("localStorage.setItem('another-site', 'kept')")
    empty = storage(page)
    for text in (SAMPLE, "\ufeff" + SAMPLE.replace("\n", "\r\n")):
        for _ in range(2):
            assert upload(page, text) == "Imported 4 answers."
        assert json.loads(export(page)) == json.loads(SAMPLE)
        expect(tally(page, "Gates")).to_have_text(", 2 of 3 right")
        press(page, "Clear")
        assert storage(page) != empty
        press(page, "Delete it all")
        assert storage(page) == empty
        expect(page.locator(".progress-tally")).to_have_count(0)


def test_an_import_loses_nothing_and_stays_text(visit):
    page, markup = visit("review"), "<img src=x onerror=alert(1)>"
    ours = {"a": entry("1", "right"), "b": entry("1", "wrong"), "c": entry("1", "", "x")}
    theirs = {"a": entry(markup, "wrong"), "b": entry("2", "right"), "c": entry("2", "", "y")}
    theirs["__proto__"] = entry("2", "right", "__proto__") | {"unknown": [1]}
    upload(page, file_of(ours))
    upload(page, file_of(theirs))
    assert json.loads(export(page))["entries"] == {
        "a": ours["a"] | {"others": {"answer": [markup]}},
        "b": theirs["b"] | {"others": {"answer": ["1"]}},
        "c": ours["c"] | {"drafts": {"x": "1", "y": "2"}, "verdicts": {"x": "", "y": ""}},
        "__proto__": theirs["__proto__"],
    }
    page.get_by_text("Your earlier work (2)").click()
    expect(page.get_by_text(markup)).to_be_visible()


def test_a_bad_file_is_refused_in_a_sentence_and_changes_nothing(visit):
    page, good = visit("review"), entry("1", "right")
    upload(page, SAMPLE)
    before = storage(page)
    for content, cause in [
        (b"", "damaged"),
        (b"\x89PNG\xff", "not a progress file"),
        (SAMPLE[:-20], "damaged"),
        ("null", "not a progress file"),
        ('{"cells": [], "version": 1}', "not a progress file"),
        (SAMPLE.replace('"version": 1', '"version": 2'), "newer edition"),
        (file_of([good]), "damaged"),
        (file_of({"a": good, "b": entry(["img", {}], "right")}), "damaged"),
        (SAMPLE + " " * 16_000_000, "too large"),
        (file_of({"a": good, LABEL: good, "b": entry("x" * 6_000_000, "")}), "full"),
    ]:
        said = upload(page, content)
        assert cause in said and said.endswith(", so nothing was changed.")
        assert storage(page) == before


@pytest.mark.parametrize(
    "text", ['{"version": 1, "dra', json.dumps(entry("1", "") | {"version": 2})]
)
def test_stored_work_that_cannot_be_read_is_left_alone(visit, text):
    review = visit("review")
    key = list(json.loads(SAMPLE)["entries"])[-1]
    review.evaluate("item => localStorage.setItem(...item)", [PREFIX + key, text])
    before, page = storage(review), visit("08-gates")
    page.wait_for_function("name => name in localStorage", arg=PREFIX + key)  # tabs may lag
    enter(question(page, 1), 42)
    expect(page.locator(".ur-score")).to_have_text("1 of 3 right")
    expect(page.locator(".progress-notice")).to_contain_text("left as it is")
    assert "cannot read" in upload(review, SAMPLE)
    expect(review.get_by_text("1 more, damaged or from a newer edition")).to_be_visible()
    export(review)
    expect(review.get_by_text("It leaves out 1 answer")).to_be_visible()
    assert storage(page) == before


def test_a_quiz_and_the_review_keep_what_reset_and_a_second_try_replace(visit):
    page, review = visit("07-bptt"), visit("review")
    item, again = question(page, AT), question(review, 0)
    enter(item, 12345)
    item.locator("input").fill("3/")
    press(page, "Reset")
    page.reload()
    expect(item.locator("input")).to_have_value("")
    item.get_by_text("Your earlier work (1)").click()
    press(item, "Put back")
    expect(item.locator("input")).to_have_value("3/")

    again.locator("input").fill("6*")
    review.reload()
    expect(again.locator("input")).to_have_value("6*")
    enter(item, 4000)
    enter(again, 5000)
    expect(item.locator("input")).to_have_value("5000")
    expect(item.locator(".ur-earlier .ur-token")).to_have_text(["4000", "3/"])


def test_the_first_answer_asks_to_be_kept_and_a_chapter_exports_and_imports(visit):
    spy = "window.asked = 0; navigator.storage.persist = async () => ++window.asked"
    page = visit("08-gates", script=spy)
    assert page.evaluate("asked") == 0
    question(page, 1).locator("input").press_sequentially("41")
    assert page.evaluate("asked") == 1
    (kept,) = json.loads(export(page))["entries"].values()
    assert (kept["drafts"], "others" in kept) == ({"answer": "41"}, False)
    expect(page.get_by_text("Exported as unrolled-progress.json.", exact=True)).to_be_visible()
    with page.expect_file_chooser() as chooser:
        press(page, "Import")
    chooser.value.set_files(Path(__file__).with_name("progress-format-1.json"))
    expect(question(page, 1).locator("input")).to_have_value("42")
    expect(question(page, 1).locator(".ur-earlier .ur-token")).to_have_text(["41"])


BLOCK = """for (const name of ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, {
        get() { throw new DOMException("Access is denied", "SecurityError"); } })"""
FILL = """for (let size = 2 ** 23, n = 0; size >= 1; size /= 2) {
    try { localStorage.setItem(n++, "x".repeat(size)); } catch {} }"""


@pytest.mark.parametrize("fault", [BLOCK, FILL], ids=["blocked", "full"])
def test_without_storage_the_page_works_and_says_so_once(visit, fault):
    page = visit("08-gates", script=fault)
    expect(page.locator("html")).to_have_attribute("data-theme", "light")  # the theme's script ran
    press(question(page, 0), "forget")
    notice = page.locator(".progress-notice")
    expect(notice).to_be_in_viewport(ratio=1)
    expect(notice).to_contain_text("blocked or full")
    press(notice, "Close")
    enter(question(page, 1), 42)
    expect(page.locator(".ur-score")).to_have_text("2 of 3 right")
    expect(tally(page, "Gates")).to_have_text(", 2 of 3 right")
    expect(notice).to_have_count(0)


def test_away_from_the_site_the_panel_says_where_progress_is_kept(show):
    assert show(Missed()).root.text_content().startswith("Progress is kept on the book's site")


def test_the_review_page_is_small(site):
    assert (site / "book/review.html").stat().st_size < 1.5e6
