"""Clean, untidy and broken JSON lines, and what `ingest` says about them."""

import json

import pytest
from log_lines import (
    MIB,
    NOON,
    NUMBERED,
    append,
    line,
    numbered,
    peak_memory,
    read_json_lines,
    start_on_pipe,
    totals,
    totals_of,
    values,
    wait_until,
)

CLEAN = numbered(0, 5)
UNTIDY = {
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "bom": b"\xef\xbb\xbf" + CLEAN,
    "a bom on each line": CLEAN.replace(b"{", b"\xef\xbb\xbf{"),
    "blank lines": b"\n" + CLEAN.replace(b"\n", b"\n \t\n\n"),
    "no final newline": CLEAN[:-1],
    "spaces": CLEAN.replace(b"{", b" \t{ ").replace(b":", b" : ").replace(b"}", b" } "),
    "key order": b"".join(b'{"n":%d,"ts":%d}\n' % (n, NOON) for n in range(5)),
}


@pytest.mark.parametrize("source", ["log", "-"])
@pytest.mark.parametrize("form", UNTIDY)
def test_an_untidy_log_reads_like_a_clean_one(sketchdb, tmp_path, form, source):
    (tmp_path / "log").write_bytes(UNTIDY[form])
    summary = sketchdb.ingest("f.sk", source, *NUMBERED, stdin=UNTIDY[form])
    assert (summary["accepted"], summary["rejected"]) == (5, 0)
    assert summary["skipped"] == summary["lines"] - 5 == (11 if form == "blank lines" else 0)
    assert totals(sketchdb) == totals_of(0, 5)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (line(n=99)[:-3], "invalid_json"),
        (line(url="/cart")[:-5], "invalid_json"),
        (line(n=99)[:-1] * 2, "invalid_json"),
        (line(url="/cart")[:-5] + line(n=99)[:-1], "invalid_json"),
        (line(n=99)[:-1] + b",", "invalid_json"),
        (line(n=99)[:-2] + b"ue}", "invalid_json"),
        (b"[" + line(n=99)[:-1] + b"]", "not_an_object"),
        (b"42", "not_an_object"),
        (b"panic: \xff\x1b[2J", "not_an_object"),
        (b"{}", "missing_time"),
    ],
)
def test_a_bad_line_is_rejected_and_its_neighbours_count(sketchdb, tmp_path, bad, reason):
    (tmp_path / "log").write_bytes(numbered(0, 2) + bad + b"\n" + numbered(2, 4))
    done = sketchdb.run("ingest", "f.sk", "log", *NUMBERED, "--rejects", "bad")
    assert done.stdout == "5 lines: 4 accepted, 1 rejected, 0 skipped\n"
    assert f"1 line rejected as {reason}:\n  log, line 3: " in done.stderr
    assert totals(sketchdb) == totals_of(0, 4)
    [reject] = read_json_lines(tmp_path / "bad")
    assert (reject["input"], reject["line"], reject["reason"]) == ("log", 3, reason)
    assert reject["text"] == bad.replace(b"\xff", b"\\xFF").decode()


RECORDS = [{"ts": NOON, "n": n} for n in range(3)]
WRONG_KIND = {
    "pretty array": (json.dumps(RECORDS, indent=2).encode(), "JSON array"),
    "array of lines": (b"[\n" + CLEAN.replace(b"}\n{", b"},\n{") + b"]\n", "JSON array"),
    "array on one line": (json.dumps(RECORDS).encode(), "JSON array"),
    "long array": (json.dumps(RECORDS * 20_000).encode(), "JSON array"),
    "pretty record": (json.dumps(RECORDS[0], indent=2).encode(), "pretty-printed"),
    **{
        code: (CLEAN.decode().encode(code), "UTF-16") for code in ("utf-16", "utf-16le", "utf-16be")
    },
}


@pytest.mark.parametrize("kind", WRONG_KIND)
def test_a_file_of_the_wrong_kind_stores_nothing_and_is_named(sketchdb, tmp_path, kind):
    data, cause = WRONG_KIND[kind]
    (tmp_path / "log").write_bytes(data)
    sketchdb.run("create", "f.sk", *NUMBERED)
    assert cause in sketchdb.run("ingest", "f.sk", "log", status=1).stderr
    assert sketchdb.count("f.sk") == 0


def test_spellings_of_one_value_are_one_value(sketchdb):
    spellings = [
        *(rb'"bot \x22v2\x22"', rb'"bot \"v2\""', rb'"bot \u0022v2\u0022"'),
        *(b'"caf\xe9"', rb'"caf\xE9"'),
        *(rb'"caf\u00e9"', '"café"'.encode(), rb'"caf\xC3\xA9"'),
        *(b"200", b'"200"', b"true", b'"true"'),
    ]
    log = b"".join(b'{"ts":%d,"ua":%s}\n' % (NOON, text) for text in spellings)
    sketchdb.ingest("f.sk", "--dims", "ua", "--sketch", "ua:distinct", stdin=log)
    expected = {'bot "v2"': 3, "caf\\xE9": 2, "café": 3, "200": 2, "true": 2}
    assert {str(ua): n for ua, n in values(sketchdb, "SELECT ua, count(*) GROUP BY ua")} == expected
    assert round(sketchdb.answer("f.sk", "approx_count_distinct(ua)")["value"]) == 5
    assert "café" in sketchdb.run("query", "f.sk", "SELECT ua, count(*) GROUP BY ua").stdout


