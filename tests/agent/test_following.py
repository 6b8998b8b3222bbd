"""Followed files count once through rotation, restarts and kills."""

import os
import random
import subprocess

import pytest
from cli.log_lines import append, gzipped, line, numbered, totals, totals_of
from running import Agent, files

GLOBS = pytest.mark.parametrize("glob", ["log*", "log"])


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def read_and_stop(sketchdb, glob, count):
    agent = Agent(sketchdb, sources=[files(glob)]).start()
    agent.finish_with(count)
    return agent


@GLOBS
def test_copytruncate_while_stopped(sketchdb, log, glob):
    log.write_bytes(numbered(0, 3))
    agent = read_and_stop(sketchdb, glob, 3)
    log.with_suffix(".1").write_bytes(log.read_bytes())
    log.write_bytes(numbered(3, 8))
    agent.start().finish_with(8)


@GLOBS
def test_copytruncate_under_a_writer_that_keeps_its_offset(sketchdb, log, glob):
    with log.open("wb", buffering=0) as writer:
        writer.write(numbered(0, 3))
        agent = Agent(sketchdb, sources=[files(glob)]).start()
        agent.wait_for_count(3)
        log.with_suffix(".1").write_bytes(log.read_bytes())
        os.truncate(log, 0)
        writer.write(numbered(3, 8))
    assert log.read_bytes().startswith(b"\0")
    agent.finish_with(8)


def test_a_new_file_with_the_name_and_inode_of_a_known_one(sketchdb, log):
    log.write_bytes(numbered(0, 10))
    agent = read_and_stop(sketchdb, "log", 10)
    log.write_bytes(numbered(10, 12))
    agent.start().finish_with(12)


@GLOBS
def test_rename_while_stopped_after_equal_lines(sketchdb, log, glob):
    log.write_bytes(numbered(0, 4))
    agent = read_and_stop(sketchdb, glob, 4)
    append(log, numbered(3, 4) * 2)
    rotated = log.rename(log.with_suffix(".1"))
    log.write_bytes(numbered(4, 7))
    agent.start().wait_for_count(9)
    agent.stop()
    log.with_name("old.gz").write_bytes(gzipped(rotated.read_bytes()))
    assert sketchdb.ingest("f.sk", "old.gz")["accepted"] == 0
    assert totals(sketchdb) == (9, sum(range(7)) + 6)


@pytest.mark.parametrize("apart_from_the_start", [True, False])
def test_two_files_with_the_same_first_lines(sketchdb, log, apart_from_the_start):
    agent = Agent(sketchdb)
    for path in log, log.with_name("log-b"):
        path.write_bytes(numbered(0, 100))
    if not apart_from_the_start:
        agent.start().wait_for_count(100)
    append(log, numbered(100, 150))
    append(log.with_name("log-b"), numbered(150, 180))
    if apart_from_the_start:
        agent.start()
    agent.wait_for_count(280)
    agent.stop()
    assert totals(sketchdb) == (280, sum(range(180)) + sum(range(100)))


@pytest.mark.parametrize("lines_before", [0, 2])
@pytest.mark.parametrize("cut", [10, -1])
def test_half_a_line_across_a_restart(sketchdb, log, lines_before, cut):
    last = numbered(lines_before, lines_before + 1)
    log.write_bytes(numbered(0, lines_before) + last[:cut])
    agent = read_and_stop(sketchdb, "log", lines_before)
    append(log, last[cut:])
    agent.start().finish_with(lines_before + 1)
    assert "rejected as" not in agent.said()


def test_cri_pieces_across_a_restart(sketchdb, log):
    def piece(stream, tag, content):
        return b"2026-06-01T12:00:07.123456789Z %s %s %s\n" % (stream, tag, content.strip())

    split = numbered(1, 2)
    log.write_bytes(
        piece(b"stdout", b"F", numbered(0, 1))
        + piece(b"stdout", b"P", split[:9])
        + piece(b"stderr", b"F", numbered(2, 3))
    )
    agent = Agent(sketchdb, sources=[files("log", envelope="cri")]).start()
    agent.finish_with(1)
    append(log, piece(b"stdout", b"F", split[9:]))
    agent.start().finish_with(3)


