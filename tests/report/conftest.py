import shutil

import pytest

from kvtest.report.page import render

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    """Of module scope, since Playwright keeps an event loop running that async tests would trip over."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, of the dev extra")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a timeline's page. The test fails if that asks for anything, opens a dialog or logs an error."""
    file = tmp_path / "page.html"
    page = browser.new_page(viewport={"width": 1400, "height": 900}, offline=True)
    complaints = []
    page.on("request", lambda request: request.url == file.as_uri() or complaints.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))

    def show(timeline, title="a test", **more):
        file.write_text(render(timeline, title=title, **more))
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert complaints == []
