"""Format strings as people paste them, and --regex."""

import pytest
from log_lines import MIB, values
from web_logs import (
    BROWSER,
    EVENT,
    PRE,
    TARGET,
    TIME,
    as_log,
    combined,
    event_of,
    read_event,
    read_fields,
)

REQUEST = f"GET {TARGET} HTTP/1.1"
NGINX_START = '$remote_addr - $remote_user [$time_local] "$request" '
NGINX_END = '$status $body_bytes_sent "$http_referer" "$http_user_agent" $request_time'
APACHE = '%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-agent}i" %D'
ESCAPED = APACHE.replace('"', r"\"")


@pytest.mark.parametrize(
    "pasted",
    [
        NGINX_START + NGINX_END,
        f"log_format timed '{NGINX_START}{NGINX_END}';",
        f"    log_format  timed  '{NGINX_START}'\r\n\t\t'{NGINX_END}' ;\r\n",
        f"log_format timed escape=default\n '{NGINX_START}' # who's \"there\"\n '{NGINX_END}';",
        f"log_format 'timed' '{NGINX_START}' '{NGINX_END} ';",
        "log_format timed " + '"{}";'.format((NGINX_START + NGINX_END).replace('"', r"\"")),
        f"'{NGINX_START}'\n'{NGINX_END}';",
        f"timed '{NGINX_START}{NGINX_END}'",
        NGINX_START + NGINX_END.replace("$status", "${status}"),
    ],
    ids=range(9),
)
def test_nginx_directives(sketchdb, pasted):
    event = read_event(sketchdb, combined() + " 0.250", "--preset", "nginx", "--log-format", pasted)
    assert event == event_of("nginx", latency_ms=250)


@pytest.mark.parametrize(
    "pasted",
    [
        APACHE,
        ESCAPED,
        f'"{ESCAPED}"',
        f'"{ESCAPED}" timed',
        f'  LogFormat "{ESCAPED}" timed\n',
        'LogFormat "{}" timed'.format(ESCAPED.replace(" %>s", " \\\n%>s")),
        f'CustomLog ${{APACHE_LOG_DIR}}/access.log "{ESCAPED}" env=!quiet',
        f'CustomLog "|rotatelogs a.%Y 86400" "{ESCAPED}"',
        APACHE.replace("%h", "%a").replace("%b", "%O").replace("%{Ref", "%!200,304{Ref"),
        APACHE.replace("%D", "%{us}T").replace("%r", "%m %U%q %H").replace("%t", "%{end}t"),
    ],
    ids=range(10),
)
def test_apache_directives(sketchdb, pasted):
    flags = ("--preset", "apache", "--log-format", pasted)
    assert read_event(sketchdb, combined() + " 250000", *flags) == event_of("nginx", latency_ms=250)


@pytest.mark.parametrize(
    ("form", "written"),
    [
        ("$time_iso8601", "2026-06-01T14:00:07+02:00"),
        ("$remote_user [$time_iso8601]", "Ann [x] [2026-06-01T12:00:07Z]"),
        ("$msec", "1780315207.123"),
        ("$time_local", TIME),
        ('"$time_local"', f'"{TIME}"'),
        ("%{sec}t", "1780315207"),
        ("%{%s}t", "1780315207"),
        ("%{begin:usec}t", "1780315207123456"),
        ("%{sec}t%{msec_frac}t", "1780315207123"),
        ("%{%Y-%m-%dT%H:%M:%S%z}t", "2026-06-01T14:00:07+0200"),
        ("%{%F %T %z}t", "2026-06-01 14:00:07 +0200"),
        ("%{%Y-%m-%d}t %{%H:%M:%S}t", "2026-06-01 12:00:07"),
        ("%{%F}tT%{%T}t.%{usec_frac}t%{%z}t", "2026-06-01T14:00:07.000123+0200"),
        ("[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t]", "[01/Jun/2026 14:00:07.123 +0200]"),
        ("%{begin:%F %T}t %{end:%F %T}t", "2026-06-01 12:00:07 2026-06-01 12:09:00"),
    ],
)
def test_times(sketchdb, form, written):
    pasted = f"$remote_addr {form} $status" if "$" in form else f"%h {form} %s"
    lines = [f"192.0.2.7 {written} 200"]
    rows = read_fields(sketchdb, lines, ["minute", "status"], "--log-format", pasted)
    assert rows == [(EVENT["minute"], 200)]


