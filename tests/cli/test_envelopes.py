"""Docker's and CRI's wrapping, and lines that they write in pieces."""

import random

import pytest
from log_lines import MIB, NUMBERED, append, numbered, read_json_lines, totals, totals_of
from web_logs import ENVELOPES, LINES, as_log, combined, event_of, in_docker, read_fields
from web_logs import read_event as read_one

each_envelope = pytest.mark.parametrize(("name", "wrap"), ENVELOPES.items())


def records(first, end):
    return numbered(first, end).decode().splitlines()


def in_pieces(wrap, texts, chance):
    """The lines of both streams, cut at random and interleaved."""
    lines = []
    for pair in zip(texts[::2], texts[1::2], strict=True):
        waiting = dict(zip(("stdout", "stderr"), pair, strict=True))
        while waiting:
            stream = chance.choice(sorted(waiting))
            text, cut = waiting.pop(stream), chance.randrange(1, 30)
            if cut <= len(text):
                waiting[stream] = text[cut:]
            lines.append(wrap(text[:cut], "P" if stream in waiting else "F", stream))
    return lines


@each_envelope
@pytest.mark.parametrize("preset", LINES)
def test_around_each_preset(sketchdb, name, wrap, preset):
    text = LINES[preset][0]
    cut = text.index(" ") + 1
    wrapped = "\n".join([wrap(text[:cut], "P"), wrap(text[cut:] + "\r")])
    assert read_one(sketchdb, wrapped, "--preset", preset, "--envelope", name) == event_of(preset)


@each_envelope
def test_around_a_pattern(sketchdb, name, wrap):
    flags = ("--regex", r"^(?<ts>\d+) (?<word>.*)$", "--envelope", name)
    lines = [wrap("1780315207 a&", "P"), wrap(' é"', "P"), wrap(""), wrap("")]
    assert read_fields(sketchdb, lines, ["word"], *flags) == [('a& é"',)]


@each_envelope
def test_stderr_between_the_pieces_of_stdout(sketchdb, name, wrap):
    start = '{"ts":1780315207,"ip":"192.'
    lines = [wrap(start, "P"), wrap("warning", "F", "stderr"), wrap('0.2.7"}')]
    assert read_fields(sketchdb, lines, ["ip"], "--envelope", name, rejected=1) == [("192.0.2.7",)]


def test_docker_attrs_and_untidy_cri(sketchdb):
    text = in_docker(combined()).replace('"stream"', '"attrs": {"log": "x"}, "stream"')
    for name, wrapped in [("docker", text), ("cri", "\ufeff  " + ENVELOPES["cri"](combined()))]:
        event = read_one(sketchdb, wrapped, "--preset", "nginx", "--envelope", name)
        assert event == event_of("nginx")


@each_envelope
@pytest.mark.parametrize("threads", [1, 4])
def test_pieces_across_chunks_keep_their_line_numbers(sketchdb, tmp_path, name, wrap, threads):
    chance = random.Random(threads)
    lines = []
    bad = []
    for first in range(0, 30_000, 3000):
        lines += in_pieces(wrap, records(first, first + 3000), chance)
        lines += ["no envelope", "", wrap("no ", "P"), wrap("record")]
        bad += [(len(lines) - 3, "no envelope"), (len(lines), "no record")]
    (tmp_path / "a.log").write_bytes(as_log(lines))
    assert (tmp_path / "a.log").stat().st_size > 3 * MIB
    flags = ("--envelope", name, "--threads", threads, "--rejects", "bad")
    summary = sketchdb.ingest("f.sk", "a.log", *NUMBERED, *flags)
    assert summary["lines"] == len(lines)
    assert totals(sketchdb) == totals_of(0, 30_000)
    assert [(one["line"], one["text"]) for one in read_json_lines(tmp_path / "bad")] == bad


@each_envelope
@pytest.mark.parametrize("seed", range(3))
def test_a_run_may_end_at_any_byte(sketchdb, tmp_path, name, wrap, seed):
    chance = random.Random(seed)
    log = as_log(in_pieces(wrap, records(0, 20), chance))
    newlines = [at for at, byte in enumerate(log) if byte == ord("\n")]
    cuts = {at + chance.choice([-9, -1, 0, 1, 1]) for at in chance.sample(newlines, 20)}
    start = 0
    for end in sorted(cuts | {len(log)}):
        append(tmp_path / "a.log", log[start:end])
        start = end
        assert sketchdb.ingest("f.sk", "a.log", *NUMBERED, "--envelope", name)["rejected"] == 0
    assert totals(sketchdb) == totals_of(0, 20)


@each_envelope
def test_a_record_that_never_ends_holds_up_no_other(sketchdb, name, wrap):
    endless = [wrap("x" * 16_384, "P", "stderr")] * 150
    lines = [*map(wrap, records(0, 2)), *endless, *map(wrap, records(2, 4))]
    summary = sketchdb.ingest("f.sk", *NUMBERED, "--envelope", name, stdin=as_log(lines))
    assert (summary["lines"], list(summary["reasons"])) == (154, ["line_too_long"])
    assert totals(sketchdb) == totals_of(0, 4)
