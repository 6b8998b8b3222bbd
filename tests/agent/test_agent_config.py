"""A config is checked in full before anything starts."""

import pytest
from cli.log_lines import numbered

SCHEMA = "schema: {dims: [region], sketches: [n:stats, url:topk]}\n"
SINKS = "sinks: [{type: file, path: f.sk}]\n"
SOURCES = "sources: [{type: stdin}]\n"
GOOD = SCHEMA + SINKS + SOURCES


def sources(*items):
    """The first is on line 4."""
    return SCHEMA + SINKS + "sources:\n" + "".join(f"  - {{{item}}}\n" for item in items)


def metrics(*items):
    """The first is on line 6."""
    return GOOD + "listen: 9464\nmetrics:\n" + "".join(f"  - {{{item}}}\n" for item in items)


def metric(sql="SELECT count(*)", name="m", window="5m"):
    return f'name: {name}, window: {window}, sql: "{sql}"'


FAULTS = [
    (GOOD + "flush_intervall: 5s", 4, "did you mean 'flush_interval'?"),
    (GOOD + "threads: 1\nthreads: 2", 5, "'threads' is repeated"),
    (GOOD + "threads: 0", 4, "from 1 to 64"),
    (GOOD + "flush_interval: 5", 4, "is not a duration"),
    (GOOD + "flush_interval: 0s", 4, "is not a duration"),
    (GOOD + "listen: web.example:80", 4, "is not an address and port"),
    (GOOD + "listen: unix:s", 4, "HTTP needs an address and port"),
    (GOOD + "listen:", 4, "expected one value"),
    (GOOD + "listen: '${UNSET_PORT}'", 4, "no variable 'UNSET_PORT'"),
    (GOOD + "listen: '${PORT'", 4, "never closed"),
    (GOOD + "read_token_file: absent", 4, "No such file"),
    (GOOD + "read_token_file: /dev/null", 4, "under 16 bytes"),
    (GOOD + "salt_file: absent", 4, "No such file"),
    (GOOD + "---\nthreads: 2", 4, "a second YAML document"),
    (GOOD + "\tthreads: 2", 4, "tabs"),
    (GOOD + f"metrics: [{{{metric()}}}]", 4, "served nowhere"),
    ("", 1, "'sources' is needed"),
    ("- a", 1, "expected `key: value`"),
    (SCHEMA + SINKS, 1, "'sources' is needed"),
    (SINKS + SOURCES, 1, "add a `schema:` block"),
    (SINKS + SOURCES + "schema:\n  dim: [a]", 4, "did you mean 'dims'?"),
    (SINKS + SOURCES + "schema:\n  preset: ngnix", 4, "did you mean 'nginx'?"),
    (SCHEMA + SOURCES + "sinks: [{type: file, path: no/f.sk}]", 3, "no folder"),
    (SCHEMA + SOURCES + "sinks: [{type: file, path: c.yaml}]", 3, "not a sketchdb file"),
    (SCHEMA + SOURCES + "sinks: [{type: file, pth: f.sk}]", 3, "did you mean 'path'?"),
    (SCHEMA + SOURCES + "sinks: []", 3, "give a file sink, an http sink or both"),
    (sources(), 3, "give 1 to 64 sources"),
    (sources("type: files"), 4, "did you mean 'file'?"),
    (sources("type: file, path: a"), 4, "did you mean 'paths'?"),
    (sources("type: file, paths: []"), 4, "at least one"),
    (sources("type: file, paths: ['']"), 4, "empty"),
    (sources("type: file, paths: [.]"), 4, "is a folder"),
    (sources("type: file, paths: [/dev/null]"), 4, "use a stdin source"),
    (sources("type: stdin, paths: [a]"), 4, "unknown key 'paths'"),
    (sources("type: stdin, labels: {regoin: eu}"), 4, "did you mean 'region'?"),
    (sources("type: stdin, format: yaml"), 4, "'yaml'"),
    (sources("type: stdin, envelope: podman"), 4, "docker, cri"),
    (sources("type: stdin", "type: stdin, name: b"), 5, "the same input"),
    (sources("type: file, paths: [a, b]", "type: file, paths: b"), 5, "the same input"),
    (sources("type: syslog, listen: 514", "type: syslog, listen: 514, name: b"), 5, "same input"),
    (sources("type: file, paths: a", "type: stdin, name: a"), 5, "has the name 'a'"),
    (metrics(metric(name="sketchdb_m")), 6, "cannot name a metric"),
    (metrics(metric(name="a-b")), 6, "cannot name a metric"),
    (metrics(metric(), metric(name="m_lower")), 7, "another metric"),
    (metrics(metric(window="90s")), 6, "whole buckets"),
    (metrics(metric(window="3d")), 6, "within what it keeps"),
    (metrics(metric("SELECT count(*), sum(n)")), 6, "exactly one aggregate"),
    (metrics(metric("SELECT count(*) GROUP BY hour")), 6, "leave the time out"),
    (metrics(metric("SELECT count(*) GROUP BY region")), 6, "select each dimension"),
    (metrics(metric("SELECT region AS key, top(url, 3) GROUP BY 1")), 6, "cannot name a label"),
    (metrics(metric("SELECT uniq(n)")), 6, "n:distinct"),
]


