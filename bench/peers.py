"""ClickHouse and DuckDB doing sketchdb's job in memory, on one thread.

Each peer has several ways to write the job, and is credited with the fastest. Only the query is
timed: not start-up, and nothing is stored. Run as a program, this is one peer's process, which
prints its seconds.
"""

import sys
import time
from pathlib import Path

from measure import Run, run

CLICKHOUSE_SETTINGS = "max_threads = 1, input_format_parallel_parsing = 0"


def clickhouse_day(log: str) -> list[str]:
    def way(time_type: str, minute: str, quantile: str, settings: str = "") -> str:
        columns = f"ts {time_type}, service String, region String, ip String, url String"
        return f"""
            SELECT {minute} AS minute, service, region,
                   uniqHLL12(ip), {quantile}(0.99)(latency_ms), topK(100)(url)
            FROM file('{log}', JSONEachRow, '{columns}, latency_ms Float64')
            GROUP BY ALL FORMAT Null SETTINGS {CLICKHOUSE_SETTINGS}{settings}"""

    # Cutting the minute out of the text spares the peers the parsing of times.
    cut = "substring(ts, 1, 16)"
    return [
        way(
            "DateTime64(3)",
            "toStartOfMinute(ts)",
            "quantileTiming",
            ", date_time_input_format = 'best_effort'",
        ),
        way("String", cut, "quantileTiming"),
        way("String", cut, "quantileTiming", ", max_block_size = 8192"),
        way("String", cut, "quantileTDigest", ", max_block_size = 8192"),
    ]


def duckdb_day(log: str) -> list[str]:
    def way(time_type: str, minute: str) -> str:
        columns = f"ts: '{time_type}', service: 'TEXT', region: 'TEXT', ip: 'TEXT', url: 'TEXT'"
        return f"""
            SELECT {minute}, service, region, approx_count_distinct(ip),
                   approx_quantile(latency_ms, 0.99), approx_top_k(url, 100)
            FROM read_json('{log}', format = 'newline_delimited',
                           columns = {{{columns}, latency_ms: 'DOUBLE'}})
            GROUP BY ALL"""

    return [way("TIMESTAMP", "date_trunc('minute', ts)"), way("TEXT", "left(ts, 16)")]


def duckdb_nginx(log: str) -> list[str]:
    names = [
        "ip",
        "ident",
        "who",
        "time",
        "zone",
        "request",
        "status",
        "bytes",
        "referrer",
        "agent",
    ]
    types = {"status": "SMALLINT", "bytes": "BIGINT"}
    columns = ", ".join(f"{name}: '{types.get(name, 'TEXT')}'" for name in names)

    def way(path: str) -> str:
        return f"""
            SELECT left(time, 18), status, approx_count_distinct(ip),
                   approx_count_distinct(hash(ip, agent)), approx_top_k({path}, 100), sum(bytes)
            FROM read_csv('{log}', delim = ' ', quote = '"', escape = '"', header = false,
                          auto_detect = false, nullstr = '-', columns = {{{columns}}})
            GROUP BY ALL"""

    return [
        way("split_part(split_part(request, ' ', 2), '?', 1)"),
        way("regexp_extract(request, ' ([^ ?]*)', 1)"),
    ]


JOBS = {"clickhouse_day": clickhouse_day, "duckdb_day": duckdb_day, "duckdb_nginx": duckdb_nginx}


def time_query(job: str, sql: str) -> float:
    if job.startswith("clickhouse"):
        import chdb

        session = chdb.connect()
        start = time.perf_counter()
        session.query(sql)
    else:
        import duckdb

        session = duckdb.connect(config={"threads": 1, "preserve_insertion_order": False})
        session.execute("SET enable_progress_bar = false")
        start = time.perf_counter()
        session.execute("CREATE TEMP TABLE answer AS " + sql)
    seconds = time.perf_counter() - start
    session.close()
    return seconds


def run_peer(job: str, log: Path) -> Run:
    done = run([sys.executable, __file__, job, log])
    return Run(float(done.output), done.megabytes, "")


if __name__ == "__main__":
    ways = JOBS[sys.argv[1]](sys.argv[2])
    # The first run pays for cold memory, so its way goes again.
    print(min(time_query(sys.argv[1], sql) for sql in [*ways, ways[0]]))
