import pytest

from page.visit import card, entries, headline, make_file, open_page, press, serve, settle, text_of

pytestmark = pytest.mark.release_only

TOKEN = "sixteen-or-more-bytes"
KEYS = [
    "<script>document.title = 'ran'</script>",
    "<img src=x onerror=\"document.title = 'ran'\">",
    "it's' OR 'a' = 'a",
    "a&where.b=%41#+ \\",
    "__proto__",
    "NULL",
    "日本語 🙂",
]


def test_keys_stay_text_and_each_can_be_filtered_by(sketchdb, page):
    name = '<i>"key"</i>'
    events = [{"ts": 0, name: key} for i, key in enumerate(KEYS) for _ in range(i + 1)]
    make_file(sketchdb, events, dims=[name], sketches=[f"{name}:topk"])
    url = serve(sketchdb, "f.sk")
    open_page(page, url)
    counts = {key: str(i + 1) for i, key in enumerate(KEYS)}
    assert entries(card(page, f"Top {name}")) == entries(card(page, f"Events by {name}")) == counts
    for key, count in counts.items():
        entry = card(page, f"Events by {name}").get_by_role("button", name=key)
        press(page, entry)
        assert headline(page, "Events") == f"{count} exact"
        assert page.locator(".filters bdi").first.text_content() == key
        press(page, entry)

    page.get_by_role("link", name="SQL", exact=True).click()
    press(page, page.get_by_role("button", name="Totals by"))
    assert page.locator("td .key").all_text_contents() == KEYS[::-1]
    assert page.locator("main :is(script, img, i)").count() == 0
    assert page.title() == "f.sk · sketchdb"


def test_awkward_values_are_shown_plainly_and_filter_exactly(sketchdb, page):
    big = 2**53 + 1
    events = [
        {"ts": 0, "id": big, "note": "a\u202eb\n\0c"},
        {"ts": 0, "id": big - 1, "note": "x" * 5000},
    ]
    make_file(sketchdb, events + events[1:], dims=["id", "note"], fields={"id": {"type": "int"}})
    open_page(page, serve(sketchdb, "f.sk"))
    assert entries(card(page, "Events by id")) == {str(big - 1): "2", str(big): "1"}
    assert entries(card(page, "Events by note"))["a\\u202eb\\u000a\\u0000c"] == "1"
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    for entry, count in zip(page.locator("button.entry").all(), "2121", strict=True):
        press(page, entry)
        assert headline(page, "Events") == f"{count} exact"
        press(page, page.locator(".entry[aria-pressed=true]"))


def test_the_browser_refuses_to_make_markup_of_a_string(sketchdb, browser):
    make_file(sketchdb, [])
    with browser.new_page() as page:
        open_page(page, serve(sketchdb, "f.sk"))
        with pytest.raises(Exception, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>'")


def test_it_asks_for_the_token_and_keeps_it_out_of_every_url(sketchdb, page):
    make_file(sketchdb, [{"ts": 0}])
    (sketchdb.folder / "token").write_text(TOKEN)
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    open_page(page, serve(sketchdb, "f.sk", "--read-token-file", "token"))
    assert "f.sk" not in page.content()

    def give(token):
        page.get_by_label("Read token").fill(token)
        page.keyboard.press("Enter")
        settle(page)

    give("wrong 🙂")
    assert text_of(page.get_by_role("alert")) == "that is not the token for reading"
    give(f" {TOKEN} ")
    assert headline(page, "Events") == "1 exact"
    page.reload()
    settle(page)
    assert headline(page, "Events") == "1 exact"
    assert not any("sixteen" in url for url in [*urls, page.url])
    assert page.evaluate("localStorage.length + document.cookie.length") == 0


def test_a_server_that_has_gone_is_reported(sketchdb, page):
    make_file(sketchdb, [{"ts": 0}])
    open_page(page, serve(sketchdb, "f.sk"))
    sketchdb.started[-1].terminate()
    sketchdb.started[-1].wait()
    press(page, page.get_by_role("button", name="Refresh"))
    assert text_of(page.get_by_role("alert")) == "the server cannot be reached"
