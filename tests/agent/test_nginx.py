"""A real nginx: its files under load and logrotate, and its syslog."""

import gzip
import os
import random
import socket
import subprocess
import time

import pytest
from cli.log_lines import values, wait_until
from ports import free_port
from running import Agent, fetch, files
from servers import nginx, tool

# About 4,000 requests a second at most, each with a path of its own.
LOAD = """
local n = 0
function delay() return 1 end
function request() n = n + 1; return wrk.format("GET", "/page/" .. n) end
"""
# The agent reads a line only after it has been in its file for this long.
HOLD_SECONDS = 0.2


def lines_in(paths):
    contents = [(gzip.decompress if p.suffix == ".gz" else bytes)(p.read_bytes()) for p in paths]
    # A copy can end inside a line, so they are counted by their last fields.
    return sum(content.count(b'"-" "-"') for content in contents)


@pytest.mark.parametrize("glob", ["access.log", "access.log*"])
@pytest.mark.parametrize("mode", ["create", "copytruncate"])
def test_load_rotation_and_kills(sketchdb, tmp_path, mode, glob):
    log, whole = tmp_path / "access.log", tmp_path / "never-rotated"
    reopen = f"delaycompress\npostrotate\nkill -USR1 $(cat {tmp_path}/nginx.pid)\nendscript"
    rules = tmp_path / "logrotate.conf"
    rules.write_text(
        f"{log} {{\nrotate 1000\ncompress\n{mode}\n{reopen if mode == 'create' else ''}\n}}\n"
    )
    rules.chmod(0o644)
    (tmp_path / "load.lua").write_text(LOAD)
    agent = Agent(sketchdb, schema={"preset": "nginx"}, sources=[files(glob)]).start()
    port = free_port()
    choose = random.Random(glob + mode)
    slowest = 0

    def let_the_log_grow():
        size = whole.stat().st_size + choose.randrange(1000, 120_000)
        wait_until(lambda: whole.stat().st_size > size)

    with nginx(tmp_path, port, f"access_log {log}; access_log {whole};") as server:
        load = subprocess.Popen(
            [tool("wrk"), "-t1", "-c4", "-d300", "-sload.lua", f"http://127.0.0.1:{port}"],
            cwd=tmp_path,
            stdout=subprocess.DEVNULL,
        )
        try:
            for _ in range(8):
                let_the_log_grow()
                agent.kill()
                while_down = choose.random() < 0.3
                if not while_down:
                    agent.start()
                let_the_log_grow()
                start = time.monotonic()
                subprocess.run(
                    [tool("logrotate"), "-f", "-s", tmp_path / "state", rules], check=True
                )
                slowest = max(slowest, time.monotonic() - start)
                if while_down:
                    agent.start()
                let_the_log_grow()
        finally:
            load.kill()
            load.wait()
        assert server.poll() is None

    left = lines_in(tmp_path.glob("access.log*"))
    assert len(list(tmp_path.glob("access.log.*.gz"))) >= 7
    agent.wait_for_count(left)
    agent.stop()
    count = sketchdb.count("f.sk")
    if mode == "create":
        assert count == left == lines_in([whole])
    elif slowest < HOLD_SECONDS:
        assert count == left
    else:  # The agent may have seen lines that a stalled logrotate then discarded.
        assert left <= count <= lines_in([whole])


def test_syslog_over_udp_and_a_unix_socket(sketchdb, tmp_path):
    udp, port = free_port(socket.SOCK_DGRAM), free_port()
    # A socket's path must be short, which a temporary folder's need not be.
    path = "syslog.sock"
    agent = Agent(
        sketchdb,
        schema={"preset": "nginx"},
        sources=[
            {"type": "syslog", "listen": udp, "labels": {"host": "udp"}},
            {"type": "syslog", "listen": f"unix:{path}", "labels": {"host": "unix"}},
        ],
    ).start()
    agent.kill()  # Leaves its socket behind.
    agent.start()
    logs = (
        f"access_log syslog:server=127.0.0.1:{udp};"
        f"access_log syslog:server=unix:{path},nohostname,tag=shop;"
    )
    with nginx(tmp_path, port, logs):
        for i in range(20):
            fetch(port, "/fail" if i < 3 else "/")
            agent.wait_for_count(2 * i)
        agent.wait_for_count(40)
    agent.stop()
    assert values(sketchdb, "SELECT host, status, count(*) GROUP BY 1, 2 ORDER BY 1, 2") == [
        ["udp", 200, 17],
        ["udp", 503, 3],
        ["unix", 200, 17],
        ["unix", 503, 3],
    ]
    assert not os.path.lexists(tmp_path / path)
