"""configs/fleet, with the alerts and the dashboard that watch it."""

import json
import re
import shutil

import pytest
from cli.log_lines import wait_until
from ports import free_port
from running import is_listening
from servers import promtool

pytest_plugins = ["fleet.fixtures"]

LINE = '192.0.2.7 - - [01/Jun/2026:12:00:07 +0000] "GET / HTTP/1.1" 200 5 "-" "Mozilla/5.0"\n'


def test_an_edge_ships_through_a_relay_to_the_centre(sketchdb, fleet, root, tmp_path, monkeypatch):
    certificate, key = fleet.certificate("loopback")
    for source, name in ((certificate, "cert.pem"), (certificate, "ca.pem"), (key, "key.pem")):
        shutil.copy(source, tmp_path / name)
    shutil.copy(fleet.secret("ship.token")[0], tmp_path / "upstream.token")
    fleet.secret("read.token")
    (tmp_path / "log").write_text(LINE * 3)
    settings = {"SECRETS": ".", "ACCESS_LOG": "log", "REGION": "eu", "KAFKA_PASSWORD": "secret"}
    for name, value in {**settings, "BROKERS": f"127.0.0.1:{free_port()}"}.items():
        monkeypatch.setenv(name, value)

    running = []
    for role in ("centre", "relay", "edge"):
        port = free_port()
        (tmp_path / role).mkdir()
        monkeypatch.setenv("STATE_DIRECTORY", role)
        monkeypatch.setenv("LISTEN", str(port))
        config = (root / f"configs/fleet/{role}.yaml").read_text() + "flush_interval: 100ms\n"
        (tmp_path / f"{role}.yaml").write_text(config)
        running.append(sketchdb.start("agent", f"{role}.yaml"))
        wait_until(lambda port=port: is_listening(port) or running[-1].poll())
        monkeypatch.setenv("UPSTREAM", f"https://127.0.0.1:{port}")
    sketchdb.run("agent", root / "configs/fleet/kafka-group.yaml", "--check")

    wait_until(lambda: sketchdb.count("centre/central.sk") or any(one.poll() for one in running))
    assert sketchdb.answer("centre/central.sk", "count(*) WHERE region = 'eu'")["value"] == 3


@pytest.mark.release_only
def test_the_fleets_alerts(root):
    promtool("test", "rules", root / "configs/alerts/fleet_test.yaml")


@pytest.mark.release_only
def test_the_dashboard_and_the_alerts_ask_for_metrics_that_exist(root, tmp_path):
    panels = json.loads((root / "configs/grafana/dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel.get("targets", [])]
    rules = [
        {"record": "panel", "expr": query.replace("$__rate_interval", "1m")} for query in queries
    ]
    (tmp_path / "rules").write_text(json.dumps({"groups": [{"name": "panels", "rules": rules}]}))
    promtool("check", "rules", "--lint=none", tmp_path / "rules")

    asked = " ".join(queries) + (root / "configs/alerts/fleet.yaml").read_text()
    names = set(re.findall(r"\b(?:sketchdb|web)_\w+", asked))
    assert len(names) > 20
    source = (root / "agent/metrics.cpp").read_text() + (root / "configs/nginx.yaml").read_text()
    stems = {re.sub(r"^sketchdb_|_(sum|count|lower|upper)$", "", name) for name in names}
    assert [
        stem for stem in stems if not re.search(rf'("|"sketchdb_|name: ){stem}\b', source)
    ] == []
