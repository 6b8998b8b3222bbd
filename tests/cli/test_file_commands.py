"""info, check, compact, backup, alter and merge."""

import re

import pytest
from log_lines import NOON, NUMBERED, line, numbered, totals, totals_of, values


def make(sketchdb, name, first, end, *flags):
    (sketchdb.folder / f"{name}.log").write_bytes(numbered(first, end))
    sketchdb.ingest(f"{name}.sk", f"{name}.log", *(flags or NUMBERED))
    return sketchdb.folder / f"{name}.sk"


def test_info_shows_the_schema_and_what_each_tier_holds(sketchdb):
    make(sketchdb, "f", 0, 1200, "--dims", "d", "--sketch", "n:distinct:12")
    text = re.sub(" +", " ", sketchdb.run("info", "f.sk").stdout)
    for fact in [
        "sketches n:distinct:12\n",
        "events 1,200, from 2026-06-01 12:00 to 2026-06-01 12:09:59\n",
        "gaps none\n",
        "1m:2d 10 1,200 ",
        "1d:forever 1 1,200 ",
    ]:
        assert fact in text


def test_the_schema_that_info_prints_makes_the_same_file(sketchdb, tmp_path):
    flags = ("--dims", "a.b,@c", "--sketch", "ip:topk:7:by=n", "--type", "ip:ip", "--time", "@t")
    sketchdb.run("create", "a.sk", *flags, "--timezone", "Asia/Tokyo", "--tiers", "5m:1d,1d:1y")
    (tmp_path / "s.yaml").write_text(sketchdb.run("info", "a.sk", "--yaml").stdout)
    sketchdb.run("create", "b.sk", "--schema", "s.yaml")
    assert sketchdb.run("info", "b.sk").stdout == sketchdb.run("info", "a.sk").stdout


def test_check_passes_a_sound_file_and_fails_a_damaged_one(sketchdb):
    path = make(sketchdb, "f", 0, 60_000, "--sketch", "n:distinct")
    assert sketchdb.run("check", path).stdout == "ok: 12 cells, 1 stream, 60,000 events\n"
    sound = path.read_bytes()
    half = len(sound) // 2
    for damaged in [sound[:half], sound[:half] + bytes(20_000) + sound[half + 20_000 :]]:
        path.write_bytes(damaged)
        assert sketchdb.run("check", path, status=1).stderr.startswith("sketchdb: ")


def test_compact_applies_a_shorter_retention_and_frees_the_space(sketchdb, tmp_path):
    log = b"".join(line(ts=NOON + 30 * n, n=n) for n in range(5000))
    sketchdb.ingest("f.sk", *NUMBERED, stdin=log)
    before = (tmp_path / "f.sk").stat().st_size
    sketchdb.run("alter", "f.sk", "--tiers", "1m:1h,1h:90d,1d:forever")
    assert " before, " in sketchdb.run("compact", "f.sk").stdout
    assert (tmp_path / "f.sk").stat().st_size < before / 2
    assert totals(sketchdb) == totals_of(0, 5000)
    sketchdb.run("query", "f.sk", "SELECT minute, count(*) GROUP BY minute", status=2)
    sketchdb.run("check", "f.sk")


def test_a_backup_keeps_positions_and_overwrites_nothing(sketchdb):
    make(sketchdb, "f", 0, 10)
    sketchdb.run("backup", "f.sk", "copy.sk")
    assert sketchdb.ingest("copy.sk", "f.log")["already_counted"] == 10
    assert totals(sketchdb, "copy.sk") == totals_of(0, 10)
    other = make(sketchdb, "other", 10, 20)
    before = other.read_bytes()
    assert "other.sk" in sketchdb.run("backup", "f.sk", other, status=1).stderr
    sketchdb.run("create", other, status=1)
    assert other.read_bytes() == before


def test_an_added_sketch_is_null_for_earlier_events(sketchdb):
    sketchdb.ingest("f.sk", *NUMBERED, stdin=line(n=1, size=5))
    done = sketchdb.run("alter", "f.sk", "--add-sketch", "size:stats,size:histogram")
    assert done.stdout.count("added size:") == 2
    sketchdb.ingest("f.sk", *NUMBERED, stdin=line(ts=NOON + 86400, n=1, size=7))
    answer = sketchdb.answer("f.sk", "sum(size)")
    assert answer["value"] is None
    assert "size:stats" in answer["reason"]
    assert values(sketchdb, "SELECT sum(size) WHERE ts >= '2026-06-02'") == [[7]]


