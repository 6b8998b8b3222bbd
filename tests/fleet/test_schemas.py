"""Senders and receivers whose schemas differ, and batches that are wrong."""

from cli.log_lines import NOON, line
from fleet.nodes import minute
from fleet.parcels import cell, content, framed, header_of, post, sized, span, stream_range
from running import is_listening

pytest_plugins = ["fleet.fixtures"]
STDIN = [{"type": "stdin"}]
WIDER = {"sketches": ["n:stats", "user:distinct"]}


def distinct_in(centre, m):
    where = f"ts >= '2026-06-01 12:{m:02}' AND ts < '2026-06-01 12:{m + 1:02}'"
    return centre.sketchdb.answer("f.sk", f"uniq(user) WHERE {where}")


def add_sketch(centre):
    centre.stop()
    centre.sketchdb.run("alter", "f.sk", "--add-sketch", "user:distinct")
    centre.start()


def test_a_roll_that_starts_at_the_centre(fleet, centre):
    edge = fleet.edge(centre, schema=None).start()
    edge.ship(minute(0))
    add_sketch(centre)
    edge.ship(minute(1))
    edge.stop()
    edge.start().ship(minute(2))
    centre.holds(0, 1, 2)
    assert "without user:distinct" in distinct_in(centre, 1)["reason"]
    assert distinct_in(centre, 2)["value"] == 10


def test_a_roll_that_starts_at_an_edge_with_a_backlog(fleet, centre):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    centre.stop()
    edge.queue(minute(1))
    edge.kill()
    edge.config["schema"] = WIDER
    edge.start().queue(minute(2))
    centre.start()
    edge.drain()
    assert centre.figure("ignored_sketches_total") == 1
    assert "'edge' ships the sketch 'user:distinct'" in centre.said()
    add_sketch(centre)
    edge.ship(minute(3))
    centre.holds(0, 1, 2, 3)
    assert [distinct_in(centre, m)["value"] for m in (2, 3)] == [None, 10]


def test_a_schema_from_an_upstream_that_is_down(fleet):
    centre = fleet.centre()
    edge = fleet.edge(centre, schema=None)
    assert (
        "checked at the start" in edge.sketchdb.run("agent", edge.write_config(), "--check").stdout
    )
    edge.launch().wait_to_hear("waiting for its schema")
    edge.stop()
    edge.launch().wait_for(lambda: is_listening(edge.port))
    assert [edge.get(path)[0] for path in ("/healthz", "/readyz")] == [200, 503]
    centre.start()
    edge.wait_to_hear("shipping")
    edge.ship(minute(0))
    centre.stop()
    edge.stop()
    edge.start().queue(minute(1))
    assert "n:stats" in edge.info()
    centre.start()
    edge.drain()
    centre.holds(0, 1)


def test_salted_schemas(fleet):
    salt, other = fleet.secret("salt")[0], fleet.secret("other")[0]
    centre = fleet.centre("--sketch", "user:distinct", "--salt-file", salt).start()
    relay = fleet.relay(centre, schema=None).start()
    for host, schema in ("a", None), ("b", {"sketches": ["user:distinct"]}):
        edge = fleet.edge(relay, host, schema=schema, sources=STDIN)
        relay.wait_for(lambda: relay.get("/v1/positions")[0] == 200)
        for edge.config["salt_file"] in None, other:
            assert "salt" in edge.run(minute(1), status=1 if schema else 2).stderr
        edge.config["salt_file"] = salt
        edge.run(minute(0))
    centre.wait_for_count(20)
    assert centre.sketchdb.answer("f.sk", "uniq(user)")["value"] == 10
    assert "0123456789abcdef" not in centre.get("/v1/schema")[1]


MISFITS = {
    "dims differs": {**WIDER, "dims": ["site"]},
    "timezone differs": {**WIDER, "timezone": "Asia/Tokyo"},
    "the width of tiers differs": {**WIDER, "tiers": ["5m:forever"]},
    "the size of user:distinct differs": {"sketches": ["user:distinct:12"]},
    "the unit of n differs": {
        "sketches": ["n:stats"],
        "fields": {"n": {"type": "number", "unit": "s"}},
    },
}


def test_a_misfit_is_named_and_nothing_is_read(fleet):
    centre = fleet.centre("--sketch", "n:stats", "--sketch", "user:distinct").start()
    for i, (words, schema) in enumerate(MISFITS.items()):
        edge = fleet.edge(centre, f"edge{i}", schema=schema, sources=STDIN)
        said = edge.run(minute(0), status=1).stderr
        assert words in said
        assert "nothing was read" in said
    assert centre.sql("SELECT * FROM streams") == centre.sql("SELECT * FROM senders") == []
    fleet.edge(centre, schema={**WIDER, "tiers": ["1m:1h"]}, sources=STDIN).run(minute(0))
    centre.holds(0)


