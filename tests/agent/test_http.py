"""The agent's listener: probes, refusals and limits."""

import contextlib
import resource
import socket

import pytest
from running import Agent


@pytest.fixture
def agent(sketchdb):
    running = Agent(sketchdb).start()
    yield running
    running.stop()


def connect(agent):
    return socket.create_connection(("127.0.0.1", agent.port), timeout=60)


def test_probes_and_wrong_requests(agent):
    assert agent.get("/healthz") == agent.get("/readyz?verbose") == (200, "ok\n")
    assert agent.get("/metrics", method="HEAD") == (200, "")
    assert agent.get("/f.sk")[0] == 404
    assert agent.get("/metrics", method="POST")[0] == 405
    with connect(agent) as client:
        client.sendall(b"hello\r\n\r\n")
        assert client.recv(100).startswith(b"HTTP/1.1 400")


def test_a_foreign_page_is_refused(agent):
    assert agent.get("/metrics", headers={"Host": f"localhost:{agent.port}"})[0] == 200
    assert agent.get("/metrics", headers={"Host": f"page.example:{agent.port}"})[0] == 403
    assert agent.get("/metrics", headers={"Origin": "http://page.example"})[0] == 403


def test_limits_on_headers_and_body(agent):
    assert agent.get("/healthz", headers={"X": "x" * 7000}, body=b"x" * 8000)[0] == 200
    assert agent.get("/healthz", headers={"X": "x" * 9000})[0] == 431
    assert agent.get("/healthz", headers={f"X{i}": "x" for i in range(2000)})[0] == 431
    assert agent.get("/healthz", body=b"x" * 9000)[0] == 413
    # The refusal arrives even though the client is still sending.
    assert agent.get("/healthz", body=b"x" * 500_000)[0] == 413
    assert agent.get("/healthz", body=iter([b"x" * 5000] * 100))[0] == 413


def test_silent_clients_hold_up_neither_probes_nor_the_end(sketchdb):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    agent = Agent(sketchdb).start()
    with contextlib.ExitStack() as stack:
        crowd = [stack.enter_context(connect(agent)) for _ in range(2100)]
        crowd[-1].sendall(b"GET /healthz HTTP/1.1\r\n")
        assert agent.get("/healthz")[0] == agent.get("/metrics")[0] == 200
        assert crowd[0].recv(1) == b""
        agent.stop()
