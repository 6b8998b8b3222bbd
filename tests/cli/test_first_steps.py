"""A day of traffic from `create` to `query` and `audit`."""

import json
import random
from collections import Counter

import pytest
from log_lines import NOON, gzipped, line

CREATE = (
    "create traffic.sk --dims service,region --tiers 1m:2d,1h:90d,1d:forever "
    "--sketch ip:distinct --sketch latency_ms:quantile --sketch url:topk:1000"
)
QUESTION = """
SELECT approx_count_distinct(ip), percentile(latency_ms, .99), top(url, 3)
FROM requests
WHERE service = 'checkout' AND ts >= '2026-06-01' AND ts < '2026-06-02'"""


@pytest.fixture
def events(sketchdb, tmp_path):
    rng = random.Random(1)
    events = [
        {
            "ts": NOON - 86400 + 4800 * (n // 500),
            "service": rng.choice(["checkout", "search"]),
            "region": rng.choice(["eu", "us", "ap"]),
            "ip": f"10.0.{rng.randrange(40)}.{rng.randrange(256)}",
            "latency_ms": round(rng.lognormvariate(4, 1), 1),
            "url": f"/{int(rng.paretovariate(1))}",
        }
        for n in range(18_000)
    ]
    (tmp_path / "log").write_bytes(b"".join(line(**event) for event in events))
    sketchdb.run(*CREATE.split())
    return events


def test_a_day_is_answered_from_three_cells_within_its_bounds(sketchdb, tmp_path, events):
    sketchdb.run("ingest", "traffic.sk", stdin=(tmp_path / "log").read_bytes())
    day = [e for e in events if e["service"] == "checkout" and -43200 <= e["ts"] - NOON < 43200]
    [[distinct, slow, top]] = sketchdb.query("traffic.sk", QUESTION)["rows"]
    assert distinct["lower"] <= len({e["ip"] for e in day}) <= distinct["upper"]
    latencies = sorted(e["latency_ms"] for e in day)
    assert slow["lower"] <= latencies[(99 * len(day) - 1) // 100] <= slow["upper"]
    busiest = Counter(e["url"] for e in day).most_common(3)
    assert [(one["key"], one["value"]) for one in top["value"]] == busiest

    table = sketchdb.run("query", "traffic.sk", QUESTION).stdout
    assert "95% interval" in table
    assert table.splitlines()[-1].startswith("read 3 day cells")
    csv = sketchdb.run("query", "traffic.sk", "SELECT count(*) AS n", "-o", "csv").stdout
    assert csv.splitlines()[1].startswith("18000,")


def test_audit_reports_on_each_aggregate_and_leaves_nothing(
    sketchdb, tmp_path, events, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    table = sketchdb.run("audit", "traffic.sk", "log", "--questions", 3, "--seed", 0).stdout
    assert table.splitlines()[-1] == "passed: 18 questions about 18,000 events, over 3 replays"

    piped = gzipped((tmp_path / "log").read_bytes())
    done = sketchdb.run("audit", "traffic.sk", "--questions", 20, "--json", stdin=piped)
    report = json.loads(done.stdout)
    assert (report["passed"], report["events"]) == (True, len(events))
    assert [one["asked"] for one in report["aggregates"]] == [20] * 6
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_audit_of_nothing_fails(sketchdb):
    sketchdb.run(*CREATE.split())
    assert "nothing to audit" in sketchdb.run("audit", "traffic.sk", stdin=b"x\n", status=1).stderr
