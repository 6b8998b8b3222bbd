"""Field types, units and paths, from the line to the answer."""

import os

import pytest
from log_lines import NOON, line, peak_memory, start_on_pipe, values, wait_until


def ingest_values(sketchdb, tmp_path, schema, written):
    """Ingests a line for each of `written`, the JSON under the key v."""
    (tmp_path / "s.yaml").write_text(f"schema: {schema}\n")
    log = "".join(f'{{"ts":{NOON},"v":{text}}}\n' for text in written)
    return sketchdb.ingest("f.sk", "--schema", "s.yaml", stdin=log.encode())


def measured(name, unit):
    return f"{{sketches: ['{name}:stats'], fields: {{{name}: {{from: v, unit: {unit}}}}}}}"


def test_upstream_times_add_up(sketchdb, tmp_path):
    written = ['"0.010, 0.020 : 0.005"', '"-"', '"-, 0.040"', '""']
    summary = ingest_values(sketchdb, tmp_path, measured("wait_ms", "s"), written)
    assert summary["bad_values"] == {}
    sql = "SELECT count(*), min(wait_ms), max(wait_ms), avg(wait_ms)"
    assert values(sketchdb, sql) == [[4, 35, 40, 37.5]]


@pytest.mark.parametrize("bad", [('"NaN"', '"inf"', "1e999"), ("NaN", "Infinity", "-Infinity")])
def test_bad_numbers_are_reported_and_their_events_count(sketchdb, tmp_path, bad):
    written = ["10", *bad, "20", "30"]
    summary = ingest_values(sketchdb, tmp_path, "{sketches: ['v:quantile', 'v:stats']}", written)
    assert summary["bad_values"] == {"v": 3}
    assert values(sketchdb, "SELECT count(*), median(v), avg(v)") == [[6, 20, 20]]


@pytest.mark.parametrize(
    ("name", "unit", "text", "stored"),
    [
        ("t_ms", "s", '"0.250"', 250),
        ("t_ms", "ms", "250", 250),
        ("t_ms", "us", "250000", 250),
        ("t_ms", "ns", "250000000", 250),
        ("t_ms", "s", "9e-06", 0.009),
        ("t_s", "ms", "250", 0.25),
        ("t_us", "s", "1.001", 1_001_000),
        ("t_ns", "s", "12345.678", 12_345_678_000_000),
        ("t", "s", "0.25", 0.25),
    ],
)
def test_the_name_fixes_the_stored_unit(sketchdb, tmp_path, name, unit, text, stored):
    ingest_values(sketchdb, tmp_path, measured(name, unit), [text])
    assert values(sketchdb, f"SELECT max({name})") == [[stored]]


@pytest.mark.parametrize(
    ("kind", "written", "groups", "bad"),
    [
        (
            "ip",
            '"192.0.2.7" "::ffff:192.0.2.7" "::FFFF:c000:207" "192.0.2.7:5123" "2001:db8::1" '
            '"[2001:DB8:0::1]:443" "Host.Example" "a/b"',
            {"192.0.2.7": 4, "2001:db8::1": 2, "host.example": 1},
            1,
        ),
        ("int", '200 "200" 200.0 2e2 -0 000 1.5 "x"', {"200": 4, "0": 2}, 2),
        ("number", '0.5 "0.50" 5e-1 -0.0 0 true', {"0.5": 3, "0": 2}, 1),
        ("text", '200 "200" 200.0 ["200"] [1,2] {"a":1}', {"200": 3, "200.0": 1}, 2),
    ],
)
def test_each_type_has_one_canonical_form(sketchdb, tmp_path, kind, written, groups, bad):
    schema = f"{{sketches: ['v:distinct', 'v:topk'], fields: {{v: {{type: {kind}}}}}}}"
    assert ingest_values(sketchdb, tmp_path, schema, written.split())["bad_values"] == {"v": bad}
    [[distinct, top]] = values(sketchdb, "SELECT approx_count_distinct(v), top(v, 9)")
    assert round(distinct) == len(groups)
    assert {one["key"]: one["value"] for one in top} == groups


