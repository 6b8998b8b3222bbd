"""Each server's lines under its preset, from the line to the answer."""

import json
from collections import Counter

import pytest
from log_lines import values
from web_logs import (
    BROWSER,
    EVENT,
    LINES,
    PRE,
    REFERRER,
    TARGET,
    TIME,
    as_log,
    caddy,
    combined,
    envoy,
    event_of,
    ingress,
    read_event,
    read_fields,
    traefik,
)

NGINX = ("--preset", "nginx")
COMMON = f'{PRE} "GET {TARGET} HTTP/1.0" 200 731'
NO_HEADERS = {"referrer_host": None, "agent": None}
ISTIO = (
    envoy('200 - via_upstream - "-" 0 731 250 248', forwarded="-")
    + " inbound|80|| 127.0.0.6:40305 10.0.1.4:80 192.0.2.7:0 - default"
)
OLD_PEER = {"client_ip": None, "remote_ip": None, "remote_addr": "192.0.2.7:40112"}
RETRIED = "10.0.1.4:8080, 10.0.1.5:8080 : unix:/s 0, 0 : 731 0.010, - : 0.030 502, 404 : 200"


@pytest.mark.parametrize("preset", LINES)
def test_the_usual_line(sketchdb, preset):
    assert read_event(sketchdb, LINES[preset][0], "--preset", preset) == event_of(preset)


VARIANTS = [
    ("nginx", COMMON, NO_HEADERS),
    ("nginx", combined() + ' "203.0.113.9, 10.0.0.3"', {}),
    ("nginx", "Shop.Example " + combined() + ' "-"', {"host": "shop.example"}),
    ("nginx", "shop.example " + COMMON, {"host": "shop.example"} | NO_HEADERS),
    ("nginx", combined().replace("- - [", "- Ann Lee [x] ["), {}),
    ("nginx", combined().replace("- - [", "- a [01/aaaaaaaaaaaaaaaaaaaaaaa] ["), {}),
    ("nginx", combined(status="009"), {"status": 9}),
    ("nginx", combined(status="000"), {"status": 0}),
    ("nginx", combined(ip="2001:DB8:0::1"), {"ip": "2001:db8::1"}),
    ("nginx", combined(agent=r"Mozilla/5 \x22\x5C\xC3\xA9"), {"agent": 'Mozilla/5 "\\é'}),
    ("nginx", combined(agent="Mozilla/5 \\xE9 \udce9"), {"agent": r"Mozilla/5 \xE9 \xE9"}),
    ("nginx", combined(request="GET /a b.CSS?x HTTP/1.1"), {"path": "/a b.CSS", "static": "true"}),
    ("nginx", combined(request="GET /reset?old"), {}),
    ("nginx", combined(request="GET /reset;jsessionid=1 HTTP/1.1"), {}),
    ("nginx", combined(request="GET http://a:b@c.example/reset?d HTTP/1.1"), {}),
    ("nginx", combined(request="OPTIONS * HTTP/1.0"), {"method": "OPTIONS", "path": "*"}),
    ("nginx", combined(request="CONNECT a:443 HTTP/1.1"), {"method": "CONNECT", "path": None}),
    ("apache", combined(ip="Client.Example"), {"ip": "client.example", "host": None}),
    ("apache", "127.0.1.1:80 " + combined(), {"host": "127.0.1.1"}),
    ("apache", combined().replace(" - - ", ' ann "" '), {"host": None}),
    ("apache", combined().replace(" 731 ", " - "), {"host": None, "bytes": None}),
    ("apache", combined().replace(TIME, "01/Jun/2026:14:00:07 +0200"), {"host": None}),
    (
        "apache",
        combined(agent=r"Opera/9 \" \"b\"\t\xc3\xa9\\"),
        {"host": None, "agent": 'Opera/9 " "b"\té\\'},
    ),
    ("ingress-nginx", ingress(RETRIED), {}),
    ("ingress-nginx", ingress("- - - -", "[] []"), {}),
    ("ingress-nginx", ingress(names="[shop-web-80]"), {}),
    ("ingress-nginx", ingress(names="[shop]").replace(" - - ", " - [192.0.2.7] - - ", 1), {}),
    ("caddy", caddy({"client_ip": None, "tls": None}), {"ip": "10.0.0.5"}),
    ("caddy", caddy(OLD_PEER), {}),
    ("caddy", caddy(level="error", status=502, logger="http.log.access"), {"status": 502}),
    ("caddy", caddy(duration=4.2e-05, ts="2026-06-01T12:00:07.123Z"), {"latency_ms": 0.042}),
    ("traefik", traefik(ClientHost="203.0.113.9, 192.0.2.7"), {}),
    ("traefik", traefik(DownstreamStatus=404, ServiceURL={"Host": "a"}), {"status": 404}),
    ("traefik", traefik(StartUTC="2026-06-01T12:00:07Z"), {}),
    ("traefik-common", "203.0.113.9, " + LINES["traefik-common"][0], {}),
    ("envoy", envoy("503 UF,URX 0 731 1003 -"), {"status": 503, "latency_ms": 1003}),
    ("envoy", envoy("0 DC 0 0 250 -", forwarded="-"), {"status": 0, "bytes": 0, "ip": None}),
    ("envoy", envoy(forwarded="203.0.113.9,192.0.2.7"), {}),
    ("envoy", envoy(agent='Opera/9 "beta"'), {"agent": 'Opera/9 "beta"'}),
    ("envoy", ISTIO, {}),
]


