"""What leans hardest on the browser: search, link previews, and a widget's address and picture."""

import base64
import io
from xml.etree import ElementTree

import pytest
from PIL import Image
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

WIDGET = "[data-widget=BPTT]"
SLIDER = f"{WIDGET} input[type=range]"


def test_a_search_leads_to_the_word_marked(driver, base, find, wait):
    driver.get(f"{base}/search.html")
    find(".bd-search-container input").send_keys("transpose")
    find("#search-results li a").click()
    marked = "return [...CSS.highlights.get('search') ?? []].map(String).join(' ')"
    assert "transpos" in wait(lambda: driver.execute_script(marked)).lower()


def test_a_reference_shows_its_equation_from_another_page(driver, base, visit, find):
    visit(f"{base}/book/07-bptt.html")
    link = find("article p > a.internal[href*='.html#eq-']")
    # By way of another point, since the pointer may be there already.
    ActionChains(driver).move_to_element_with_offset(link, 0, 90).move_to_element(link).perform()
    assert find("#link-preview:not([hidden]) math").size["width"] > 0


def test_an_address_restores_a_widget(driver, base, visit, find, wait):
    visit(f"{base}/book/07-bptt.html")
    opening = find(SLIDER).get_property("value")
    find(SLIDER).send_keys(Keys.ARROW_LEFT)
    moved = find(SLIDER).get_property("value")
    address = wait(lambda: "#BPTT" in driver.current_url and driver.current_url)
    visit(address)
    assert find(SLIDER).get_property("value") == moved != opening


@pytest.fixture
def save(driver, served, visit, find):
    """The bytes that a button offers as a download. They are not written to disk."""
    visit(f"{served}/book/07-bptt.html")

    def save(kind):
        button = find(f"{WIDGET} [aria-label='Save as {kind}']")
        return base64.b64decode(driver.execute_script("return probe.saved(arguments[0])", button))

    return save


def test_a_widget_saves_its_picture(save):
    svg = ElementTree.fromstring(save("SVG"))
    assert "backward" in "".join(svg.itertext())
    png = Image.open(io.BytesIO(save("PNG")))
    assert png.size == (2 * int(svg.get("width")), 2 * int(svg.get("height")))
    darkest, lightest = png.convert("L").getextrema()
    assert lightest - darkest > 150
