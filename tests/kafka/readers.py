"""Agents that read Kafka, and a centre for them."""

import json
import subprocess

from cli.log_lines import NOON, totals, wait_until
from running import Agent, free_port, is_listening

PASSWORD = "correct-horse-battery"
QUICK_START = ["-XX:TieredStopAtLevel=1"]
SHORT_SESSION = {"session.timeout.ms": 2000, "heartbeat.interval.ms": 200}


def records(first, end):
    """Record n is dated n seconds after noon, and the sum of n tells which were counted."""
    return [json.dumps({"ts": NOON + n, "n": n}).encode() for n in range(first, end)]


def sum_of(*spans):
    numbers = [n for first, end in spans for n in range(first, end)]
    return len(numbers), sum(numbers)


def kafka(broker, *topics, **keys):
    return {"type": "kafka", "brokers": broker.address, "topics": topics, **keys}


def gaps(sketchdb, file="f.sk"):
    rows = sketchdb.run("info", file).stdout.splitlines()
    return [row.removeprefix("gap").strip() for row in rows if row.startswith("gap ")]


class Reader(Agent):
    """By default it reads into f.sk. Several can run side by side under different labels."""

    def __init__(self, sketchdb, source, label="agent", **keys):
        super().__init__(sketchdb, sources=[source], **keys)
        self.label = label
        self.stderr = sketchdb.folder / f"{label}.stderr"

    def start(self):
        config = {key: value for key, value in self.config.items() if value is not None}
        (self.sketchdb.folder / f"{self.label}.yaml").write_text(json.dumps(config))
        with self.stderr.open("wb") as stderr:
            self.process = self.sketchdb.start("agent", f"{self.label}.yaml", stderr=stderr)
        self.wait_to_hear("serving")
        return self

    def reaches(self, expected):
        self.wait_for(lambda: self.sketchdb.count("f.sk") >= expected[0])
        assert totals(self.sketchdb) == expected
        return self

    def ends_with(self, expected):
        self.reaches(expected).stop()
        assert totals(self.sketchdb) == expected

    def lags(self):
        return [value for name, value in self.metrics().items() if "kafka_lag_records" in name]


class Centre:
    """Serves f.sk."""

    def __init__(self, sketchdb):
        self.sketchdb = sketchdb
        self.port = free_port()
        self.sink = {"type": "http", "url": f"http://127.0.0.1:{self.port}"}

    def start(self):
        self.process = self.sketchdb.start(
            "serve", "f.sk", "--listen", self.port, "--sketch", "n:stats", stderr=subprocess.DEVNULL
        )
        wait_until(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None
        return self

    def stop(self):
        self.process.terminate()
        assert self.process.wait(120) == 0

    def member(self, broker, topic, label, properties=None, **keys):
        source = kafka(broker, topic, group=topic, properties=SHORT_SESSION | (properties or {}))
        keys = {"schema": None, "sinks": [self.sink], "name": label, **keys}
        return Reader(self.sketchdb, source, label, **keys)
