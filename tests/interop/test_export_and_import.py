"""What the two commands refuse, and what a file knows after an import."""

import json

import pytest
from exchanging import NOON, Column, holds, keys
from ports import free_port
from running import Agent, files, is_listening

SCHEMA = ["--dims", "site", "--sketch", "v:set,v:distinct:hash=redis,n:stats"]
DAY = "ts >= '2026-06-01' AND ts < '2026-06-02'"


def events(values, site="a", time=NOON):
    lines = (json.dumps({"ts": time, "site": site, "v": value, "n": 1}) for value in values)
    return "\n".join([*lines, ""]).encode()


@pytest.fixture
def site(sketchdb):
    """f.sk has 10 keys in site a, and the file `set` a sketch of 100, five of them the same."""
    sketchdb.ingest("f.sk", *SCHEMA, stdin=events(keys(0, 10)))
    image = Column(sketchdb, "set", keys(5, 105)).export("datasketches")
    (sketchdb.folder / "set").write_bytes(image)
    return sketchdb


def take(site, *flags, file="f.sk", status=0):
    return site.run("import", file, "set", "--sketch", "v:set", *flags, status=status)


def ask(site, aggregate, where="true", file="f.sk"):
    return site.query(file, f"SELECT {aggregate} WHERE {where}")["rows"][0][0]


def size(site, where="true", file="f.sk"):
    """Through the set, as a HyperLogLog would be asked first."""
    return ask(site, "approx_count_intersect(v, true, true)", where, file)


def test_an_import_invents_no_events_and_no_certainty(site):
    said = take(site, "--at", NOON, "--dim", "site=b").stdout
    assert "minute cell of 2026-06-01 12:00" in said and "v:distinct, n:stats" in said
    assert size(site) == {"value": 105, "lower": 105, "upper": 105, "bound": "95%"}
    assert ask(site, "count(*)") == {"value": 10, "lower": 10, "upper": None, "bound": "certain"}
    assert "no upper end" in site.query("f.sk", "SELECT count(*)")["notes"][0]
    assert "do not count their events" in ask(site, "count(*)", "site = 'b'")["reason"]
    assert "had no n:stats" in ask(site, "sum(n)")["reason"]
    assert ask(site, "uniq(v)")["value"] == 105  # From the set, as the import had no HyperLogLog.
    # The other site is as it was.
    assert ask(site, "count(*)", "site = 'a'")["bound"] == "exact"
    assert ask(site, "sum(n)", "site = 'a'")["value"] == 10
    site.run("check", "f.sk")


def test_a_days_sketch_is_not_taken_for_one_of_its_hours(site):
    assert "day cell of 2026-06-01" in take(site, "--at", "2026-06-01", "--dim", "site=a").stdout
    assert size(site, DAY)["value"] == 105
    for part in ["ts < '2026-06-01 01:00'", "ts >= '2026-06-01 23:59'"]:
        assert "covered a wider cell" in size(site, part)["reason"]
        assert ask(site, "count(*)", part)["value"] is None

    # Once the finer cells have gone, the day is merely cut.
    site.ingest("f.sk", stdin=events(["later"], time="2026-10-01 12:00"))
    site.ingest("f.sk", stdin=events(["late"], time="2026-06-01 23:00"))
    cut = size(site, "ts < '2026-06-01 06:00'")
    assert (cut["lower"], cut["upper"]) == (0, 106)
    assert size(site, DAY)["value"] == 106
    assert ask(site, "count(*)", DAY)["upper"] is None
    site.run("check", "f.sk")


def test_without_dimensions_a_sketch_may_belong_to_any_group(site):
    take(site, "--at", NOON)
    assert size(site)["value"] == 105
    some = size(site, "site = 'a'")
    assert (some["lower"], some["upper"]) == (10, 105)


def test_sketches_of_the_same_events_come_in_one_run(site):
    image = Column(site, "distinct:hash=redis", keys(5, 105)).export("redis")
    (site.folder / "hll").write_bytes(image)
    flags = ["--sketch", "v:set", "--sketch", "v:distinct", "--at", NOON, "--tier", "1h"]
    site.run("import", "f.sk", "set", "hll", *flags)
    assert size(site)["value"] == 105
    assert holds(ask(site, "uniq(v)"), 105)