def of_size(size, n):
    """A record of that many bytes, and its newline."""
    return line(n=n, pad="x" * (size + 1 - len(line(n=n, pad=""))))


@pytest.mark.parametrize("source", ["log", "-"])
@pytest.mark.parametrize("size", [MIB - 1, MIB, MIB + 1, 2 * MIB + 2, 5 * MIB])
def test_a_line_has_at_most_one_mebibyte(sketchdb, tmp_path, size, source):
    log = numbered(0, 2) + of_size(size, 100) + numbered(2, 4) + b"oops\n"
    (tmp_path / "log").write_bytes(log)
    summary = sketchdb.ingest("f.sk", source, *NUMBERED, "--rejects", "bad", stdin=log)
    fits = size <= MIB
    assert summary["lines"] == 6
    assert totals(sketchdb) == ((5, 106) if fits else (4, 6))
    rejects = [(one["line"], one["reason"]) for one in read_json_lines(tmp_path / "bad")]
    assert rejects == ([] if fits else [(3, "line_too_long")]) + [(6, "not_an_object")]


def test_a_long_line_that_ends_in_a_later_run_is_rejected_once(sketchdb, tmp_path):
    log = numbered(0, 2) + of_size(3 * MIB, 100) + numbered(2, 4)
    (tmp_path / "log").write_bytes(log[: 3 * MIB // 2])
    assert sketchdb.ingest("f.sk", "log", *NUMBERED)["reasons"] == {"line_too_long": 1}
    (tmp_path / "log").write_bytes(log)
    assert sketchdb.ingest("f.sk", "log")["lines"] == 2
    assert sketchdb.ingest("f.sk", "log")["lines"] == 0
    assert totals(sketchdb) == totals_of(0, 4)


def test_memory_does_not_grow_with_a_line(sketchdb):
    sketchdb.run("create", "f.sk", *NUMBERED)
    flags = ("--threads", 1, "--flush-interval", "1s", "--json")
    process = start_on_pipe(sketchdb, "ingest", "f.sk", *flags)
    peaks = []
    for step, mebibytes in enumerate([4, 200], start=1):
        for _ in range(mebibytes):
            process.stdin.write(b"x" * MIB)
        process.stdin.write(b"\n" + line(n=step))
        wait_until(lambda step=step: sketchdb.count("f.sk") == step)
        peaks.append(peak_memory(process))
    assert json.loads(process.communicate()[0])["reasons"] == {"line_too_long": 2}
    assert peaks[1] - peaks[0] < 30 * MIB


@pytest.mark.parametrize("threads", [1, 4])
def test_rejects_have_their_line_numbers_across_chunks_files_and_runs(sketchdb, tmp_path, threads):
    faults = {7: b'{"ts":\n', 8: b'{"ts":"soon"}\n', 500: b'{"url":"/ca\n', 501: b"\n"}
    lines = [faults.get(n % 1009, numbered(n, n + 1)) for n in range(120_000)]
    bad = [n + 1 for n in range(120_000) if n % 1009 in (7, 8, 500)]
    command = ("f.sk", "a", "b", *NUMBERED, "--rejects", "bad", "--threads", threads)
    (tmp_path / "a").write_bytes(b"".join(lines[:50_000])[:-1])
    (tmp_path / "b").write_bytes(line(n=-1) + b"oops\n")
    first = sketchdb.ingest(*command)
    append(tmp_path / "a", b"\n" + b"".join(lines[50_000:]))
    second = sketchdb.ingest(*command)

    assert (first["lines"], second["lines"]) == (50_002, 70_000)
    assert second["already_counted"] == 50_002
    assert first["rejected"] + second["rejected"] == len(bad) + 1
    rejects = read_json_lines(tmp_path / "bad")
    assert [one["line"] for one in rejects if one["input"] == "b"] == [2]
    assert [(one["line"], one["text"]) for one in rejects if one["input"] == "a"] == [
        (number, lines[number - 1].decode().strip()) for number in bad
    ]


def test_the_summary_as_json(sketchdb, tmp_path):
    (tmp_path / "log").write_bytes(line(n=1) + b"\n" + line(n="x") + b"[]\n{}\n" + b'{"ts')
    expected = {
        "lines": 5,
        "accepted": 2,
        "rejected": 2,
        "skipped": 1,
        "reasons": {"not_an_object": 1, "missing_time": 1},
        "bad_values": {"n": 1},
        "already_counted": 0,
        "unfinished": 1,
    }
    assert sketchdb.ingest("f.sk", "log", *NUMBERED).items() >= expected.items()
