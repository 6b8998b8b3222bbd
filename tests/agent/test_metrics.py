"""What /metrics says, and that Prometheus takes it."""

import json
import math
import os
import re
import signal
import socket
import time
import urllib.parse

from cli.log_lines import NOON, append, line, wait_until
from ports import free_port
from running import ACCEPTED, Agent, events_ago, fetch, files
from servers import promtool, serving

SCHEMA = {"dims": ["site"], "sketches": ["ip:distinct", "url:topk", "wait:histogram"]}
ODD = ['a "quoted" \\ one', "two\nlines\r", "café \u2028", "nul\0inside", "} 1"]


def standing(name, sql, **keys):
    return {"name": name, "window": "1h", "sql": sql, **keys}


def test_its_own_figures(sketchdb, tmp_path, root):
    schema = {"dims": ["site"], "sketches": ["n:stats"], "where": "site != 'x'", "max_tuples": 2}
    lines = [line(site=site, n="many" if site == "a" else 1) for site in "abcx"]
    (tmp_path / "log").write_bytes(b"".join(lines) + b"\noops\n{\n")
    sources = [files("log", name='odd "name"'), files("absent")]
    agent = Agent(sketchdb, schema=schema, sources=sources).start()
    expected = {
        ACCEPTED: 3,
        'sketchdb_lines_total{outcome="skipped",reason="blank"}': 1,
        'sketchdb_lines_total{outcome="skipped",reason="filtered"}': 1,
        'sketchdb_lines_total{outcome="rejected",reason="not_an_object"}': 1,
        'sketchdb_lines_total{outcome="rejected",reason="invalid_json"}': 1,
        'sketchdb_bad_values_total{field="n"}': 1,
        r'sketchdb_source_lag_bytes{source="odd \"name\""}': 0,
        "sketchdb_source_errors_total": 1,
        "sketchdb_overflow_events_total": 1,
        "sketchdb_flush_seconds_count": 1,
        "sketchdb_open_cells": 0,
        "sketchdb_gaps": 0,
        "sketchdb_failed_queries": 0,
        "sketchdb_last_event_timestamp_seconds": NOON,
    }
    agent.wait_for(lambda: expected.items() <= agent.metrics().items())
    text = agent.get("/metrics")[1]
    promtool("check", "metrics", text=text)
    served = set(re.findall(r"# TYPE (\w+)", text))
    assert served == set(re.findall(r"\| `(sketchdb_\w+)", (root / "docs/sidecar.md").read_text()))
    assert served >= set(
        re.findall(r"sketchdb_\w+", (root / "configs/alerts/rules.yaml").read_text())
    )


