"""Kafka into a local file: messages of every shape, security, and a broker that is not there."""

import json
import time

import pytest
from broker import flush, send
from cli.log_lines import MIB, NOON, totals, values
from confluent_kafka.admin import NewPartitions
from readers import PASSWORD, Centre, Reader, gaps, kafka, records, sum_of

pytest_plugins = ["kafka.fixtures"]


def rejected(agent, reason):
    return agent.metrics()[f'sketchdb_lines_total{{outcome="rejected",reason="{reason}"}}']


def test_every_partition_of_every_topic_counts_once_through_kills(sketchdb, broker, topic):
    broker.create(topic, 3)
    broker.create(topic + "-b", 2)
    agent = Reader(sketchdb, kafka(broker, topic, topic + "-b"), threads=2)
    for first in range(0, 30_000, 10_000):
        broker.produce(topic, records(first, first + 6000), 3)
        agent.start()
        broker.produce(topic + "-b", records(first + 6000, first + 10_000), 2)
        agent.wait_for(lambda first=first: sketchdb.count("f.sk") > first)
        agent.kill()
    agent.start().reaches(sum_of((0, 30_000)))

    broker.admin.create_partitions([NewPartitions(topic, 5)])[topic].result()
    broker.produce(topic, records(30_000, 30_100), 5)
    agent.wait_for(lambda: agent.lags() == [0] * 7)
    agent.ends_with(sum_of((0, 30_100)))
    assert gaps(sketchdb) == []


def test_a_signal_flushes_what_was_read_and_lag_counts_until_then(sketchdb, broker, topic):
    broker.create(topic, 2)
    broker.produce(topic, records(0, 100), 2)
    agent = Reader(sketchdb, kafka(broker, topic), flush_interval="1h").start()
    agent.wait_for(lambda: agent.metrics()["sketchdb_open_cells"] == 2)
    agent.wait_for(lambda: agent.lags() == [50, 50])
    series = f'sketchdb_kafka_lag_records{{source="{topic}",topic="{topic}",partition="1"}}'
    assert series in agent.metrics()
    agent.stop()
    assert totals(sketchdb) == sum_of((0, 100))


def test_every_compression(sketchdb, broker, topic):
    broker.create(topic)
    for i, codec in enumerate(["gzip", "snappy", "lz4", "zstd"]):
        producer = broker.producer(**{"compression.type": codec})
        for value in records(500 * i, 500 * (i + 1)):
            send(producer, topic, value)
        flush(producer)
    Reader(sketchdb, kafka(broker, topic)).start().ends_with(sum_of((0, 2000)))


def test_messages_as_producers_really_send_them(sketchdb, broker, topic):
    one = records(0, 8)
    broker.create(topic)
    broker.produce(
        topic,
        [
            one[0] + b"\n",
            b"\xef\xbb\xbf" + one[1] + b"\r\n",
            json.dumps(json.loads(one[2]), indent=2).replace("\n", "\r\n").encode(),
            b"\n".join(one[3:6]),
            None,
            b"",
            b"\x00\x00\x00\x00\x07\x02avro",
            json.dumps({"ts": NOON, "n": 999, "pad": "x" * 2 * MIB}).encode(),
            one[6][:-5],
            *one[6:],
        ],
    )
    agent = Reader(sketchdb, kafka(broker, topic)).start().reaches(sum_of((0, 8)))
    agent.wait_to_hear(f"topic {topic}, partition 0, offset 7: rejected as line_too_long")
    agent.wait_to_hear("partition 0, offset 8: rejected as invalid_json")
    assert rejected(agent, "not_an_object") == 1
    assert agent.metrics()['sketchdb_lines_total{outcome="skipped",reason="blank"}'] == 2
    agent.ends_with(sum_of((0, 8)))


