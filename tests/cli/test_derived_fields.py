"""A schema's fields and `where`, labels, the salt, and the stored header."""

import json
import random

import pytest
from log_lines import NOON, values
from web_logs import BROWSER, LINES, as_log, caddy, combined, read_fields

SCHEMA = ("--schema", "s.yaml")


@pytest.fixture
def schema(tmp_path):
    return (tmp_path / "s.yaml").write_text


def as_json(records):
    return [json.dumps({"ts": NOON, "n": n, **record}) for n, record in enumerate(records)]


def requests(*paths):
    return [combined(request=f"GET {path} HTTP/1.1") for path in paths]


@pytest.mark.parametrize(
    ("field", "cases"),
    [
        ("{from: a.b}", [({"a": {"b": "x"}}, "x"), ({"v": "x"}, None)]),
        ("{from: a | b}", [({"a": "x", "b": "y"}, "x"), ({"a": "-", "b": "y"}, "y"), ({}, None)]),
        ("{from: [a, b]}", [({"a": "x", "b": "y"}, "x | y"), ({"b": "y"}, " | y"), ({}, None)]),
        ("{part: host}", [({"v": "HTTP://u:p@A.b.:80/c"}, "a.b"), ({"v": "[::1]:80"}, "[::1]")]),
        ("{part: path}", [({"v": "https://a?b"}, "/"), ({"v": "/a#b"}, "/a"), ({"v": "a"}, None)]),
        ("{part: extension}", [({"v": "/a.b/c.PNG"}, "png"), ({"v": "/a.b/c"}, None)]),
        (r"{extract: '/v2/(\w+)'}", [({"v": "/v2/acme/x"}, "acme"), ({"v": "/v1"}, None)]),
        ("{extract: '[a-c]+', else: z}", [({"v": "xbay"}, "ba"), ({"v": "x"}, "z"), ({}, None)]),
        ("{match: {b: B, a: A}}", [({"v": "ab"}, "B"), ({"v": "a"}, "A"), ({"v": "c"}, None)]),
        ("{match: {^$: none}, else: some}", [({}, "none"), ({"v": "x"}, "some")]),
        ("{part: path, extract: /(.), match: {a: A}}", [({"v": "/a"}, "A"), ({"v": "/b?a"}, None)]),
        ("{if: k > 9}", [({"v": "x", "k": 10}, "x"), ({"v": "x", "k": 9}, None), ({"v": 1}, None)]),
        ("{if: v != 'x'}", [({"v": "x"}, None), ({"v": "y"}, "y")]),
    ],
)
def test_steps(sketchdb, schema, field, cases):
    schema(f"fields: {{n: {{type: int}}, v: {field}}}")
    rows = read_fields(sketchdb, as_json(record for record, _ in cases), ["n", "v"], *SCHEMA)
    assert dict(rows) == dict(enumerate(value for _, value in cases))


def test_a_field_reads_earlier_fields_and_otherwise_keys(sketchdb, schema):
    schema("fields: {before: {from: a}, a: {from: b}, after: {from: a}}")
    rows = read_fields(sketchdb, as_json([{"a": "x", "b": "y"}]), ["before", "after"], *SCHEMA)
    assert rows == [("x", "y")]


def test_fields_on_top_of_a_preset(sketchdb, schema):
    schema(
        "schema:\n"
        "  preset: nginx\n"
        "  fields:\n"
        "    route: {from: path, match: {'/ping$': ping, '^/api/': api}, else: other}\n"
        "    page: {from: path, if: status < 400 AND NOT static}\n"
        "  where: path != '/healthz'\n"
    )
    lines = requests("/api/ping", "/api/a.js", "/b?c", "/healthz?d")
    lines += [combined(status=404), combined(request="-")]
    rows = read_fields(sketchdb, lines, ["route", "page"], *SCHEMA)
    expected = [("ping", "/api/ping"), ("api", None), ("other", "/b"), ("other", None)]
    assert sorted(rows, key=str) == sorted([*expected, (None, None)], key=str)


def test_fields_that_read_a_replaced_one_follow_it(sketchdb, schema):
    schema("{preset: nginx, fields: {agent: {from: remote_user}}}")
    text = combined().replace(" - - ", " - robot ")
    assert read_fields(sketchdb, [text], ["agent", "bot"], *SCHEMA) == [("robot", "true")]


@pytest.mark.parametrize("preset", ["nginx", "caddy"])
def test_without_from_a_field_refines_the_presets(sketchdb, schema, preset):
    fields = "{path: {extract: '^/r.*t'}, agent: {type: text}, bot: {match: {Firefox: true}}}"
    schema(f"{{preset: {preset}, fields: {fields}}}")
    rows = read_fields(sketchdb, [LINES[preset][0]], ["path", "agent", "bot"], *SCHEMA)
    assert rows == [("/reset", BROWSER, "true")]


def test_a_derived_field_with_no_source_is_reported(sketchdb, schema):
    schema("{preset: nginx, fields: {path: {from: pathname, part: path, match: {a: b}}}}")
    done = sketchdb.run("ingest", "f.sk", *SCHEMA, stdin=as_log([combined()]))
    assert "no event had a value for 'path'" in done.stderr