def test_standing_queries_and_their_bounds(sketchdb, tmp_path):
    events = [{"site": "a", "ip": n // 2, "url": f"/{min(n, 1)}", "wait": n} for n in range(20_000)]
    (tmp_path / "log").write_bytes(
        events_ago(7200, [{"site": "old"}])
        + events_ago(300, [*events, {"site": "b"}, {}])
        + events_ago(-600, [{"site": "open"}])
    )
    queries = [
        standing("requests", "SELECT site, count(*) GROUP BY site"),
        standing("clients", "SELECT uniq(ip)"),
        standing("wait_p99", "SELECT site AS s, percentile(wait, .99) GROUP BY 1"),
        standing("pages", "SELECT top(url, 2)"),
    ]
    agent = Agent(sketchdb, schema=SCHEMA, metrics=queries).start()
    agent.wait_for_count(20_004)
    figures = agent.metrics()

    def series(name):
        return {
            key[len(name) :]: value for key, value in figures.items() if key.startswith(name + "{")
        }

    for suffix in "", "_lower", "_upper":
        assert series("requests" + suffix) == {
            '{site="a"}': 20_000,
            '{site="b"}': 1,
            '{site=""}': 1,
        }
        assert series("pages" + suffix) == {'{key="/1"}': 19_999, '{key="/0"}': 1}
        assert list(series("wait_p99" + suffix)) == ['{s="a"}']  # The others are NULL.
    assert figures['wait_p99_lower{s="a"}'] <= 19_799 <= figures['wait_p99_upper{s="a"}']
    asked = sketchdb.answer("f.sk", "uniq(ip)")
    assert asked["lower"] < asked["value"] < asked["upper"]
    for suffix, key in ("", "value"), ("_lower", "lower"), ("_upper", "upper"):
        assert figures["clients" + suffix] == asked[key]


def test_events_past_the_tuple_cap_have_a_series_of_their_own(sketchdb, tmp_path):
    (tmp_path / "log").write_bytes(events_ago(300, [{"site": site} for site in "aaabc"]))
    queries = [standing("requests", "SELECT site, count(*) GROUP BY site")]
    agent = Agent(sketchdb, schema={**SCHEMA, "max_tuples": 1}, metrics=queries).start()
    agent.wait_for_count(5)
    figures = agent.metrics()
    assert figures['requests{site="-"}'] == 2
    assert (figures['requests_lower{site="a"}'], figures['requests_upper{site="a"}']) == (3, 5)


def test_a_gap_leaves_a_count_no_upper_bound(sketchdb, tmp_path):
    port = free_port(socket.SOCK_DGRAM)
    agent = Agent(
        sketchdb,
        schema={"tiers": ["1s:2h"]},
        sources=[{"type": "syslog", "listen": port, "name": "udp"}],
        metrics=[standing("requests", "SELECT count(*)")],
    ).start()
    agent.process.send_signal(signal.SIGSTOP)
    os.waitpid(agent.process.pid, os.WUNTRACED)
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for _ in range(500):  # More than the socket's queue holds.
            sender.sendto(events_ago(0, [{"padding": "x" * 60_000}]), ("127.0.0.1", port))
    agent.process.send_signal(signal.SIGCONT)
    agent.wait_for(lambda: agent.metrics().get("requests_upper") == math.inf)

    def accounted_for():
        figures = agent.metrics()
        return figures[ACCEPTED] + figures['sketchdb_source_dropped_total{source="udp"}']

    agent.wait_for(lambda: accounted_for() == 500)
    assert agent.metrics()["sketchdb_gaps"] >= 1


def test_a_window_in_which_nothing_was_seen_has_no_series(sketchdb, tmp_path):
    agent = Agent(sketchdb, metrics=[standing("requests", "SELECT count(*)")]).start()
    assert "requests" not in agent.metrics()
    append(tmp_path / "log", events_ago(7200, [{}]))
    agent.wait_for_count(1)
    assert "requests" not in agent.metrics()


def test_prometheus_scrapes_odd_values_with_a_token(sketchdb, tmp_path):
    (tmp_path / "token").write_text("a-token-of-enough-bytes\n")
    (tmp_path / "log").write_bytes(
        events_ago(300, [{"site": text, "url": text} for text in ODD])
        + events_ago(300, [{"site": "raw"}]).replace(b"raw", b"\xe9")
    )
    queries = [
        standing("requests", "SELECT site, count(*)\nGROUP BY site HAVING count(*) > 0"),
        standing("pages", r"SELECT top(url, 9) WHERE NOT site ~ '^\d$'"),
        standing("clients", "SELECT count(*)", help="Two\nlines, and a \\ too.\n"),
    ]
    agent = Agent(sketchdb, schema=SCHEMA, metrics=queries, read_token_file="token").start()
    agent.wait_for_count(len(ODD) + 1)
    assert "clients" not in agent.metrics()
    assert agent.get("/metrics", headers={"Authorization": "Bearer wrong"})[0] == 401
    token = {"Authorization": "Bearer a-token-of-enough-bytes"}
    promtool("check", "metrics", text=agent.get("/metrics", headers=token)[1])

    job = {
        "job_name": "sketchdb",
        "scrape_interval": "1s",
        "authorization": {"credentials_file": "token"},
        "static_configs": [{"targets": [f"127.0.0.1:{agent.port}"]}],
    }
    (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    port = free_port()

    def labels(query, label):
        status, text = fetch(port, "/api/v1/query?" + urllib.parse.urlencode({"query": query}))
        found = json.loads(text)["data"]["result"] if status == 200 else []
        return {one["metric"][label] for one in found}

    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"]
    with serving(
        port, "prometheus", *options, f"--web.listen-address=127.0.0.1:{port}", folder=tmp_path
    ):
        wait_until(lambda: labels("up == 1", "job"))
        assert labels("requests_lower == 1", "site") == {*ODD, r"\xE9"}
        assert labels("pages_upper", "key") == set(ODD)
        assert labels(f"{ACCEPTED} == {len(ODD) + 1}", "job") == {"sketchdb"}
    assert "a-token" not in agent.said()


def test_the_alert_rules(root):
    promtool("check", "rules", root / "configs/alerts/rules.yaml")
    promtool("test", "rules", root / "configs/alerts/rules_test.yaml")


def test_the_nginx_example_serves_what_the_rules_use(sketchdb, tmp_path, root, monkeypatch):
    then = time.gmtime(time.time() - 150)
    stamp = time.strftime("%d/%b/%Y:%H:%M:%S +0000", then)
    record = f'192.0.2.7 - - [{stamp}] "GET / HTTP/1.1" %d 5 "-" "Mozilla/5.0" shop.example 0.250\n'
    (tmp_path / "log").write_text(record % 200 * 3 + record % 503)
    agent = Agent(sketchdb)
    settings = {"STATE_DIRECTORY": tmp_path, "ACCESS_LOG": "log", "LISTEN": agent.port}
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    agent.start(root / "configs/nginx.yaml")
    agent.wait_for(lambda: agent.metrics()[ACCEPTED] == 4)
    figures = agent.metrics()
    assert figures['web_error_ratio_lower{host="shop.example"}'] == 0.25
    assert 240 < figures['web_latency_p99_lower{host="shop.example"}'] <= 250
    used = set(re.findall(r"web_\w+", (root / "configs/alerts/rules.yaml").read_text()))
    assert used <= {name.partition("{")[0] for name in figures}
    promtool("check", "metrics", text=agent.get("/metrics")[1])
