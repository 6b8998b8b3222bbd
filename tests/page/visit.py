"""A real server, and the page in Debian's Chromium."""

import json
import subprocess

from cli.log_lines import wait_until
from ports import free_port
from running import is_listening
from servers import tool

START = 1_590_969_600  # 2020-06-01T00:00:00Z
HOUR = 3600
DAY = 24 * HOUR


def serve(sketchdb, file, *options):
    """Its URL."""
    port = free_port()
    process = sketchdb.start(
        "serve", file, "--listen", f"127.0.0.1:{port}", *options, stderr=subprocess.DEVNULL
    )
    wait_until(lambda: is_listening(port) or process.poll() is not None)
    assert process.poll() is None
    return f"http://127.0.0.1:{port}/"


def launch(playwright):
    return playwright.chromium.launch(executable_path=tool("chromium"))


def settle(page):
    """Waits until the view is loaded and its charts are drawn."""
    page.locator("main[aria-busy=false]").wait_for(state="attached")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def open_page(page, url):
    page.goto("about:blank")
    page.goto(url)
    settle(page)


def press(page, target):
    target.click()
    settle(page)


def make_file(sketchdb, events, **schema):
    """Makes f.sk. Each event's ts is in seconds after START."""
    (sketchdb.folder / "schema.yaml").write_text(json.dumps({"schema": schema}))
    sketchdb.run("create", "f.sk", "--schema", "schema.yaml")
    add_events(sketchdb, events)


def add_events(sketchdb, events):
    lines = [json.dumps({**event, "ts": START + event["ts"]}) + "\n" for event in events]
    if lines:
        assert sketchdb.ingest("f.sk", stdin="".join(lines).encode())["accepted"] == len(lines)


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def text_of(locator):
    return " ".join(locator.inner_text().split())


def headline(page, title):
    return text_of(card(page, title).locator(".headline"))


def entries(region):
    """Each key of a list with its value."""
    keys = region.locator(".entry .key").all_text_contents()
    return dict(zip(keys, region.locator(".entry b").all_text_contents(), strict=True))


def readings(page, title):
    """What the arrow keys read from a chart, from left to right."""
    chart = card(page, title).locator(".chart")
    chart.press("Home")
    texts = []
    while (text := text_of(chart.locator(".tip"))) not in texts[-1:]:
        texts.append(text)
        page.keyboard.press("ArrowRight")
    return texts
