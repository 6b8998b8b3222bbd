"""Each line reaches the centre once, through what can happen to a link or to an edge's disk."""

import os
import resource
import signal
import socket
import subprocess
import time

import pytest
from cli.log_lines import NOON, line, totals, wait_until
from fleet.nodes import SCHEMA, minute, totals_in
from fleet.parcels import moves_a_file
from fleet.proxy import FAULTS, Proxy
from ports import free_port
from running import files

pytest_plugins = ["fleet.fixtures"]
STDIN = [{"type": "stdin"}]


def test_each_fault_of_the_link(fleet, centre):
    proxy = Proxy(fleet, centre)
    proxy.picks = moves_a_file
    edge = fleet.edge(proxy).start()
    for m, fault in enumerate(FAULTS):
        proxy.faults.append(fault)
        edge.ship(minute(m))
        assert proxy.happened[fault] == 1
    assert proxy.release() == [409]
    centre.holds(*range(len(FAULTS)))
    assert not (edge.folder / "state/rejected").exists()


def test_a_lost_reply_to_a_merged_backlog_and_then_a_kill(fleet, centre):
    proxy = Proxy(fleet, centre)
    edge = fleet.edge(proxy).start()
    edge.ship(minute(0))
    proxy.picks, proxy.always = moves_a_file, "lose request"
    for m in 1, 2, 3:
        edge.queue(minute(m))
    proxy.always = "lose reply"
    centre.wait_for_count(40)
    edge.queue(minute(4))
    edge.kill()
    proxy.always = None
    edge.start().drain()
    centre.holds(0, 1, 2, 3, 4)
    assert "old copy" not in edge.said()


def test_a_signal_inside_the_flush_interval(fleet, centre):
    edge = fleet.edge(centre, flush_interval="1h").start()
    edge.wait_for(lambda: edge.figure("upstream_last_contact_timestamp_seconds") > 0)
    edge.write(minute(0))
    edge.wait_for_figure("open_cells", 1)
    edge.stop()
    centre.holds(0)


def test_a_new_edge_with_a_drain_timeout_waits_to_read_its_log(fleet, centre):
    centre.stop()
    edge = fleet.edge(centre, drain_timeout="2m", schema=SCHEMA)
    edge.write(minute(0))
    edge.start().wait_to_hear("reading waits")
    edge.process.terminate()
    time.sleep(0.5)  # For it to see the signal first.
    centre.start()
    assert edge.process.wait(120) == 0
    centre.holds(0)


def test_an_outage_is_told_once_and_outlasts_a_restart(fleet, centre):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    centre.stop()
    edge.queue(minute(1))
    edge.wait_for_figure("ship_errors_total", 3)
    edge.stop()
    assert edge.said().count("Failed to connect") == 1
    assert "the outbox keeps 1 batch" in edge.said()
    edge.start().queue(minute(2))
    centre.start()
    edge.wait_to_hear("takes batches again")
    centre.holds(0, 1, 2)
    assert centre.figure("received_cells_total") == 2
    assert edge.figure("shipped_batches_total") == 1


def test_a_frozen_centre_holds_up_neither_reading_nor_the_end(fleet, centre):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    centre.process.send_signal(signal.SIGSTOP)
    edge.queue(minute(1))
    edge.queue(minute(2))
    edge.stop()
    centre.process.send_signal(signal.SIGCONT)
    edge.start().drain()
    centre.holds(0, 1, 2)


