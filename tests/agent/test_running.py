"""An agent's sources, its end, and its care of the file."""

import json
import re
import signal
import socket
import subprocess

import pytest
from cli.log_lines import append, numbered, totals, totals_of, values
from ports import free_port
from running import Agent, events_ago, files

STDIN = {"type": "stdin"}
COMBINED = b'192.0.2.7 - - [01/Jun/2026:12:00:07 +0000] "GET /cart HTTP/1.1" 200 512 "-" "demo/1"\n'


def test_sources_with_their_own_presets_and_labels(sketchdb, tmp_path, monkeypatch):
    caddy = {"client_ip": "192.0.2.8", "method": "GET", "host": "b.example", "uri": "/"}
    record = {"ts": 1780315207.1, "logger": "http.log.access.log0", "request": caddy}
    (tmp_path / "nginx").write_bytes(COMBINED * 3)
    (tmp_path / "caddy").write_text(json.dumps({**record, "status": 502, "size": 9}) + "\n")
    monkeypatch.setenv("REGION", "eu: {west}")
    agent = Agent(
        sketchdb,
        schema={"preset": "nginx", "dims": ["region"]},
        sources=[
            files("nginx", labels={"region": "${REGION}"}),
            files("caddy", preset="caddy", labels={"region": "us-${UNSET_ZONE:-east}"}),
        ],
    ).start()
    agent.wait_for_count(4)
    agent.stop()
    sql = "SELECT region, host, status, count(*), sum(bytes) GROUP BY 1, 2, 3 ORDER BY 1"
    assert values(sketchdb, sql) == [
        ["eu: {west}", None, 200, 3, 1536],
        ["us-east", "b.example", 502, 1, 9],
    ]


@pytest.mark.parametrize("base", ["web", "caddy"])
def test_a_source_with_a_preset_keeps_the_schemas_own_filter(sketchdb, base):
    no_request = COMBINED.replace(b"GET /cart HTTP/1.1", b"-")
    lines = COMBINED + COMBINED.replace(b" 200 ", b" 404 ") + no_request
    schema = {"preset": base, "where": "status != 404"}
    for given in schema, None:
        agent = Agent(sketchdb, schema=given, sources=[{**STDIN, "preset": "nginx"}])
        done = sketchdb.run("agent", agent.write_config(), stdin=lines)
        assert "2 accepted, 0 rejected, 1 skipped" in done.stderr


def test_the_schema_comes_from_the_sink(sketchdb, tmp_path):
    (tmp_path / "log").write_bytes(COMBINED * 2)
    sketchdb.ingest("f.sk", "log", "--preset", "nginx")
    append(tmp_path / "log", COMBINED)
    agent = Agent(sketchdb, schema=None).start()
    agent.wait_for_count(3)
    agent.stop()
    assert values(sketchdb, "SELECT count(*), sum(bytes)") == [[3, 1536]]


def test_with_only_stdin_it_ends_with_its_input(sketchdb):
    config = Agent(sketchdb, sources=[STDIN], flush_interval="1h").write_config()
    done = sketchdb.run("agent", config, stdin=numbered(0, 50_000)[:-1])
    assert "stopped after 50,000 lines: 50,000 accepted" in done.stderr
    sketchdb.run("agent", config, stdin=b"")
    assert "not_an_object" in sketchdb.run("agent", config, stdin=b"oops\n", status=1).stderr
    assert totals(sketchdb) == totals_of(0, 50_000)


