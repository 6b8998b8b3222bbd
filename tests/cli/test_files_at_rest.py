"""Each line of a file counts once, whatever happens to the file between runs."""

import random
import shutil

import pytest
from log_lines import (
    NUMBERED,
    append,
    gzipped,
    line,
    numbered,
    totals,
    totals_of,
    zstd_compressed,
)


@pytest.fixture
def log(sketchdb, tmp_path):
    sketchdb.run("create", "f.sk", *NUMBERED)
    return tmp_path / "log"


def test_a_second_run_adds_nothing_and_says_so(sketchdb, log):
    log.write_bytes(numbered(0, 3))
    sketchdb.ingest("f.sk", log)
    assert "passed over 3 lines already counted" in sketchdb.run("ingest", "f.sk", log).stderr
    assert totals(sketchdb) == totals_of(0, 3)


@pytest.mark.parametrize("hole", [0, 72, 300_000])
def test_copy_and_truncate(sketchdb, log, hole):
    log.write_bytes(numbered(0, 3))
    sketchdb.ingest("f.sk", log)
    shutil.copy(log, f"{log}.1")
    log.write_bytes(b"\0" * hole + numbered(3, 7))
    sketchdb.ingest("f.sk", log, "log.1")
    append(log, numbered(7, 8))
    assert sketchdb.ingest("f.sk", log, "log.1")["lines"] == 1
    assert totals(sketchdb) == totals_of(0, 8)


def test_a_new_file_with_the_same_name_and_inode(sketchdb, log):
    for first, end in [(0, 10), (10, 12)]:
        log.write_bytes(numbered(first, end))
        sketchdb.ingest("f.sk", log)
    assert totals(sketchdb) == totals_of(0, 12)


def test_repeated_lines_then_rotation_then_compression(sketchdb, log):
    log.write_bytes(numbered(0, 4))
    sketchdb.ingest("f.sk", log)
    append(log, numbered(3, 4) * 2)
    rotated = log.rename(f"{log}.1")
    log.write_bytes(numbered(4, 7))
    sketchdb.ingest("f.sk", log, rotated)
    assert totals(sketchdb) == (9, 27)
    log.with_suffix(".1.gz").write_bytes(gzipped(rotated.read_bytes()))
    assert sketchdb.ingest("f.sk", "log.1.gz")["already_counted"] == 6
    assert totals(sketchdb) == (9, 27)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("tails", [(1, 1), (5, 1), (1, 5), (5000, 2)])
def test_different_files_with_the_same_start_both_count(sketchdb, log, tails, together):
    for n, tail in enumerate(tails):
        log.with_name(f"{n}").write_bytes(numbered(0, 100) + line(n=n) * tail)
    for inputs in [["0", "1"]] if together else [["0"], ["1"]]:
        sketchdb.ingest("f.sk", *inputs)
    assert sketchdb.ingest("f.sk", "1", "0")["lines"] == 0
    assert sketchdb.count("f.sk") == 200 + sum(tails)


def test_an_older_copy_adds_nothing(sketchdb, log):
    log.write_bytes(numbered(0, 5000))
    sketchdb.ingest("f.sk", log)
    for size in [5, len(numbered(0, 1)), 1000, 99_999]:
        log.write_bytes(numbered(0, 5000)[:size])
        assert sketchdb.ingest("f.sk", log)["lines"] == 0
    assert totals(sketchdb) == totals_of(0, 5000)


def test_half_a_line_waits_for_the_other_half(sketchdb, log):
    log.write_bytes(line(n=123)[:-3])
    assert "unfinished line" in sketchdb.run("ingest", "f.sk", log).stderr
    log.write_bytes(line(n=123))
    assert sketchdb.ingest("f.sk", log)["rejected"] == 0
    assert totals(sketchdb) == (1, 123)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b""])
def test_a_whole_last_line_without_its_newline_counts_once(sketchdb, log, ending):
    log.write_bytes(numbered(1, 2)[:-1])
    assert sketchdb.ingest("f.sk", log)["accepted"] == 1
    append(log, ending + numbered(2, 4))
    assert sketchdb.ingest("f.sk", log)["lines"] == 2
    assert totals(sketchdb) == totals_of(1, 4)


def test_a_file_and_links_to_it_count_once(sketchdb, log):
    log.write_bytes(numbered(0, 3))
    log.with_name("soft").symlink_to(log)
    log.with_name("hard").hardlink_to(log)
    sketchdb.ingest("f.sk", "soft", log, "hard", log)
    assert totals(sketchdb) == totals_of(0, 3)


