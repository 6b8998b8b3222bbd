import pytest

from page.visit import HOUR, card, make_file, open_page, press, serve, settle, text_of

pytestmark = pytest.mark.release_only


@pytest.fixture
def url(sketchdb):
    events = [
        {"ts": hour * HOUR + i, "order": ["a", "b"][i % 2], "user id": i, "wait_ms": 7, "path": "/"}
        for hour in (0, 1, 3)
        for i in range(10)
    ]
    sketches = ["user id:distinct", "wait_ms:quantile", "wait_ms:stats", "path:topk:9:by=wait_ms"]
    make_file(sketchdb, events, dims=["order"], sketches=sketches)
    return serve(sketchdb, "f.sk")


def run(page, sql):
    page.get_by_role("textbox").fill(sql)
    page.keyboard.press("Control+Enter")
    settle(page)


def rows(page):
    return [text_of(row) for row in page.locator("tbody tr").all()]


def test_a_query_by_time_gives_a_chart_and_a_table_and_lives_in_the_url(page, url):
    open_page(page, url + "#tab=sql")
    run(page, 'SELECT hour, "order", sum(wait_ms) GROUP BY ALL')
    page.reload()
    settle(page)
    assert rows(page) == [
        f"2020-06-01 0{hour}:00:00Z {key} 35 ms exact" for hour in (0, 1, 3) for key in "ab"
    ]
    assert page.locator(".legend bdi").all_text_contents() == ["a", "b"]
    assert page.locator(".band").count() == 4
    assert page.locator(".dot").count() == 2


def test_an_error_is_marked_at_its_place(page, url):
    open_page(page, url + "#tab=sql")
    run(page, "-- naïve 🙂\nSELECT /* é */ avg(wiat_ms)")
    assert page.locator("mark").all_text_contents() == ["wiat_ms"]
    assert text_of(page.get_by_role("alert")) == (
        "Line 2, column 20: this file keeps no field 'wiat_ms'; did you mean 'wait_ms'?"
    )
    assert rows(page) == []
    run(page, "SELECT count(*) WHERE")
    assert "Line 1, column 22: expected a value" in text_of(page.get_by_role("alert"))
    run(page, "SELECT count(*), avg(wait_ms) FILTER (WHERE false)")
    assert page.locator("mark, [role=alert]").count() == 0
    assert rows(page)[0].startswith("30 exact NULL ")


def test_every_example_runs(page, url):
    open_page(page, url + "#tab=sql")
    examples = page.locator(".example")
    assert examples.count() == 6
    for example in examples.all():
        press(page, example)
        assert page.get_by_role("alert").count() == 0
        assert page.locator("tbody b").count() > 0


def test_the_schema_inserts_names_as_sql_needs_them(page, url):
    open_page(page, url + "#tab=sql")
    page.get_by_role("textbox").fill("SELECT uniq(")
    page.get_by_role("button", name='"user id"').click()
    page.keyboard.type(")")
    press(page, page.get_by_role("button", name="Run"))
    assert rows(page) == ["10 ± 0 (95%)"]


def test_a_card_opens_as_the_query_behind_it(page, url):
    open_page(page, url + "#step=1h&where.order=a")
    card(page, "Events").get_by_role("link").click()
    page.locator("tbody").wait_for()
    assert [row.split(" ", 2)[2] for row in rows(page)] == ["5 exact"] * 3


def test_a_long_result_is_cut_and_says_so(sketchdb, page):
    make_file(sketchdb, [{"ts": i * 60} for i in range(600)])
    open_page(page, serve(sketchdb, "f.sk") + "#tab=sql&sql=SELECT minute, count(*) GROUP BY 1")
    assert page.locator("tbody tr").count() == 500
    assert text_of(page.locator("footer")).startswith("600 rows, cut here to the first 500.")
