"""An agent in the background, and what the tests ask of it."""

import http.client
import json
import socket
import time

from cli.log_lines import totals, totals_of, wait_until
from ports import free_port

ACCEPTED = 'sketchdb_lines_total{outcome="accepted",reason=""}'


def fetch(port, path, method="GET", **request):
    """The status and the body."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request(method, path, **request)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    finally:
        connection.close()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def files(*paths, **keys):
    return {"type": "file", "paths": paths, **keys}


def events_ago(seconds, events):
    """JSON lines for these events, dated that long ago."""
    then = int(time.time()) - seconds
    return b"".join(json.dumps({"ts": then, **event}).encode() + b"\n" for event in events)


class Agent:
    """By default it follows `log*` into f.sk, summing n. A key set to None is left out."""

    banner = "storing"

    def __init__(self, sketchdb, port=None, **keys):
        self.sketchdb = sketchdb
        self.port = port or free_port()
        self.process = None
        self.stderr = sketchdb.folder / "agent.stderr"
        self.config = {
            "schema": {"sketches": ["n:stats"]},
            "sources": [files("log*")],
            "sinks": [{"type": "file", "path": "f.sk"}],
            "flush_interval": "50ms",
            "listen": self.port,
            **keys,
        }

    def write_config(self):
        config = {key: value for key, value in self.config.items() if value is not None}
        (self.sketchdb.folder / "agent.yaml").write_text(json.dumps(config))
        return "agent.yaml"

    def command(self, config):
        return "agent", config or self.write_config()

    def launch(self, config=None, **options):
        with self.stderr.open("wb") as stderr:
            self.process = self.sketchdb.start(*self.command(config), stderr=stderr, **options)
        return self

    def start(self, config=None, **options):
        self.launch(config, **options).wait_to_hear(self.banner)
        return self

    def said(self):
        return self.stderr.read_text()

    def wait_for(self, condition):
        def met():
            alive = self.process.poll() is None
            if condition():
                return True
            assert alive, self.said()
            return False

        wait_until(met)

    def wait_to_hear(self, words):
        self.wait_for(lambda: words in self.said())

    def wait_for_count(self, count):
        self.wait_for(lambda: self.sketchdb.count(self.config["sinks"][0]["path"]) >= count)

    def stop(self, status=0):
        self.process.terminate()
        assert self.process.wait(120) == status, self.said()

    def kill(self):
        assert self.process.poll() is None, self.said()
        self.process.kill()
        self.process.wait()

    def finish_with(self, count):
        """It reaches lines 0 up to `count` while it runs, and its last flush adds no more."""
        self.wait_for_count(count)
        self.stop()
        assert totals(self.sketchdb, self.config["sinks"][0]["path"]) == totals_of(0, count)

    def get(self, path, **request):
        return fetch(self.port, path, **request)

    def metrics(self, **request):
        status, text = self.get("/metrics", **request)
        assert status == 200
        rows = [row.rpartition(" ") for row in text.split("\n") if row and row[0] != "#"]
        return {series: float(value) for series, _, value in rows}