def test_where_adds_to_the_presets(sketchdb, schema):
    schema("{preset: caddy, where: 'status = 200 OR status = 404 -- not errors'}")
    lines = [caddy(), caddy(status=500), caddy(logger="tls", status=404)]
    summary = sketchdb.ingest("f.sk", *SCHEMA, stdin=as_log(lines))
    assert (summary["accepted"], summary["skipped"]) == (1, 2)
    done = sketchdb.run("ingest", "f.sk", stdin=as_log(lines[1:]), status=1)
    assert "`where` skipped 2 lines" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fields: {a: {extract: '('}}", "s.yaml:1: the pattern '(' is not valid"),
        ("fields: {a: {else: b}}", "`else` without"),
        ("fields: {a: {part: query}}", "unknown part"),
        ("fields: {a: {form: b}}", "did you mean 'from'"),
        ("fields: {a: {if: b}, b: {from: c}}", "declare that first"),
        ("fields: {a_ms: {unit: min}}", "must be s, ms, us or ns"),
        ("where: ts > 5", "cannot test the time"),
        ("where: a =", "s.yaml:1"),
        ("preset: ngnix", "did you mean 'nginx'"),
        ("format: nginx", "--preset nginx"),
        ("envelope: podman", "choose from docker, cri"),
    ],
)
def test_refused_schemas(sketchdb, schema, text, message):
    schema(text)
    assert message in sketchdb.run("create", "f.sk", *SCHEMA, status=2).stderr


def test_a_label_holds_for_one_run(sketchdb):
    log = as_log([LINES["apache"][0]])
    sketchdb.run("create", "f.sk", "--preset", "nginx", "--dims", "region, method")
    sketchdb.ingest("f.sk", "--label", "region=eu=1", "--label", "host=Mine", stdin=log)
    sketchdb.ingest("f.sk", stdin=log)
    sql = "SELECT region, host, method, count(*) GROUP BY 1, 2, 3 ORDER BY 1"
    assert values(sketchdb, sql) == [["eu=1", "Mine", "GET", 1], [None, "shop.example", "GET", 1]]
    done = sketchdb.run("ingest", "f.sk", "--label", "regoin=eu", stdin=log, status=2)
    assert "did you mean 'region'" in done.stderr


def test_a_salt_is_needed_for_every_write(sketchdb, tmp_path):
    (tmp_path / "salt").write_text("pepper and more\n")
    (tmp_path / "other").write_text("another secret\n")
    log = as_log([combined(ip=f"192.0.2.{n}") for n in range(20)])
    for flags in (["--preset", "nginx"], ["--preset", "nginx"], []):
        sketchdb.ingest("f.sk", *flags, "--salt-file", "salt", stdin=log)
    for flags in ([], ["--salt-file", "other"], ["--preset", "nginx"]):
        assert "salt" in sketchdb.run("ingest", "f.sk", *flags, stdin=log, status=2).stderr
    sketchdb.ingest("plain.sk", "--preset", "nginx", stdin=log)
    assert "the salt of ip" in sketchdb.run("merge", "f.sk", "plain.sk", status=1).stderr
    assert sketchdb.count("f.sk") == 60
    assert round(sketchdb.answer("f.sk", "uniq(ip)")["value"]) == 20
    assert b"pepper" not in (tmp_path / "f.sk").read_bytes()


def stored_schema(sketchdb, schema, *flags):
    """What a new file's header holds, which must make the same file again."""
    sketchdb.run("create", "f.sk", *flags)
    text = sketchdb.run("info", "f.sk", "--yaml").stdout
    schema(text)
    sketchdb.run("create", "again.sk", *SCHEMA)
    assert sketchdb.run("info", "again.sk", "--yaml").stdout == text
    return text


@pytest.mark.parametrize("preset", [*LINES, "web"])
def test_the_header_holds_each_preset(sketchdb, schema, preset):
    flags = ("--preset", preset, "--envelope", "cri", "--trusted-proxies", "::1")
    assert 'trusted_proxies: ["::1"]' in stored_schema(sketchdb, schema, *flags)


@pytest.mark.parametrize("seed", range(4))
def test_the_header_holds_odd_text(sketchdb, schema, seed):
    chance = random.Random(seed)
    units = [
        "\\\\",
        '"',
        "'",
        "#",
        ": ",
        "- ",
        "${A}",
        "é",
        "\u2028",
        "\ufeff",
        "😀",
        ",",
        "%",
        "~",
    ]

    def odd(size, more=()):
        text = "".join(chance.choices([*units, *more], k=size))
        return json.dumps(f"x{text}x", ensure_ascii=False)

    cases = [(odd(size, "\t\n\x04"), odd(5, "\n")) for size in (1, 30, 400, 3000)]
    cases += [('"null"', '"~"'), ('"a"', '""')]
    name, hint = json.dumps('a "b": {c}' + "\\" * 240), odd(40)
    listed = ", ".join(f"? {pattern} : {value}" for pattern, value in cases)
    schema(f"fields: {{{name}: {{match: {{{listed}}}, hint: {hint}}}}}")
    text = stored_schema(sketchdb, schema, *SCHEMA)
    for written in (name, hint, *(f"{pattern}: {value}" for pattern, value in cases)):
        assert written in text.replace("\\u0009", "\\t").replace("\\u000a", "\\n")
