"""Agents that read Kafka, and a centre for them."""

import json

from cli.log_lines import NOON, totals
from fleet import nodes
from running import Agent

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

    banner = "serving"

    def __init__(self, sketchdb, source, label="agent", **keys):
        super().__init__(sketchdb, sources=[source], **keys)
        self.label = label
        self.stderr = sketchdb.folder / f"{label}.stderr"

    def write_config(self):
        config = self.sketchdb.folder / super().write_config()
        return config.rename(config.with_stem(self.label)).name

    def reaches(self, expected):
        self.wait_for(lambda: self.sketchdb.count("f.sk") >= expected[0])
        assert totals(self.sketchdb) == expected
        return self

    def ends_with(self, expected):
        self.reaches(expected).stop()
        assert totals(self.sketchdb) == expected

    def lags(self):
        return [value for name, value in self.metrics().items() if "kafka_lag_records" in name]


class Centre(nodes.Centre):
    """Serves f.sk from its members' folder."""

    flags = ("--sketch", "n:stats")

    def __init__(self, sketchdb):
        super().__init__(sketchdb)
        self.stderr = sketchdb.folder / "centre.stderr"
        self.sink = {"type": "http", "url": self.url}

    def member(self, broker, topic, label, properties=None, **keys):
        source = kafka(broker, topic, group=topic, properties=SHORT_SESSION | (properties or {}))
        keys = {"schema": None, "sinks": [self.sink], "name": label, **keys}
        return Reader(self.sketchdb, source, label, **keys)