@pytest.mark.parametrize(
    ("flags", "status"),
    [(("--time", "at"), 1), (("--time-format", "%F %T"), 1), (("--format", "nonesuch"), 2)],
)
def test_a_run_with_the_wrong_flags_consumes_nothing(sketchdb, log, flags, status):
    log.write_bytes(numbered(0, 3))
    sketchdb.run("ingest", "f.sk", log, *flags, status=status)
    sketchdb.ingest("f.sk", log)
    assert totals(sketchdb) == totals_of(0, 3)


def test_the_wrong_flags_consume_nothing_of_a_known_file(sketchdb, log):
    log.write_bytes(numbered(0, 3))
    sketchdb.ingest("f.sk", log)
    append(log, numbered(3, 6))
    sketchdb.run("ingest", "f.sk", log, "--time", "at", status=1)
    sketchdb.ingest("f.sk", log)
    assert totals(sketchdb) == totals_of(0, 6)


def test_a_dry_run_reports_what_is_new_and_changes_nothing(sketchdb, log, tmp_path):
    log.write_bytes(numbered(0, 3))
    done = sketchdb.run("ingest", "new.sk", log, *NUMBERED, "--dry-run")
    assert done.stdout == "3 lines: 3 accepted, 0 rejected, 0 skipped (dry run, nothing stored)\n"
    assert not (tmp_path / "new.sk").exists()
    sketchdb.ingest("f.sk", log)
    append(log, numbered(3, 5) + b"oops\n")
    before = (tmp_path / "f.sk").read_bytes()
    dry = sketchdb.ingest("f.sk", log, "--dry-run")
    assert (tmp_path / "f.sk").read_bytes() == before
    assert (dry["accepted"], dry["rejected"], dry["already_counted"]) == (2, 1, 3)
    assert sketchdb.ingest("f.sk", log) == dry


class ModelLog:
    """A log's content, and how much of it has been written and offered to `ingest`."""

    def __init__(self, number, rng):
        first = number * 100_000
        self.lines = [
            numbered(n, n + 1) for n in range(first, first + rng.choice([9, 900, 30_000]))
        ]
        self.content = b"".join(self.lines)
        self.first = first
        self.written = 0
        self.offered = 0

    def totals(self):
        return totals_of(self.first, self.first + self.content.count(b"}", 0, self.offered))


@pytest.mark.parametrize("seed", range(6))
def test_random_writes_rotations_and_runs_agree_with_a_model(sketchdb, log, tmp_path, seed):
    rng = random.Random(seed)
    logs = [ModelLog(0, rng)]
    log.touch()
    files = {"log": (logs[0], 0)}  # Each name's log, and how much of that it holds.
    for step in range(80):
        live, name = logs[-1], rng.choice(sorted(files))
        action = rng.choice(["write"] * 4 + ["ingest"] * 3 + ["rotate", "copy", "pack", "delete"])
        if action == "write":
            end = min(live.written + rng.randrange(len(live.content) // 3), len(live.content))
            end = max(live.written, rng.choice([end, live.content.rfind(b"}", 0, end) + 1]))
            append(log, live.content[live.written : end])
            live.written = end
            files["log"] = (live, end)
        elif action == "ingest":
            names = rng.sample(sorted(files), rng.randint(1, len(files)))
            assert sketchdb.ingest("f.sk", *names, "--threads", rng.randint(1, 3))["rejected"] == 0
            for model, size in map(files.get, names):
                model.offered = max(model.offered, size)
            expected = tuple(map(sum, zip(*(model.totals() for model in logs), strict=True)))
            assert totals(sketchdb) == expected, f"step {step}"
        elif action == "rotate":
            log.rename(tmp_path / f"log.{step}")
            log.touch()
            logs.append(ModelLog(len(logs), rng))
            files[f"log.{step}"], files["log"] = files["log"], (logs[-1], 0)
        elif action == "delete":
            if name != "log":
                (tmp_path / name).unlink()
                del files[name]
        else:
            model, size = files[f"copy.{step}"] = files[name]
            pack = bytes if action == "copy" else rng.choice([gzipped, zstd_compressed])
            (tmp_path / f"copy.{step}").write_bytes(pack(model.content[:size]))
    sketchdb.run("check", "f.sk")
