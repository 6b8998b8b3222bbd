"""What the tests of the whole program share. SKETCHDB_BUILD names the build folder to test."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SKETCHDB_BUILD", ROOT / "build" / "release")).resolve()


def pytest_collection_modifyitems(config, items):
    if BUILD.name in {"address", "thread"}:
        left_out = [item for item in items if item.get_closest_marker("release_only")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


class Program:
    """Runs sketchdb in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.path = BUILD / "sketchdb"
        self.started = []

    def run(self, *arguments, status=0, stdin=b""):
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            timeout=300,
            check=False,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    def start(self, *arguments, **options):
        """Starts it in the background. It is killed when the test ends."""
        process = subprocess.Popen([self.path, *map(str, arguments)], cwd=self.folder, **options)
        self.started.append(process)
        return process

    def ingest(self, *arguments, **options):
        return json.loads(self.run("ingest", *arguments, "--json", **options).stdout)

    def query(self, file, sql):
        return json.loads(self.run("query", file, sql, "--output", "json").stdout)

    def answer(self, file, aggregate):
        return self.query(file, f"SELECT {aggregate}")["rows"][0][0]

    def count(self, file):
        return self.answer(file, "count(*)")["value"] or 0


@pytest.fixture
def sketchdb(tmp_path):
    program = Program(tmp_path)
    yield program
    for process in program.started:
        process.kill()
        process.wait()


@pytest.fixture
def build():
    return BUILD


@pytest.fixture
def root():
    return ROOT