def test_each_import_is_a_stream_that_merges_once(site):
    for name in ("one.sk", "two.sk"):
        site.run("create", name, *SCHEMA[:2], "--sketch", "v:set,v:frequency")
        take(site, "--at", "2026-06-01", "--dim", "site=", file=name)
    assert "already merged" not in site.run("merge", "f.sk", "one.sk", "two.sk").stdout
    assert "already merged" in site.run("merge", "f.sk", "one.sk").stdout
    assert size(site, "site IS NULL")["value"] == 100
    assert ask(site, "count(*)")["upper"] is None
    assert ask(site, "sum(n)")["value"] is None
    site.run("alter", "f.sk", "--add-sketch", "v:bloom")
    assert ask(site, "might_contain(v, 'x')", "site IS NULL")["value"] is None
    site.run("check", "f.sk")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (["--at", "noon"], "is not a time"),
        (["--at", "2999-01-01"], "ahead of this machine's clock"),
        (["--at", NOON, "--tier", "5m"], "widths in 1m:2d"),
        (["--at", NOON, "--dim", "sites=a"], "did you mean 'site'"),
        (["--at", NOON, "--dim", "site"], "NAME=VALUE"),
        (["--at", NOON, "--sketch", "v:distinct"], "one input for each"),
        (["--at", NOON, "--as", "redis"], "takes only distinct"),
    ],
)
def test_a_cell_that_is_not_named_rightly_is_refused(site, flags, says):
    assert says in take(site, *flags, status=2).stderr
    assert ask(site, "count(*)")["bound"] == "exact"


def test_an_import_older_than_the_file_keeps_is_refused(site):
    site.ingest("short.sk", "--sketch", "v:set", "--tiers", "1d:7d", stdin=events(["a"]))
    assert (
        "keeps nothing before" in take(site, "--at", "2026-01-01", file="short.sk", status=1).stderr
    )


HASHES = {
    "datasketches": "distinct",
    "redis": "distinct:hash=redis",
    "postgres": "distinct:hash=postgres",
}


@pytest.mark.parametrize("ours", HASHES)
def test_another_hash_is_refused_naming_the_profile(sketchdb, ours):
    column = Column(sketchdb, HASHES[ours], ["a"])
    for theirs in HASHES.keys() - {ours}:
        other = Column(sketchdb, HASHES[theirs], ["b"])
        flags = ["--sketch", "v:distinct", "--as", theirs]
        for refusal in [
            sketchdb.run("export", column.file, *flags, status=2),
            sketchdb.run("import", column.file, *flags, "--at", NOON, status=2),
            column.take(other.export(theirs), status=1),
        ]:
            assert f"declare the column as v:{HASHES[theirs]}" in refusal.stderr
            assert refusal.stdout == ""
        merging = sketchdb.run("merge", column.file, other.file, status=1)
        assert "the hash of v:distinct differs" in merging.stderr
    assert column.ask("count(*)")["upper"] == 1


def test_a_salted_column_does_not_travel(sketchdb):
    (sketchdb.folder / "salt").write_text("a long secret")
    salt = ["--salt-file", "salt"]
    sketchdb.ingest("f.sk", "--sketch", "v:set,v:bloom,v:frequency", *salt, stdin=events(["a"]))
    assert "is salted" in sketchdb.run("export", "f.sk", "--sketch", "v:set", status=2).stderr
    assert sketchdb.answer("f.sk", "might_contain(v, 'a')")["value"] is True
    assert sketchdb.answer("f.sk", "approx_frequency(v, 'a')")["value"] == 1
    refusal = sketchdb.run("create", "g.sk", "--sketch", "v:distinct:hash=redis", *salt, status=2)
    assert "a salt would give" in refusal.stderr


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("v:distinct:12:hash=redis", "p must be 14"),
        ("v:distinct:18:hash=postgres", "p must be from 7 to 17"),
        ("v:distinct:hash=reddis", "did you mean 'redis'"),
        ("v:set:hash=redis", "write FIELD:set[:k]"),
    ],
)
def test_a_profile_has_its_systems_sizes(sketchdb, spec, says):
    assert says in sketchdb.run("create", "f.sk", "--sketch", spec, status=2).stderr