def test_a_centre_that_cannot_write(fleet, centre):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    before = resource.prlimit(centre.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(centre.process.pid, resource.RLIMIT_FSIZE, (4000, before[1]))
    edge.queue(minute(1))
    edge.wait_to_hear("could not be stored")
    assert centre.get("/readyz")[0] == 503
    resource.prlimit(centre.process.pid, resource.RLIMIT_FSIZE, before)
    edge.drain()
    assert centre.get("/readyz")[0] == 200
    centre.holds(0, 1)


def test_lost_state_waits_for_upstream(fleet, centre):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    centre.stop()
    edge.queue(minute(1))
    edge.kill()
    edge.lose_state()
    edge.start().wait_to_hear("not read until upstream has said")
    centre.start().wait_for_count(20)
    edge.stop()
    centre.holds(0, 1)


def test_lost_state_finds_what_was_rotated_unshipped_and_leaves_history(fleet, centre):
    edge = fleet.edge(centre, sources=[files("log")])
    edge.write(minute(9), "log.9")
    os.utime(edge.folder / "log.9", (NOON, NOON))
    edge.start().ship(minute(0))
    edge.kill()
    for m in 1, 2:
        (edge.folder / "log").rename(edge.folder / f"log.{m}")
        edge.write(minute(m))
    edge.lose_state()
    edge.start()
    centre.wait_for_count(30)
    edge.stop()
    centre.holds(0, 1, 2)


@pytest.mark.parametrize("first_request", [False, True])
def test_a_late_batch_after_lost_state(fleet, centre, first_request):
    proxy = Proxy(fleet, centre)
    edge = fleet.edge(proxy).start()
    edge.ship(minute(0))
    if first_request:
        edge.kill()
        proxy.always = "lose request"
        edge.start().queue(minute(1), "log2")
    proxy.picks, proxy.always = moves_a_file, "hold"
    if not first_request:
        edge.queue(minute(1), "log2")
    wait_until(lambda: proxy.held)
    edge.kill()
    edge.lose_state()
    proxy.picks = lambda _body: False
    edge.start()
    centre.wait_for_count(20)
    assert set(proxy.release()) == {412}
    edge.stop()
    centre.holds(0, 1)


@pytest.mark.parametrize("name", ["edge", "other"])
@pytest.mark.parametrize("clone_first", [False, True])
def test_a_clone_with_batches_in_its_outbox(fleet, centre, name, clone_first):
    edge = fleet.edge(centre, keeps_cells=True).start()
    edge.ship(minute(0))
    centre.stop()
    edge.queue(minute(1))
    edge.kill()
    clone = fleet.clone(edge, "clone", name=name)
    centre.start()
    for host, m in [(edge, 2), (clone, 3)][:: -1 if clone_first else 1]:
        host.start().ship(minute(m))
    for host, m in (edge, 4), (clone, 5), (edge, 6):
        host.ship(minute(m))
    centre.holds(*range(7))
    if name == "other":
        edge.holds(0, 1, 2, 4, 6)
        clone.holds(0, 1, 3, 5)
        clone.kill()
        clone.lose_state()
        clone.start().ship(minute(7))
        centre.holds(*range(8))


def test_two_running_clones_with_one_name(fleet, centre):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    edge.stop()
    hosts = [edge.start(), fleet.clone(edge, "clone").start()]
    for m in range(1, 7):
        hosts[m % 2].ship(minute(m))
    centre.holds(*range(7))


def with_stale_state(fleet, centre, **keys):
    """Since its backup, the edge has shipped more of one file and all of another."""
    edge = fleet.edge(centre, **keys).start()
    edge.ship(minute(0))
    edge.back_up()
    edge.ship(minute(1))
    edge.ship(minute(2), "log2")
    edge.stop()
    edge.restore()
    return edge


def test_a_stale_state(fleet, centre):
    edge = with_stale_state(fleet, centre, keeps_cells=True)
    edge.start().ship(minute(3))
    centre.holds(0, 1, 2, 3)
    assert "old copy" in edge.said()
    assert totals(edge.sketchdb) == totals_in(0, 3)
    assert edge.sketchdb.answer("f.sk", "count(*)")["upper"] is None


@pytest.mark.parametrize("restart", [False, True])
def test_a_stale_state_that_reads_during_an_outage(fleet, centre, restart):
    edge = with_stale_state(fleet, centre)
    centre.stop()
    edge.start().wait_for_figure('lines_total{outcome="accepted",reason=""}', 20)
    if restart:
        edge.kill()
    centre.start()
    if restart:
        edge.start()
    edge.drain()
    edge.ship(minute(3))
    edge.ship(minute(4), "log2")
    centre.holds(0, 1, 2, 3, 4)


@pytest.mark.parametrize("outage", [False, True])
def test_a_state_that_comes_back_after_another_has_stood_in(fleet, centre, outage):
    edge = fleet.edge(centre, keeps_cells=True).start()
    edge.ship(minute(0))
    edge.stop()
    edge.back_up()
    edge.lose_state()
    edge.start().ship(minute(1))
    edge.ship(minute(2), "log2")
    edge.stop()
    edge.restore()
    if outage:
        centre.stop()
    edge.start()
    if outage:
        edge.wait_for_count(30)
        centre.start()
        edge.drain()
    edge.ship(minute(3))
    centre.holds(0, 1, 2, 3)
    assert bool(edge.gaps()) == (not outage)


def test_a_batch_that_upstream_has_in_part_becomes_a_gap(fleet, centre):
    edge = with_stale_state(fleet, centre)
    centre.stop()
    edge.write(minute(3))
    edge.start().wait_for_figure('lines_total{outcome="accepted",reason=""}', 30)
    centre.start()
    edge.drain()
    edge.ship(minute(5))
    centre.holds(0, 1, 2, 5, gaps=[(1, 3)])


def test_edges_that_share_the_default_name(fleet, centre):
    edges = [fleet.edge(centre, host, name=None, keeps_cells=True) for host in "abc"]
    for m, edge in enumerate(edges):
        edge.start().ship(minute(m))
    edges[0].kill()
    edges[0].lose_state()
    edges[0].start()
    for m, edge in enumerate(edges):
        edge.ship(minute(3 + m))
    for m in 6, 7:
        edges[2].ship(minute(m))
        edges[1].stop()
        edges[1].start().ship(minute(m + 2))
    edges[1].holds(1, 4, 8, 9)
    centre.holds(*range(10))
    assert f"{socket.gethostname()}: last contact" in centre.info()


def test_two_hosts_with_the_very_same_lines(fleet, centre):
    for host in "ab":
        fleet.edge(centre, host).start().ship(minute(0))
    centre.holds(0, 0)


def test_stdin_is_shipped_by_its_end_or_by_the_next_run(fleet, centre):
    edge = fleet.edge(centre, sources=STDIN)
    edge.run(minute(0))
    centre.holds(0)
    centre.stop()
    edge.start(stdin=subprocess.PIPE)
    edge.process.stdin.write(minute(1))
    edge.process.stdin.flush()
    edge.wait_for_figure("outbox_batches", 1)
    edge.stop()
    centre.start()
    edge.run(minute(2))
    centre.holds(0, 1, 2)


def test_syslog_is_queued_before_upstream_has_ever_answered(fleet):
    centre = fleet.centre()
    port = free_port(socket.SOCK_DGRAM)
    edge = fleet.edge(centre, sources=[{"type": "syslog", "listen": port}]).start()
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for text in minute(0).splitlines():
            sender.sendto(b"<190>Jun  1 12:00:07 web app: " + text, ("127.0.0.1", port))
    edge.wait_for_figure('lines_total{outcome="accepted",reason=""}', 10)
    edge.kill()
    centre.start()
    edge.start().drain()
    centre.holds(0)


def test_an_http_sink_is_added_removed_and_added_again(fleet, centre):
    edge = fleet.edge(centre, keeps_cells=True)
    both = edge.config["sinks"]

    def run_with(sinks, m):
        edge.config["sinks"] = sinks
        edge.start().ship(minute(m))
        edge.stop()

    run_with(both[:1], 0)
    run_with(both, 1)
    assert "the 10 events in it already stay here" in edge.said()
    centre.holds(1)
    run_with(both[:1], 2)
    assert edge.sql("SELECT count(*) FROM outbox") == [(0,)]
    run_with(both, 3)
    edge.holds(0, 1, 2, 3)
    centre.holds(1, 3, gaps=[(2, 2)])
    edge.lose_state()
    run_with(both, 4)
    centre.holds(1, 3, 4, gaps=[(2, 2)])


def test_batches_outlast_a_run_without_the_http_sink_and_ingest_adds_to_them(fleet, centre):
    edge = fleet.edge(centre, keeps_cells=True).start()
    edge.ship(minute(0))
    centre.stop()
    edge.queue(minute(1))
    edge.kill()
    http = edge.config["sinks"].pop()
    edge.start().queue(minute(2))
    assert "has 1 batch that its upstream lacks" in edge.said()
    edge.stop()
    edge.sketchdb.ingest("f.sk", stdin=minute(3))
    assert (
        "merge into the central file"
        in edge.sketchdb.run("merge", "f.sk", centre.folder / "f.sk", status=1).stderr
    )
    edge.config["sinks"].append(http)
    centre.start()
    edge.start().drain()
    centre.holds(0, 1, 2, 3)


def test_all_that_an_edge_accepts_can_be_shipped(fleet):
    schema = {
        "dims": ["text", "code", "ratio", "ip"],
        "fields": {"code": {"type": "int"}, "ratio": {"type": "number"}, "ip": {"type": "ip"}},
        "sketches": [
            *(f"text:{kind}" for kind in ("topk", "distinct", "set", "frequency", "bloom")),
            *(f"n:{kind}" for kind in ("quantile", "histogram", "tdigest", "stats")),
        ],
        "timezone": "Europe/Amsterdam",
        "tiers": ["1m:forever"],
    }
    lines = [
        line(ts="1900-01-02T00:00:07Z", text="old"),
        b'{"ts":%d,"text":"caf\xe9","ip":"h\xe9","code":-9223372036854775807}\n' % NOON,
        line(text="x" * 100_000, ratio=1e300, n=1e300),
        line(text="\0\n", ratio=-5e-324, n=-1e308, code="oops"),
        line(n=-1e308),
        line(n=-1e308),
    ]
    alone = fleet.relay(fleet.centre(host="unused"), "alone", schema=schema, keeps_cells=True)
    alone.config["sinks"].pop()
    alone.start()
    edge = fleet.edge(alone, schema=schema, sources=STDIN, keeps_cells=True)
    assert "6 accepted" in edge.run(b"".join(lines)).stderr
    asked = (
        "count(*), top(text, 1), max(n), approx_frequency(text, 'old'), might_contain(text, 'old')"
    )
    sql = f"SELECT text, code, ratio, ip, {asked} GROUP BY 1, 2, 3, 4"
    assert alone.sketchdb.query("f.sk", sql)["rows"] == edge.sketchdb.query("f.sk", sql)["rows"]
    assert alone.gaps() == []
