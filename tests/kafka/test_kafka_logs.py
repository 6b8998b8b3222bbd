"""Logs that are not a plain run of offsets: transactions, compaction, expiry and remade topics."""

import shutil
import signal

import pytest
from broker import eventually, flush, send
from cli.log_lines import totals, wait_until
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import NewPartitions
from readers import Centre, Reader, gaps, kafka, records, sum_of

pytest_plugins = ["kafka.fixtures"]


@pytest.fixture(params=["file", "group"])
def agent(request, sketchdb, broker, topic):
    """Either kind of reader, with f.sk at its end."""
    if request.param == "file":
        return Reader(sketchdb, kafka(broker, topic))
    return Centre(sketchdb).start().member(broker, topic, "member")


def transactional(broker, topic):
    producer = broker.producer(**{"transactional.id": topic})
    producer.init_transactions(60)

    def transact(values, end):
        producer.begin_transaction()
        for value in values:
            send(producer, topic, value)
        flush(producer)
        if end:
            getattr(producer, f"{end}_transaction")(60)
        return producer

    return transact


def first_offset(broker, topic):
    consumer = Consumer(broker.client(**{"group.id": "looking"}))
    consumer.assign([TopicPartition(topic, 0, 0)])
    offset = consumer.poll(60).offset()
    consumer.close()
    return offset


def remake(broker, topic, partitions=1):
    broker.delete(topic)
    broker.create(topic, partitions)


def bounds(sketchdb, start, end):
    sql = f"count(*) WHERE ts >= '2026-06-01 {start}' AND ts < '2026-06-01 {end}'"
    answer = sketchdb.answer("f.sk", sql)
    return answer["lower"], answer["upper"]


def test_only_committed_records_count_and_holes_are_no_gap(sketchdb, broker, topic, agent):
    broker.create(topic)
    transact = transactional(broker, topic)
    transact(records(900, 950), "abort")
    transact(records(0, 50), "commit")
    transact(records(950, 999), "abort")
    agent.start().wait_for(lambda: agent.lags() == [0])
    agent.ends_with(sum_of((0, 50)))

    # Only markers and aborted records expire, which is no loss.
    broker.expire(topic, 0, -1)
    transact(records(50, 70), "commit")
    still_open = transact(records(70, 100), None)
    agent.start().reaches(sum_of((0, 70))).stop()
    agent.start()
    still_open.commit_transaction(60)
    agent.ends_with(sum_of((0, 100)))
    assert gaps(sketchdb) == []


def test_compaction_may_remove_the_last_record_read(sketchdb, broker, topic, agent):
    eager = {"segment.ms": "50", "min.cleanable.dirty.ratio": "0.01"}
    broker.create(topic, **{"cleanup.policy": "compact", **eager})
    producer = broker.producer()

    def put(first, end):
        for n, value in enumerate(records(first, end), first):
            send(producer, topic, value, key=str(n % 100))
        flush(producer)

    put(0, 100)
    agent.start().ends_with(sum_of((0, 100)))
    put(100, 200)

    def compacted():
        send(producer, topic, None, key="rolls the segment")
        flush(producer)
        return first_offset(broker, topic) >= 100

    eventually(compacted)
    agent.start().ends_with(sum_of((0, 200)))
    assert gaps(sketchdb) == []


def test_an_expired_offset_leaves_a_gap_just_there(sketchdb, broker, topic, agent):
    broker.create(topic)
    broker.produce(topic, records(0, 600))
    broker.expire(topic, 0, 60)  # Before the first reading, so it is no gap.
    agent.start().ends_with(sum_of((60, 600)))
    broker.produce(topic, records(600, 1800))
    broker.expire(topic, 0, 1200)
    agent.start().ends_with(sum_of((60, 600), (1200, 1800)))
    assert "had records expire before they were read" in agent.said()
    assert len(gaps(sketchdb)) == 1
    assert bounds(sketchdb, "12:10", "12:20") == (0, None)
    assert bounds(sketchdb, "12:01", "12:09") == (480, 480)
    assert bounds(sketchdb, "12:21", "12:30") == (540, 540)


