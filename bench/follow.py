"""The agent following a log: its share of a core, its memory, and how soon a line is stored."""

import os
import subprocess
import time
from pathlib import Path

from measure import SKETCHDB, WORK, fresh, made_day, query, report

RATE = 10_000
WRITES_PER_SECOND = 100
FLUSH_SECONDS = 5


def cpu_seconds(pid: int) -> float:
    """From the scheduler's own clock, which is finer than the ticks in /proc/PID/stat."""
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


def stamped(lines: list[bytes]) -> bytes:
    now = time.strftime("%d/%b/%Y:%H:%M:%S", time.gmtime()).encode()
    return b"".join(line[: (at := line.index(b"[") + 1)] + now + line[at + 20 :] for line in lines)


def write_steadily(log: int, lines: list[bytes]) -> None:
    start = time.monotonic()
    step = RATE // WRITES_PER_SECOND
    for at in range(0, len(lines), step):
        time.sleep(max(0, start + at / RATE - time.monotonic()))
        os.write(log, stamped(lines[at : at + step]))


def seconds_until_counted(file: Path, events: int) -> float:
    start = time.monotonic()
    while query(file, "SELECT count(*)")["rows"][0][0]["value"] != events:
        assert time.monotonic() - start < 60, "the agent lost or doubled lines"
        time.sleep(0.02)
    return time.monotonic() - start


def follow() -> None:
    seconds = 40
    with made_day(2_000_000, "combined").open("rb") as source:
        lines = [source.readline() for _ in range(RATE * seconds)]
    file, log_path, config = fresh("follow.sk"), fresh("follow.log"), WORK / "follow.yaml"
    config.write_text(
        f"schema: {{preset: nginx}}\nsources: [{{type: file, paths: ['{log_path}*']}}]\n"
        f"sinks: [{{type: file, path: '{file}'}}]\nflush_interval: {FLUSH_SECONDS}s\n"
    )
    log = os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    with subprocess.Popen([SKETCHDB, "agent", config], stderr=subprocess.DEVNULL) as agent:
        try:
            time.sleep(1)
            before = cpu_seconds(agent.pid)
            write_steadily(log, lines)
            seconds_until_counted(file, len(lines))
            busy = (cpu_seconds(agent.pid) - before) / seconds
            report("10,000 lines a second: share of a core", f"{busy:.2%}", "at most 2%")
            report("  peak memory", f"{peak_megabytes(agent.pid):.0f} MB", "at most 40 MB")

            before = cpu_seconds(agent.pid)
            time.sleep(20)
            report(
                "idle: share of a core",
                f"{(cpu_seconds(agent.pid) - before) / 20:.3%}",
                "under 0.2%",
            )

            waits = []
            for extra in range(1, 4):
                os.write(log, stamped(lines[:1]))
                waits.append(seconds_until_counted(file, len(lines) + extra) - FLUSH_SECONDS)
            report(
                "a line can be queried after the flush interval plus",
                f"{max(waits):.2f} s",
                "at most 1 s",
            )
        finally:
            agent.terminate()
