"""A file of one column, and what the tests of export and import do with it."""

import base64
import json
import subprocess

NOON = "2026-06-01 12:00"
# None, one, a few, many that are still listed one by one, and enough to fill every register.
SIZES = [0, 1, 5, 300, 30_000]


def keys(start, stop):
    """Of lengths that end within a hash's word and on its edges, with bytes past ASCII."""
    return [f"é{'k' * (i % 23)}{i}" for i in range(start, stop)]


def holds(answer, truth):
    return answer["lower"] <= truth <= answer["upper"]


class Column:
    """The sketch `v:KIND`, in a new file that holds `values`."""

    def __init__(self, sketchdb, kind, values=(), *flags):
        self.sketchdb = sketchdb
        self.file = f"{len(list(sketchdb.folder.glob('*.sk')))}.sk"
        self.name = "v:" + kind.split(":")[0]
        sketchdb.run("create", self.file, "--sketch", f"v:{kind}", *flags)
        if values:
            lines = "".join(json.dumps({"ts": NOON, "v": value}) + "\n" for value in values)
            sketchdb.ingest(self.file, stdin=lines.encode())

    def export(self, system):
        command = [self.sketchdb.path, "export", self.file, "--sketch", self.name, "--as", system]
        done = subprocess.run(command, cwd=self.sketchdb.folder, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def export_text(self, encoding):
        flags = ["--sketch", self.name, "--encoding", encoding]
        return self.sketchdb.run("export", self.file, *flags).stdout.strip()

    def take(self, image, status=0):
        flags = ["--sketch", self.name, "--at", NOON]
        return self.sketchdb.run("import", self.file, *flags, stdin=image, status=status)

    def take_base64(self, image):
        return self.take(base64.encodebytes(image))

    def ask(self, aggregate):
        return self.sketchdb.answer(self.file, aggregate)