def test_a_gap_with_no_record_after_it_is_recorded_once(sketchdb, broker, topic):
    broker.create(topic)
    agent = Reader(sketchdb, kafka(broker, topic)).start()
    agent.wait_for(lambda: agent.lags() == [0])
    agent.stop()
    broker.produce(topic, records(0, 100))
    broker.expire(topic, 0, 100)
    agent.start().wait_to_hear("had records expire before they were read")
    agent.stop()
    assert bounds(sketchdb, "12:00", "12:01")[1] is None
    broker.produce(topic, records(100, 110))
    agent.start().ends_with(sum_of((100, 110)))
    assert "expire" not in agent.said()


def test_a_damaged_batch_holds_up_only_its_partition(sketchdb, broker, topic):
    def replace(old, new):
        (segment,) = (broker.folder / "data" / f"{topic}-0").glob("*.log")
        with segment.open("r+b") as file:
            file.seek(file.read().index(old))
            file.write(new)

    broker.create(topic, 2)
    for first in (0, 100, 200):
        broker.produce(topic, records(first, first + 1))
    replace(b'"n": 100', b'"n": 777')
    agent = Reader(sketchdb, kafka(broker, topic)).start()
    agent.wait_to_hear("partition 0: ")
    broker.produce(topic, records(300, 400), 2)
    agent.wait_for(lambda: agent.lags() == [52, 0])
    assert totals(sketchdb) == (51, sum(range(301, 400, 2)))
    replace(b'"n": 777', b'"n": 100')
    agent.ends_with(sum_of((0, 1), (100, 101), (200, 201), (300, 400)))
    assert agent.said().count("CRC") == 1
    assert gaps(sketchdb) == []


def test_records_that_expire_under_a_frozen_reader(sketchdb, broker, topic):
    broker.create(topic)
    broker.produce(topic, records(0, 100))
    source = kafka(broker, topic, properties={"fetch.message.max.bytes": 1})
    agent = Reader(sketchdb, source).start().reaches(sum_of((0, 100)))
    agent.process.send_signal(signal.SIGSTOP)
    broker.produce(topic, [b""])  # Answers the fetch that is waiting.
    broker.produce(topic, records(100, 300))
    broker.expire(topic, 0, 201)
    agent.process.send_signal(signal.SIGCONT)
    agent.ends_with(sum_of((0, 100), (200, 300)))
    assert len(gaps(sketchdb)) == 1


@pytest.mark.parametrize(
    ("state", "size"),
    [
        ("stopped", 40),
        ("stopped", 100),
        ("stopped", 250),
        ("running", 40),
        ("running", 250),
        ("frozen", 100),
        ("frozen", 250),
    ],
)
def test_a_remade_topic_is_read_from_its_start(sketchdb, broker, topic, state, size):
    broker.create(topic)
    broker.produce(topic, records(0, 100))
    agent = Reader(sketchdb, kafka(broker, topic)).start().reaches(sum_of((0, 100)))
    if state == "stopped":
        agent.stop()
    if state == "frozen":
        agent.process.send_signal(signal.SIGSTOP)
    remake(broker, topic)
    broker.produce(topic, records(1000, 1000 + size))
    if state == "stopped":
        agent.start()
    agent.process.send_signal(signal.SIGCONT)
    agent.ends_with(sum_of((0, 100), (1000, 1000 + size)))
    assert [gap.split(": ")[1] for gap in gaps(sketchdb)] == [
        f"the Kafka topic {topic} was deleted and made again"
    ]
    assert bounds(sketchdb, "12:05", "12:10") == (0, None)


def test_a_topic_remade_twice_with_other_partitions(sketchdb, broker, topic, agent):
    broker.create(topic, 3)
    broker.produce(topic, records(0, 90), 3)
    agent.start().reaches(sum_of((0, 90)))
    for end, partitions in [(400, 2), (1000, 4)]:
        first = sketchdb.count("f.sk")
        remake(broker, topic, partitions)
        broker.produce(topic, records(first, end), partitions)
        agent.reaches(sum_of((0, end)))
    agent.ends_with(sum_of((0, 1000)))
    assert gaps(sketchdb)


