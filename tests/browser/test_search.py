"""The search: its ranking, its dialog and page, and the marks on arrival."""

import re
import tomllib
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools import chromium

QUERIES = tomllib.loads(Path(__file__).with_name("search-queries.toml").read_text("utf-8"))
FIELD, STATUS, LINKS = "input[type=search]:visible", ".search-results [role=status]", "li a"
COUNTED = re.compile(r"^(\d+|No) result")
TYPE = """(query) => {
  const input = document.querySelector(".bd-search-container input");
  input.value = query;
  input.dispatchEvent(new Event("input"));
  return [...document.querySelectorAll("#search-results li")].map((item) => ({
    section: item.querySelector("a").href.replace(/.*\\/(.*)\\.html.*#/, "$1#"),
    text: item.textContent,
  }));
}"""
MARKS_IN_VIEW = """() => [...(CSS.highlights.get("search") ?? [])].filter((range) => {
  const { x, y, width, height } = range.getBoundingClientRect();
  const seen = document.elementFromPoint(x + width / 2, y + height / 2);
  return seen === range.startContainer.parentElement;
}).map(String)"""


def opened(browser, url, width=1280):
    with browser.new_page(viewport={"width": width, "height": 650}) as page:
        problems = chromium.watch(page)
        page.set_default_timeout(120_000)
        page.goto(url)
        expect(page.locator(STATUS)).to_contain_text("Type a word", timeout=120_000)
        yield page
    assert problems == []


@pytest.fixture(scope="module")
def page(browser, site):
    yield from opened(browser, (site / "search.html").as_uri())


@pytest.fixture(scope="module")
def bptt(site):
    return BeautifulSoup((site / "book/07-bptt.html").read_bytes(), "html.parser")


@pytest.fixture
def phone(browser, base):
    yield from opened(browser, f"{base}/search.html", width=320)


def find(page, query):
    return page.evaluate(TYPE, query)


def wait_for_mark(page, word):
    page.wait_for_function(f"(word) => ({MARKS_IN_VIEW})().includes(word)", arg=word)


def test_every_labelled_section_exists(site):
    labels = {it for group in QUERIES.values() for sections in group.values() for it in sections}
    gone = [
        label
        for label in sorted(labels)
        for name, anchor in [label.split("#")]
        if f'id="{anchor}"' not in (site / f"book/{name}.html").read_text("utf-8")
    ]
    assert not gone, f"Relabel these in search-queries.toml, as the book has them no more: {gone}"


@pytest.mark.parametrize("group", QUERIES)
def test_the_section_that_teaches_it_is_among_the_first_three(page, group):
    missed = {}
    for query, right in QUERIES[group].items():
        first = [it["section"] for it in find(page, query)[:3]]
        if not set(first) & set(right):
            missed[query] = first
    assert len(missed) <= len(QUERIES[group]) // 10, missed
    assert not missed.keys() & {"transpose", "softmax", "truncated", "softmax derivative"}


def test_each_question_of_the_front_page_finds_the_chapter_that_it_links_to(page, repository):
    front = (repository / "book/index.md").read_text("utf-8")
    questions = re.findall(r"^- (.+\?) \[Chapter \d+\]\((.+)\.md\)", front, re.MULTILINE)
    assert len(questions) >= 10
    for question, chapter in questions:
        assert chapter in [it["section"].split("#")[0] for it in find(page, question)[:3]], question


@pytest.mark.parametrize(
    ("query", "printed"),
    [
        ("7.18", "(7.18)"),
        ("(7.18)", "(7.18)"),
        ("eq. 7.1", "(7.1)"),
        ("where does equation 7.10 come from?", "(7.10)"),
        ("Fig 7.2", "Figure 7.2"),
        ("exercise 7.2", "Exercise 7.2"),
        ("chapter 7", "Backpropagation through time"),
    ],
)
def test_a_number_finds_the_thing_that_bears_it(page, bptt, query, printed):
    name, anchor = find(page, query)[0]["section"].split("#")
    assert name == "07-bptt"
    label = bptt.find(id=anchor).select_one("h1, a.number, .caption-number")
    assert label.text.strip("# ").endswith(printed)


def test_a_bare_number_lists_every_kind_and_a_wrong_one_is_named(page):
    kinds = [it["text"].split()[0] for it in find(page, "8.1")]
    assert kinds == ["Equation", "Figure", "Table", "Exercise"]
    assert find(page, "equation 7.999") == []
    expect(page.locator(STATUS)).to_contain_text("The book does not have “equation 7.999”.")
    assert not find(page, "a forget gate of 1.2")[0]["text"].startswith("Equation")


def test_an_equation_in_a_solution_is_found_but_not_quoted(page, bptt):
    equation = bptt.select_one(".solution .ur-equation")
    (found,) = find(page, f"equation {equation.select_one('a.number').text}")
    assert found["section"] == f"07-bptt#{equation['id']}"
    assert page.locator("#search-results math").count() == 0


