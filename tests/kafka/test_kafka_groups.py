"""A consumer group without disks, shipping to a centre that holds the positions."""

import random
import signal
import threading
import time

import pytest
from broker import flush, send
from cli.log_lines import totals, wait_until
from confluent_kafka import Consumer, TopicPartition
from fleet.proxy import Proxy
from readers import Centre, gaps, records, sum_of

pytest_plugins = ["fleet.fixtures", "kafka.fixtures"]


@pytest.fixture
def centre(sketchdb):
    return Centre(sketchdb).start()


def restarts(member):
    return sum(value for name, value in member.metrics().items() if "kafka_restarts" in name)


def test_the_centres_position_counts_and_not_the_groups(sketchdb, broker, topic, centre):
    broker.create(topic)
    broker.produce(topic, records(0, 60))
    centre.member(broker, topic, "a").start().ends_with(sum_of((0, 60)))
    assert broker.committed(topic, topic, 1) == [60]

    behind = Consumer(broker.client(**{"group.id": topic}))
    behind.commit(offsets=[TopicPartition(topic, 0, 40)], asynchronous=False)
    behind.close()
    broker.produce(topic, records(60, 100))
    centre.member(broker, topic, "b").start().ends_with(sum_of((0, 100)))
    assert broker.committed(topic, topic, 1) == [100]
    assert not list(sketchdb.folder.glob("**/state.sk"))


def test_a_member_that_wakes_after_its_session_adds_nothing(sketchdb, broker, topic, centre):
    broker.create(topic)
    broker.produce(topic, records(0, 60))
    sleeper = centre.member(broker, topic, "a", flush_interval="1h").start()
    sleeper.wait_for(lambda: sleeper.metrics()["sketchdb_open_cells"] == 1)
    sleeper.process.send_signal(signal.SIGSTOP)
    broker.produce(topic, records(60, 100))
    other = centre.member(broker, topic, "b").start().reaches(sum_of((0, 100)))
    # With the signal waiting, it flushes before it can hear from the group.
    sleeper.process.terminate()
    sleeper.process.send_signal(signal.SIGCONT)
    assert sleeper.process.wait(120) == 0
    other.ends_with(sum_of((0, 100)))


@pytest.mark.parametrize("fault", ["lose reply", "repeat"])
def test_a_batch_that_arrives_twice_counts_once(broker, topic, fleet, centre, fault):
    broker.create(topic, 2)
    broker.produce(topic, records(0, 100), 2)
    link = Proxy(fleet, centre)
    link.faults.extend([fault, None] * 3)
    member = centre.member(broker, topic, "a", sinks=[{"type": "http", "url": link.url}])
    member.start().reaches(sum_of((0, 100)))
    broker.produce(topic, records(100, 200), 2)
    member.wait_for(lambda: member.lags() == [0, 0])
    member.reaches(sum_of((0, 200)))
    assert link.happened[fault] >= 1
    assert restarts(member) == 0
    member.ends_with(sum_of((0, 200)))


def test_two_groups_on_one_topic_and_centre_still_count_once(sketchdb, broker, topic, centre):
    broker.create(topic, 4)
    members = [centre.member(broker, topic, label) for label in "ab"]
    members[1].config["sources"][0]["group"] += "-other"
    for member in members:
        member.start().wait_for(lambda member=member: len(member.lags()) == 4)
    for first in range(0, 3000, 100):
        broker.produce(topic, records(first, first + 100), 4)
    members[0].reaches(sum_of((0, 3000)))
    for member in members:
        member.ends_with(sum_of((0, 3000)))


