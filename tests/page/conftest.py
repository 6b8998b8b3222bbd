import pytest
from playwright.sync_api import sync_playwright

from page.visit import launch


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, a breach of the policy, or a request to another host."""
    # Far from any file's zone, so that a time on the browser's own clock would show.
    context = browser.new_context(timezone_id="Pacific/Chatham", locale="de-DE")
    context.set_default_timeout(120_000)
    page = context.new_page()
    faults = []

    def heard(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    page.on("console", heard)
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    context.close()
    assert faults == []