@pytest.mark.parametrize("stands_in", [True, False])
def test_the_messages_time_stands_in_only_for_a_missing_one(sketchdb, broker, topic, stands_in):
    broker.create(topic)
    producer = broker.producer()
    bodies = [{"ts": NOON, "n": 1}, {"ts": "soon", "n": 2}, {"n": 4}, {"ts": None, "n": 8}]
    for minute, body in enumerate([*bodies, {"ts": NOON, "n": 16}]):
        send(producer, topic, json.dumps(body).encode(), timestamp=(NOON + 60 * minute) * 1000)
    flush(producer)
    keys = {} if stands_in else {"message_time": False}
    agent = Reader(sketchdb, kafka(broker, topic, **keys)).start()
    agent.wait_for(lambda: agent.lags() == [0] and rejected(agent, "bad_time") == 1)
    agent.stop()
    rows = values(sketchdb, "SELECT minute, sum(n) GROUP BY minute")
    own = ["2026-06-01T12:00:00Z", 17]
    borrowed = [["2026-06-01T12:02:00Z", 4], ["2026-06-01T12:03:00Z", 8]]
    assert rows == [own, *(borrowed if stands_in else [])]
    assert ("take their message's" in agent.said()) == stands_in


def test_a_wrong_format_consumes_nothing(sketchdb, broker, topic):
    broker.create(topic, 2)
    broker.produce(topic, records(0, 50), 2)
    wrong = Reader(sketchdb, kafka(broker, topic, regex=r"^(?P<ts>\d+) (?P<n>\d+)$")).start()
    wrong.wait_for(lambda: rejected(wrong, "format_mismatch") == 50)
    wrong.stop()
    Reader(sketchdb, kafka(broker, topic)).start().ends_with(sum_of((0, 50)))


def test_a_partition_of_skipped_records_is_consumed_too(sketchdb, broker, topic):
    broker.create(topic, 2)
    broker.produce(topic, [records(1, 2)[0], b"junk"], 2)
    agent = Reader(sketchdb, kafka(broker, topic)).start()
    agent.wait_for(lambda: agent.lags() == [0, 0])
    agent.ends_with((1, 1))


def test_sasl_and_tls(sketchdb, broker, topic, monkeypatch):
    broker.create(topic)
    broker.produce(topic, records(0, 10))
    properties = {
        "security.protocol": "sasl_ssl",
        "ssl.ca.location": str(broker.folder / "broker.crt"),
        "sasl.mechanism": "PLAIN",
        "sasl.username": "ann",
        "sasl.password": "${KAFKA_PASSWORD}",
    }
    source = kafka(broker, topic, brokers=broker.secure_address, properties=properties)
    agent = Reader(sketchdb, source)

    monkeypatch.setenv("KAFKA_PASSWORD", "not-" + PASSWORD)
    agent.start().wait_to_hear("Invalid username or password")
    agent.stop()
    assert PASSWORD not in agent.said()

    monkeypatch.setenv("KAFKA_PASSWORD", PASSWORD)
    agent.start().ends_with(sum_of((0, 10)))

    del properties["ssl.ca.location"]
    agent.start().wait_to_hear("certificate")
    agent.stop()


def test_no_broker_and_then_no_topic_are_each_said_once(sketchdb, own_broker, topic):
    agent = Reader(sketchdb, kafka(own_broker, topic)).start()
    agent.wait_to_hear(f"cannot reach Kafka at {own_broker.address}")
    assert "Connection refused" in agent.said()
    own_broker.start()
    agent.wait_to_hear(f"the Kafka topic '{topic}' does not exist")
    time.sleep(1.5)  # For several more tries.
    assert topic not in own_broker.admin.list_topics(timeout=60).topics
    own_broker.create(topic)
    own_broker.produce(topic, records(0, 10))
    agent.ends_with(sum_of((0, 10)))
    assert agent.said().count("cannot reach") == agent.said().count("does not exist") == 1


def test_an_agent_with_a_disk_that_loses_it_asks_upstream(sketchdb, broker, topic):
    broker.create(topic, 2)
    centre = Centre(sketchdb).start()
    for turn in range(3):
        broker.produce(topic, records(100 * turn, 100 * (turn + 1)), 2)
        keys = {"sinks": [centre.sink], "state_dir": f"state{turn}", "name": f"pod{turn // 2}"}
        agent = Reader(sketchdb, kafka(broker, topic), **keys)
        agent.start().ends_with(sum_of((0, 100 * (turn + 1))))
    assert gaps(sketchdb) == []
