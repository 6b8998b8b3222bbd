import subprocess
import time

import pytest

from page.visit import (
    DAY,
    HOUR,
    START,
    add_events,
    card,
    entries,
    headline,
    make_file,
    open_page,
    press,
    readings,
    serve,
    settle,
    text_of,
)

pytestmark = pytest.mark.release_only


def shop(sketchdb):
    """10,000 events in each of the hours 0, 1, 3 and 4."""
    events = [
        {
            "ts": hour * HOUR + i * HOUR // 10_000,
            "service": ["web", "web", "api", None][i % 4],
            "status": 500 if i % 50 == 0 else 200,
            "user": hour * 10_000 + i,
            "wait_ms": 1 + i % 1000,
            "path": "/hot" if i % 2 else f"/item/{i}",
        }
        for hour in (0, 1, 3, 4)
        for i in range(10_000)
    ]
    make_file(
        sketchdb,
        events,
        dims=["service", "status"],
        fields={"status": {"type": "int"}},
        sketches=["user:distinct:8", "wait_ms:histogram:2", "wait_ms:stats", "path:topk:4"],
    )
    return serve(sketchdb, "f.sk")


def number(text):
    return float(text.replace(",", ""))


def test_it_shows_what_the_schema_can_answer_with_intervals_rounded_outward(sketchdb, page):
    open_page(page, shop(sketchdb))
    assert page.title() == "f.sk · sketchdb"
    assert headline(page, "Events") == "40,000 exact"
    assert headline(page, "Share with status 500 or above") == "2% exact"
    assert headline(page, "Average wait_ms") == "500.5 ms exact min1 ms max1 s"
    assert entries(card(page, "Events by service")) == {
        "web": "20,000",
        "api": "10,000",
        "NULL": "10,000",
    }

    answer = sketchdb.answer("f.sk", "uniq(user)")
    value, lower, _, upper, confidence = headline(page, "Unique user").split()
    assert confidence == "(95%)"
    assert abs(number(value) - answer["value"]) <= 50
    assert 0 <= answer["lower"] - number(lower) < 100
    assert 0 <= number(upper) - answer["upper"] < 100


def test_a_band_spans_the_interval_and_a_time_with_no_data_breaks_the_line(sketchdb, page):
    open_page(page, shop(sketchdb) + "#step=1h")
    assert readings(page, "Events") == [
        "Jun 1, 2020, 00:00 to 01:00 events 10,000 exact",
        "Jun 1, 2020, 01:00 to 02:00 events 10,000 exact",
        "Jun 1, 2020, 02:00 to 03:00 No events",
        "Jun 1, 2020, 03:00 to 04:00 events 10,000 exact",
        "Jun 1, 2020, 04:00 to 05:00 events 10,000 exact",
    ]
    chart = card(page, "Unique user")
    assert chart.locator(".line").count() == 2
    box = "element => { const {y, height} = element.getBBox(); return [y, y + height]; }"
    zero, _ = chart.locator(".axis").first.evaluate(box)
    line, band = (chart.locator(part).first.evaluate(box) for part in (".line", ".band"))
    rows = sketchdb.query("f.sk", "SELECT uniq(user) GROUP BY hour LIMIT 2")["rows"]
    per_pixel = max(row[0]["value"] for row in rows) / (zero - line[0])
    ends = [max(row[0]["upper"] for row in rows), min(row[0]["lower"] for row in rows)]
    assert [(zero - y) * per_pixel for y in band] == pytest.approx(ends, rel=0.005)


def test_a_whisker_spans_the_bounds_of_a_key(sketchdb, page):
    open_page(page, shop(sketchdb))
    keys = sketchdb.answer("f.sk", "top(path, 8)")["value"]
    most = max(key["upper"] for key in keys)
    expected = [
        100 * part / most
        for key in keys
        if key["lower"] < key["upper"]
        for part in (key["lower"], key["upper"] - key["lower"])
    ]
    assert expected
    drawn = (
        card(page, "Top path")
        .locator(".whisker")
        .evaluate_all(
            "all => all.flatMap(({style}) => [parseFloat(style.left), parseFloat(style.width)])"
        )
    )
    assert drawn == pytest.approx(expected, abs=0.001)


def test_filters_and_the_range_live_in_the_url(sketchdb, page):
    open_page(page, shop(sketchdb))
    press(page, card(page, "Events by service").get_by_role("button", name="api"))
    assert headline(page, "Events") == "10,000 exact"
    page.locator("summary", has_text="service").click()
    press(page, page.get_by_role("checkbox", name="NULL"))
    page.locator("summary", has_text="2020").click()
    page.get_by_label("Up to").fill("2020-06-01T01:30")
    press(page, page.get_by_role("button", name="Apply"))
    assert headline(page, "Events") == "7,500 exact"

    page.reload()
    settle(page)
    assert headline(page, "Events") == "7,500 exact"
    assert entries(card(page, "Events by service"))["web"] == "7,500"
    assert entries(card(page, "Events by status")) == {"200": "7,350", "500": "150"}
    page.go_back()
    card(page, "Events").get_by_text("20,000").wait_for()