def test_bytes_that_are_no_sketch_are_refused(site):
    whole = (site.folder / "set").read_bytes()
    for image, says in [
        (b"", "it is empty"),
        (whole[:-8], "the bytes end too early"),
        (whole + whole, "bytes follow the end"),
        (b"\x1f\x8b\x08\x00", "no sketch of DataSketches, Redis or PostgreSQL"),
        (b'{"ts": 1}', "neither base64 nor hex"),
        (whole[:8] + b"\xff" * 4 + whole[12:], "the bytes end too early"),
    ]:
        (site.folder / "set").write_bytes(image)
        assert says in take(site, "--at", NOON, status=1).stderr
    assert ask(site, "count(*)")["bound"] == "exact"


def test_an_export_is_of_whole_cells_that_all_have_the_sketch(site):
    def export(sketch, where, status=0):
        flags = ["--sketch", sketch, "--where", where, "--encoding", "hex"]
        return site.run("export", "f.sk", *flags, status=status)

    site.ingest("f.sk", stdin=events(["x"], "b", NOON + ":10") + events(["y"], "b", NOON + ":50"))
    assert len(export("v:set", "site = 'b'").stdout) == len("\\x\n") + 2 * (16 + 2 * 8)
    assert "is empty" in export("v:set", "site = 'c'").stderr
    assert "cuts through minute cells" in export("v:set", f"ts < '{NOON}:30'", 1).stderr
    assert "not a dimension" in export("v:set", "v = 'x'", 2).stderr
    assert "has no form in datasketches" in export("n:stats", "true", 2).stderr
    assert "has no sketch 'v:topk'" in export("v:topk", "true", 2).stderr
    site.run("alter", "f.sk", "--add-sketch", "v:topk")
    assert "stored without v:topk" in export("v:topk", "true", 1).stderr


def test_lookups_take_a_value_as_its_field_would(sketchdb):
    flags = ["--sketch", "ip:bloom,ip:frequency,code:frequency", "--type", "ip:ip,code:int"]
    line = json.dumps({"ts": NOON, "ip": "[2001:DB8:0::1]:443", "code": "0404"}) + "\n"
    sketchdb.ingest("f.sk", *flags, stdin=line.encode())
    assert sketchdb.answer("f.sk", "might_contain(ip, '2001:db8::0:1')")["value"] is True
    assert sketchdb.answer("f.sk", "might_contain(ip, '2001:db8::2')")["value"] is False
    assert sketchdb.answer("f.sk", "approx_frequency(code, 404)")["value"] == 1
    refusal = sketchdb.run("query", "f.sk", "SELECT approx_frequency(code, 'x')", status=2)
    assert "of type int" in refusal.stderr


def test_every_kind_is_shipped_and_merged_as_it_is_ingested(sketchdb):
    sketches = "v:set:512,v:frequency,v:bloom:5000,n:tdigest,v:distinct:hash=postgres"
    halves = [events(keys(0, 3000)), events(keys(2000, 4000), time="2026-06-02 12:00")]
    question = f"""SELECT count(*), uniq(v), approx_frequency(v, '{keys(2500, 2501)[0]}'),
        might_contain(v, 'never'), median(n), approx_count_difference(v, {DAY}, NOT ({DAY}))"""
    for name, lines in [("a", halves[0]), ("b", halves[1]), ("whole", b"".join(halves))]:
        (sketchdb.folder / f"{name}.log").write_bytes(lines)
        sketchdb.ingest(f"{name}.sk", f"{name}.log", "--sketch", sketches)
    expected = sketchdb.query("whole.sk", question)["rows"]
    assert expected[0][2]["upper"] >= 2 and holds(expected[0][5], 2000)
    sketchdb.run("merge", "merged.sk", "a.sk", "b.sk")
    assert sketchdb.query("merged.sk", question)["rows"] == expected

    port = free_port()
    sketchdb.start("serve", "centre.sk", "--sketch", sketches, "--listen", f"127.0.0.1:{port}")
    edge = Agent(
        sketchdb,
        schema={"sketches": sketches.split(",")},
        sources=[files("?.log")],
        sinks=[
            {"type": "file", "path": "f.sk"},
            {"type": "http", "url": f"http://127.0.0.1:{port}"},
        ],
    ).start()
    edge.wait_for(lambda: is_listening(port) and sketchdb.count("centre.sk") == 5000)
    edge.stop()
    assert sketchdb.query("centre.sk", question)["rows"] == expected

    image = Column(sketchdb, "set", ["a"]).export("datasketches")
    flags = ["--sketch", "v:set", "--at", NOON]
    refusal = sketchdb.run("import", "f.sk", *flags, stdin=image, status=1)
    assert "import into the central file" in refusal.stderr