def test_a_topic_remade_before_its_first_commit_has_a_gap(sketchdb, broker, topic):
    broker.create(topic)
    broker.produce(topic, records(0, 50))
    agent = Reader(sketchdb, kafka(broker, topic), flush_interval="2s").start()
    agent.wait_for(lambda: agent.metrics()["sketchdb_open_cells"] or sketchdb.count("f.sk"))
    agent.process.send_signal(signal.SIGSTOP)
    remake(broker, topic)
    broker.produce(topic, records(1000, 1200))
    agent.process.send_signal(signal.SIGCONT)
    agent.wait_for_count(200)
    agent.stop()
    assert bounds(sketchdb, "12:00", "12:01")[1] is None
    assert bounds(sketchdb, "12:17", "12:20") == (180, 180)
    assert not any("1970" in gap for gap in gaps(sketchdb))


def test_a_partition_that_is_gone_has_its_gap_recorded_once(sketchdb, broker, topic):
    broker.create(topic, 3)
    broker.produce(topic, records(600, 601) + records(0, 1), 2)
    agent = Reader(sketchdb, kafka(broker, topic))
    agent.start().ends_with(sum_of((0, 1), (600, 601)))
    remake(broker, topic)
    broker.produce(topic, records(1200, 1210))
    agent.start().ends_with(sum_of((0, 1), (600, 601), (1200, 1210)))
    assert bounds(sketchdb, "12:02", "12:08") == (0, None)
    assert not any("1970" in gap for gap in gaps(sketchdb))

    broker.admin.create_partitions([NewPartitions(topic, 2)])[topic].result()
    broker.produce(topic, records(1210, 1220), 2)
    agent.start().ends_with(sum_of((0, 1), (600, 601), (1200, 1220)))
    assert "gap" not in agent.said()


def test_a_remade_topic_of_older_events_does_not_hide_the_loss(sketchdb, broker, topic):
    broker.create(topic)
    broker.produce(topic, records(600, 610))
    agent = Reader(sketchdb, kafka(broker, topic))
    agent.start().ends_with(sum_of((600, 610)))
    broker.produce(topic, records(1200, 1210))
    remake(broker, topic)
    broker.produce(topic, records(0, 20))
    broker.expire(topic, 0, 5)  # So that only the messages' times tell it from a shortened one.
    agent.start().ends_with(sum_of((5, 20), (600, 610)))
    assert bounds(sketchdb, "12:20", "12:21") == (0, None)


def test_a_marker_where_the_last_record_was_shows_a_remade_topic(sketchdb, broker, topic):
    broker.create(topic)
    broker.produce(topic, records(0, 11))
    agent = Reader(sketchdb, kafka(broker, topic))
    agent.start().ends_with(sum_of((0, 11)))
    remake(broker, topic)
    transact = transactional(broker, topic)
    transact(records(100, 110), "commit")
    transact(records(110, 120), "commit")
    agent.start().ends_with(sum_of((0, 11), (100, 120)))


def test_a_remade_topic_that_is_empty_has_its_gap_recorded_once(sketchdb, broker, topic):
    broker.create(topic)
    broker.produce(topic, records(0, 10))
    agent = Reader(sketchdb, kafka(broker, topic))
    agent.start().ends_with(sum_of((0, 10)))
    remake(broker, topic)
    agent.start()
    wait_until(lambda: gaps(sketchdb))
    agent.stop()
    broker.produce(topic, records(10, 30))
    agent.start().ends_with(sum_of((0, 30)))
    assert "made again" not in agent.said()


def test_a_log_that_lost_its_tail_is_not_counted_again(sketchdb, own_broker, topic):
    data = own_broker.folder / "data"
    own_broker.start().create(topic, 2)
    own_broker.produce(topic, records(0, 100), 2)
    own_broker.kill()
    shutil.copytree(data, data.with_name("copy"))
    own_broker.start().produce(topic, records(100, 200), 2)
    agent = Reader(sketchdb, kafka(own_broker, topic))
    agent.start().ends_with(sum_of((0, 200)))
    own_broker.kill()
    shutil.rmtree(data)
    data.with_name("copy").rename(data)

    own_broker.start()
    own_broker.produce(topic, [b""], 1)  # Returns once the broker serves the topic.
    own_broker.expire(topic, 1, 10)  # One of them has no record left to be known by.
    agent.start().wait_for(lambda: agent.said().count("lost its newest records") == 2)
    own_broker.produce(topic, records(200, 250), 2)
    agent.ends_with(sum_of((0, 250)))
    assert len(gaps(sketchdb)) == 1
