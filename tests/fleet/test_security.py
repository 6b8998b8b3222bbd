"""TLS, tokens, and a real proxy in between."""

import shutil
import socket
import ssl
from pathlib import Path

import pytest
from cli.log_lines import NOON, line
from fleet.nodes import minute
from fleet.parcels import content, framed, header_of
from servers import nginx

pytest_plugins = ["fleet.fixtures"]
COUNT = "SELECT count(*)"


def secure_centre(fleet, subject="IP:127.0.0.1"):
    cert, key = fleet.certificate("centre", subject)
    centre = fleet.centre()
    centre.flags = ("--tls-cert", cert, "--tls-key", key)
    return centre.start(), f"https://127.0.0.1:{centre.port}", cert


def test_a_certificate_is_verified_by_default(fleet, sketchdb):
    centre, url, cert = secure_centre(fleet)
    for flags in (), ("--ca-file", fleet.certificate("stranger")[0]):
        assert "name the authority" in sketchdb.run("query", url, COUNT, *flags, status=1).stderr
    sketchdb.run("query", centre.url, COUNT, status=1)
    edge = fleet.edge(centre)
    edge.sink["url"] = url
    edge.write(minute(0))
    edge.start().wait_to_hear("certificate")
    edge.stop()
    centre.holds()
    edge.sink["ca_file"] = cert
    edge.start()
    centre.wait_for_count(10)
    assert "10" in sketchdb.run("query", url, COUNT, "--ca-file", cert).stdout
    centre.stop()


def test_a_certificate_for_another_host(fleet, sketchdb):
    centre, url, cert = secure_centre(fleet, "DNS:other.example")
    assert "subject name" in sketchdb.run("query", url, COUNT, "--ca-file", cert, status=1).stderr
    edge = fleet.edge(centre, sources=[{"type": "stdin"}])
    edge.sink.update(url=url, tls_verify=False)
    edge.run(minute(0))
    centre.holds(0)


def test_renewal_needs_no_restart_on_either_side(fleet):
    centre, url, cert = secure_centre(fleet)
    trusted = shutil.copy(cert, fleet.sketchdb.folder / "trusted.crt")
    edge = fleet.edge(centre)
    edge.sink.update(url=url, ca_file=str(trusted))
    edge.start().ship(minute(0))

    def served():
        return ssl.get_server_certificate(("127.0.0.1", centre.port))

    old = served()
    new_cert, new_key = fleet.certificate("renewed")
    shutil.copy(new_cert, cert)
    assert served() == old
    shutil.copy(new_key, Path(cert).with_suffix(".key"))
    assert served() == Path(new_cert).read_text()
    shutil.copy(new_cert, trusted)
    centre.stop()
    centre.start()
    edge.ship(minute(1))
    centre.holds(0, 1)


def test_a_silent_handshake_holds_up_nobody(fleet, sketchdb):
    centre, url, cert = secure_centre(fleet)
    with socket.create_connection(("127.0.0.1", centre.port)) as silent:
        silent.sendall(b"\x16\x03\x01")
        sketchdb.run("query", url, COUNT, "--ca-file", cert)
        centre.stop()


