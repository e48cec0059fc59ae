"""A page in a headless browser, cut off from the network."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

DESK, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 760}
PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
_PREFERENCES = {
    "network.dns.disabled": True,
    # A test follows links faster than Firefox lets a page change its address.
    "dom.navigation.navigationRateLimit.count": 0,
    # Spare processes would take longer to start than the tests take to run.
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
    "fission.autostart": False,
    # Without a screen, every frame is drawn on the CPU.
    "ui.prefersReducedMotion": 1,
    "ui.caretBlinkTime": 0,
}


@contextmanager
def launch(name):
    """Start Chromium or Firefox. Skips the test where that browser is missing."""
    playwright = pytest.importorskip("playwright.sync_api")
    executable = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if not executable:
        pytest.skip(f"needs {name.capitalize()} on PATH")
    with playwright.sync_playwright() as driver, TemporaryDirectory() as downloads:
        options = {"executable_path": executable, "downloads_path": downloads}
        if name == "chromium":
            browser = driver.chromium.launch(**options, args=_FLAGS)
        else:
            # Only this channel drives a stock Firefox. The others need Playwright's own build.
            browser = driver.firefox.launch(
                **options, channel="moz-firefox", firefox_user_prefs=_PREFERENCES
            )
        browser.downloads = Path(downloads)
        yield browser
        browser.close()


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    """Not kept beyond a module, since Playwright's event loop would disturb other tests."""
    with launch(request.param) as browser:
        yield browser


@pytest.fixture(scope="module")
def chromium():
    """For a module whose scripts others run in Firefox, which takes seconds of CPU to start."""
    with launch("chromium") as browser:
        yield browser


@contextmanager
def open_page(browser, path, seconds=30, **options):
    """Playwright's page for a local file.

    On the way out it asserts that the page raised no error and asked for nothing but itself.
    """
    url, problems = path.resolve().as_uri(), []

    def check_request(request):
        if not request.url.startswith((url, "data:", "blob:")):
            problems.append(f"requested {request.url}")

    try:
        context = browser.new_context(**{"viewport": DESK, "offline": True, **options})
    except Exception as error:
        if "unknown command" not in str(error):
            raise
        pytest.skip("this Playwright needs a newer Firefox: see envs/constraints.txt")
    with context:
        page = context.new_page()
        page.set_default_timeout(1000 * seconds)
        page.on("request", check_request)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.goto(url)
        yield page
    assert not problems


def is_firefox(page):
    return page.context.browser.browser_type.name == "firefox"


def tap(page, selector):
    """Playwright's taps do nothing in Firefox, so there it is a click."""
    (page.click if is_firefox(page) else page.tap)(selector)


def download(page, action, folder):
    """Do what makes the page save a file, and move that file into `folder`."""
    if not is_firefox(page):
        with page.expect_download() as saving:
            action()
        saving.value.save_as(path := Path(folder, saving.value.suggested_filename))
        return path
    # Firefox saves the file, but tells Playwright nothing of it.
    action()
    for _ in range(300):
        page.wait_for_timeout(100)
        files = list(page.context.browser.downloads.iterdir())
        if len(files) == 1 and files[0].suffix != ".part" and files[0].stat().st_size:
            return Path(shutil.move(files[0], Path(folder, files[0].name)))
    raise TimeoutError("no file was saved")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def violations(page):
    """What axe-core finds wrong with the page as it stands. Skips the test without axe-core."""
    if not (axe := os.environ.get("AXE_CORE")):
        pytest.skip("needs axe-core: set AXE_CORE to its axe.min.js")
    if page.evaluate("typeof axe") == "undefined":
        page.evaluate(Path(axe).read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [(each["id"], each["impact"], each["nodes"][0]["html"][:120]) for each in found]
