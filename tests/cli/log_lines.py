"""Made-up logs, and small tools, for the tests of the command line."""

import gzip
import json
import subprocess
import time

NOON = 1780315200  # 2026-06-01T12:00:00Z
MIB = 1 << 20
# Flags with which `ingest` makes its file. The sum of n tells which lines were counted.
NUMBERED = ("--sketch", "n:stats")


def line(**fields):
    return json.dumps({"ts": NOON, **fields}, separators=(",", ":")).encode() + b"\n"


def numbered(first, end):
    """Lines whose n runs from `first` up to `end`."""
    return b"".join(b'{"ts":%d,"n":%d}\n' % (NOON + n % 600, n) for n in range(first, end))


def totals(sketchdb, file="f.sk"):
    """The count of events and the sum of n."""
    row = sketchdb.query(file, "SELECT count(*), sum(n)")["rows"][0]
    return tuple(answer["value"] or 0 for answer in row)


def totals_of(first, end):
    return end - first, sum(range(first, end))


def values(sketchdb, sql, file="f.sk"):
    """A query's rows, with each aggregate as its value."""
    rows = sketchdb.query(file, sql)["rows"]
    return [[item["value"] if isinstance(item, dict) else item for item in row] for row in rows]


def read_json_lines(path):
    return [json.loads(text) for text in path.read_bytes().splitlines()]


def gzipped(data):
    return gzip.compress(data, compresslevel=1, mtime=0)


def zstd_compressed(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def start_on_pipe(sketchdb, *arguments, **options):
    streams = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
    return sketchdb.start(*arguments, **{"bufsize": 0, **streams, **options})


def peak_memory(process):
    with open(f"/proc/{process.pid}/status") as status:
        return next(int(row.split()[1]) * 1024 for row in status if row.startswith("VmHWM:"))