@pytest.mark.parametrize(("preset", "text", "changes"), VARIANTS, ids=range(len(VARIANTS)))
def test_variants(sketchdb, preset, text, changes):
    assert read_event(sketchdb, text, "--preset", preset) == event_of(preset, **changes)


def test_nginx_json(sketchdb):
    record = {
        "time_iso8601": "2026-06-01T12:00:07+00:00",
        "remote_addr": "192.0.2.7",
        "host": "shop.example",
        "request_method": "GET",
        "request_uri": TARGET,
        "status": "200",
        "body_bytes_sent": "731",
        "request_time": "0.250",
        "http_x_forwarded_for": "",
        "http_referer": REFERRER,
        "http_user_agent": BROWSER,
    }
    assert read_event(sketchdb, json.dumps(record), *NGINX, "--format", "ndjson") == EVENT


def test_odd_requests_count(sketchdb):
    tails = ['"" 400 0', r'"\x16\x03\x01" 400 150', '"-" 408 -', '"get /?secret" 400 0']
    lines = [f'{PRE} {tail} "-" "-"' for tail in tails]
    rows = read_fields(sketchdb, lines, ["ip", "status", "method", "path"], *NGINX)
    assert Counter(rows) == {("192.0.2.7", 400, None, None): 3, ("192.0.2.7", 408, None, None): 1}


def test_an_hour_that_the_clock_repeats(sketchdb):
    lines = [combined().replace(TIME, f"25/Oct/2026:02:30:00 +0{hours}00") for hours in (2, 1)]
    rows = read_fields(sketchdb, lines, ["minute"], *NGINX)
    assert sorted(rows) == [("2026-10-25T00:30:00Z",), ("2026-10-25T01:30:00Z",)]


def test_caddy_counts_a_failed_request_once(sketchdb):
    lines = [
        caddy(logger="http.log.error.log0", status=502),
        caddy(logger="http.handlers.reverse_proxy"),
        caddy(status=502),
        '{"level":"info","ts":1780315207.5,"msg":"serving initial configuration"}',
    ]
    summary = sketchdb.ingest("f.sk", "--preset", "caddy", stdin=as_log(lines))
    assert (summary["accepted"], summary["rejected"], summary["skipped"]) == (1, 0, 3)


def test_envoy_has_no_visitor_without_an_address(sketchdb):
    sketchdb.ingest("f.sk", "--preset", "envoy", stdin=as_log([envoy(forwarded="-")]))
    assert sketchdb.answer("f.sk", "approx_count_distinct(visitor)")["value"] is None


@pytest.mark.parametrize("preset", LINES)
def test_no_token_address_or_agent_is_stored(sketchdb, tmp_path, preset):
    (tmp_path / "a.log").write_bytes(as_log([LINES[preset][0]] * 3))
    sketchdb.ingest("f.sk", "a.log", "--preset", preset)
    # Cells are compressed, so the keys are asked for too.
    sql = "SELECT host, top(path, 9), top(referrer_host, 9) GROUP BY host"
    listed = json.dumps(sketchdb.query("f.sk", sql)).encode()
    assert b'"/reset"' in listed
    stored = listed + b"".join(path.read_bytes() for path in tmp_path.glob("f.sk*"))
    assert [word for word in (b"secret", b"192.0.2.7", b"Firefox") if word in stored] == []


@pytest.mark.parametrize("first", ["203.0.113.9", "203.0.113.9,", "2001:db8::9", "12:00:07Z"])
def test_only_a_name_before_the_address_is_a_host(sketchdb, first):
    assert read_event(sketchdb, f"{first} {combined()}", *NGINX) == event_of("nginx")