@pytest.mark.parametrize(("text", "line", "words"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_named_with_its_line(sketchdb, tmp_path, text, line, words):
    (tmp_path / "c.yaml").write_text(text + "\n")
    said = sketchdb.run("agent", "c.yaml", status=2).stderr
    assert f"c.yaml:{line}: " in said
    assert words in said
    assert [path.name for path in tmp_path.iterdir()] == ["c.yaml"]


def test_check_changes_nothing(sketchdb, tmp_path):
    def folder():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}

    (tmp_path / "c.yaml").write_text(sources("type: syslog, listen: 'unix:s'", "type: stdin"))
    for _ in "without the file", "with it":
        before = folder()
        done = sketchdb.run("agent", "c.yaml", "--check", stdin=numbered(0, 3))
        assert done.stdout == "ok: 2 sources, 0 metrics\n"
        assert folder() == before
        sketchdb.ingest("f.sk", "--dims", "region", "--sketch", "n:stats", "--sketch", "url:topk")


def test_a_schema_that_the_file_does_not_keep(sketchdb, tmp_path):
    sketchdb.run("create", "f.sk", "--dims", "region", "--sketch", "n:stats")
    (tmp_path / "c.yaml").write_text(GOOD)
    assert (
        "c.yaml:1: it lacks the sketch 'url:topk'"
        in sketchdb.run("agent", "c.yaml", status=2).stderr
    )


def test_a_salted_file_needs_its_salt(sketchdb, tmp_path):
    (tmp_path / "salt").write_text("a secret of enough bytes to be a salt")
    (tmp_path / "c.yaml").write_text(GOOD + "salt_file: salt")
    sketchdb.run("agent", "c.yaml", stdin=numbered(0, 3))
    (tmp_path / "c.yaml").write_text(SINKS + SOURCES)
    assert "is salted" in sketchdb.run("agent", "c.yaml", status=2).stderr


def test_a_log_format_keeps_its_own_variables(sketchdb, tmp_path):
    schema = "schema: {sketches: [n:stats], time: msec, log_format: '${msec}s ${n}.'}\n"
    (tmp_path / "c.yaml").write_text(schema + SINKS + SOURCES)
    sketchdb.run("agent", "c.yaml", stdin=b"1780315207.1s 42.\n")
    assert sketchdb.answer("f.sk", "sum(n)")["value"] == 42


def test_the_example_configs(sketchdb, root, monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", str(sketchdb.folder))
    examples = sorted((root / "configs").glob("*.yaml"))
    assert len(examples) >= 3
    for example in examples:
        assert sketchdb.run("agent", example, "--check").stdout.startswith("ok: ")
