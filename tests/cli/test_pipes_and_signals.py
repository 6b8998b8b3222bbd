"""Slow pipes, signals, crashes and threads."""

import fcntl
import json
import os
import pty
import random
import select
import signal
import subprocess
import termios
import time

import pytest
from log_lines import (
    NOON,
    NUMBERED,
    gzipped,
    numbered,
    start_on_pipe,
    totals,
    totals_of,
    wait_until,
)


def is_drained(pipe):
    return fcntl.ioctl(pipe, termios.FIONREAD, b"\0\0\0\0") == b"\0\0\0\0"


def test_a_slow_pipe_is_stored_on_the_timer_while_readers_work(sketchdb):
    sketchdb.run("create", "f.sk", *NUMBERED)
    process = start_on_pipe(sketchdb, "ingest", "f.sk", "--flush-interval", "1s")
    log = numbered(0, 5)
    cut = len(numbered(0, 3)) + 7
    process.stdin.write(log[:cut])
    wait_until(lambda: sketchdb.count("f.sk") == 3)
    assert sketchdb.run("check", "f.sk").stdout.endswith(" 3 events\n")
    sketchdb.run("backup", "f.sk", "copy.sk")
    assert totals(sketchdb, "copy.sk") == totals_of(0, 3)
    for writer in ("ingest", "compact"):
        assert "f.sk" in sketchdb.run(writer, "f.sk", status=1).stderr

    assert process.communicate(log[cut:])[0] == b"5 lines: 5 accepted, 0 rejected, 0 skipped\n"
    assert totals(sketchdb) == totals_of(0, 5)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_stores_what_a_pipe_gave(sketchdb, number):
    def by_default():
        signal.signal(number, signal.SIG_DFL)

    flags = (*NUMBERED, "--flush-interval", "1h", "--json")
    process = start_on_pipe(sketchdb, "ingest", "f.sk", *flags, preexec_fn=by_default)
    process.stdin.write(numbered(0, 100) + b'{"ts":17')
    wait_until(lambda: is_drained(process.stdin))
    process.send_signal(number)
    assert process.wait(120) == 0
    summary = json.loads(process.stdout.read())
    assert (summary["accepted"], summary["reasons"]) == (100, {"invalid_json": 1})
    assert totals(sketchdb) == totals_of(0, 100)


def test_a_pipe_is_new_input_each_time(sketchdb):
    for _ in range(2):
        sketchdb.ingest("f.sk", *NUMBERED, stdin=numbered(0, 3))
    assert sketchdb.count("f.sk") == 6


def test_progress_is_drawn_on_a_terminal_and_then_erased(sketchdb):
    ours, theirs = pty.openpty()
    process = start_on_pipe(sketchdb, "ingest", "f.sk", *NUMBERED, stderr=theirs)
    screen = bytearray()

    def shows(wanted):
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 4096))
        return wanted(screen)

    process.stdin.write(numbered(0, 1200))
    wait_until(lambda: shows(lambda text: b"\r\x1b[K1,200 lines, " in text))
    assert process.communicate()[0].startswith(b"1,200 lines: ")
    wait_until(lambda: shows(lambda text: text.endswith(b"\r\x1b[K")))
    assert b"\n" not in screen
    os.close(ours)
    os.close(theirs)


def busy_log(first, end):
    """Has enough cells that one run commits several times."""
    return b"".join(
        b'{"ts":%d,"n":%d,"d":%d,"u":"u%d"}\n' % (NOON + n // 5, n, n % 211, n * n % 9973)
        for n in range(first, end)
    )


BUSY = (*NUMBERED, "--dims", "d", "--sketch", "u:distinct,u:topk:20,n:histogram")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_stopped_at_any_moment_is_finished_by_the_same_command(sketchdb, tmp_path, number):
    (tmp_path / "a").write_bytes(busy_log(0, 30_000))
    (tmp_path / "b").write_bytes(gzipped(busy_log(30_000, 60_000)))
    start = time.monotonic()
    sketchdb.ingest("whole.sk", "a", "b", *BUSY)
    usual = time.monotonic() - start

    rng = random.Random(number)
    for trial in range(3):
        command = ("ingest", f"{trial}.sk", "a", "b", *BUSY)
        # The moments are the test's input. The early ones fall while the file is being made.
        for share in [rng.random() * 0.03, rng.random() * 0.7, rng.random() * 0.7]:
            process = sketchdb.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            time.sleep(usual * share)
            process.send_signal(number)
            process.wait(120)
        sketchdb.run(*command)
        assert totals(sketchdb, f"{trial}.sk") == totals_of(0, 60_000)
        assert sketchdb.run("check", f"{trial}.sk").stdout.endswith(" 60,000 events\n")


def test_one_thread_and_four_give_the_same_answers(sketchdb, tmp_path):
    events = ((NOON + n // 500, n, n % 3, n * n % 99991, n % 17) for n in range(200_000))
    log = b"".join(b'{"ts":%d,"n":%d,"d":%d,"u":%d,"k":%d}\n' % event for event in events)
    (tmp_path / "log").write_bytes(log)
    flags = ("--dims", "d", "--sketch", "n:stats,n:histogram,u:distinct,k:topk")
    sql = (
        "SELECT minute, d, count(*), sum(n), min(n), percentile(n, .9), approx_count_distinct(u), "
        "top(k, 5) GROUP BY minute, d"
    )
    answers = []
    for threads in (1, 4):
        sketchdb.ingest(f"{threads}.sk", "log", *flags, "--threads", threads)
        answers.append(sketchdb.query(f"{threads}.sk", sql)["rows"])
    assert len(answers[0]) == 21
    assert answers[0] == answers[1]
