"""What the Kafka tests name in `pytest_plugins`."""

import itertools
import subprocess

import pytest
from broker import Broker
from readers import PASSWORD, QUICK_START

TOPIC_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broker")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -keyout key.pem -out cert.pem"
    names = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
    subprocess.run(
        ["openssl", *request.split(), *names], cwd=folder, check=True, capture_output=True
    )
    both = (folder / "key.pem").read_text() + (folder / "cert.pem").read_text()
    (folder / "both.pem").write_text(both)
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