def test_beside_other_sources_it_outlives_stdin(sketchdb, tmp_path):
    agent = Agent(sketchdb, sources=[STDIN, files("log")]).start(stdin=subprocess.PIPE)
    agent.process.stdin.write(numbered(0, 3))
    agent.process.stdin.close()
    agent.wait_for_count(3)
    append(tmp_path / "log", numbered(3, 5))
    agent.finish_with(5)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_flushes_every_source(sketchdb, tmp_path, number):
    port = free_port(socket.SOCK_DGRAM)
    sources = [STDIN, files("log"), {"type": "syslog", "listen": port}]
    agent = Agent(sketchdb, sources=sources, flush_interval="1h").start(stdin=subprocess.PIPE)
    agent.process.stdin.write(numbered(0, 3))
    agent.process.stdin.flush()
    agent.wait_for(lambda: agent.metrics()["sketchdb_open_cells"] > 0)
    header = b'<165>1 2026-06-01T12:00:07Z web-1 app 812 - [origin@1 ip="192.0.2.7"] \xef\xbb\xbf'
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.sendto(header + numbered(3, 4), ("127.0.0.1", port))
    append(tmp_path / "log", numbered(4, 30_000))
    assert sketchdb.count("f.sk") == 0
    agent.process.send_signal(number)
    assert agent.process.wait(120) == 0
    agent.process.stdin.close()
    assert totals(sketchdb) == totals_of(0, 30_000)
    assert [path.name for path in tmp_path.glob("f.sk*")] == ["f.sk"]


def test_a_second_agent_is_turned_away(sketchdb, tmp_path):
    agent = Agent(sketchdb, sources=[files("log"), {"type": "syslog", "listen": "unix:s"}]).start()
    assert "already has a writer" in sketchdb.run("agent", "agent.yaml", status=1).stderr
    sketchdb.run("agent", "agent.yaml", "--check")
    assert (tmp_path / "s").is_socket()
    append(tmp_path / "log", numbered(0, 3))
    agent.finish_with(3)


def test_a_port_that_is_taken(sketchdb):
    agent = Agent(sketchdb)
    with socket.create_server(("127.0.0.1", agent.port)):
        done = sketchdb.run("agent", agent.write_config(), status=1)
    assert f"cannot listen on 127.0.0.1:{agent.port}: Address already in use" in done.stderr


def cells_per_tier(sketchdb):
    tiers = re.findall(r"^\d+\w:\w+ +(\d+)", sketchdb.run("info", "f.sk").stdout, re.MULTILINE)
    return [int(cells) for cells in tiers]


def test_roll_up_and_retention_while_it_runs(sketchdb, tmp_path):
    agent = Agent(sketchdb, schema={"sketches": ["n:stats"], "tiers": ["1m:2h", "1h:2d"]}).start()
    append(tmp_path / "log", events_ago(5 * 3600, [{"n": 0}]))
    agent.wait_for_count(1)
    assert cells_per_tier(sketchdb)[0] == 1
    append(tmp_path / "log", events_ago(-7200, [{"n": 1}]))
    agent.wait_for_count(2)
    assert cells_per_tier(sketchdb) == [1, 1]  # The first event's minute has become an hour.
    append(tmp_path / "log", events_ago(5 * 86400, [{"n": 2}]))
    agent.wait_for(lambda: agent.metrics()["sketchdb_expired_events_total"] == 1)


def test_a_bucket_that_closes_in_silence_is_rolled_up(sketchdb, tmp_path):
    agent = Agent(sketchdb, schema={"tiers": ["1s:1h", "2s:forever"]}).start()
    append(tmp_path / "log", events_ago(-2, [{}]))
    agent.wait_for(lambda: cells_per_tier(sketchdb) == [1, 1])


def test_the_first_steps_of_the_manual(sketchdb, tmp_path, root):
    manual = (root / "docs/sidecar.md").read_text()
    browser = b"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
    (tmp_path / "access.log").write_bytes(COMBINED.replace(b"demo/1", browser))
    sketchdb.ingest("site.sk", "access.log", "--preset", "nginx")
    answers = [values(sketchdb, sql, "site.sk") for sql in re.findall(r"`(SELECT .*?)`", manual)]
    top = [{"key": "/cart", "value": 1, "lower": 1, "upper": 1}]
    assert [rows[0][-1] for rows in answers] == [1, top, 0, None]
    (tmp_path / "agent.yaml").write_text(re.search(r"# agent.yaml(.*?)```", manual, re.DOTALL)[1])
    sketchdb.run("agent", "agent.yaml", "--check")
