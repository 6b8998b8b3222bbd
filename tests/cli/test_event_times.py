"""Event times, from the line to the bucket."""

import time

import pytest
from log_lines import NOON, NUMBERED, line, read_json_lines, values

BY_MINUTE = "SELECT minute, count(*) GROUP BY minute ORDER BY minute"


def ingest_times(sketchdb, times, *flags, **options):
    log = b"".join(line(ts=ts) for ts in times)
    return sketchdb.ingest("f.sk", *NUMBERED, *flags, stdin=log, **options)


def test_the_usual_spellings_land_in_one_minute(sketchdb, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    times = [1780315207, 1780315207.123, "1780315207123", 1780315207123456, "1780315207123456789"]
    times += ["2026-06-01 12:00:07", "2026-06-01T14:00:07+0200", "01/Jun/2026:12:00:07 +0000"]
    ingest_times(sketchdb, times)
    assert values(sketchdb, BY_MINUTE) == [["2026-06-01T12:00:00Z", 8]]


def test_the_offset_tells_a_repeated_hour_apart(sketchdb):
    ingest_times(sketchdb, ["[25/Oct/2026:02:30:00 +0200]", "[25/Oct/2026:02:30:00 +0100]"])
    assert values(sketchdb, BY_MINUTE) == [["2026-10-25T00:30:00Z", 1], ["2026-10-25T01:30:00Z", 1]]


def test_a_time_without_an_offset_is_in_the_zone_of_the_file(sketchdb):
    ingest_times(sketchdb, ["2026-06-01 14:00:07", NOON], "--timezone", "Europe/Berlin")
    assert values(sketchdb, BY_MINUTE) == [["2026-06-01T14:00:00+02:00", 2]]


@pytest.mark.parametrize(
    ("text", "pattern", "minute"),
    [
        ("06/01/2026 12:00", "%m/%d/%Y %H:%M", "2026-06-01T12:00:00Z"),
        ("06/01/2026 12:00", "%d/%m/%Y %H:%M", "2026-01-06T12:00:00Z"),
        (202606011200, "%Y%m%d%H%M", "2026-06-01T12:00:00Z"),
        (86400, "epoch_s", "1970-01-02T00:00:00Z"),
    ],
)
def test_an_ambiguous_time_waits_for_a_format(sketchdb, tmp_path, text, pattern, minute):
    (tmp_path / "log").write_bytes(line(ts=text))
    sketchdb.run("create", "f.sk", *NUMBERED)
    refusal = sketchdb.run("ingest", "f.sk", "log", status=1).stderr
    assert "ambiguous_time" in refusal
    assert "--time-format" in refusal
    assert sketchdb.ingest("f.sk", "log", "--time-format", pattern)["accepted"] == 1
    assert values(sketchdb, BY_MINUTE) == [[minute, 1]]


def test_a_time_format_given_at_creation_is_kept(sketchdb):
    sketchdb.run("create", "f.sk", "--time", "@t", "--time-format", "%d.%m.%Y %H:%M")
    summary = sketchdb.ingest("f.sk", stdin=b'{"@t":"1.6.2026 12:00"}\n{"@t":"2026-06-01"}\n')
    assert summary["reasons"] == {"bad_time": 1}
    assert values(sketchdb, BY_MINUTE) == [["2026-06-01T12:00:00Z", 1]]


def test_each_unusable_time_has_its_reason(sketchdb, tmp_path):
    reasons = [
        (None, "missing_time"),
        ("-", "missing_time"),
        ("soon", "bad_time"),
        ({"s": 1}, "bad_time"),
        ("0001-01-01T00:00:00Z", "bad_time"),
        (0, "ambiguous_time"),
        (time.time() + 2 * 86400, "future_time"),
    ]
    ingest_times(sketchdb, [ts for ts, _ in reasons], "--rejects", "bad", status=1)
    assert [one["reason"] for one in read_json_lines(tmp_path / "bad")] == [r for _, r in reasons]


def test_late_events_reach_their_minute_and_a_day_that_is_rolled_up(sketchdb):
    ingest_times(sketchdb, [NOON - 86400, NOON + 59, NOON + 300, NOON + 58])
    assert values(sketchdb, BY_MINUTE)[1] == ["2026-06-01T12:00:00Z", 2]
    ingest_times(sketchdb, [NOON - 86000])
    day = sketchdb.query("f.sk", "SELECT count(*) WHERE ts >= '2026-05-31' AND ts < '2026-06-01'")
    assert (day["rows"][0][0]["value"], day["read"]["cells"]) == (2, 1)


def test_an_event_from_the_far_future_expires_nothing(sketchdb):
    now = int(time.time())
    summary = ingest_times(sketchdb, [now - 600, "2099-01-01T00:00:00Z", now])
    assert summary["reasons"] == {"future_time": 1}
    sketchdb.run("compact", "f.sk")
    assert [count for _, count in values(sketchdb, BY_MINUTE)] == [1, 1]