def test_alter_changes_the_cap(sketchdb):
    sketchdb.run("create", "f.sk", "--dims", "n")
    sketchdb.run("alter", "f.sk", "--max-tuples", 2)
    assert "cap of 2 tuples" in sketchdb.run("ingest", "f.sk", stdin=numbered(0, 5)).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "say what to change"),
        (("--add-sketch", "n:stats"), "already"),
        (("--add-sketch", "a:stats", "--add-sketch", "b:nonesuch"), "unknown sketch kind"),
        (("--tiers", "5m:2d,1h:90d,1d:forever"), "only retention can change"),
        (("--tiers", "1m:forever,1h:90d,1d:forever"), "at least as long"),
        (("--max-tuples", "0"), "whole number"),
    ],
)
def test_a_refused_alter_changes_nothing(sketchdb, flags, message):
    make(sketchdb, "f", 0, 3)
    before = sketchdb.run("info", "f.sk").stdout
    assert message in sketchdb.run("alter", "f.sk", *flags, status=2).stderr
    assert sketchdb.run("info", "f.sk").stdout == before


def test_merge_adds_each_source_once(sketchdb):
    make(sketchdb, "a", 0, 10)
    make(sketchdb, "b", 10, 11, *NUMBERED, "--sketch", "n:topk")
    done = sketchdb.run("merge", "f.sk", "a.sk", "b.sk")
    assert done.stdout == "a.sk: added 10 events\nb.sk: added 1 event\n"
    assert "n:topk" in done.stderr
    assert "already merged" in sketchdb.run("merge", "f.sk", "a.sk").stdout
    assert sketchdb.ingest("f.sk", "a.log", "b.log")["lines"] == 0
    assert totals(sketchdb) == totals_of(0, 11)
    sketchdb.run("check", "f.sk")


def test_merge_refuses_input_that_is_partly_shared(sketchdb):
    make(sketchdb, "f", 0, 10)
    make(sketchdb, "longer", 0, 20)
    assert "new file" in sketchdb.run("merge", "f.sk", "longer.sk", status=1).stderr
    assert totals(sketchdb) == totals_of(0, 10)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--sketch", "n:distinct:12"), "the size of n:distinct"),
        (("--sketch", "n:distinct", "--salt-file", "salt"), "the salt of n:distinct"),
        (("--sketch", "n:distinct", "--type", "n:int"), "the type of n"),
        (("--sketch", "n:distinct", "--dims", "d"), "dims"),
        (("--sketch", "n:distinct", "--timezone", "Asia/Tokyo"), "timezone"),
    ],
)
def test_a_refused_merge_names_the_difference_and_changes_nothing(
    sketchdb, tmp_path, flags, message
):
    (tmp_path / "salt").write_text("a salt that is made up for this test\n")
    make(sketchdb, "f", 0, 10, "--sketch", "n:distinct")
    make(sketchdb, "alike", 10, 20, "--sketch", "n:distinct")
    make(sketchdb, "unlike", 20, 30, *flags)
    for target in ("f.sk", "new.sk"):
        assert message in sketchdb.run("merge", target, "alike.sk", "unlike.sk", status=1).stderr
    assert sketchdb.count("f.sk") == 10
    assert list(tmp_path.glob("new.sk*")) == []


def test_a_salted_file_needs_its_salt_and_never_holds_it(sketchdb, tmp_path):
    (tmp_path / "salt").write_text("a salt that is made up for this test\n")
    (tmp_path / "other").write_text("another salt that is made up as well\n")
    path = make(sketchdb, "f", 0, 10, "--sketch", "n:distinct", "--salt-file", "salt")
    assert b"made up" not in path.read_bytes()
    for flags in [(), ("--salt-file", "other")]:
        assert "salt" in sketchdb.run("ingest", path, *flags, stdin=line(n=1), status=2).stderr
    sketchdb.ingest(path, "--salt-file", "salt", stdin=numbered(5, 15))
    sketchdb.run("merge", "all.sk", path)
    assert round(sketchdb.answer("all.sk", "approx_count_distinct(n)")["value"]) == 15


def test_alter_defines_the_field_of_a_new_sketch(sketchdb):
    sketchdb.run("create", "f.sk")
    flags = ["--add-field", "wait_ms: {from: took, unit: s}", "--add-sketch", "wait_ms:stats"]
    sketchdb.run("alter", "f.sk", *flags)
    sketchdb.ingest("f.sk", stdin=b'{"ts": 1780315200, "took": 0.25}\n')
    assert sketchdb.answer("f.sk", "max(wait_ms)")["value"] == 250
    assert "already" in sketchdb.run("alter", "f.sk", *flags, status=2).stderr