def test_dragging_zooms(sketchdb, page):
    open_page(page, shop(sketchdb) + "#step=1h")
    box = card(page, "Events").locator(".chart").bounding_box()
    for share, action in ((0.7, page.mouse.down), (0.95, page.mouse.up)):
        page.mouse.move(box["x"] + box["width"] * share, box["y"] + 50)
        action()
    settle(page)
    assert text_of(page.locator("summary").first) == "Jun 1, 2020, 03:00 to 05:00"
    assert headline(page, "Events") == "20,000 exact"


def test_the_keyboard_reaches_the_controls_and_keeps_its_place(sketchdb, page):
    open_page(page, shop(sketchdb) + "#step=1h")

    def tab_to(selector):
        for _ in range(50):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reached {selector}")

    tab_to(".filters summary")
    page.keyboard.press("Enter")
    page.get_by_role("checkbox").first.wait_for()
    tab_to("[type=checkbox]")
    page.keyboard.press("Space")
    settle(page)
    assert page.locator("[type=checkbox]:focus").is_checked()
    page.keyboard.press("Escape")
    assert page.locator("details[open]").count() == 0
    tab_to(".chart")
    page.keyboard.press("Enter")
    settle(page)
    assert headline(page, "Events") == "5,000 exact"
    assert page.locator(".chart:focus").count() == 1


def test_it_fits_a_phone_and_follows_the_dark_setting(sketchdb, page):
    url = shop(sketchdb)
    page.set_viewport_size({"width": 340, "height": 640})
    for view in ("#tab=sql&sql=SELECT minute, service, top(path) GROUP BY ALL LIMIT 9", ""):
        open_page(page, url + view)
        assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.locator(".filters summary").last.click()
    page.get_by_role("checkbox").first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 340

    brightness = "getComputedStyle(document.body).backgroundColor.match(/\\d+/g).map(Number)"
    assert min(page.evaluate(brightness)) > 200
    page.emulate_media(color_scheme="dark")
    assert max(page.evaluate(brightness)) < 50


def test_an_empty_file_fills_in_by_itself(sketchdb, page):
    make_file(sketchdb, [])
    open_page(page, serve(sketchdb, "f.sk", "--read-only"))
    assert "No events yet" in text_of(page.locator("main"))
    add_events(sketchdb, [{"ts": 5}])
    assert headline(page, "Events") == "1 exact"
    settle(page)
    assert page.locator(".card").count() == page.locator(".dot").count() == 1


def test_a_live_file_opens_on_its_last_day(sketchdb, page):
    now = int(time.time()) - START
    make_file(sketchdb, [{"ts": now - age} for age in (3 * DAY, 2 * HOUR, 60)])
    open_page(page, serve(sketchdb, "f.sk"))
    assert headline(page, "Events") == "2 exact"
    press(page, page.get_by_role("button", name="All"))
    assert headline(page, "Events") == "3 exact"


def test_an_old_log_is_shown_on_its_own_clock_in_the_steps_that_are_kept(sketchdb, page):
    # Berlin's 25 October 2020 has 25 hours.
    midnight = 146 * DAY - 2 * HOUR
    events = [{"ts": midnight + hour * HOUR} for hour in range(-24, 49)]
    make_file(sketchdb, events, timezone="Europe/Berlin", tiers=["1m:1h", "1h:1d", "1d:forever"])
    open_page(page, serve(sketchdb, "f.sk") + "#step=1m")
    assert readings(page, "Events") == [
        "Oct 24, 2020 events 24 exact",
        "Oct 25, 2020 events 25 exact",
        "Oct 26, 2020 events 24 exact",
    ]
    assert "Oct 25" in card(page, "Events").locator("text").all_text_contents()
    press(page, page.get_by_role("button", name="6h"))
    assert "so the range ends at the newest one" in text_of(page.locator(".notes"))
    assert readings(page, "Events")[0] == "Oct 26, 2020, 17:00 to 18:00 events 1 exact"


