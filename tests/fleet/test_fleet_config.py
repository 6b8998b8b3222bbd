"""What could not count each line once, or would give a secret away, is refused with its line."""

import pytest

pytest_plugins = ["fleet.fixtures"]
URL = "url: 'http://127.0.0.1:1'"
FILE = "type: file, path: f.sk"
KAFKA = "type: kafka, brokers: '127.0.0.1:1', topics: [t]"
MEMBER = KAFKA + ", group: g"


def config(sources=("type: stdin",), sinks=(f"type: http, {URL}",), rest="state_dir: state"):
    """Sources are on line 2, sinks on line 3, and the rest from line 4."""
    lists = [", ".join(f"{{{item}}}" for item in items) for items in (sources, sinks)]
    return f"schema: {{sketches: [n:stats]}}\nsources: [{lists[0]}]\nsinks: [{lists[1]}]\n{rest}\n"


def sink(keys):
    return config(sinks=[f"type: http, {keys}"])


def kafka(keys):
    return config([f"{KAFKA}, {keys}"])


FIXED = ["auto.offset.reset", "topic.auto.offset.reset", "isolation.level", "enable.auto.commit"]
FAULTS = [
    (config(rest=""), 3, "needs a disk"),
    (config(rest="state_dir: token"), 4, "not a folder"),
    (config(rest="state_dir: s\nname: a/b"), 5, "cannot name an agent"),
    (config(rest="state_dir: s\nname: ''"), 5, "cannot name an agent"),
    (config(rest="state_dir: s\ntls: {cert_file: a, key_file: b}"), 5, "needs a listener"),
    (config(rest="state_dir: s\ntls: {cert: a}"), 5, "unknown key 'cert'"),
    (config(rest="state_dir: s\nquery_memory: 0"), 5, "is not a size"),
    (config(rest="state_dir: s\nquery_timeout: 5"), 5, "is not a duration"),
    (
        config(
            rest="state_dir: s\nlisten: 1\nmetrics: [{name: m, window: 5m, sql: SELECT sum(n)}]"
        ),
        6,
        "need a file sink",
    ),
    (config(sinks=[f"type: http, {URL}"] * 2), 3, "give one http sink"),
    (config(sinks=[FILE] * 2), 3, "give one file sink"),
    (sink("token_file: token"), 3, "'url' is needed"),
    (sink("url: 'central.example:9465'"), 3, "not a URL"),
    (sink("url: 'ftp://127.0.0.1'"), 3, "not a URL"),
    (sink("url: 'https://u:hunter2@127.0.0.1'"), 3, "goes in the token file"),
    (sink("url: 'https://127.0.0.1/?token=hunter2'"), 3, "goes in the token file"),
    (sink("url: 'http://central.example', token_file: token"), 3, "unencrypted"),
    (sink(f"{URL}, token: hunter2"), 3, "unknown key 'token'"),
    (sink(f"{URL}, ca_file: token"), 3, "needs an https:// URL"),
    (sink("url: 'https://127.0.0.1', ca_file: absent"), 3, "No such file"),
    (sink(f"{URL}, outbox_limit: 0"), 3, "is not a size"),
    (sink(f"{URL}, tls_verify: perhaps"), 3, "true"),
    (config(["type: http"]), 2, "needs a listener"),
    (config(["type: http"] * 2), 2, "give one http source"),
    (config(["type: http, labels: {a: b}"]), 2, "unknown key 'labels'"),
    (
        config(["type: http, token_file: token"], [FILE], "listen: 1\nread_token_file: token"),
        4,
        "make two",
    ),
    (config(["type: kafka, topics: [t]"]), 2, "'brokers' is needed"),
    (config(["type: kafka, brokers: b, topics: []"]), 2, "a name is missing"),
    (config(["type: kafka, brokers: b, topics: ['^t.*']"]), 2, "cannot name a topic"),
    (config(["type: kafka, brokers: b, topics: [t, t]"]), 2, "named twice"),
    (config([KAFKA, KAFKA + ", name: b"]), 2, "the same input"),
    (kafka("group: ''"), 2, "name the group"),
    (kafka("envelope: cri"), 2, "several partitions"),
    (kafka("properties: {group.id: g}"), 2, "use the key `group`"),
    (kafka("properties: {sasl.pasword: hunter2}"), 2, "sasl.pasword"),
    *((kafka(f"properties: {{{name}: x}}"), 2, f"'{name}' cannot be set") for name in FIXED),
    (config([MEMBER]), 4, "cannot be on a member's disk"),
    (config([MEMBER], [FILE], ""), 3, "cannot be on a member's disk"),
    (config([MEMBER, "type: stdin"], rest=""), 2, "only Kafka sources"),
    (config([MEMBER, "type: http"], rest="listen: 1"), 2, "only Kafka sources"),
]


def check(sketchdb, text, status):
    (sketchdb.folder / "c.yaml").write_text(text)
    (sketchdb.folder / "token").write_text("hunter2" * 3)
    return sketchdb.run("agent", "c.yaml", "--check", status=status)


@pytest.mark.parametrize(("text", "line", "words"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_named_with_its_line(sketchdb, text, line, words):
    said = check(sketchdb, text, 2).stderr
    assert f"c.yaml:{line}: " in said
    assert words in said
    assert "hunter2" not in said


@pytest.mark.parametrize(
    "text",
    [
        config([MEMBER + ", message_time: false, properties: {sasl.password: x}"], rest=""),
        sink("url: 'http://central.example', token_file: token, plain_http: true"),
        sink("url: 'http://localhost:1', token_file: token"),
        sink("url: 'http://[::1]:1', token_file: token"),
    ],
)
def test_a_good_config_is_checked_without_a_trace(sketchdb, text):
    assert check(sketchdb, text, 0).stdout.startswith("ok: ")
    assert {path.name for path in sketchdb.folder.iterdir()} == {"c.yaml", "token"}


def test_a_state_and_a_database_are_not_taken_for_each_other(fleet, centre):
    edge = fleet.edge(centre, sources=[{"type": "stdin"}])
    edge.run()
    assert (
        "an agent's state"
        in edge.sketchdb.run("serve", "state/state.sk", "--listen", edge.port, status=1).stderr
    )
    edge.lose_state()
    edge.sketchdb.ingest("state/state.sk", "--sketch", "n:stats", stdin=b'{"ts":1780315200}\n')
    assert "is a database" in edge.run(status=1).stderr