def test_a_restored_centre_is_refilled_even_by_a_quiet_group(sketchdb, broker, topic, centre):
    broker.create(topic, 2)
    broker.produce(topic, records(0, 100), 2)
    member = centre.member(broker, topic, "a").start().reaches(sum_of((0, 100)))
    sketchdb.run("backup", "f.sk", "backup.sk")
    broker.produce(topic, records(100, 300), 2)
    member.reaches(sum_of((0, 300)))
    centre.stop()
    (sketchdb.folder / "backup.sk").replace(sketchdb.folder / "f.sk")
    assert totals(sketchdb) == sum_of((0, 100))
    centre.start()
    member.reaches(sum_of((0, 300)))
    assert restarts(member) >= 1
    member.ends_with(sum_of((0, 300)))
    assert gaps(sketchdb) == []


def test_lag_grows_while_the_centre_is_away_and_a_signal_still_works(broker, topic, centre):
    broker.create(topic)
    broker.produce(topic, records(0, 10))
    member = centre.member(broker, topic, "a").start().reaches(sum_of((0, 10)))
    member.wait_for(lambda: member.lags() == [0])
    centre.stop()
    for first in range(10, 510, 100):
        broker.produce(topic, records(first, first + 100))
        time.sleep(0.1)
    member.wait_for(lambda: member.lags() == [500])
    member.wait_to_hear("reading waits for it")
    member.stop()
    assert "stay in Kafka for the next reader" in member.said()
    centre.start()
    member.start().ends_with(sum_of((0, 510)))


@pytest.mark.parametrize("strategy", ["range", "cooperative-sticky"])
def test_members_share_the_partitions(broker, topic, centre, strategy):
    broker.create(topic, 6)
    properties = {"partition.assignment.strategy": strategy}
    members = [centre.member(broker, topic, label, properties) for label in "abc"]

    def check_shares(running, end):
        broker.produce(topic, records(end - 60, end), 6)
        wait_until(lambda: all(one.lags() == [0] * (6 // len(running)) for one in running))
        running[0].reaches(sum_of((0, end)))

    for count in (1, 2, 3):
        members[count - 1].start()
        check_shares(members[:count], 60 * count)
    members[0].stop()
    check_shares(members[1:], 240)


def test_a_group_of_three_through_joins_kills_freezes_and_restarts(sketchdb, own_broker, centre):
    broker, topic = own_broker.start(), "events"
    broker.create(topic, 12)
    produced, enough = [0], threading.Event()

    def keep_producing():
        producer = broker.producer(**{"enable.idempotence": True})
        while not enough.wait(0.02):
            for n, value in enumerate(records(produced[0], produced[0] + 50), produced[0]):
                send(producer, topic, value, partition=n % 12)
            produced[0] += 50
            producer.poll(0)
        flush(producer)

    def freeze(member):
        member.process.send_signal(signal.SIGSTOP)
        time.sleep(3)  # Past its session.
        member.process.send_signal(signal.SIGCONT)

    def away(end):
        def fault(member):
            end(member)
            time.sleep(dice.uniform(0, 1))
            member.start()

        return fault

    def restart_broker(_member):
        broker.kill()
        broker.start()

    def restart_centre(_member):
        centre.kill()
        centre.start()

    dice = random.Random(4)
    members = [centre.member(broker, topic, label, flush_interval="200ms") for label in "abc"]
    faults = [away(lambda one: one.kill()), away(lambda one: one.stop())] * 4
    faults += [freeze] * 3 + [restart_broker, restart_centre] * 2
    dice.shuffle(faults)
    producing = threading.Thread(target=keep_producing)
    producing.start()
    try:
        for member in members:
            member.start()
        for fault in faults:
            # Each fault meets a group that is at work.
            before = sketchdb.count("f.sk")
            wait_until(lambda before=before: sketchdb.count("f.sk") > before)
            fault(dice.choice(members))
    finally:
        enough.set()
        producing.join()

    expected = sum_of((0, produced[0]))
    members[0].reaches(expected)
    wait_until(lambda: sum(broker.committed(topic, topic, 12)) == produced[0])
    for member in members:
        member.ends_with(expected)
    assert gaps(sketchdb) == []
    sketchdb.run("check", "f.sk")