def test_a_null_gives_its_reason(sketchdb, page):
    make_file(sketchdb, [{"ts": 0}, {"ts": 59}], sketches=["absent:histogram"])
    sketchdb.run("alter", "f.sk", "--add-sketch", "user:distinct")
    add_events(sketchdb, [{"ts": 60, "user": "a"}, {"ts": 119, "user": "b"}])
    open_page(page, serve(sketchdb, "f.sk"))
    assert "Percentiles of absent NULL no event in range had a value for absent" in text_of(
        card(page, "No answer for this range")
    )
    assert "were stored without user:distinct" in headline(page, "Unique user")
    before, after = readings(page, "Unique user")
    assert "NULL events before" in before
    assert after.endswith("unique 2 ± 0 (95%)")
    assert card(page, "Unique user").locator(".dot").count() == 1


def test_overflow_is_a_row_of_its_own_and_widens_a_filtered_count(sketchdb, page):
    events = [{"ts": 0, "id": "big"}] * 50 + [{"ts": 0, "id": i} for i in range(30)]
    make_file(sketchdb, events, dims=["id"], max_tuples=12, tiers=["1h:forever"])
    open_page(page, serve(sketchdb, "f.sk"))
    assert headline(page, "Events") == "80 exact"
    by_id = card(page, "Events by id")
    assert entries(by_id)["(overflow)"] == "19"
    assert by_id.get_by_role("button", name="overflow").count() == 0
    assert "id took too many values" in text_of(page.locator(".notes"))
    press(page, by_id.get_by_role("button", name="big"))
    assert headline(page, "Events") == "50 50 to 69"


def test_a_gap_is_shaded_and_leaves_counts_open(sketchdb, page, build):
    events = [{"ts": i * HOUR // 20, "n": 3} for i in range(80)]
    make_file(sketchdb, events, sketches=["n:stats"])
    for ends in (("open", START + HOUR), (START + 3 * HOUR, "open")):
        command = [build / "tests" / "add_gap", "f.sk", *map(str, ends), "<b>lost</b>"]
        subprocess.run(command, cwd=sketchdb.folder, check=True)
    open_page(page, serve(sketchdb, "f.sk") + "#step=1h")
    assert headline(page, "Events") == "80 at least 80"
    assert headline(page, "Total n").startswith("240 no bound")
    assert card(page, "Events").locator(".gap").count() == 2
    lost = "20 at least 20 Events are missing: <b>lost</b>"
    values = [text.partition(" events ")[2] for text in readings(page, "Events")]
    assert values == [lost, "20 exact", "20 exact", lost]


def test_a_wrong_link_says_what_is_wrong_and_the_controls_still_work(sketchdb, page):
    make_file(sketchdb, [{"ts": 0}])
    open_page(page, serve(sketchdb, "f.sk") + "#from=yesterday&where.colour=red")
    assert "'yesterday' is not a time" in text_of(page.get_by_role("alert"))
    press(page, page.get_by_role("button", name="All"))
    assert headline(page, "Events") == "1 exact"
    assert "the filter on colour is ignored" in text_of(page.locator(".notes"))


def test_sets_digests_and_sketches_that_need_a_key(sketchdb, page):
    events = [{"ts": i * 60, "user": f"it's {i % 30}", "size": i} for i in range(120)]
    sketches = ["user:set", "user:distinct", "user:frequency", "user:bloom", "size:tdigest"]
    make_file(sketchdb, events, sketches=sketches)
    open_page(page, serve(sketchdb, "f.sk"))
    assert headline(page, "Unique user").startswith("30 ")
    assert headline(page, "Percentiles of size").count("no bound") == 3

    def look_up(key, words):
        page.get_by_label("A value of user").fill(key)
        page.keyboard.press("Enter")
        card(page, "Look up one user").get_by_text(words).wait_for()
        return headline(page, "Look up one user")

    assert look_up("it's 7", "probably").startswith("Events4 ")
    assert look_up("nobody", "certain").endswith("Seenno certain")

    page.get_by_role("link", name="SQL", exact=True).click()
    for example, answer in (("New user", "0"), ("Look up", "no")):
        press(page, page.locator(".example", has_text=example))
        assert page.locator("tbody b").last.text_content() == answer


def test_a_file_of_imported_sketches_opens_on_their_cells(sketchdb, page):
    make_file(sketchdb, [{"ts": 0, "user": i} for i in range(9)], sketches=["user:distinct"])
    with (sketchdb.folder / "users").open("wb") as image:
        export = ["export", "f.sk", "--sketch", "user:distinct", "--as", "datasketches"]
        assert sketchdb.start(*export, stdout=image).wait() == 0
    sketchdb.run("create", "new.sk", "--dims", "service", "--sketch", "user:distinct")
    sketchdb.run("import", "new.sk", "users", "--sketch", "user:distinct", "--at", "2020-06-01")
    open_page(page, serve(sketchdb, "new.sk"))
    assert readings(page, "Unique user") == ["Jun 1, 2020 unique 9 ± 0 (95%)"]
    assert page.locator("h2").all_text_contents() == ["Unique user", "No answer for this range"]
