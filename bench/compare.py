"""The benchmark's tables. A ratio is the peer's time over sketchdb's."""

import gzip
import shutil
import sqlite3
import statistics
import sys
from contextlib import closing
from importlib.metadata import distribution, version
from pathlib import Path

from delivery import kafka, shipping
from follow import follow
from kinds import kinds
from measure import DAY, SKETCHDB, WORK, Run, fastest, ingest, made_day, query, report, run
from peers import run_peer

EVENTS = 10_000_000
ROOMY = ["--dims", "service,region", "--sketch", "ip:distinct,latency_ms:quantile,url:topk:1000"]
QUESTION = """
    SELECT approx_count_distinct(ip), percentile(latency_ms, .99), top(url, 3) FROM requests
    WHERE service = 'checkout' AND ts >= '2026-06-01' AND ts < '2026-06-02'"""


def shown(one: Run) -> str:
    return f"{one.seconds:.2f} s, {one.megabytes:,.0f} MB"


def day() -> None:
    log = made_day(EVENTS)
    ones, twos, peers = [], [], {}
    for name in ("clickhouse", "duckdb"):
        # Our runs go between the peers', so that all meet the same noise.
        for _ in range(4):
            ones.append(ingest(log, EVENTS, DAY))
            twos.append(ingest(log, EVENTS, DAY, cores=2))
        peers[name] = run_peer(f"{name}_day", log)
    with closing(sqlite3.connect(WORK / "bench.sk")) as file:
        (minute_cells,) = file.execute("SELECT count(*) FROM cells WHERE tier = 0").fetchone()
    per_cell = (WORK / "bench.sk").stat().st_size / minute_cells
    one, two = fastest(ones), fastest(twos)
    report(f"ClickHouse (chdb {version('chdb')})", shown(peers["clickhouse"]))
    report(f"DuckDB {version('duckdb')}", shown(peers["duckdb"]))
    report("sketchdb, one core", shown(one))
    report("sketchdb, two cores", shown(two))
    report(
        "one core against the faster peer",
        f"{fastest(list(peers.values())).seconds / one.seconds:.2f}x",
        "at least 4x, aiming at 6x",
    )
    report("two cores against one", f"{one.seconds / two.seconds:.2f}x", "at least 1.7x")
    report("peak memory", f"{max(each.megabytes for each in ones + twos):.0f} MB", "at most 128 MB")
    fifth = ingest(made_day(EVENTS // 5), EVENTS // 5, DAY, cores=2)
    report("  on a fifth of the events", f"{fifth.megabytes:.0f} MB")
    report(
        f"file size for each of {minute_cells:,} minute cells",
        f"{per_cell:,.0f} B",
        "at most 1,800 B",
    )


def question() -> None:
    took = ingest(made_day(EVENTS), EVENTS, ROOMY)
    report("ingest with ip:distinct, quantile and topk:1000", shown(took))
    file = WORK / "bench.sk"
    # The program itself, without the Python launcher that PyPI puts before it.
    shell = Path(str(distribution("duckdb-cli").locate_file("duckdb_cli/duckdb")))
    shell.chmod(0o755)
    pairs = [
        (run([SKETCHDB, "query", file, QUESTION]).seconds, run([shell, "-c", "select 1"]).seconds)
        for _ in range(40)
    ]
    ours, theirs = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    report(
        "the query, and the DuckDB shell's `select 1`",
        f"{ours:.1f} ms, {theirs:.1f} ms: {ours / theirs:.2f} of it",
        "at most 1.5",
    )
    answer = query(file, QUESTION)
    p99 = answer["rows"][0][1]
    report("cells read", str(answer["read"]["cells"]), "3")
    report(
        "the p99's interval",
        f"{p99['lower'] / p99['value'] - 1:+.1%} to {p99['upper'] / p99['value'] - 1:+.1%}",
        "within 10%",
    )


def nginx() -> None:
    events = 2_000_000
    log = made_day(events, "combined")
    runs = [ingest(log, events, ["--preset", "nginx"]) for _ in range(3)]
    peer = run_peer("duckdb_nginx", log)
    ours = fastest(runs + [ingest(log, events, ["--preset", "nginx"]) for _ in range(3)])
    report("DuckDB", shown(peer))
    report("sketchdb --preset nginx, one core", shown(ours))
    report("against DuckDB", f"{peer.seconds / ours.seconds:.2f}x", "at least 3x")


def untuned() -> None:
    events = 2_000_000
    plain = made_day(events)
    packed = plain.with_suffix(".ndjson.gz")
    with plain.open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as out:
        shutil.copyfileobj(source, out)
    small = fastest([ingest(made_day(100), 100, DAY) for _ in range(5)])
    report("100 lines, the whole process", f"{1000 * small.seconds:.0f} ms")
    for name, log, count, piped in [
        ("2 million events, 93 to a cell", plain, events, False),
        ("  on stdin", plain, events, True),
        ("  gzipped", packed, events, False),
        ("  times shuffled", made_day(events, "shuffled"), events, False),
        ("100,000 events in 10,000 tuples", made_day(100_000, "crowded"), 100_000, False),
    ]:
        ours = fastest([ingest(log, count, DAY, piped=piped) for _ in range(2)])
        peer = fastest([run_peer("clickhouse_day", log), run_peer("duckdb_day", log)])
        report(
            name,
            f"{peer.seconds / ours.seconds:.2f}x ({ours.seconds:.3f} s, {ours.megabytes:.0f} MB)",
        )


PARTS = {
    "day": day,
    "query": question,
    "nginx": nginx,
    "untuned": untuned,
    "follow": follow,
    "kafka": kafka,
    "shipping": shipping,
    "kinds": kinds,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"unknown part {unknown.pop()}; choose from {', '.join(PARTS)}")
    # Always in this order: after `follow`, this script's memory would show in its children's.
    for part in [name for name in PARTS if name in (sys.argv[1:] or PARTS)]:
        print(part)
        PARTS[part]()
