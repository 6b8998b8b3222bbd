"""A real Apache Kafka broker in KRaft mode, on loopback, and ways to fill it."""

import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from ports import free_port

JARS = Path(__file__).resolve().parents[2] / "build" / "kafka"
QUIET = {"log_level": 0, "reconnect.backoff.max.ms": 200}

SETTINGS = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAIN",
    "listener.security.protocol.map": "PLAIN:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 4000,
    "log.cleaner.backoff.ms": 100,
    "log.cleaner.dedupe.buffer.size": 4_000_000,
    "log.index.size.max.bytes": 100_000,
    "log.retention.ms": -1,
    "message.max.bytes": 4_000_000,
}


def eventually(condition: Callable[[], object], seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("gave up waiting")
        time.sleep(0.05)


class Broker:
    """`secure` holds the settings of a second listener, SECURE, which has SASL and TLS."""

    def __init__(
        self, folder: Path, secure: Mapping[str, object] | None = None, java: Iterable[str] = ()
    ) -> None:
        self.folder = folder
        self.java = ["java", "-Xmx700m", "-XX:+UseSerialGC", *java, "-cp", f"{JARS}/*"]
        self.process: subprocess.Popen[bytes] | None = None
        self.address, controller, self.secure_address = (
            f"127.0.0.1:{free_port()}" for _ in range(3)
        )
        listeners = f"PLAIN://{self.address}" + (
            f",SECURE://{self.secure_address}" if secure else ""
        )
        settings = {
            **SETTINGS,
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": folder / "data",
            **(secure or {}),
        }
        self.properties = folder / "server.properties"
        self.properties.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        if not JARS.is_dir():
            raise FileNotFoundError("Kafka is not installed; scripts/test installs it")
        tool = [*self.java, "kafka.tools.StorageTool", "format", "-t", "sketchdb-test-cluster0"]
        subprocess.run([*tool, "-c", self.properties], check=True, capture_output=True)
        self.admin = AdminClient(self.client())

    def client(self, **more: object) -> dict[str, Any]:
        return {"bootstrap.servers": self.address, **QUIET, **more}

    def start(self) -> "Broker":
        output = self.folder / "broker.output"
        with output.open("wb") as file:
            process = self.process = subprocess.Popen(
                [*self.java, "kafka.Kafka", self.properties], stdout=file, stderr=file
            )
        eventually(lambda: process.poll() or "Kafka Server started" in output.read_text())
        if process.poll():
            raise RuntimeError(output.read_text()[-3000:])
        return self

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def create(self, topic: str, partitions: int = 1, **config: str) -> None:
        self.admin.create_topics([NewTopic(topic, partitions, 1, config=config)])[topic].result()

        def led() -> bool:
            found = self.admin.list_topics(timeout=60).topics.get(topic)
            return found is not None and len(found.partitions) == partitions

        eventually(led)

    def delete(self, topic: str) -> None:
        self.admin.delete_topics([topic])[topic].result()
        eventually(lambda: topic not in self.admin.list_topics(timeout=60).topics)

    def expire(self, topic: str, partition: int, before: int) -> None:
        for done in self.admin.delete_records([TopicPartition(topic, partition, before)]).values():
            done.result()

    def producer(self, **more: object) -> Producer:
        return Producer(self.client(**{"linger.ms": 2, "max.in.flight": 1, **more}))

    def produce(self, topic: str, values: Iterable[bytes | None], partitions: int = 1) -> None:
        """Deals the values out to the partitions in turn."""
        producer = self.producer(**{"message.max.bytes": 4_000_000})
        for i, value in enumerate(values):
            send(producer, topic, value, partition=i % partitions)
        flush(producer)

    def committed(self, group: str, topic: str, partitions: int) -> list[int]:
        consumer = Consumer(self.client(**{"group.id": group}))
        found = consumer.committed([TopicPartition(topic, n) for n in range(partitions)], 60)
        consumer.close()
        return [max(one.offset, 0) for one in found]


def send(producer: Producer, topic: str, value: bytes | None, **more: Any) -> None:
    def check(error: object, _message: object) -> None:
        if error:
            raise KafkaException(error)

    while True:
        try:
            producer.produce(topic, value, on_delivery=check, **more)
        except BufferError:
            producer.poll(0.05)
        else:
            return


def flush(producer: Producer) -> None:
    if producer.flush(180) > 0:
        raise TimeoutError("the broker did not take every record")
