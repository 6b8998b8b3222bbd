"""Runs programs on chosen cores, and makes the benchmark's inputs."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SKETCHDB = ROOT / "build/release/sketchdb"
WORK = ROOT / "build/bench"
CORES = sorted(os.sched_getaffinity(0))
DAY = ["--dims", "service,region", "--sketch", "ip:distinct:12,latency_ms:histogram,url:topk:100"]

Command = Sequence[str | Path]

WORK.mkdir(parents=True, exist_ok=True)


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


def run(command: Command, cores: int = 1, stdin: Path | None = None) -> Run:
    """Times the whole process. Its memory is never reported below this script's own."""
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[:cores])
    with open(stdin or os.devnull, "rb") as source:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    os.sched_setaffinity(0, everywhere)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise SystemExit(f"failed: {command}")
    return Run(seconds, usage.ru_maxrss / 1000, output)


def fastest(runs: Sequence[Run]) -> Run:
    """Other work on the machine only ever adds time."""
    return min(runs, key=lambda one: one.seconds)


def made_day(events: int, form: str = "ndjson", seconds: int = 86_400) -> Path:
    maker = SKETCHDB.with_name("make_day")
    path = WORK / f"{form}-{events}-{seconds}.log"
    if not path.exists() or path.stat().st_mtime < (ROOT / "bench/make_day.cpp").stat().st_mtime:
        draft = path.with_suffix(".draft")
        with draft.open("wb") as out:
            subprocess.run([maker, str(events), form, str(seconds)], stdout=out, check=True)
            os.fsync(out.fileno())
        draft.rename(path)
    return path


def fresh(name: str) -> Path:
    for old in WORK.glob(name + "*"):
        old.unlink()
    return WORK / name


def ingest(log: Path, events: int, schema: Command, cores: int = 1, piped: bool = False) -> Run:
    """Into a new file, WORK/bench.sk, whose making is timed too."""
    command: Command = [SKETCHDB, "ingest", fresh("bench.sk"), "-" if piped else log, "--json"]
    done = run([*command, *schema], cores, log if piped else None)
    assert json.loads(done.output)["accepted"] == events
    return done


def query(file: Path, sql: str) -> Any:
    return json.loads(run([SKETCHDB, "query", file, sql, "--output", "json"]).output)


def report(what: str, figure: str, target: str = "") -> None:
    print(f"  {what:<52}{figure:<44}{target}".rstrip(), flush=True)
