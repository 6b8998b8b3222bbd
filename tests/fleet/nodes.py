"""Edges, relays and centres, each in a folder of its own."""

import contextlib
import shutil
import socket
import sqlite3
import subprocess

from cli.log_lines import NOON, append, line, totals
from running import Agent, files
from servers import tool

SCHEMA = {"sketches": ["n:stats"]}


def minute(m):
    """Ten lines in the m-th minute after noon, with values of n that no other minute has."""
    return b"".join(line(ts=NOON + 60 * m + i, n=1000 * m + i, user=i) for i in range(10))


def totals_in(*minutes):
    return 10 * len(minutes), sum(10_000 * m + 45 for m in minutes)


class Node(Agent):
    banner = "serving"

    @property
    def folder(self):
        return self.sketchdb.folder

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def figure(self, name):
        return self.metrics().get("sketchdb_" + name, 0)

    def wait_for_figure(self, name, least):
        self.wait_for(lambda: self.figure(name) >= least)

    def database(self):
        return "f.sk" if (self.folder / "f.sk").exists() else "state/state.sk"

    def sql(self, statement, *parameters):
        with contextlib.closing(sqlite3.connect(self.folder / self.database(), timeout=60)) as file:
            rows = file.execute(statement, parameters).fetchall()
            file.commit()
            return rows

    def info(self):
        return self.sketchdb.run("info", self.database()).stdout

    def back_up(self):
        self.sketchdb.run("backup", self.database(), "backup.sk")

    def lose_state(self):
        for path in [*self.folder.glob("f.sk*"), *self.folder.glob("state/*")]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def restore(self):
        database = self.database()
        self.lose_state()
        shutil.copy(self.folder / "backup.sk", self.folder / database)

    def gaps(self):
        """The first and last minute of each."""
        rows = self.sql("SELECT first, last FROM gaps ORDER BY first")
        return [tuple((time // 10**6 - NOON) // 60 for time in row) for row in rows]

    def wait_for_count(self, count):
        self.wait_for(lambda: self.sketchdb.count("f.sk") >= count)

    def holds(self, *minutes, gaps=()):
        """It has exactly these minutes' lines, and exactly these gaps."""
        found = totals(self.sketchdb), self.gaps()
        assert found == (totals_in(*minutes), list(gaps)), found
        self.sketchdb.run("check", "f.sk")


class Centre(Node):
    flags = ()

    def command(self, _config):
        return "serve", "f.sk", "--listen", self.port, *self.flags


class Edge(Node):
    """A relay too, if its source is http."""

    @property
    def sink(self):
        return self.config["sinks"][-1]

    def write(self, data, name="log"):
        append(self.folder / name, data)

    def queue(self, data, name="log"):
        """Returns once the lines are committed."""
        before = self.figure('lines_total{outcome="accepted",reason=""}')
        self.write(data, name)
        self.wait_for_figure(
            'lines_total{outcome="accepted",reason=""}', before + data.count(b"\n")
        )

    def drain(self):
        self.wait_for(lambda: self.figure("outbox_batches") == 0)

    def ship(self, data, name="log"):
        self.queue(data, name)
        self.drain()

    def run(self, stdin=b"", status=0):
        return self.sketchdb.run("agent", self.write_config(), stdin=stdin, status=status)


class Fleet:
    def __init__(self, sketchdb, stack):
        self.sketchdb = sketchdb
        self.stack = stack

    def port(self):
        """Stays bound, so that nothing else takes it while its server is down."""
        holder = self.stack.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def program(self, name):
        program = type(self.sketchdb)(self.sketchdb.folder / name)
        program.folder.mkdir()
        program.started = self.sketchdb.started
        return program

    def centre(self, *schema_flags, host="centre"):
        centre = Centre(self.program(host), self.port())
        centre.sketchdb.run("create", "f.sk", *(schema_flags or ("--sketch", "n:stats")))
        return centre

    def edge(self, upstream, host="edge", keeps_cells=False, **keys):
        sinks = [{"type": "file", "path": "f.sk"}] * keeps_cells
        usual = {
            "schema": SCHEMA,
            "name": host,
            "sources": [files("log*")],
            "sinks": [*sinks, {"type": "http", "url": upstream.url}],
            "state_dir": None if keeps_cells else "state",
        }
        return Edge(self.program(host), self.port(), **{**usual, **keys})

    def relay(self, upstream, host="relay", **keys):
        return self.edge(upstream, host, sources=[{"type": "http"}], **keys)

    def clone(self, edge, host, **keys):
        """Another host with a copy of a stopped edge's disk."""
        clone = Edge(self.program(host), self.port())
        clone.config = {**edge.config, "listen": clone.port, **keys}
        shutil.copytree(edge.folder, clone.folder, dirs_exist_ok=True)
        return clone

    def secret(self, name):
        """A token's file, and the header that gives it."""
        token = f"{name}-0123456789abcdef"
        path = self.sketchdb.folder / name
        path.write_text(token + "\n")
        return str(path), {"Authorization": "Bearer " + token}

    def certificate(self, name, subject="IP:127.0.0.1"):
        """The paths of a self-signed certificate and its key."""
        cert, key = (str(self.sketchdb.folder / f"{name}.{kind}") for kind in ("crt", "key"))
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName={subject}"]
        subprocess.run(
            [tool("openssl"), *request.split(), *names, "-out", cert, "-keyout", key],
            capture_output=True,
            check=True,
        )
        return cert, key
