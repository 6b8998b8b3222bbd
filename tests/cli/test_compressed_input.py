"""gzip and zstd input: whole, in parts, cut short and damaged."""

import bz2
import json
import lzma
import zlib

import pytest
from log_lines import (
    NUMBERED,
    gzipped,
    numbered,
    start_on_pipe,
    totals,
    totals_of,
    wait_until,
    zstd_compressed,
)

LINES = 60_000
LOG = numbered(0, LINES)
each_compression = pytest.mark.parametrize("pack", [gzipped, zstd_compressed])


@each_compression
@pytest.mark.parametrize("source", ["log", "-"])
def test_members_that_split_a_line_read_as_one_log(sketchdb, tmp_path, pack, source):
    data = pack(LOG[:1001]) + pack(b"") + pack(LOG[1001:])
    (tmp_path / "log").write_bytes(data)
    assert sketchdb.ingest("f.sk", source, *NUMBERED, stdin=data)["rejected"] == 0
    assert totals(sketchdb) == totals_of(0, LINES)


@pytest.mark.parametrize(
    "data",
    [gzipped(LOG) + b"\0" * 100_000, b"\x50\x2a\x4d\x18\2\0\0\0hi" + zstd_compressed(LOG)],
    ids=["gzip padded with zeros", "zstd after a skippable frame"],
)
def test_what_the_usual_tools_ignore_is_ignored(sketchdb, data):
    assert sketchdb.ingest("f.sk", *NUMBERED, stdin=data)["accepted"] == LINES


@each_compression
def test_a_file_cut_short_fails_and_is_finished_by_the_whole_one(sketchdb, tmp_path, pack):
    data = pack(LOG)
    for size in [6, len(data) // 2, len(data) - 2]:
        (tmp_path / "log").write_bytes(data[:size])
        assert "ends too early" in sketchdb.run("ingest", "f.sk", "log", *NUMBERED, status=1).stderr
    assert sketchdb.count("f.sk") > LINES // 2
    (tmp_path / "log").write_bytes(data)
    assert sketchdb.ingest("f.sk", "log")["rejected"] == 0
    assert totals(sketchdb) == totals_of(0, LINES)


@each_compression
def test_a_wrong_checksum_fails_and_the_other_inputs_are_read(sketchdb, tmp_path, pack):
    data = bytearray(pack(LOG))
    data[-2] ^= 1
    (tmp_path / "damaged").write_bytes(data)
    (tmp_path / "other").write_bytes(numbered(LINES, LINES + 3))
    done = sketchdb.run("ingest", "f.sk", "damaged", "other", *NUMBERED, status=1)
    assert "sketchdb: damaged: the " in done.stderr
    sketchdb.run("ingest", "dry.sk", *NUMBERED, "--dry-run", stdin=bytes(data), status=1)
    (tmp_path / "sound").write_bytes(pack(LOG))
    sketchdb.ingest("f.sk", "sound")
    assert totals(sketchdb) == totals_of(0, LINES + 3)


def test_lines_garbled_by_damage_are_not_stored(sketchdb, tmp_path):
    packer = zlib.compressobj(level=0, wbits=31)
    data = packer.compress(LOG) + packer.flush()
    (tmp_path / "log").write_bytes(data.replace(b'"n":100}', b'"n":900}'))
    sketchdb.run("create", "f.sk", *NUMBERED)
    assert "damaged" in sketchdb.run("ingest", "f.sk", "log", status=1).stderr
    (tmp_path / "log").write_bytes(data)
    sketchdb.ingest("f.sk", "log")
    assert totals(sketchdb) == totals_of(0, LINES)


@pytest.mark.parametrize(("pack", "tool"), [(bz2.compress, "bzcat"), (lzma.compress, "xzcat")])
def test_another_compression_names_its_tool(sketchdb, pack, tool):
    done = sketchdb.run("ingest", "f.sk", *NUMBERED, stdin=pack(numbered(0, 3)), status=1)
    assert f"pipe it through {tool}" in done.stderr


@each_compression
def test_a_pipe_may_fall_silent_inside_a_member(sketchdb, pack):
    sketchdb.run("create", "f.sk", *NUMBERED)
    process = start_on_pipe(sketchdb, "ingest", "f.sk", "--json")
    data = pack(LOG)
    process.stdin.write(data[: len(data) // 2])
    wait_until(lambda: sketchdb.count("f.sk") > 0)
    output, errors = process.communicate(data[len(data) // 2 :])
    assert (process.returncode, errors) == (0, b"")
    assert json.loads(output)["accepted"] == LINES
