"""Loopback ports for servers that are about to start, or to start again."""

import itertools
import os
import socket

# They lie below those that the system gives to clients, so none is taken while its server is down.
# Each of the processes that run the tests has a share.
SHARE = 1000
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
TURNS = itertools.count(os.getpid() * 101)


def free_port(kind: socket.SocketKind = socket.SOCK_STREAM) -> int:
    for turn in itertools.islice(TURNS, SHARE):
        port = 20_000 + WORKER % 12 * SHARE + turn % SHARE
        with socket.socket(type=kind) as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise OSError("no port is free")
