"""Real shells complete with what the commands declare, and man shows it."""

import os
import pty
import re
import select
import subprocess

import pytest
from servers import tool

pytestmark = pytest.mark.release_only

# What is typed before Tab, and the last word that it becomes.
CASES = {
    "ing": "ingest",
    "ingest f.sk --dry": "--dry-run",
    "ingest f.sk acc": "access.log",
    "ingest f.sk --rejects acc": "access.log",
    "ingest f.sk --time acc": "acc",
    "ingest f.sk --preset ingr": "ingress-nginx",
    "ingest f.sk --format ndj": "ndjson",
    "ingest f.sk --envelope c": "cri",
    "create f.sk --type te": "te",
    "query f.sk --output=js": "--output=json",
    "query f.sk -o cs": "csv",
    "query f.sk --dry": "--dry",
    "export f.sk --as red": "redis",
    "completions z": "zsh",
}
SHELLS = {
    "bash": (["--norc", "--noprofile"], "source ./_sketchdb"),
    "zsh": (["-f"], "fpath=($PWD $fpath); autoload -U compinit; compinit -u -D; unsetopt beep"),
}


@pytest.fixture
def options(sketchdb):
    """The long options of each command, as its --help has them."""
    listing = sketchdb.run("--help").stdout.partition("Commands:")[2].partition("\n\n")[0]
    found = {}
    for command in re.findall(r"^  (\w+)", listing, re.MULTILINE):
        text = sketchdb.run(command, "--help").stdout.partition("Examples:")[0]
        found[command] = set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", text, re.MULTILINE))
    assert "--preset" in found["ingest"]
    return found


def prepare(sketchdb, shell):
    (sketchdb.folder / "_sketchdb").write_text(sketchdb.run("completions", shell).stdout)
    (sketchdb.folder / "access.log").touch()
    return {
        "cwd": sketchdb.folder,
        "env": {"HOME": sketchdb.folder, "PATH": "/usr/bin", "TERM": "dumb"},
    }


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_at_a_terminal(sketchdb, shell):
    flags, setup = SHELLS[shell]
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    process = subprocess.Popen([tool(shell), *flags], **terminal, **prepare(sketchdb, shell))

    def last_word_after(keys):
        os.write(ours, keys.encode() + b"\n")
        shown = ""
        while not (found := re.search(r"<<([\w.=-]+)>>.*PROMPT", shown, re.DOTALL)):
            assert select.select([ours], [], [], 60)[0], shown
            shown += os.read(ours, 4096).decode()
        return found[1]

    try:
        last_word_after(
            f'{setup}; PS1=PRO""MPT; sketchdb() {{ echo "<<${{@: -1}}>>"; }}; sketchdb ready'
        )
        assert {typed: last_word_after(f"sketchdb {typed}\t") for typed in CASES} == CASES
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_fish_offers_the_same_and_every_option(sketchdb, options):
    place = prepare(sketchdb, "fish")

    def offers(typed):
        script = f"function sketchdb; end; source _sketchdb; complete -C 'sketchdb {typed}'"
        text = subprocess.check_output(
            [tool("fish"), "--no-config", "-c", script], text=True, **place
        )
        return [line.partition("\t")[0] for line in text.splitlines()]

    assert {typed: (offers(typed) or typed.split()[-1:])[0] for typed in CASES} == CASES
    assert {command: set(offers(f"{command} --")) for command in options} == options


def test_the_manual_has_every_command_and_option(sketchdb, options):
    shown = subprocess.run(
        [tool("man"), "--warnings", "--local-file", "-"],
        input=sketchdb.run("manual").stdout,
        env={"PATH": "/usr/bin", "MANWIDTH": "120", "LANG": "C.UTF-8"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert shown.stderr == ""
    parts = re.split(r"^   (\w+)$", shown.stdout, flags=re.MULTILINE)[1:]
    listed = {
        command: {"--help", *re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", text, re.MULTILINE)}
        for command, text in zip(parts[::2], parts[1::2], strict=True)
    }
    assert listed == options
    assert "WHERE service = 'checkout'" in shown.stdout


def test_an_unknown_shell_is_refused(sketchdb):
    assert "bash, zsh or fish" in sketchdb.run("completions", "csh", status=2).stderr
