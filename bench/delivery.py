"""Kafka beside a bare consumer; a centre under many senders; and the bytes that an edge ships."""

import json
import os
import shutil
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

from broker import Broker, eventually, flush, send
from follow import cpu_seconds, peak_megabytes
from measure import CORES, DAY, SKETCHDB, WORK, Command, fresh, made_day, query, report, run
from ports import free_port

MESSAGES = 10_000_000
PARTITIONS = 12
QUESTION = "SELECT service, uniq(ip), percentile(latency_ms, .99), top(url, 3) GROUP BY service"


def fetch(port: int, path: str, body: str | None = None) -> str:
    opener = build_opener(ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}{path}", body.encode() if body else None) as reply:
        return str(reply.read().decode())


def metric(port: int, series: str) -> float:
    """Negative while nothing listens."""
    try:
        rows = fetch(port, "/metrics").splitlines()
    except URLError:
        return -1
    return next(float(row.split()[-1]) for row in rows if row.startswith(series))


@contextmanager
def running(*arguments: str | Path, cores: list[int] = CORES) -> Iterator[subprocess.Popen[bytes]]:
    command: Command = ["taskset", "-c", ",".join(map(str, cores)), SKETCHDB, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def centre(schema: Command) -> Iterator[tuple[int, int]]:
    """Its port and process id. It has one core."""
    port = free_port()
    with running(
        "serve", fresh("centre.sk"), "--listen", str(port), *schema, cores=CORES[:1]
    ) as up:
        eventually(lambda: metric(port, "sketchdb_gaps") == 0, 20)
        yield port, up.pid


def config(**keys: object) -> Path:
    path = WORK / "delivery.yaml"
    path.write_text(json.dumps(keys))
    return path


def fold_topic(broker: Broker, topic: str) -> tuple[float, float]:
    """The seconds from the agent's start until every message is stored, and its megabytes."""
    port = free_port()
    file = fresh("kafka.sk")
    run([SKETCHDB, "create", file, *DAY])
    source = {"type": "kafka", "brokers": broker.address, "topics": [topic]}
    sink = {"type": "file", "path": str(file)}
    path = config(sources=[source], sinks=[sink], flush_interval="250ms", listen=port)
    start = time.perf_counter()
    with running("agent", path) as agent:
        eventually(lambda: metric(port, 'sketchdb_lines_total{outcome="accepted"') >= MESSAGES)
        result = time.perf_counter() - start, peak_megabytes(agent.pid)
    assert query(file, "SELECT count(*)")["rows"][0][0]["value"] == MESSAGES
    return result


def report_topic(broker: Broker, topic: str, name: str) -> None:
    read: Command = [SKETCHDB.with_name("read_kafka"), broker.address, topic, str(MESSAGES)]
    peers: dict[str, Command] = {
        "a bare consumer with librdkafka's defaults": [*read, "plain"],
        "a tuned one, with mimalloc": ["env", "LD_PRELOAD=libmimalloc.so", *read, "tuned"],
    }
    folds, reads = [], []
    for _ in range(3):
        folds.append(fold_topic(broker, topic))
        reads.append([float(run(peer, len(CORES)).output) for peer in peers.values()])
    ours, megabytes = min(folds)
    report(name, f"{MESSAGES / ours / 1e6:.2f} million a second, {megabytes:.0f} MB")
    for peer, theirs in zip(peers, map(min, zip(*reads, strict=True)), strict=True):
        figure = f"{theirs / ours:.0%} of its {MESSAGES / theirs / 1e6:.2f} million"
        report(f"  against {peer}", figure, "at least 70%")


def kafka() -> None:
    folder = WORK / "broker"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    broker = Broker(folder)
    try:
        broker.start()
        for topic, name, seconds in [
            ("busy", "a topic of 10,000 events a second", MESSAGES // 10_000),
            ("thin", "a whole day's backlog, 116 events a second", 86_400),
        ]:
            broker.create(topic, PARTITIONS)
            producer = broker.producer(**{"compression.type": "lz4", "linger.ms": 5})
            with made_day(MESSAGES, seconds=seconds).open("rb") as log:
                for i, line in enumerate(log):
                    send(producer, topic, line[:-1], partition=i % PARTITIONS)
            flush(producer)
            report_topic(broker, topic, name)
    finally:
        broker.kill()
        shutil.rmtree(folder)


def ship(port: int, senders: int, interval_ms: int, seconds: int, events: int) -> dict[str, float]:
    log = made_day(200 * events, seconds=60)
    numbers = map(str, (senders, interval_ms, seconds, events))
    command: Command = [SKETCHDB.with_name("senders"), f"http://127.0.0.1:{port}", log, *numbers]
    done = subprocess.run(
        ["taskset", "-c", str(CORES[-1]), *command], capture_output=True, check=True
    )
    figures: dict[str, float] = json.loads(done.stdout)
    counted = json.loads(fetch(port, "/v1/query", "SELECT count(*)"))["rows"][0][0]["value"]
    assert counted == figures["batches"] * events
    return figures


def merging() -> None:
    for senders, events in [(100, 500), (100, 5000), (1, 500)]:
        with centre(DAY) as (port, _):
            figures = ship(port, senders, 0, 8, events)
        report(
            f"one centre core: {senders} at a time, {events // 15} events a cell",
            f"{figures['cells'] / figures['seconds']:,.0f} cells a second",
            "at least 50,000" if senders > 1 else "",
        )


def backlog() -> None:
    """Every cell is new to the centre, and is rolled up there."""
    shutil.rmtree(WORK / "edge-state", ignore_errors=True)
    with centre(DAY) as (port, pid):
        sink = {"type": "http", "url": f"http://127.0.0.1:{port}"}
        path = config(sources=[{"type": "stdin"}], sinks=[sink], state_dir=str(WORK / "edge-state"))
        before = cpu_seconds(pid)
        run([SKETCHDB, "agent", path], len(CORES), made_day(2_000_000))
        rate = metric(port, "sketchdb_received_cells_total") / (cpu_seconds(pid) - before)
    report("  one edge's backlog of a day", f"{rate:,.0f} cells a second of its CPU time")


def fleet() -> None:
    seconds, waits, done = 30, [], threading.Event()

    def keep_asking(port: int) -> None:
        while not done.wait(0.1):
            start = time.perf_counter()
            fetch(port, "/v1/query", QUESTION)
            waits.append(time.perf_counter() - start)

    with centre(DAY) as (port, pid):
        asking = threading.Thread(target=keep_asking, args=[port])
        asking.start()
        try:
            figures = ship(port, 1000, 5000, seconds, 500)
        finally:
            done.set()
            asking.join()
        busy, megabytes = cpu_seconds(pid) / figures["seconds"], peak_megabytes(pid)
    report(
        "1,000 senders every 5 s: batches taken in time",
        f"{figures['batches']:,.0f} of {200 * seconds:,}",
        "all",
    )
    report(
        "  a batch's wait: median, p99",
        f"{1000 * figures['median']:.0f} ms, {1000 * figures['p99']:.0f} ms",
    )
    report(
        f"  {len(waits)} queries meanwhile: median, worst",
        f"{1000 * statistics.median(waits):.0f} ms, {1000 * max(waits):.0f} ms",
    )
    report("  share of its core, and peak memory", f"{busy:.0%}, {megabytes:.0f} MB")


def shipped_bytes(schema: Command, form: str, rate: int) -> None:
    """An edge follows a log that grows by five seconds of events between its flushes."""
    flushes = 12
    lines = made_day(5 * flushes * rate, form, 5 * flushes).read_bytes().splitlines(keepends=True)
    log = fresh("edge.log")
    shutil.rmtree(WORK / "edge-state", ignore_errors=True)
    with centre(schema) as (port, _):
        path = config(
            sources=[{"type": "file", "paths": [str(log)]}],
            sinks=[{"type": "http", "url": f"http://127.0.0.1:{port}"}],
            state_dir=str(WORK / "edge-state"),
            flush_interval="600ms",
        )
        with running("agent", path), log.open("ab", buffering=0) as out:
            for end in range(5 * rate, len(lines) + 1, 5 * rate):
                out.write(b"".join(lines[end - 5 * rate : end]))

                def has_arrived(end: int = end) -> bool:
                    reply = json.loads(fetch(port, "/v1/query", "SELECT count(*)"))
                    return bool(reply["rows"][0][0]["value"] == end)

                eventually(has_arrived)
        shipped, raw = metric(port, "sketchdb_received_bytes_total"), os.path.getsize(log)
    report(
        f"shipped at {rate:,} {form} events a second",
        f"{shipped / flushes / 5000:.1f} KB a second: 1/{raw / shipped:.1f} of the log",
    )


def shipping() -> None:
    merging()
    backlog()
    fleet()
    for schema, form in [(DAY, "ndjson"), (["--preset", "nginx"], "combined")]:
        for rate in (100, 10_000):
            shipped_bytes(schema, form, rate)
