"""`serve`, `query URL`, the receiver's limits, and what a fleet shows of itself."""

import concurrent.futures
import contextlib
import http.client
import json
import re
import socket

import pytest
from cli.log_lines import NOON, line
from fleet.nodes import Centre, minute
from fleet.parcels import cell, content, framed, header_of, post, sized, span, stream_range
from servers import promtool

pytest_plugins = ["fleet.fixtures"]
WIDE = ("--dims", "site", "--sketch", "n:stats", "--sketch", "n:distinct")
HEAVY = "SELECT minute, site, uniq(n) GROUP BY 1, 2"


def wide_centre(fleet, *flags):
    centre = fleet.centre(*WIDE)
    lines = (line(ts=NOON - 60 * (1 + n % 100), site=n // 100, n=n) for n in range(10_000))
    centre.sketchdb.ingest("f.sk", stdin=b"".join(lines))
    centre.flags = flags
    return centre.start()


def ask(centre, sql):
    status, text = centre.get("/v1/query", method="POST", body=sql)
    return status, json.loads(text)


def begin_post(centre, length, sent=b""):
    client = socket.create_connection(("127.0.0.1", centre.port), timeout=120)
    client.sendall(b"POST /v1/batches HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % length + sent)
    return client


def status_on(client):
    reply = http.client.HTTPResponse(client)
    reply.begin()
    return reply.status


def test_a_url_answers_as_its_file_does(fleet):
    centre = wide_centre(fleet)
    gap = span(-90, -80) + sized("perdu à Orléans".encode())
    assert post(centre, framed(content(header_of(centre), gaps=[gap], cells=b"")))[0] == 200
    for sql, status in [
        ("SELECT site, count(*), avg(n), uniq(n) GROUP BY site ORDER BY site LIMIT 3", 0),
        ("SELECT hour, count(*) WHERE site != 'é \"x\"' GROUP BY hour", 0),
        ("SELECT count(*) WHERE ts < '2020-01-01'", 0),
        ("SELECT count(DISTINCT n)", 2),
        ("SELECT sum(m)", 2),
        ("", 2),
    ]:
        for output in "table", "json", "csv":
            far, near = (
                centre.sketchdb.run("query", target, sql, "--output", output, status=status)
                for target in (centre.url + "/", "f.sk")
            )
            assert (far.stdout, far.stderr) == (near.stdout, near.stderr)
    centre.sql("UPDATE cells SET body = x'00'")
    for target in centre.url, "f.sk":
        assert "damaged" in centre.sketchdb.run("query", target, "SELECT sum(n)", status=1).stderr
    centre.stop()
    assert "cannot reach" in centre.sketchdb.run("query", centre.url, HEAVY, status=1).stderr


def test_serve_makes_its_file_and_can_read_beside_a_writer(fleet):
    centre = Centre(fleet.program("centre"), fleet.port())
    centre.sketchdb.run(*centre.command(None), status=1)
    centre.flags = ("--sketch", "n:stats")
    centre.start()
    reader = Centre(centre.sketchdb, fleet.port())
    reader.stderr = centre.folder / "reader.stderr"
    assert "writ" in reader.sketchdb.run(*reader.command(None), status=1).stderr
    reader.flags = ("--read-only",)
    reader.start()
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    assert ask(reader, "SELECT count(*)")[1]["rows"][0][0]["value"] == 10
    assert "takes no batches" in post(reader, b"x")[1]["error"]
    assert "keeps no cells" in ask(edge, "SELECT count(*)")[1]["error"]
    for node in edge, reader, centre:
        node.stop()
    assert [path.name for path in centre.folder.glob("f.sk*")] == ["f.sk"]


@pytest.mark.parametrize(
    ("flag", "limit", "words"),
    [("--query-memory", "100KB", "100 KB of memory"), ("--query-timeout", "1ms", "limit of 1ms")],
)
def test_a_query_past_a_limit(fleet, flag, limit, words):
    centre = wide_centre(fleet, flag, limit)
    assert words in centre.sketchdb.run("query", centre.url, HEAVY, status=2).stderr
    centre.stop()


def test_bodies_at_and_past_their_limits(centre):
    assert ask(centre, "SELECT count(*)".ljust(256_000))[0] != 413
    assert ask(centre, "SELECT count(*)".ljust(256_001))[0] == 413
    assert post(centre, bytes(64_000_000))[0] == 400
    with begin_post(centre, 64_000_001) as client:
        assert status_on(client) == 413
    assert post(centre, iter([bytes(1_000_000)] * 64 + [b"x"]))[0] == 413


def test_headers_at_and_past_their_limit(centre):
    for size, status in (8192, 200), (8193, 431):
        with socket.create_connection(("127.0.0.1", centre.port), timeout=120) as client:
            client.sendall(b"GET /healthz HTTP/1.1\r\nX: ".ljust(size - 4, b"x") + b"\r\n\r\n")
            assert status_on(client) == status


@pytest.mark.release_only
def test_large_bodies_share_a_budget_that_small_ones_do_not_need(centre):
    small = framed(content(header_of(centre)))
    with contextlib.ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(begin_post(centre, 64_000_000, bytes(63_999_999)))
        centre.wait_for(lambda: post(centre, bytes(262_145))[0] == 503)
        assert post(centre, small)[0] == 200
    centre.wait_for(lambda: post(centre, bytes(64_000_000))[0] == 400)


@pytest.mark.release_only
def test_a_small_batch_of_too_many_cells(fleet):
    centre = fleet.centre("--dims", "site", "--sketch", "n:stats").start()
    one = cell(values=sized(b"SEVENUP")).replace(b"%", b"%%").replace(b"SEVENUP", b"%07d")
    batch = framed(content(header_of(centre), cells=b"".join(one % i for i in range(2_500_000))))
    assert "they take over 512 MB" in post(centre, batch)[1]["error"]
    assert centre.sketchdb.count("f.sk") == 0


def test_slow_clients_and_heavy_queries_do_not_hold_up_shipping(fleet):
    centre = wide_centre(fleet)
    edge = fleet.edge(centre, schema=None).start()
    stalled = [begin_post(centre, 1000, b"SKBT") for _ in range(20)]
    silent = socket.create_connection(("127.0.0.1", centre.port), timeout=120)
    unread = http.client.HTTPConnection("127.0.0.1", centre.port)
    unread.request("POST", "/v1/query", HEAVY)
    with concurrent.futures.ThreadPoolExecutor(200) as pool:
        queries = [
            pool.submit(centre.get, "/v1/query", method="POST", body=HEAVY) for _ in range(200)
        ]
        # The queue of queries is full, and a batch passes it.
        assert any(one.result()[0] == 503 for one in concurrent.futures.as_completed(queries))
        assert post(centre, framed(content(header_of(centre), cells=b"")))[0] == 200
        edge.ship(minute(0))
        assert centre.sketchdb.count("f.sk") == 10_010
        for client in *stalled, silent:
            with client:
                assert client.recv(1) == b""
        unread.close()
        centre.stop()


def test_positions_come_in_pages(fleet, centre):
    edge = fleet.edge(centre)
    for i in range(450):
        edge.write(line(n=i), f"log{i}")
    for _ in range(2):
        edge.lose_state()
        edge.start().wait_for(lambda: edge.figure("upstream_last_contact_timestamp_seconds"))
        edge.ship(line(n=0), "log0")
        edge.stop()
    assert centre.sketchdb.count("f.sk") == 452
    page = json.loads(centre.get("/v1/positions?prefix=edge%2Ffile")[1])["positions"]
    assert len(page) == 200


def test_batches_that_arrive_together_are_each_judged(centre):
    header = header_of(centre)
    batches = [framed(content(header, ranges=[stream_range(b"%d" % (i // 2))])) for i in range(60)]
    with concurrent.futures.ThreadPoolExecutor(60) as pool:
        statuses = [status for status, _ in pool.map(lambda one: post(centre, one), batches)]
    assert all({*statuses[i : i + 2]} == {200, 409} for i in range(0, 60, 2))
    assert centre.sketchdb.count("f.sk") == 90


def test_metrics_and_info(fleet, centre, root):
    relay = fleet.relay(centre).start()
    edge = fleet.edge(relay, name='é "x"').start()
    edge.ship(minute(0))
    relay.drain()
    served = set()
    for node in edge, relay, centre:
        text = node.get("/metrics")[1]
        promtool("check", "metrics", text=text)
        served |= set(re.findall(r"# TYPE (\w+)", text))
        assert node.figure("last_event_timestamp_seconds") == NOON + 9
    pages = [(root / "docs" / page).read_text() for page in ("sidecar.md", "fleet.md")]
    assert served == set(re.findall(r"\| `(sketchdb_\w+)", "".join(pages)))
    assert relay.figure(r'sender_last_contact_timestamp_seconds{sender="é \"x\""}') > NOON
    assert edge.figure("outbox_limit_bytes") == 1e9
    assert edge.figure("shipped_batches_total") == centre.figure("received_cells_total") == 1
    assert re.search(r'sender +é "x": last contact 20\d\d-.*, \d+s ago', relay.info())
    assert re.search(r"outbox +0 B of 1(\.0+)? GB in 0 batches, as 'relay'", relay.info())
    assert re.search(r"gaps +none", centre.info())
