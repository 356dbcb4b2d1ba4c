"""Links, their previews and Back: the reader arrives at the thing, and keeps their place."""

import re
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect

from unrolled.notebooks.sources import pages
from unrolled.paper import ready

NAMES = [Path(page).name for page in pages(Path(__file__).resolve().parents[2] / "_toc.yml")]
SCREENS = [(1280, 800), (1366, 650), (375, 667)]
# Follows each anchor in turn, and gives those that are not then in view, unfolded and focused.
UNSEEN = """async (anchors) => {
  const unseen = [];
  for (const anchor of anchors) {
    if (location.hash !== `#${anchor}`) {
      location.hash = anchor;
      await new Promise((done) => addEventListener("hashchange", done, { once: true }));
      await new Promise(requestAnimationFrame);
    }
    const target = document.getElementById(anchor);
    const { top, height } = target.getBoundingClientRect();
    const header = document.querySelector(".bd-header-article").getBoundingClientRect().bottom;
    const seen = height > 0 && top >= header - 1 && top + Math.min(height, 30) < innerHeight;
    if (!seen || document.activeElement !== target || !target.matches(".arrived")) {
      unseen.push([anchor, top]);
    }
  }
  return unseen;
}"""
TOP = "it => Math.round(it.getBoundingClientRect().top)"
CENTRE = "it => it.scrollIntoView({ block: 'center', behavior: 'instant' })"


@cache
def linked(site):
    """For each page, the anchors that any page's text links to, in the page's own order."""
    texts = {name: (site / f"book/{name}.html").read_text("utf-8") for name in NAMES}
    wanted = {name: set() for name in NAMES}
    for name, text in texts.items():
        for page, anchor in re.findall(r'internal" href="(?:([\w-]+)\.html)?#([\w-]+)"', text):
            wanted[page or name].add(anchor)
    return {
        name: [it for it in re.findall(r' id="([\w-]+)"', text) if it in wanted[name]]
        for name, text in texts.items()
    }


@pytest.fixture
def chapter(visit, site):
    return lambda name, **options: visit(f"{site.as_uri()}/book/{name}", **options)


@pytest.mark.parametrize("name", NAMES)
def test_each_link_lands_on_its_target(chapter, site, name):
    anchors = linked(site)[name]
    folded = [it for it in anchors if it.startswith("eq-")][-1:]  # in a solution, below the widgets
    width, height = SCREENS[NAMES.index(name) % 3]
    page = chapter(f"{name}.html#{''.join(folded)}", width=width, height=height)
    assert page.evaluate(UNSEEN, folded + anchors) == []


@pytest.mark.parametrize(
    ("address", "screen"),
    list(zip(["07-bptt.html", "11-lstm-gru.html", "15-attention.html"], SCREENS, strict=True)),
)
def test_back_returns_to_the_same_line_with_the_same_folds_open(chapter, address, screen):
    page = chapter(address, width=screen[0], height=screen[1])
    ready.unfold(page)
    link = page.locator("article p > a.internal:not([href^='#']):visible").last
    link.evaluate(CENTRE)
    before = link.evaluate(TOP)
    with page.expect_navigation():
        link.press("Enter")
    page.go_back()  # Playwright's Chromium has no back-forward cache
    ready.settle(page)
    assert link.evaluate(TOP) == pytest.approx(before, abs=2)


def test_a_reload_keeps_the_line(chapter):
    page = chapter("07-bptt.html#three-losses")
    line = page.locator("#summary li").first
    line.evaluate(CENTRE)
    before = line.evaluate(TOP)
    page.reload()
    ready.settle(page)
    assert line.evaluate(TOP) == pytest.approx(before, abs=2)


@pytest.mark.parametrize(
    ("start", "link", "target"),
    [
        ("ledger", "a:has-text('The gradient at the logits')", "[data-title$='at the logits']"),
        ("formula-sheet", "p > a:has-text('Softmax')", "[data-title=Softmax]"),
        ("notation", r"a:has([data-tex='\\delta_t'])", "p:has-text('that is where we put')"),
        ("glossary", "#term-jacobian + dd a", "strong:text-is('Jacobian')"),
    ],
)
def test_a_reference_page_leads_to_the_very_thing(chapter, start, link, target):
    page = chapter(f"{start}.html")
    page.locator(link).first.click()
    expect(page.locator(f"{target}.arrived")).to_be_in_viewport()


def test_the_mark_of_an_equation_leads_to_its_row_in_the_ledger(chapter):
    page = chapter("03-softmax-cross-entropy.html#eq-gradient")
    number = page.locator("#eq-gradient a.number").inner_text()
    page.locator("#eq-gradient .ur-mark a").click()
    row = page.locator("tr.arrived", has_text="The gradient at the logits")
    expect(row).to_be_in_viewport()
    expect(row).to_contain_text(number)


@pytest.mark.parametrize("how", ["hover", "focus", "tap"])
def test_a_preview_shows_an_earlier_equation_beside_the_line(chapter, how):
    page = chapter("07-bptt.html", width=375, height=667, has_touch=how == "tap")
    link, preview = (
        page.locator("p:has-text('found their gradient') a.internal:not(.term)"),
        page.locator(".link-preview"),
    )
    link.evaluate(CENTRE)
    line = link.bounding_box()
    page.keyboard.press("Shift")
    getattr(link, how)()
    expect(preview).to_contain_text("The gradient at the logits")
    expect(preview.locator("math").first).to_be_visible()
    box = preview.bounding_box()
    assert link.bounding_box() == line
    assert box["y"] >= line["y"] + line["height"] or box["y"] + box["height"] <= line["y"]
    assert (
        min(box["x"], box["y"], 375 - box["x"] - box["width"], 667 - box["y"] - box["height"]) > 0
    )
    if how == "tap":
        preview.get_by_role("link", name="Go to 3.").tap()
        page.wait_for_url("**/03-softmax-cross-entropy.html#eq-gradient")
    else:
        page.keyboard.press("Escape")
        expect(preview).to_be_hidden()


def test_a_term_is_explained_where_a_chapter_first_uses_it(chapter):
    page = chapter("10-vanishing-gradients.html")
    term = page.locator("a.term[href='glossary.html#term-jacobian']")
    expect(term).to_have_count(1)
    term.hover()
    expect(page.locator(".link-preview dd")).to_contain_text("slopes")


def test_a_few_presses_reach_the_gates(chapter):
    page = chapter("11-lstm-gru.html")
    expect(page.locator("a[href='#widget-gates']")).to_be_attached()
    for key in ("Tab", "Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("[data-widget=Gates] :focus")).to_be_in_viewport()
    stops = page.locator(".ur-rows[tabindex='0'], .ur-scroll[tabindex='0'], .math[tabindex]")
    assert stops.evaluate_all("all => all.every(it => it.scrollWidth > it.clientWidth)")


def test_the_drawer_of_a_phone_closes_on_the_section_chosen(chapter):
    page = chapter("07-bptt.html", width=375, height=667)
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name="Summary").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#summary h2")).to_be_in_viewport()
    expect(page.get_by_text("Back to top")).to_have_count(0)
