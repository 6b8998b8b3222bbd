"""What the tests of a fleet name in `pytest_plugins`."""

import contextlib

import pytest
from fleet.nodes import Fleet


@pytest.fixture
def fleet(sketchdb):
    with contextlib.ExitStack() as stack:
        yield Fleet(sketchdb, stack)


@pytest.fixture
def centre(fleet):
    """It runs, and sums n. A sanitizer's report would show in how it ends."""
    running = fleet.centre().start()
    yield running
    if running.process.returncode is None:
        running.stop()