@pytest.mark.parametrize(
    "prefix", ["Jun  1 12:00:07 web nginx: ", "Jun 11 12:00:07 web: ", "web-1  | ", "web-1 | "]
)
def test_a_prefix_is_not_read_as_the_address(sketchdb, prefix):
    summary = sketchdb.ingest("f.sk", *NGINX, stdin=as_log([prefix + combined()]), status=1)
    assert summary["reasons"] == {"format_mismatch": 1}


@pytest.mark.parametrize(
    ("peer", "header", "trusted", "client"),
    [
        ("10.0.0.5", "203.0.113.9, 198.51.100.4, 10.0.0.3", "10.0.0.0/8", "198.51.100.4"),
        ("10.0.0.5", "-", "10.0.0.0/8", "10.0.0.5"),
        ("10.0.0.5", "203.0.113.9", "", "10.0.0.5"),
        ("11.0.0.5", "203.0.113.9", "10.0.0.0/8", "11.0.0.5"),
        ("10.0.0.5", "10.9.9.9,10.0.0.3", "10.0.0.0/8", "10.9.9.9"),
        ("10.0.0.5", "203.0.113.9, unknown", "10.0.0.5", "10.0.0.5"),
        ("10.0.0.5", "203.0.113.9, <b>", "10.0.0.5", "10.0.0.5"),
        ("::ffff:10.0.0.5", "[2001:DB8::9]:80, fd00::1", "10.0.0.4/31, fd00::/8", "2001:db8::9"),
        ("10.0.0.5", "203.0.113.9, 198.51.100.4", "::/0", "203.0.113.9"),
    ],
)
def test_trusted_proxies(sketchdb, peer, header, trusted, client):
    flags = ("--trusted-proxies", trusted)
    text = f'{combined(ip=peer)} "{header}"'
    assert read_fields(sketchdb, [text], ["ip"], *NGINX, *flags) == [(client,)]
    text = caddy({"client_ip": peer, "headers": {"X-Forwarded-For": [header]}})
    assert read_fields(sketchdb, [text], ["ip"], "--preset", "caddy", *flags) == [(client,)]


@pytest.mark.parametrize("network", ["10.0.0.0/33", "10.0.0", "proxy.example", "::/0/0"])
def test_a_bad_network_is_refused(sketchdb, network):
    done = sketchdb.run("create", "f.sk", *NGINX, "--trusted-proxies", network, status=2)
    assert f"'{network}' is not an address or a network" in done.stderr


def test_bots(sketchdb):
    expected = {
        BROWSER: "false",
        "Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/120.0 Mobile Safari/537.36": "false",
        "Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.2; Trident/6.0)": "false",
        "Shop/3 CFNetwork/1490 Darwin/23.0": "false",
        None: "false",
        "Mozilla/5.0 (compatible; Examplebot/2.1)": "true",
        "Mozilla/5.0 (compatible; Harvester)": "true",
        "Mozilla/5.0": "true",
        "Mozilla/5.0 (X11; Linux x86_64) HeadlessChrome/120.0": "true",
        "Mozilla/5.0 (X11; +https://reader.example/about)": "true",
        BROWSER + " Example Favicon": "true",
        "curl/8.5.0": "true",
    }
    lines = [combined(agent=agent or "-") for agent in expected]
    assert dict(read_fields(sketchdb, lines, ["agent", "bot"], *NGINX)) == expected


def test_files_of_all_presets_merge(sketchdb):
    for preset, (text, _) in LINES.items():
        sketchdb.ingest(f"{preset}.sk", "--preset", preset, stdin=as_log([text]))
    sketchdb.run("create", "f.sk", "--preset", "web")
    sketchdb.run("merge", "f.sk", *(f"{preset}.sk" for preset in LINES))
    sql = "SELECT count(*), uniq(ip), uniq(visitor), sum(bytes), min(latency_ms), max(latency_ms)"
    (row,) = values(sketchdb, sql)
    assert [round(value) for value in row] == [7, 1, 1, 7 * 731, 250, 250]


def test_one_file_takes_every_preset(sketchdb):
    for preset, (text, _) in LINES.items():
        sketchdb.ingest("f.sk", "--preset", preset, stdin=as_log([text]))
    assert values(sketchdb, "SELECT status, sum(bytes) GROUP BY status") == [[200, 7 * 731]]


@pytest.mark.parametrize(("preset", "advice"), [("nginx", "$request_time"), ("apache", "%D")])
def test_a_missing_latency_says_what_to_log(sketchdb, preset, advice):
    done = sketchdb.run("ingest", "f.sk", "--preset", preset, stdin=as_log([combined()]))
    (remark,) = done.stderr.splitlines()
    assert f"add {advice} to" in remark
    answer = sketchdb.answer("f.sk", "percentile(latency_ms, .99)")
    assert answer["value"] is None
    assert f"add {advice} to" in answer["reason"]
