"""Made-up access logs, and a way to see the fields that sketchdb takes from each line."""

import itertools
import json

TIME = "01/Jun/2026:12:00:07 +0000"
PRE = f"192.0.2.7 - - [{TIME}]"
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
REFERRER = "https://Search.Example:8443/find?q=secret-word"
TARGET = "/reset?token=secret-word"

# What each of the lines below says, as far as its format can.
EVENT = {
    "minute": "2026-06-01T12:00:00Z",
    "ip": "192.0.2.7",
    "method": "GET",
    "path": "/reset",
    "status": 200,
    "bytes": 731,
    "referrer_host": "search.example",
    "agent": BROWSER,
    "host": "shop.example",
    "latency_ms": 250,
    "bot": "false",
    "static": "false",
}


def combined(ip="192.0.2.7", request=f"GET {TARGET} HTTP/1.1", status=200, agent=BROWSER):
    return f'{ip} - - [{TIME}] "{request}" {status} 731 "{REFERRER}" "{agent}"'


def caddy(request=None, **changes):
    headers = {"User-Agent": [BROWSER], "Referer": [REFERRER], "Accept": ["a/b", "c/d"]}
    usual = {
        "remote_ip": "10.0.0.5",
        "remote_port": "40112",
        "client_ip": "192.0.2.7",
        "method": "GET",
        "host": "shop.example:443",
        "uri": TARGET,
        "headers": headers,
        "tls": {"resumed": False, "server_name": "other.example"},
    }
    record = {
        "level": "info",
        "ts": 1780315207.1234567,
        "logger": "http.log.access.log0",
        "request": {key: value for key, value in (usual | (request or {})).items() if value},
        "duration": 0.25,
        "size": 731,
        "status": 200,
    }
    return json.dumps(record | changes)


def traefik(**changes):
    record = {
        "ClientAddr": "192.0.2.7:40112",
        "ClientHost": "192.0.2.7",
        "DownstreamContentSize": 731,
        "DownstreamStatus": 200,
        "Duration": 250000000,
        "OriginContentSize": 9,
        "OriginDuration": 9,
        "OriginStatus": 0,
        "RequestHost": "shop.example",
        "RequestMethod": "GET",
        "RequestPath": TARGET,
        "StartLocal": "2026-06-01T14:00:07.123456789+02:00",
        "StartUTC": "2026-06-01T12:00:07.123456789Z",
        "request_Referer": REFERRER,
        "request_User-Agent": BROWSER,
        "time": "2026-06-01T14:09:00+02:00",
    }
    return json.dumps(record | changes)


def envoy(outcome="200 - 0 731 250 248", forwarded="192.0.2.7", agent=BROWSER):
    return (
        f'[2026-06-01T12:00:07.123Z] "GET {TARGET} HTTP/2" {outcome} "{forwarded}" "{agent}" '
        '"5d1c-77" "shop.example" "10.0.1.4:8080"'
    )


def ingress(upstreams="10.0.1.4:8080 731 0.248 200", names="[shop-web-80] []"):
    return f"{combined()} 290 0.250 {names} {upstreams} 7c0de5"


# For each preset, a line and the fields that it lacks.
LINES = {
    "nginx": (combined(), ["host", "latency_ms"]),
    "apache": ("shop.example:443 " + combined(), ["latency_ms"]),
    "ingress-nginx": (ingress(), ["host"]),
    "caddy": (caddy(), []),
    "traefik": (traefik(), []),
    "traefik-common": (combined() + ' 17 "shop@file" "http://10.0.1.4:8080" 250ms', ["host"]),
    "envoy": (envoy(), ["referrer_host"]),
}


def event_of(preset, **changes):
    return EVENT | dict.fromkeys(LINES[preset][1]) | changes


def in_cri(text, tag="F", stream="stdout"):
    return f"2026-06-01T08:30:00.000100200-04:00 {stream} {tag} {text}"


def in_docker(text, tag="F", stream="stdout"):
    record = {"log": text + "\n" * (tag == "F"), "stream": stream, "time": "2026-06-01T12:30:00Z"}
    return json.dumps(record).replace("&", "\\u0026")


ENVELOPES = {"cri": in_cri, "docker": in_docker}
NUMBERS = itertools.count()


def as_log(lines):
    return "".join(text + "\n" for text in lines).encode(errors="surrogateescape")


def read_fields(sketchdb, lines, names, *flags, rejected=0):
    """The values of these fields in each event, in any order. Each is made a dimension."""
    file = f"fields-{next(NUMBERS)}.sk"
    dims = ",".join(name for name in names if name != "minute")
    summary = sketchdb.ingest(file, "--dims", dims, *flags, stdin=as_log(lines))
    assert (summary["rejected"], summary["bad_values"]) == (rejected, {})
    listed = ", ".join(names)
    rows = sketchdb.query(file, f"SELECT {listed}, count(*) GROUP BY {listed}")["rows"]
    return [tuple(row[:-1]) for row in rows for _ in range(row[-1]["value"])]


def read_event(sketchdb, text, *flags):
    (row,) = read_fields(sketchdb, [text], list(EVENT), *flags)
    return dict(zip(EVENT, row, strict=True))
