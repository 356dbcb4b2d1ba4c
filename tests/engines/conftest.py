"""One Firefox and one WebKit, and a copy of the site whose pages report their own errors.

WebKit's driver has no log, and cannot run a script before a page's own. So the copy does that.
"""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tools import engines, inspection
from unrolled.paper import ready
from unrolled.widgets.bundle import bundle

HERE = Path(__file__).parent
PATIENCE = 120  # seconds


def pytest_addoption(parser):
    parser.addoption("--site", default="_build/html", help="the folder of the built site")


@pytest.fixture(scope="session")
def site(request, tmp_path_factory):
    built = Path(request.config.getoption("--site"))
    if not (built / "index.html").exists():
        pytest.fail(f"There is no site in {built}. Run `make book`.", pytrace=False)
    folder = shutil.copytree(built, tmp_path_factory.mktemp("host") / "site")
    sources = [bundle(HERE / "probe.js"), bundle(inspection.SCRIPT), ready.SCRIPT]
    scripts = [f"(() => {{{source}}})();" for source in sources]
    (folder / "book/probe.js").write_text("\n".join(scripts), encoding="utf-8")
    for page in folder.glob("book/*.html"):
        tag = b'<head><script src="probe.js" charset="utf-8"></script>'
        page.write_bytes(page.read_bytes().replace(b"<head>", tag, 1))
    shutil.copy(HERE / "frame.html", folder)
    return folder


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def host(site):
    """It serves the site from a sub-folder. As the browsers' proxy, it passes nothing on."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def served(host, site):
    return f"http://{host}/{site.name}"


@pytest.fixture(params=["served", "disk"])
def base(request, served, site):
    return site.as_uri() if request.param == "disk" else served


@pytest.fixture(
    scope="session",
    params=[pytest.param(it, marks=pytest.mark.xdist_group(it)) for it in ("firefox", "webkit")],
)
def driver(request, host):
    with engines.launch(request.param, proxy=host) as driver:
        driver.set_script_timeout(PATIENCE)
        driver.set_window_size(1320, 1000)
        yield driver


@pytest.fixture
def wait(driver):
    """`wait(read)` gives the first true value of `read()`."""
    return lambda read: WebDriverWait(driver, PATIENCE).until(lambda _: read())


@pytest.fixture
def find(driver, wait):
    """Wait for an element, and bring it to the middle of the window."""

    def find(selector):
        element = wait(lambda: driver.find_element(By.CSS_SELECTOR, selector))
        scroll = "arguments[0].scrollIntoView({ block: 'center', behavior: 'instant' })"
        driver.execute_script(scroll, element)
        return element

    return find


@pytest.fixture
def visit(driver):
    """Open a page afresh. The test fails if the last page reports an error."""

    def visit(url):
        driver.get("about:blank")
        driver.get(url)
        driver.execute_script("return settle()")

    yield visit
    assert driver.execute_script("return probe.errors()") == []