PIECES = [
    ("%T", "2", {"latency_ms": 2000}),
    ("%{ms}T", "250", {"latency_ms": 250}),
    ("%D", "7", {"latency_ms": 0.007}),
    ("%T/%D", "0/250000", {"latency_ms": 250}),
    ("%D %T", "250000 0", {"latency_ms": 250}),
    ("%s %>s", "302 200", {"status": 200}),
    ("%^FB 100%% %>s", "31 100% 200", {"status": 200}),
    (r"%v\t%{X-Cache}o\t%>s", "A.example\tHIT it\t200", {"host": "a.example", "status": 200}),
    ("%V%U%q %>s", "a.example/b?c 200", {"host": "a.example", "path": "/b", "status": 200}),
    ("%{X-Forwarded-For}i %>s", "203.0.113.9, ::1 200", {"ip": "::1", "status": 200}),
    ("$remote_addr:$remote_port $status", "2001:db8::1:5123 200", {"ip": "2001:db8::1"}),
    ("$remote_addr:$remote_port", "192.0.2.7:5123", {"ip": "192.0.2.7"}),
    ("$request $status", f"{REQUEST} 200", {"path": "/reset", "status": 200}),
    ("$request $status", "- 400", {"path": None, "status": 400}),
    ("$status $http_user_agent", f"200 {BROWSER}", {"agent": BROWSER}),
    ("$uri$is_args$args|$status", f"{TARGET}|200", {"path": "/reset", "status": 200}),
    ("$scheme://$host$request_uri $status", f"https://a{TARGET} 200", {"path": "/reset"}),
    ("$host$request_uri $status", "a- 400", {"host": "a", "path": None, "status": 400}),
    ("ip='$remote_addr' s='$status'", "ip='::1' s='200'", {"ip": "::1", "status": 200}),
    ("$upstream_addr $status", "a:1, b:2 : c:3 200", {"upstream_addr": "a:1, b:2 : c:3"}),
    ("${request_time}s 5%", "0.250s 5%", {"latency_ms": 250}),
    ("$status \udca7 $bytes", "200 \udca7 12", {"status": 200, "bytes": "12"}),
]


@pytest.mark.parametrize(("form", "written", "fields"), PIECES, ids=range(len(PIECES)))
def test_pieces(sketchdb, form, written, fields):
    pasted = ("[$time_local] " if "$" in form else "%t ") + form
    rows = read_fields(sketchdb, [f"[{TIME}] {written}"], list(fields), "--log-format", pasted)
    assert [[str(value) for value in row] for row in rows] == [list(map(str, fields.values()))]


def test_unquoted_lists_of_times_add_up(sketchdb, tmp_path):
    (tmp_path / "s.yaml").write_text(
        "log_format: $msec $upstream_response_time $status\n"
        "fields: {wait_ms: {from: upstream_response_time, unit: s}}\n"
    )
    waits = ["0.010, 0.020 : 0.005", "-", "-, 0.040", ""]
    lines = [f"1780315207.123 {wait} {200 + i}" for i, wait in enumerate(waits)]
    rows = read_fields(sketchdb, lines, ["status", "wait_ms"], "--schema", "s.yaml")
    assert dict(rows) == {200: 35, 201: None, 202: 40, 203: None}


