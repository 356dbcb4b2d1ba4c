"""Links that set a widget, and addresses that hold its state, on the built site."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tools import chromium

BOOK = Path(__file__).resolve().parents[2] / "book"
LINK = re.compile(r"\]\(#([A-Z]\w*\.[\w-]+)\)")
LINKS = {path.stem: LINK.findall(path.read_text("utf-8")) for path in sorted(BOOK.glob("*.md"))}
PAGES = [name for name, links in LINKS.items() if links]
SCREENS = {"laptop": (1280, 800), "short": (1366, 650), "phone": (375, 667)}
TWO_OF_A_KIND, TWO_KINDS = "10-vanishing-gradients", "11-lstm-gru"

SAID = "[...document.querySelectorAll('.ur-say')].map((it) => it.textContent)"
HERE = "location.href"
TOP = "it => it.getBoundingClientRect().top"
PARTS = ".ur-figure, .ur-strips, .ur-chips, .ur-derivation"
NOTE = f"() => {{ for (const it of document.querySelectorAll('{PARTS}')) it.held = it.innerHTML }}"
# Of the parts that changed, or of all if none did, the most that is seen of one: as a share of
# itself or, if it cannot fit, of the screen less room for the sentence. A point is seen if nothing,
# such as the header, covers it.
SEEN = f"""(widget) => {{
  const parts = [...widget.querySelectorAll("{PARTS}")];
  const changed = parts.filter((it) => it.held !== it.innerHTML);
  return Math.max(...(changed.length ? changed : parts).map((part) => {{
    const {{ x, y, width, height }} = part.getBoundingClientRect();
    let seen = 0;
    for (let down = 2; down < height; down += 4) {{
      if (part.contains(document.elementFromPoint(x + width / 4, y + down))) seen += 4;
    }}
    return seen / (height < 0.8 * innerHeight ? height : 0.6 * innerHeight);
  }}));
}}"""

IN_HEADER = """(it) => {
  const { left, right, top, bottom } = it.getBoundingClientRect();
  return [[left + 4, top + 4], [right - 4, bottom - 4]].every(([x, y]) => {
    const [above, below] = document.elementsFromPoint(x, y);
    return above === it && below.closest(".bd-header-article") && !below.closest("a, button");
  });
}"""


def drawn(page):
    page.locator("html[data-drawn]").wait_for(state="attached")
    return page


@pytest.fixture
def visit(browser, site):
    """Open an address in a browser context of its own."""
    problems, opened = [], []

    def visit(name, fragment="", screen="laptop", base=None):
        width, height = SCREENS[screen]
        page = browser.new_page(viewport={"width": width, "height": height})
        opened.append(page)
        problems.append(chromium.watch(page))
        page.goto(f"{base or site.as_uri()}/book/{name}.html{fragment}")
        return drawn(page)

    yield visit
    for page in opened:
        page.close()
    assert [problem for found in problems for problem in found] == []


def is_set(widget, target):
    return widget.locator(f"[data-preset='{target.split('.')[1]}'][aria-pressed=true]").count() == 1


def go_back(page):
    page.evaluate(
        "new Promise((done) => { onpopstate = () => requestAnimationFrame(done); history.back() })"
    )


@pytest.mark.parametrize("name", PAGES)
def test_a_link_shows_what_it_changed_and_back_returns_to_it(visit, name):
    page = visit(name)
    page.evaluate("for (const it of document.querySelectorAll('details')) it.open = true")
    links = page.locator("article a.external[href^='#']").all()
    assert [link.get_attribute("href")[1:] for link in links] == LINKS[name]
    for screen in ("short", "phone"):  # what fits a short laptop fits a taller one
        width, height = SCREENS[screen]
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        page.wait_for_function("document.getAnimations().length === 0")  # the sidebar slides away
        for link, target in zip(links, LINKS[name], strict=True):
            link.evaluate("it => it.scrollIntoView({ block: 'center', behavior: 'instant' })")
            page.evaluate(NOTE)
            top, said, address = link.evaluate(TOP), page.evaluate(SAID), page.evaluate(HERE)
            link.press("Enter")
            widget = page.locator("[data-widget]:focus")
            assert is_set(widget, target), (screen, target)
            assert widget.evaluate(SEEN) > 0.95, (screen, target)
            if not 0 < link.evaluate(TOP) < height:
                back = widget.get_by_text("Back to the text")
                expect(back).to_be_in_viewport(ratio=1)
                assert back.evaluate(IN_HEADER), (screen, target)
            go_back(page)
            assert link.evaluate(TOP) == pytest.approx(top, abs=2), (screen, target)
            assert (page.evaluate(SAID), page.evaluate(HERE)) == (said, address), (screen, target)
            assert link.evaluate("it => it === document.activeElement"), (screen, target)


@pytest.mark.parametrize("name", [name for name in PAGES if name != "check-your-own-derivation"])
def test_an_address_opens_its_preset_in_view(visit, name):
    last_of_each_widget = {target.split(".")[0]: target for target in LINKS[name]}
    for target in last_of_each_widget.values():
        with visit(name, f"#{target}", "phone") as page:
            widget = page.locator("[data-widget]:focus")
            assert is_set(widget, target), target
            assert widget.evaluate(SEEN) > 0.95, target


@pytest.mark.parametrize("name", [TWO_OF_A_KIND, TWO_KINDS])
def test_two_widgets_outlast_a_reload_and_a_link_to_a_section(visit, served, name):
    page = visit(name, base=served)
    opening = page.evaluate(SAID)
    both = page.locator("[data-widget]:has(.ur-say)").all()
    for widget, key in zip(both, ["End", "Home"], strict=True):
        widget.get_by_role("slider").first.press(key)
    said, address = page.evaluate(SAID), page.evaluate(HERE)
    assert all(now != before for now, before in zip(said, opening, strict=True))
    assert visit(name, f"#{address.partition('#')[2]}").evaluate(SAID) == said
    page.reload()
    assert drawn(page).evaluate(SAID) == said

    section = page.locator("article h2 a.headerlink").last
    section.dispatch_event("click")  # it shows only on hover
    assert page.evaluate("location.hash") == section.get_attribute("href")
    assert page.evaluate(SAID) == said
    page.reload()
    assert drawn(page).evaluate(SAID) == said
    expect(page.locator("article h2").last).to_be_in_viewport()
    go_back(page)
    assert (page.evaluate(SAID), page.evaluate(HERE)) == (said, address)


def test_a_copied_link_shows_the_second_widget_of_its_kind(visit, served):
    page = visit(TWO_OF_A_KIND, base=served)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    second = page.locator("[data-widget=JacobianDecay]").last
    second.get_by_role("slider", name="Steps").press("Home")
    second.get_by_role("button", name="Copy link").click()
    expect(second).to_contain_text("The link is copied.")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link == f"{served}/book/{TWO_OF_A_KIND}.html#JacobianDecay-2;steps=2"
    friend = visit(TWO_OF_A_KIND, f"#{link.partition('#')[2]}", "phone")
    assert friend.evaluate(SAID) == page.evaluate(SAID)
    assert friend.locator("[data-widget=JacobianDecay]").last.evaluate(SEEN) > 0.95


def test_back_to_the_text_leaves_the_widget_set(visit):
    page = visit("07-bptt")
    link = page.locator("article a.external[href^='#']").last
    link.evaluate("it => it.scrollIntoView({ block: 'center', behavior: 'instant' })")
    top = link.evaluate(TOP)
    link.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Back to the text")).to_be_focused()
    page.keyboard.press("Enter")
    expect(link).to_be_focused()
    assert link.evaluate(TOP) == pytest.approx(top, abs=2)
    assert is_set(page.locator("[data-widget=BPTT]"), link.get_attribute("href"))


def test_back_to_the_text_goes_when_the_widget_leaves_the_screen(visit):
    page = visit("07-bptt", screen="phone")
    page.locator("article a.external[href^='#']").last.click()
    back = page.get_by_role("button", name="Back to the text")
    expect(back).to_be_visible()
    page.evaluate("scrollTo({ top: 0, behavior: 'instant' })")
    expect(back).to_have_count(0)


def test_an_address_shows_the_part_that_its_settings_change(visit):
    page = visit("09-scheduled-sampling", "#ScheduledSampling;mistake=15", "phone")
    widget = page.locator("[data-widget]:focus")
    expect(widget.locator("text", has_text="slip").last).to_be_in_viewport()
    expect(widget.locator(".ur-say")).to_be_in_viewport(ratio=1)
