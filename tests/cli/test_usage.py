"""Help, usage errors and exit statuses."""

import re
import subprocess

import pytest
from log_lines import NUMBERED, numbered

FILE_COMMANDS = {
    "query": ["SELECT count(*)"],
    "backup": ["copy.sk"],
    "alter": ["--max-tuples", "5"],
    **{name: [] for name in ("ingest", "info", "audit", "check", "compact")},
}


def test_every_command_has_help_whose_examples_use_real_options(sketchdb):
    listing = sketchdb.run("--help").stdout.split("Commands:")[1].split("Examples:")[0]
    commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    assert set(commands) >= {"create", "merge", *FILE_COMMANDS}
    for command in commands:
        options, examples = sketchdb.run(command, "--help").stdout.split("Examples:")
        assert f"sketchdb {command} " in examples
        for other in commands:
            if other != command:
                examples = re.sub(rf"sketchdb {other} [^|\n]*", "", examples)
        assert set(re.findall(r"--[\w-]+", examples)) <= set(re.findall(r"--[\w-]+", options))


def test_version(sketchdb):
    assert re.fullmatch(r"sketchdb \d+\.\d+\.\d+\n", sketchdb.run("--version").stdout)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "name a command"),
        ("injest f.sk", "did you mean 'ingest'?"),
        ("--verbose", "unknown option '--verbose'"),
        ("ingest", "FILE is required"),
        ("ingest f.sk --thread=2", "did you mean '--threads'?"),
        ("ingest f.sk --threads", "--threads"),
        ("ingest f.sk --threads 0", "whole number from 1"),
        ("ingest f.sk --flush-interval soon", "--flush-interval"),
        ("ingest f.sk --time-format yyyy-MM-dd", "strptime"),
        ("ingest f.sk --dims other", "another schema"),
        ("ingest f.sk f.sk", "both read and written"),
        ("ingest f.sk log --rejects ./log", "both read and written"),
        ("ingest f.sk log --rejects f.sk", "names the database"),
        ("create new.sk --sketch ip:distnct", "did you mean 'distinct'?"),
        ("create new.sk --timezone Mars/Olympus", "Mars/Olympus"),
        ("create new.sk --schema absent.yaml", "absent.yaml"),
        ("query f.sk", "SQL is required"),
        ("query f.sk SELECT day, n", "in quotes"),
        ("query f.sk SELECT -o xml", "choose from table, json, csv"),
        ("query f.sk DELETE", "^^^^^^"),
        ("merge f.sk", "at least one file"),
        ("info f.sk extra", "extra"),
        ("audit f.sk log --questions 0", "--questions"),
    ],
)
def test_bad_usage_is_explained_and_changes_nothing(sketchdb, tmp_path, command, message):
    sketchdb.run("create", "f.sk", *NUMBERED)
    (tmp_path / "log").write_bytes(numbered(0, 3))
    before = sketchdb.run("info", "f.sk").stdout
    done = sketchdb.run(*command.split(), status=2)
    assert done.stdout == ""
    assert done.stderr.startswith("sketchdb: ")
    assert message in done.stderr
    assert sketchdb.run("info", "f.sk").stdout == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["f.sk", "log"]


@pytest.mark.parametrize("command", FILE_COMMANDS)
def test_a_missing_or_foreign_database_is_named_and_left_alone(sketchdb, tmp_path, command):
    (tmp_path / "app.log").write_bytes(numbered(0, 300))
    for name in ("absent.sk", "app.log"):
        assert name in sketchdb.run(command, name, *FILE_COMMANDS[command], status=1).stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "app.log": numbered(0, 300)
    }


@pytest.mark.parametrize(("name", "message"), [("absent", "No such file"), (".", "is a folder")])
def test_an_unreadable_input_fails_before_anything_is_made(sketchdb, tmp_path, name, message):
    (tmp_path / "log").write_bytes(numbered(0, 3))
    assert message in sketchdb.run("ingest", "f.sk", "log", name, *NUMBERED, status=1).stderr
    assert not (tmp_path / "f.sk").exists()


@pytest.mark.parametrize(("log", "status"), [(b"", 0), (b"\n\n", 0), (b"oops\n", 1)])
def test_ingest_fails_when_it_only_rejected(sketchdb, log, status):
    sketchdb.run("ingest", "f.sk", *NUMBERED, stdin=log, status=status)


def test_output_that_cannot_be_written_is_a_failure(sketchdb):
    sketchdb.run("create", "f.sk")
    with open("/dev/full", "wb") as full:
        process = sketchdb.start("info", "f.sk", stdout=full, stderr=subprocess.PIPE)
    assert b"No space left" in process.communicate()[1]
    assert process.returncode == 1
