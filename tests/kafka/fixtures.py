"""What the Kafka tests name in `pytest_plugins`."""

import itertools
from pathlib import Path

import pytest
from broker import Broker
from conftest import Program
from fleet.nodes import Fleet
from readers import PASSWORD, QUICK_START

TOPIC_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broker")
    pair = Fleet(Program(folder), None).certificate("broker", "IP:127.0.0.1,DNS:localhost")
    (folder / "both.pem").write_text("".join(Path(path).read_text() for path in reversed(pair)))
    login = "org.apache.kafka.common.security.plain.PlainLoginModule"
    secure = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "both.pem",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.secure.plain.sasl.jaas.config": f'{login} required user_ann="{PASSWORD}";',
    }
    running = Broker(folder, secure, QUICK_START)
    try:
        yield running.start()
    finally:
        running.kill()


@pytest.fixture
def own_broker(tmp_path):
    """One that a test may kill. It is not started."""
    (tmp_path / "broker").mkdir()
    made = Broker(tmp_path / "broker", java=QUICK_START)
    yield made
    made.kill()


@pytest.fixture
def topic():
    """A name that no other test uses."""
    return f"events-{next(TOPIC_NUMBERS)}"
