"""The rendered configs and arguments, run as local processes, ship from edge to centre."""

import json
import os
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from broker import Broker
from cli.log_lines import append, numbered, totals_of, wait_until
from helm.charts import CHART, EXAMPLE, KAFKA, NODE, TLS, render
from helm.pods import Cluster

pytest_plugins = ["fleet.fixtures"]

SCHEMA = {"dims": ["node"], "sketches": ["n:stats"]}
QUICK = {"config": {"flush_interval": "100ms"}}


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    yield cluster
    for process in (one for pod in cluster.pods for one in pod.processes.values()):
        process.terminate()
        process.wait()


def ask(sketchdb, centre, sql):
    secure = "sketchdb-tls" in centre.volumes
    url = centre.url(centre.spec["containers"][0], "sketchdb", "https" if secure else "http")
    options = ["--token-file", centre.volumes["sketchdb-tokens"] / "read", "--output", "json"]
    options += ["--ca-file", centre.volumes["sketchdb-tls"] / "ca.crt"] if secure else []
    rows = json.loads(sketchdb.run("query", url, sql, *options).stdout)["rows"]
    return [
        tuple(one["value"] or 0 if isinstance(one, dict) else one for one in row) for row in rows
    ]


def log_on(cluster, node, first, end):
    path = cluster.host_path(node, "/var/log/pods/web_shop_1/nginx/0.log")
    path.parent.mkdir(parents=True, exist_ok=True)
    start = b"2026-06-01T12:00:00.000000000Z stdout F "
    append(path, b"".join(start + line for line in numbered(first, end).splitlines(True)))
    return path


@pytest.mark.parametrize("tls", [{}, TLS], ids=["plain", "tls"])
def test_nodes_count_once_through_new_pods_and_rotation(cluster, sketchdb, fleet, tls):
    certificate, key = (Path(path).read_text() for path in fleet.certificate("tls"))
    cluster.secrets["tls"] = {"tls.crt": certificate, "tls.key": key, "ca.crt": certificate}
    source = {**NODE["sources"][0], "labels": {"node": "${NODE_NAME}"}}
    cluster.apply(
        render(CHART, {"schema": SCHEMA, "node": {**NODE, **QUICK, "sources": [source]}, **tls})
    )
    log = log_on(cluster, "a", 0, 100)
    log_on(cluster, "b", 0, 100)
    first = cluster.start("DaemonSet", "first", "a")  # Before there is a centre.
    centre = cluster.start("StatefulSet", "centre")
    other = cluster.start("DaemonSet", "other", "b")
    wait_until(lambda: ask(sketchdb, centre, "SELECT count(*)")[0][0] >= 200)
    first.stop()

    log_on(cluster, "a", 100, 150).rename(f"{log}.20260601-120000")
    log_on(cluster, "a", 150, 300)
    second = cluster.start("DaemonSet", "second", "a")  # With an empty state folder.
    wait_until(lambda: ask(sketchdb, centre, "SELECT count(*)")[0][0] >= 400)
    second.stop()
    other.stop()
    assert ask(sketchdb, centre, "SELECT node, count(*), sum(n) GROUP BY node") == [
        ("a", *totals_of(0, 300)),
        ("b", *totals_of(0, 100)),
    ]


def test_agents_accept_the_services_own_address(cluster, sketchdb, tmp_path, monkeypatch):
    """A token may go to loopback unencrypted, so the other tests would not miss plain_http."""
    cluster.apply(render(CHART, {"node": NODE}))
    config = cluster.manifests["ConfigMap", "stats-sketchdb-node"]["data"]["agent.yaml"]
    (tmp_path / "ship").write_text(cluster.secrets["stats-sketchdb-tokens"]["ship"])
    (tmp_path / "agent.yaml").write_text(config.replace("/etc/sketchdb/tokens", str(tmp_path)))
    monkeypatch.setenv("NODE_NAME", "a")
    sketchdb.run("agent", "agent.yaml", "--check")


def test_the_sidecar_ships_every_request_though_its_pod_ends_while_the_centre_restarts(
    cluster, sketchdb
):
    # The flush interval never comes round, so only the drain at the end can ship.
    slow = {"sidecar": {"config": {"flush_interval": "1h"}}}
    cluster.apply(render(EXAMPLE, {"rotateAtBytes": "2000", "sketchdb": slow}))
    if os.geteuid() == 0:  # Root's workers would become a user who cannot enter the folder.
        cluster.manifests["ConfigMap", "stats-web"]["data"]["nginx.conf"] += "user root;"
    centre = cluster.start("StatefulSet", "centre")
    web = cluster.start("Deployment", "web")
    url = web.url(web.spec["containers"][0], "http")
    requests = 0
    deadline = time.monotonic() + 120
    while not (web.volumes["logs"] / "access.log.2").exists() and time.monotonic() < deadline:
        urllib.request.urlopen(f"{url}/page/{requests}", timeout=60).close()
        requests += 1
        time.sleep(0.005)
    assert (web.volumes["logs"] / "access.log.2").exists()
    centre.stop()
    with ThreadPoolExecutor() as pool:
        stopping = pool.submit(web.stop)
        time.sleep(4)  # Longer than an agent waits unless it is told to.
        centre = cluster.start("StatefulSet", "centre")
        stopping.result()
    sql = "SELECT host, count(*), min(latency_ms) GROUP BY host"
    assert ask(sketchdb, centre, sql) == [("127.0.0.1", requests, 0)]


def test_a_kafka_group_counts_once_as_pods_come_and_go(cluster, sketchdb, tmp_path):
    broker = Broker(tmp_path)
    try:
        broker.start().create("access", 4)
        source = {**KAFKA["source"], "brokers": broker.address}
        cluster.apply(
            render(CHART, {"schema": SCHEMA, "kafka": {**KAFKA, **QUICK, "source": source}})
        )
        centre = cluster.start("StatefulSet", "centre")
        for turn, pod in enumerate([cluster.start("Deployment", name) for name in "ab"]):
            broker.produce("access", numbered(turn * 500, turn * 500 + 500).splitlines(), 4)
            wait_until(
                lambda turn=turn: ask(sketchdb, centre, "SELECT count(*)")[0][0] >= turn * 500 + 500
            )
            pod.stop()
        assert ask(sketchdb, centre, "SELECT count(*), sum(n)") == [totals_of(0, 1000)]
    finally:
        broker.kill()


def test_the_centre_takes_a_new_sketch_and_starts_again(cluster, sketchdb):
    altering = {"central": {"alter": ["--add-sketch=n:histogram"]}}
    cluster.apply(render(CHART, {"schema": SCHEMA, **altering}))
    cluster.start("StatefulSet", "centre").stop()  # There is no file to alter yet.
    wider = {**SCHEMA, "sketches": ["n:stats", "n:histogram"]}
    cluster.apply(render(CHART, {"schema": wider, **altering}))
    for _ in range(2):
        centre = cluster.start("StatefulSet", "centre")
        assert ask(sketchdb, centre, "SELECT median(n)") == [(0,)]
        centre.stop()