@pytest.mark.parametrize(
    ("pasted", "message"),
    [
        (' - [] ""', "single quotes"),
        ("log_format a '$msec", "do not pair up"),
        ('LogFormat "%t "%r" %b" a', "do not pair up"),
        ("$msec\n$status", "line break"),
        ("$msec $status$bytes_sent", "nothing between status and bytes_sent"),
        ("$msec ${status", "never closed"),
        ("%t %Z", "%Z is no directive"),
        ("%t %{Referer", "ends inside a directive"),
        ("%t %", "ends inside a directive"),
        ("%{%T}t %{%F}t", "apart from its date"),
        ("$remote_addr $status", "the format has no time"),
        ("""log_format j escape=json '{"t":"$msec"}';""", "--format ndjson"),
        ("[%START_TIME%] %RESPONSE_CODE%", "--preset envoy"),
    ],
)
def test_refused_formats(sketchdb, tmp_path, pasted, message):
    done = sketchdb.run("create", "f.sk", "--preset", "nginx", "--log-format", pasted, status=2)
    assert message in done.stderr
    assert not (tmp_path / "f.sk").exists()


def test_named_formats_have_the_web_fields(sketchdb):
    common = f'{PRE} "{REQUEST}" 200 731'
    for name, good, bad in [("common", common, combined()), ("combined", combined(), common)]:
        names = ["ip", "path", "status"]
        rows = read_fields(sketchdb, [good, bad], names, "--format", name, rejected=1)
        assert rows == [("192.0.2.7", "/reset", 200)]


def test_a_mismatch_names_its_line_and_variable(sketchdb):
    log = as_log([combined(), "", combined(status="OK"), combined()])
    done = sketchdb.run("ingest", "f.sk", "--preset", "nginx", stdin=log)
    assert "line 3: it stops fitting the format at or just after $status" in done.stderr
    assert sketchdb.count("f.sk") == 2


def test_untidy_files_give_the_same_events(sketchdb):
    lines = ["\ufeff" + combined() + "\r", "\r", "  " + combined() + " \t", "\0\0" + combined()]
    rows = read_fields(sketchdb, lines, ["ip", "agent"], "--preset", "nginx")
    assert rows == [("192.0.2.7", BROWSER)] * 3


@pytest.mark.parametrize("unit", [" ", '"', "\\", " [", ", ", "a "])
def test_a_long_line_of_one_separator_is_passed_over(sketchdb, tmp_path, unit):
    """Work that grew with the square of a line's length would run into the time limit."""
    (tmp_path / "s.yaml").write_text(
        "log_format: ['$request $status $msec', '$time $status', '$upstream_addr $status $msec',\n"
        "  '$remote_user [$time_local] $status', '\"$a\" \"$b\" $msec']\n"
    )
    long = '"' + unit * ((MIB - 100) // len(unit)) + "HTTP/"
    log = as_log([long] * 20 + ["- 200 1780315207"])
    summary = sketchdb.ingest("f.sk", "--schema", "s.yaml", stdin=log)
    assert (summary["accepted"], summary["reasons"]) == (1, {"format_mismatch": 20})


def test_regex(sketchdb):
    pattern = r"^(?P<ts>\S+ \S+) (?<level>[A-Z]+) \(?<x>(?: took (?<ms>\S+)ms)?"
    lines = [f"2026-06-01 12:00:07 {rest}" for rest in ("INFO (<x> took 12ms", "WARN <x>", "no")]
    flags = ("--regex", pattern, "--dims", "level", "--sketch", "ms:stats")
    summary = sketchdb.ingest("f.sk", *flags, stdin=as_log(lines))
    assert summary["reasons"] == {"format_mismatch": 1}
    assert sketchdb.ingest("f.sk", stdin=as_log(lines[:1]))["accepted"] == 1
    sql = "SELECT level, count(*), sum(ms) GROUP BY level ORDER BY level"
    assert values(sketchdb, sql) == [["INFO", 2, 24], ["WARN", 1, None]]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [(r"(\S+)", "no named group"), ("(?P<ts>", "not valid RE2"), ("(?P<when>.*)", "--time")],
)
def test_refused_patterns(sketchdb, pattern, message):
    assert message in sketchdb.run("create", "f.sk", "--regex", pattern, status=2).stderr