def test_a_missing_value_is_null_and_its_event_counts(sketchdb):
    log = line() + b"".join(line(d=v, n=v) for v in [None, "", "-", [], 7])
    summary = sketchdb.ingest("f.sk", "--dims", "d", "--sketch", "n:stats", stdin=log)
    assert summary["bad_values"] == {}
    assert values(sketchdb, "SELECT count(*), sum(n) WHERE d IS NULL") == [[5, None]]
    assert values(sketchdb, "SELECT count(*), avg(n)") == [[6, 7]]


def test_a_dotted_field_is_nested_or_flat(sketchdb):
    log = (
        line(at={"t": NOON}, req={"host": "a", "h": {"User-Agent": ["x"]}}, host="no")
        + line(**{"at.t": NOON, "req.host": "a", "req.h": {"User-Agent": "x"}})
        + line(at={"t": NOON}, req="text", other={"req": {"host": "no"}})
    )
    flags = ("--time", "at.t", "--dims", "req.host", "--sketch", "req.h.User-Agent:topk")
    sketchdb.ingest("f.sk", *flags, stdin=log)
    assert dict(values(sketchdb, "SELECT req.host, count(*) GROUP BY 1")) == {"a": 2, None: 1}
    [[[top]]] = values(sketchdb, 'SELECT top("req.h.User-Agent", 5)')
    assert (top["key"], top["value"]) == ("x", 2)


def test_a_misspelt_field_is_named_beside_the_real_one(sketchdb):
    log = line(latencyMs=5) * 3
    done = sketchdb.run("ingest", "f.sk", "--sketch", "latency_ms:histogram", stdin=log)
    answer = sketchdb.answer("f.sk", "percentile(latency_ms, .99)")
    assert answer["value"] is None
    for message in (done.stderr, answer["reason"]):
        assert "latency_ms" in message
        assert "latencyMs" in message


def test_very_long_keys_stay_apart(sketchdb):
    long = "/" + "é" * 5000
    log = line(url=long + "a") * 2 + line(url=long + "b")
    sketchdb.ingest("f.sk", "--dims", "url", stdin=log)
    assert sorted(n for _, n in values(sketchdb, "SELECT url, count(*) GROUP BY url")) == [1, 2]
    assert values(sketchdb, f"SELECT count(*) WHERE url = '{long}a'") == [[2]]


def test_a_dimension_past_the_cap_keeps_totals_and_intervals(sketchdb, tmp_path):
    log = b"".join(b'{"ts":%d,"kind":%d,"user":%d}\n' % (NOON, n % 2, n) for n in range(100_000))
    (tmp_path / "log").write_bytes(log)
    done = sketchdb.run("ingest", "f.sk", "log", "--dims", "kind,user", "--max-tuples", 100)
    assert "the dimension 'user' passed the cap of 100 tuples" in done.stderr
    assert "99,900 events, since user takes" in sketchdb.run("info", "f.sk").stdout
    total = sketchdb.answer("f.sk", "count(*)")
    assert (total["lower"], total["upper"]) == (100_000, 100_000)
    for where, exact in [("kind = 1", 50_000), ("user = 3", 1), ("user = 99999", 1)]:
        answer = sketchdb.answer("f.sk", f"count(*) WHERE {where}")
        assert answer["lower"] <= exact <= answer["upper"]
    assert (tmp_path / "f.sk").stat().st_size < 200_000


def test_memory_does_not_grow_with_the_values_of_a_dimension(sketchdb, monkeypatch):
    # AddressSanitizer would otherwise keep what is freed.
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1")
    sketchdb.run("create", "f.sk", "--dims", "user", "--sketch", "user:topk", "--max-tuples", 100)
    process = start_on_pipe(sketchdb, "ingest", "f.sk", "--threads", 1, "--flush-interval", "1s")
    peaks = []
    for first, end in [(0, 150_000), (150_000, 600_000)]:
        process.stdin.write(
            b"".join(b'{"ts":%d,"user":%d}\n' % (NOON, n) for n in range(first, end))
        )
        wait_until(lambda end=end: sketchdb.count("f.sk") == end)
        peaks.append(peak_memory(process))
    assert peaks[1] < 2 * peaks[0]