def test_a_file_and_its_links(sketchdb, log):
    log.write_bytes(numbered(0, 5))
    log.with_name("log-soft").symlink_to(log)
    log.with_name("log-hard").hardlink_to(log)
    log.with_name("log-dangling").symlink_to("absent")
    os.mkfifo(log.with_name("log-pipe"))
    read_and_stop(sketchdb, "log*", 5)


def test_the_wrong_format_consumes_nothing(sketchdb, log):
    log.write_bytes(numbered(0, 5))
    agent = Agent(sketchdb, sources=[files("log", format="combined")]).start()
    agent.wait_to_hear("log, line 1: rejected as format_mismatch")
    agent.wait_to_hear("looks like")
    agent.stop()
    read_and_stop(sketchdb, "log", 5)


def test_rotation_before_anything_was_stored(sketchdb, log):
    history = log.with_suffix(".2")
    history.write_bytes(numbered(100, 110))
    os.utime(history, (0, 0))
    agent = Agent(sketchdb, sources=[files("log")]).start()
    agent.kill()
    log.with_suffix(".1").write_bytes(numbered(0, 4))
    log.write_bytes(numbered(4, 6))
    agent.start().finish_with(6)


def test_a_rotated_file_that_is_older_than_the_newest_event(sketchdb, log):
    """As when the agent is killed after it has stored the newest part of a backlog."""
    agent = read_and_stop(sketchdb, "log", 0)
    unread = log.with_name("unread")
    unread.write_bytes(numbered(0, 4))
    log.write_bytes(line(ts=unread.stat().st_mtime + 1, n=4))
    agent.start().wait_for_count(1)
    agent.kill()
    unread.rename(log.with_suffix(".1"))
    agent.start().finish_with(5)


def test_a_glob_that_matches_the_database(sketchdb, log):
    log.write_bytes(numbered(0, 3))
    agent = Agent(sketchdb, sources=[files("[fl]*")]).start()
    for count in 3, 6:
        agent.wait_for_count(count)
        append(log, numbered(count, count + 3))
    agent.finish_with(9)
    assert "f.sk" not in agent.said().partition("\n")[2]
    sketchdb.run("check", "f.sk")


@pytest.mark.parametrize(("seed", "glob", "mode"), [(1, "log*", "ab"), (2, "log", "wb")])
def test_random_rotation_and_kills(sketchdb, log, seed, glob, mode):
    choose = random.Random(seed)
    agent = Agent(sketchdb, sources=[files(glob)], threads=seed).start()
    writer = log.open(mode, buffering=0)
    written = 0
    for step in range(40):
        count = choose.choice([1, 5, 2000])
        lines = numbered(written, written + count)
        written += count
        cut = choose.randrange(len(lines))
        writer.write(lines[:cut])
        move = choose.choice(["rename", "copy", "compress", "delete", "stop", "kill", "wait", ""])
        if move in {"stop", "kill"}:
            getattr(agent, move)()
            agent.start()
        writer.write(lines[cut:])

        rotated = log.with_suffix(f".{step}")
        if move == "rename":
            log.rename(rotated)
            writer.close()
            writer = log.open(mode, buffering=0)
        elif move == "copy":
            rotated.write_bytes(log.read_bytes())
            os.truncate(log, 0)
        elif move == "compress":
            for path in sorted(log.parent.glob("log.*[0-9]"))[:1]:
                subprocess.run(["gzip", "-1", path], check=True)
        elif move in {"delete", "wait"}:
            agent.wait_for_count(written)
            if move == "delete":
                for path in sorted(log.parent.glob("log.*"))[:2]:
                    path.unlink()
    writer.close()
    agent.wait_for_count(written)
    agent.stop()
    assert totals(sketchdb) == totals_of(0, written)