@pytest.mark.parametrize("width", [375, 1280])
def test_the_dialog_shows_the_first_letter_and_gives_more_by_the_keyboard(browser, site, width):
    with browser.new_page(viewport={"width": width, "height": 650}) as page:
        page.goto((site / "book/bibliography.html").as_uri())
        page.keyboard.press("Control+k")
        page.keyboard.type("gradient")
        dialog = page.locator("dialog[open]")
        expect(dialog.locator(LINKS)).to_have_count(12, timeout=120_000)
        icon = dialog.locator(".fa-magnifying-glass").bounding_box()
        assert icon["x"] + icon["width"] <= dialog.locator("input").bounding_box()["x"]
        dialog.get_by_role("button", name="More results").press("Enter")
        expect(dialog.locator(LINKS).nth(12)).to_be_focused()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sofmtax", "softmax"),
        ("soft max", "softmax"),
        ("perplexi", "perplexity"),
        ("onehot", "one-hot"),
        ("δ", "delta"),
        (r"\delta_{t}", "delta_t"),
        ("Wh", "W_h"),
        ("regularize", "regularise"),
    ],
)
def test_another_spelling_finds_the_same(page, typed, meant):
    assert find(page, typed)[0]["section"] == find(page, meant)[0]["section"]


def test_excerpts_hold_typeset_maths_and_no_latex(page):
    for query in ("delta", "tanh", "W_h"):
        assert not [it for it in find(page, query) if re.search(r"\\[a-zA-Z(]|\$|_\{", it["text"])]
        assert page.locator("#search-results mark math").count()


def test_an_excerpt_shows_the_rarest_word_of_a_question(page):
    first = find(page, "Where does the transpose in a gradient come from?")[0]
    assert first["section"] == "02-outer-product-gradient#every-entry-at-once"
    assert "transpose" in first["text"]


def test_an_excerpt_gives_no_solution_away(page, site):
    chapter = (site / "book/02-outer-product-gradient.html").read_text("utf-8")
    solution = re.search(r'id="solution-content">\s*<p>([\w ]{20,})', chapter)[1]
    found = find(page, f"dogs {solution}")
    assert found and not [it for it in found if solution in it["text"]]


def test_a_query_stays_text_and_a_huge_one_is_cut(page):
    find(page, '<img src=x onerror="document.title=1"> zzzzq')
    assert page.locator("#search-results img").count() == 0
    assert find(page, "zzzzq") == []
    expect(page.locator(STATUS)).to_contain_text("No results. The book does not have “zzzzq”.")
    assert find(page, "softmax " + "gradiant x " * 20_000)
    expect(page.locator(STATUS)).to_contain_text("Only the first 200 characters were used.")


def test_from_the_search_page_to_the_word_and_back(phone):
    phone.keyboard.type("transpose")
    phone.wait_for_url("**/search.html?q=transpose")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 320
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        phone.keyboard.press(key)
    phone.wait_for_url("**/02-outer-product-gradient.html#every-entry-at-once")
    wait_for_mark(phone, "transpose")
    phone.go_back()
    expect(phone.locator("#search-results").locator(LINKS).first).to_be_focused(timeout=120_000)
    expect(phone.locator(FIELD)).to_have_value("transpose")


def test_the_dialog_loads_on_first_use_and_is_there_after_back(browser, sample_site):
    with browser.new_page() as page:
        problems, asked = chromium.watch(page), []
        page.set_default_timeout(120_000)
        page.on("request", lambda request: asked.append(request.url))
        page.goto((sample_site / "book/index.html").as_uri())
        assert [url for url in asked if re.search("search(/|tools|index)|highlight", url)] == []
        page.keyboard.press("Control+k")
        page.keyboard.type("sample")
        expect(page.locator(STATUS)).to_have_text(COUNTED, timeout=120_000)
        audit = Axe().run(page, "#pst-search-dialog", {"preload": False})
        assert audit.violations_count == 0, audit.generate_report()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.wait_for_url("**/42-sample.html#*")
        page.go_back()
        expect(page.locator("dialog[open]").locator(LINKS).first).to_be_focused(timeout=120_000)
        page.keyboard.press("Escape")
        page.wait_for_function("!history.state.search")
    assert problems == []


def test_a_word_that_only_a_fold_holds_is_unfolded(browser, site):
    review = (site / "book/review.html").read_text("utf-8")
    anchor, shown, folded = re.search(
        r'<section id="([^"]+)">\s*<h2(.*?)A strong answer(.*?)</section>', review, re.DOTALL
    ).groups()
    words = re.findall(r" ([a-z]{8,}) ", re.sub("<[^>]*>", " ", folded))
    word = next(it for it in words if it[:4] not in shown.lower())
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto(f"{(site / 'book/review.html').as_uri()}?highlight={word}#{anchor}")
        wait_for_mark(page, word)
        page.keyboard.press("Escape")
        assert page.evaluate(MARKS_IN_VIEW) == []