def test_a_corrected_schema_reads_the_files_that_waited(fleet, centre):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    edge.stop()
    edge.write(minute(1))
    right, edge.config["schema"] = edge.config["schema"], MISFITS["dims differs"]
    edge.start().wait_to_hear("not read until")
    edge.stop()
    edge.config["schema"] = right
    edge.start().ship(minute(2))
    centre.wait_for_count(30)
    centre.holds(0, 1, 2)


def test_batches_of_a_schema_that_was_left_behind(fleet, centre):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    edge.stop()
    centre.stop()
    right, edge.config["schema"] = edge.config["schema"], MISFITS["dims differs"]
    edge.start().queue(minute(1))
    centre.start()
    edge.wait_to_hear("dims differs")
    assert edge.figure("outbox_batches") == 1
    edge.kill()
    edge.config["schema"] = right
    edge.start().ship(minute(2))
    centre.holds(0, 2, gaps=[(1, 1)])
    assert len(list(edge.folder.glob("state/rejected/*"))) == 1


def test_a_wrong_batch_is_refused_by_its_field_and_changes_nothing(centre):
    header = header_of(centre)
    good = framed(content(header))

    def made(**parts):
        return framed(content(header, **parts))

    def tables():
        names = centre.sql("SELECT name FROM sqlite_master WHERE type = 'table'")
        return [centre.sql(f"SELECT * FROM {name}") for (name,) in names]

    before = tables()
    for status, words, parcel in [
        (400, "its magic", b""),
        (400, "its magic", line(n=1)),
        (422, "version is 2", framed(content(header), version=2)),
        (400, "its checksum", good[:-1]),
        (400, "its size", framed(b"x", size=256_000_001)),
        (400, "its content", framed(b"x", size=256_000_000)),
        (400, "its content", framed(bytes(1_000_000), size=1000)),
        (400, "its sender", made(sender=b"a/b")),
        (400, "its sender", made(sender=b"x" * 254)),
        (422, "schema does not fit", framed(content(b"- nonsense"))),
        (400, "its schema", framed(content(b"x" * 2_000_001))),
        (400, "its ranges", made(ranges=[stream_range(start=2, end=1)])),
        (400, "its ranges", made(ranges=[stream_range(name=b"x" * 2001)])),
        (400, "more than 1,000,000", made(ranges=[stream_range()] * 1_000_001)),
        (400, "moves no stream", made(ranges=[])),
        (400, "moves no stream", made(ranges=[stream_range(end=0)])),
        (400, "its gaps", made(gaps=[span(1, 1) + sized(b"lost")])),
        (400, "more than 100,000", made(gaps=[span(0, 1) + sized(b"lost")] * 100_001)),
        (400, "spans two buckets", made(cells=cell(span(0, 61)))),
        (400, "times are impossible", made(cells=cell(span(-3 * NOON, 1 - 3 * NOON)))),
        (400, "count is impossible", made(cells=cell(events=0))),
        (400, "count is impossible", made(cells=cell(events=2**44 + 1))),
        (400, "lacks more events", made(cells=cell(without=4))),
        (400, "its cells: n:stats", made(cells=cell(image=b"\x01"))),
        (400, "its cells", made(cells=cell(values=sized(b"web")))),
        (400, "out of order", made(cells=cell() * 2)),
    ]:
        answer = post(centre, parcel)
        assert answer[0] == status, (words, answer)
        assert words in answer[1]["error"]
    assert post(centre, made(ranges=[stream_range(), stream_range(b"b", 1, 2)]))[0] == 409
    assert post(centre, good, **{"Sketchdb-Epoch": "gone.0"})[0] == 412
    assert tables() == before

    assert post(centre, good) == (200, {"taken": True, "positions": []})
    stands = {"stream": "hand", "offset": 1, "family": "", "digest": "", "marks": ""}
    assert post(centre, good) == (409, {"taken": False, "positions": [stands]})
    assert centre.sketchdb.count("f.sk") == 3
    outcomes = {"taken": 1, "conflict": 2, "mismatch": 2, "corrupt": 24}
    for outcome, count in outcomes.items():
        assert centre.figure(f'received_batches_total{{outcome="{outcome}"}}') == count
