"""With no room to commit, the agent waits and loses nothing."""

import contextlib
import errno
import resource
import subprocess
from pathlib import Path

import pytest
from cli.log_lines import append, numbered
from running import ACCEPTED, Agent

MOUNT = "mount -t tmpfs -o size=2m tmpfs disk && echo mounted && exec cat"


class LimitedFiles:
    """A limit on file size fails writes much as a full disk does, and needs no privilege."""

    def fill(self, agent):
        self.before = resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (4000, self.before[1]))

    def free(self, agent):
        resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, self.before)


class SmallDisk:
    """A tmpfs in the mount namespace of `holder`, which sketchdb is made to run in."""

    def __init__(self, sketchdb, holder):
        self.filler = Path(f"/proc/{holder.pid}/cwd/disk/filler")
        launcher = sketchdb.folder / "inside"
        enter = f"nsenter -t {holder.pid} -U -m -w --preserve-credentials"
        launcher.write_text(f'#!/bin/sh\nexec {enter} "{sketchdb.path}" "$@"\n')
        launcher.chmod(0o755)
        sketchdb.path = launcher

    def fill(self, _agent):
        with pytest.raises(OSError) as failure:
            self.filler.write_bytes(bytes(3 << 20))
        assert failure.value.errno == errno.ENOSPC

    def free(self, _agent):
        self.filler.unlink()


@pytest.fixture(params=["limit", "tmpfs where it can be mounted"])
def disk(request, sketchdb):
    (sketchdb.folder / "disk").mkdir()
    with contextlib.ExitStack() as stack:
        if request.param != "limit":
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            holder = stack.enter_context(
                subprocess.Popen(
                    ["unshare", "-Urm", "sh", "-c", MOUNT], cwd=sketchdb.folder, **pipes
                )
            )
            if holder.stdout.readline():
                yield SmallDisk(sketchdb, holder)
                return
        yield LimitedFiles()


def blocked_agent(sketchdb, disk):
    log = sketchdb.folder / "log"
    log.write_bytes(numbered(0, 10))
    agent = Agent(sketchdb, sinks=[{"type": "file", "path": "disk/f.sk"}]).start()
    agent.wait_for_count(10)
    assert agent.get("/readyz")[0] == 200
    disk.fill(agent)
    append(log, numbered(10, 20))
    agent.wait_to_hear("reading waits until the commit succeeds")
    return agent, log


def test_it_waits_for_room_and_carries_on(sketchdb, disk):
    agent, log = blocked_agent(sketchdb, disk)
    assert agent.get("/readyz")[0] == 503
    assert agent.get("/healthz")[0] == 200
    append(log, numbered(20, 1000))
    agent.wait_for(lambda: agent.metrics()["sketchdb_store_errors_total"] >= 3)
    log.rename(log.with_suffix(".1"))
    append(log, numbered(1000, 50_000))
    figures = agent.metrics()
    assert (figures["sketchdb_store_blocked"], figures[ACCEPTED]) == (1, 10)
    assert sketchdb.count("disk/f.sk") == 10

    disk.free(agent)
    agent.wait_to_hear("commits work again")
    assert agent.get("/readyz")[0] == 200
    agent.finish_with(50_000)
    assert agent.said().count("reading waits") == 1
    sketchdb.run("check", "disk/f.sk")


def test_a_stop_without_room_fails_and_the_next_run_catches_up(sketchdb, disk):
    agent, _ = blocked_agent(sketchdb, disk)
    agent.stop(status=1)
    if isinstance(disk, SmallDisk):
        disk.free(agent)
    agent.start().finish_with(20)
