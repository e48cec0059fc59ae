"""A page in headless Chromium, cut off from the network."""

import shutil
from contextlib import contextmanager

import pytest

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@contextmanager
def open_page(path):
    """Playwright's page for a local file. Skips the test where there is no browser.

    On the way out it asserts that the page raised no error and asked for nothing but itself.
    """
    playwright = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if not executable:
        pytest.skip("needs Chromium on PATH")
    url, problems = path.resolve().as_uri(), []

    def check_request(request):
        if request.url != url and not request.url.startswith(("data:", "blob:")):
            problems.append(f"requested {request.url}")

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=executable, args=_FLAGS)
        page = browser.new_page(viewport={"width": 1366, "height": 768}, offline=True)
        page.on("request", check_request)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.goto(url)
        yield page
        browser.close()
    assert not problems