def test_each_token_gives_one_right_and_is_never_shown(fleet, sketchdb):
    (ship_file, ship), (read_file, read) = fleet.secret("ship"), fleet.secret("read")
    wrong_file, wrong = fleet.secret("wrong")
    centre = fleet.centre()
    centre.flags = ("--ship-token-file", ship_file, "--read-token-file", read_file)
    centre.start()
    shown = []

    def statuses(path, **request):
        answers = [centre.get(path, headers=one, **request) for one in ({}, wrong, ship, read)]
        shown.extend(text for _, text in answers)
        return [status for status, _ in answers]

    assert statuses("/v1/batches", method="POST", body=b"x") == [401, 401, 400, 401]
    assert statuses("/v1/positions") == [401, 401, 200, 401]
    assert statuses("/v1/query", method="POST", body=COUNT) == [401, 401, 401, 200]
    assert statuses("/v1/schema") == [401, 401, 200, 200]
    assert statuses("/metrics") == [200, 401, 401, 200]
    assert statuses("/healthz") == [200] * 4

    edge = fleet.edge(centre)
    edge.write(minute(0))
    edge.sink["token_file"] = read_file
    edge.start().wait_to_hear("that is not the token for shipping")
    edge.stop()
    shown.append(edge.said())
    edge.sink["token_file"] = ship_file
    edge.start()
    centre.wait_for_count(10)
    for file, status in (wrong_file, 1), (read_file, 0):
        shown.append(sketchdb.run("query", centre.url, COUNT, "--token-file", file, status=status))
    url = centre.url.replace("//", "//user:0123456789abcdef@")
    shown.append(sketchdb.run("query", url, COUNT, status=2).stderr)
    shown += [edge.get("/metrics"), edge.info(), centre.info(), edge.said(), centre.said()]
    shown += [path.read_bytes() for path in edge.folder.glob("state/*")]
    assert "0123456789abcdef" not in repr(shown)


def test_a_proxy_of_the_environment_is_not_used_for_loopback(fleet, centre, monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{fleet.port()}")
    fleet.sketchdb.run("query", centre.url, COUNT)


def test_a_foreign_page_can_neither_ship_nor_read(centre):
    page = {"Origin": "http://page.example"}
    batch = framed(content(header_of(centre)))
    assert centre.get("/v1/batches", method="POST", body=batch, headers=page)[0] == 403
    assert centre.get("/v1/query", method="POST", body=COUNT, headers=page)[0] == 403
    centre.holds()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--tls-cert a.crt", "give both"),
        ("--tls-cert a.crt --tls-key b.key", "is not that certificate's PEM key"),
        ("--tls-cert a.key --tls-key a.key", "is not a PEM certificate"),
        ("--tls-cert absent --tls-key a.key", "No such file"),
        ("--ship-token-file token --read-token-file token", "make two"),
        ("--ship-token-file a.crt", "not one line"),
        ("--query-memory lots", "is not a size"),
    ],
)
def test_serve_refuses_before_it_makes_its_file(fleet, sketchdb, flags, words):
    fleet.certificate("a"), fleet.certificate("b"), fleet.secret("token")
    done = sketchdb.run("serve", "f.sk", "--sketch", "n:stats", *flags.split(), status=2)
    assert words in done.stderr
    assert not (sketchdb.folder / "f.sk").exists()


def test_through_nginx_with_tls_a_prefix_and_a_small_body_limit(fleet, sketchdb):
    token_file, _ = fleet.secret("ship")
    cert, key = fleet.certificate("nginx")
    centre = fleet.centre("--sketch", "n:stats", "--sketch", "n:distinct")
    centre.flags = ("--ship-token-file", token_file)
    port = fleet.port()
    directives = f"""access_log off; server {{
        listen 127.0.0.1:{port} ssl http2; ssl_certificate {cert}; ssl_certificate_key {key};
        client_max_body_size 8k;
        location /sketchdb/ {{ proxy_pass {centre.url}/; proxy_set_header Host stats.example; }}
    }}"""
    edge = fleet.edge(centre, schema=None)
    edge.sink.update(url=f"https://127.0.0.1:{port}/sketchdb/", ca_file=cert, token_file=token_file)
    with nginx(sketchdb.folder, fleet.port(), directives):
        centre.start()
        edge.start().ship(minute(0))
        centre.stop()
        # Each fits the limit, and the merged backlog does not.
        for m in 1, 2, 3, 4:
            edge.queue(b"".join(line(ts=NOON + 60 * m, n=1000 * m + i) for i in range(800)))
        edge.wait_to_hear("answers 502")
        centre.start()
        edge.drain()
    assert "answers 413" in edge.said()
    assert (centre.sketchdb.count("f.sk"), centre.gaps()) == (3210, [])
