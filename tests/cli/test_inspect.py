"""`inspect`, and what `ingest` says of a log in another format."""

import json

import pytest
from log_lines import NOON, gzipped, values
from web_logs import ENVELOPES, LINES, TIME, as_log, combined

WRAPS = {"": str, **ENVELOPES}
GUESSED = [preset for preset in LINES if preset != "apache"]


def flags_for(preset, envelope):
    return ["--preset", preset] + ["--envelope", envelope] * bool(envelope)


def ingest_with_starter(sketchdb, tmp_path, lines, *flags):
    (tmp_path / "a.log").write_bytes(as_log(lines))
    (tmp_path / "s.yaml").write_text(sketchdb.run("inspect", "a.log", "--yaml", *flags).stdout)
    summary = sketchdb.ingest("f.sk", "a.log", "--schema", "s.yaml")
    assert (summary["accepted"], summary["bad_values"]) == (len(lines), {})
    return (tmp_path / "s.yaml").read_text()


@pytest.mark.parametrize("envelope", WRAPS)
@pytest.mark.parametrize("preset", GUESSED)
def test_each_format_is_named(sketchdb, tmp_path, preset, envelope):
    lines = [WRAPS[envelope](LINES[preset][0])] * 3
    shown = sketchdb.run("inspect", "-", stdin=gzipped(as_log(lines))).stdout
    assert shown.endswith(f"ingest site.sk - {' '.join(flags_for(preset, envelope))}\n")
    assert "'/reset'" in shown
    assert "secret" not in shown
    ingest_with_starter(sketchdb, tmp_path, lines)
    assert values(sketchdb, "SELECT status, sum(bytes) GROUP BY status") == [[200, 3 * 731]]


@pytest.mark.parametrize("envelope", WRAPS)
@pytest.mark.parametrize("preset", GUESSED)
def test_the_wrong_format_consumes_nothing(sketchdb, tmp_path, preset, envelope):
    (tmp_path / "a.log").write_bytes(as_log([WRAPS[envelope](LINES[preset][0])] * 3))
    right = flags_for(preset, envelope)
    sketchdb.run("create", "f.sk", "--preset", "web")
    for wrong in [preset, "nginx"] if envelope else set(GUESSED) - {preset}:
        done = sketchdb.run("ingest", "f.sk", "a.log", "--preset", wrong, status=1)
        assert done.stderr.endswith(f"the input looks like {' '.join(right)}\n")
    assert sketchdb.ingest("f.sk", "a.log", *right)["accepted"] == 3


def test_a_file_made_for_the_wrong_format_is_removed(sketchdb, tmp_path):
    done = sketchdb.run("ingest", "f.sk", "--preset", "caddy", stdin=as_log([combined()]), status=1)
    assert "looks like --preset nginx" in done.stderr
    assert list(tmp_path.glob("*.sk*")) == []


def test_the_report(sketchdb):
    lines = [combined(ip=f"192.0.2.{n % 4}") for n in range(10)] + ["oops"]
    shown = sketchdb.run("inspect", "-", stdin=as_log(lines)).stdout
    rows = [row.split() for row in shown.splitlines()]
    assert ["ip", "ip", "100%", "4", "'192.0.2.1'"] in rows
    assert ["latency_ms", "-", "0%", "0"] in rows
    assert "11 lines: 10 accepted, 1 rejected" in shown
    assert "line 11: it stops fitting" in shown


@pytest.mark.parametrize(
    ("content", "message"), [(b"\n", "has no lines"), (b"hello\n", "no known format")]
)
def test_nothing_to_go_on(sketchdb, content, message):
    assert message in sketchdb.run("inspect", "-", stdin=content, status=1).stderr


def test_a_starter_for_json_lists_nothing_personal(sketchdb, tmp_path):
    records = [
        {
            "size": 200_000_000 + n,
            "@timestamp": NOON + n,
            "level": ["info", "warn"][n % 2],
            "peer": f"192.0.2.{n % 3}:4000",
            "via": f"203.0.113.9, 10.0.0.{n % 2}",
            "note": "sent to ann@shop.example" if n == 7 else "fine",
            "why": "refused 192.0.2.9" if n == 7 else "fine",
            "req": {"url": f"/cart?id={n}" if n == 7 else "/cart"},
            "odd: key, # 1": n,
            "tags": [1, 2],
        }
        for n in range(40)
    ]
    schema = ingest_with_starter(sketchdb, tmp_path, list(map(json.dumps, records)))
    assert 'time: "@timestamp"' in schema
    assert 'dims: ["level"]' in schema
    assert schema.count(":topk") == 1
    ((top, peers, smallest),) = values(sketchdb, "SELECT top(req.url, 5), uniq(peer), min(size)")
    assert [(one["key"], one["value"]) for one in top] == [("/cart", 40)]
    assert (round(peers), smallest) == (3, 200_000_000)


def test_a_starter_for_nginx_json(sketchdb, tmp_path):
    record = {"time_local": TIME, "request": "GET / HTTP/1.1", "status": "200", "request_time": "2"}
    ingest_with_starter(sketchdb, tmp_path, [json.dumps(record)])
    assert values(sketchdb, "SELECT max(latency_ms)") == [[2000]]


def test_a_starter_for_a_format_string(sketchdb, tmp_path):
    flags = ("--log-format", '%t "%r" %>s %D')
    ingest_with_starter(sketchdb, tmp_path, [f'[{TIME}] "GET / HTTP/1.1" 200 1500'], *flags)
    assert values(sketchdb, "SELECT status, max(latency_ms) GROUP BY status") == [[200, 1.5]]


def test_a_starter_for_a_pattern(sketchdb, tmp_path):
    lines = [f"01/06/2026 INFO {n}" for n in range(10)]
    pattern = r"^(?<day>\S+) (?<level>\w+) (?<n>\d+)"
    flags = ("--regex", pattern, "--time", "day", "--time-format", "%d/%m/%Y")
    ingest_with_starter(sketchdb, tmp_path, lines, *flags)
    assert values(sketchdb, "SELECT level, sum(n) GROUP BY level") == [["INFO", 45]]


def test_a_starter_keeps_the_trusted_proxies(sketchdb, tmp_path):
    lines = [f'{combined(ip="10.0.0.5")} "192.0.2.{n}"' for n in range(3)]
    ingest_with_starter(sketchdb, tmp_path, lines, "--trusted-proxies", "10.0.0.0/8,::1")
    assert round(sketchdb.answer("f.sk", "uniq(ip)")["value"]) == 3
