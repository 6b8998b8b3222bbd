"""What is lost becomes a gap over its own times, and shipping goes on."""

import pytest
from cli.log_lines import wait_until
from fleet.nodes import minute
from fleet.parcels import framed, unframed

pytest_plugins = ["fleet.fixtures"]


def count_in(centre, m):
    where = f"ts >= '2026-06-01 12:{m:02}' AND ts < '2026-06-01 12:{m + 1:02}'"
    answer = centre.sketchdb.answer("f.sk", f"count(*) WHERE {where}")
    return answer["lower"], answer["upper"]


def restored(centre):
    centre.stop()
    centre.restore()
    return centre.start()


@pytest.mark.parametrize("busy", [False, True])
def test_a_restored_centre(fleet, centre, busy):
    edge = fleet.edge(centre).start()
    untouched = fleet.edge(centre, "untouched").start()
    untouched.ship(minute(7))
    edge.ship(minute(9))
    centre.back_up()
    edge.ship(minute(3))
    edge.ship(minute(1))
    centre.stop()
    if busy:
        edge.queue(minute(5))
    centre.restore()
    centre.start()
    wait_until(centre.gaps)
    if not busy:
        edge.queue(minute(5))
    edge.drain()
    untouched.ship(minute(8))
    centre.holds(5, 7, 8, 9, gaps=[(1, 3)])
    assert [count_in(centre, m) for m in (1, 3, 5, 9)] == [(0, None)] * 2 + [(10, 10)] * 2
    assert "edge no longer has batches" in centre.info()
    assert centre.figure("gaps") == 1


@pytest.mark.parametrize("change", ["lost state", "new name", "old copy"])
@pytest.mark.parametrize("backup_is_whole", [False, True])
def test_a_restore_to_before_an_edges_present_stream(fleet, centre, change, backup_is_whole):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    edge.back_up()
    if not backup_is_whole:
        centre.back_up()
    edge.ship(minute(1))
    if backup_is_whole:
        centre.back_up()
    edge.stop()
    if change == "new name":
        edge.config["name"] = "renamed"
    else:
        edge.lose_state() if change == "lost state" else edge.restore()
    edge.start().ship(minute(4))
    restored(centre)
    edge.ship(minute(6))
    if backup_is_whole:
        centre.holds(0, 1, 6, gaps=[(4, 4)])
    else:
        centre.holds(0, 6, gaps=[(0, 1), (4, 4)])


def test_a_full_outbox_drops_the_oldest(fleet, centre):
    edge = fleet.edge(centre)
    edge.sink["outbox_limit"] = "1B"
    edge.start().ship(minute(9))
    centre.stop()
    for m in 2, 1, 4:
        edge.queue(minute(m))
    assert (edge.figure("outbox_batches"), edge.figure("outbox_dropped_total")) == (1, 2)
    assert "in 1 batch, as 'edge'; 2 dropped" in edge.info()
    centre.start()
    edge.drain()
    centre.holds(4, 9, gaps=[(1, 2)])
    assert [count_in(centre, m) for m in (2, 4, 9)] == [(0, None), (10, 10), (10, 10)]
    assert "edge dropped batches from its outbox" in centre.info()


DAMAGE = {
    "checksum": lambda parcel: parcel[:-1],
    "cells": lambda parcel: framed(unframed(parcel)[:-1]),
}


@pytest.mark.parametrize(("field", "after"), [("checksum", [3]), ("cells", [3]), ("cells", [])])
def test_a_corrupt_entry_moves_to_rejected(fleet, centre, field, after):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    centre.stop()
    for m in 1, 2, *after:
        edge.queue(minute(m))
    edge.kill()
    damaged = DAMAGE[field](edge.sql("SELECT parcel FROM outbox WHERE entry = 3")[0][0])
    edge.sql("UPDATE outbox SET parcel = ? WHERE entry = 3", damaged)
    centre.start()
    edge.start().drain()
    wait_until(centre.gaps)
    centre.holds(0, 1, *after, gaps=[(2, 2)])
    assert [path.read_bytes() for path in edge.folder.glob("state/rejected/*")] == [damaged]
    edge.wait_to_hear(f"corrupt in its {field}")


def test_a_relay_that_loses_its_state(fleet, centre):
    relay = fleet.relay(centre).start()
    edge = fleet.edge(relay).start()
    edge.ship(minute(0))
    relay.drain()
    centre.stop()
    edge.ship(minute(2))
    relay.kill()
    relay.lose_state()
    relay.start()
    edge.queue(minute(4))
    edge.wait_to_hear("has not yet heard from its own upstream")
    centre.start()
    edge.drain()
    relay.drain()
    centre.holds(0, 4, gaps=[(2, 2)])


def test_a_restored_centre_behind_a_relay(fleet, centre):
    relay = fleet.relay(centre).start()
    edge = fleet.edge(relay).start()
    for m in 0, 2, 4:
        edge.ship(minute(m))
        relay.drain()
        if m == 0:
            centre.back_up()
        if m == 2:
            restored(centre)
    centre.holds(0, 4, gaps=[(2, 2)])


def test_a_restore_to_before_an_edge_moved_to_a_relay(fleet, centre):
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    centre.back_up()
    edge.ship(minute(1))
    edge.stop()
    relay = fleet.relay(centre).start()
    edge.sink["url"] = relay.url
    edge.start().ship(minute(4))
    relay.drain()
    restored(centre)
    edge.ship(minute(6))
    relay.drain()
    centre.holds(0, 6, gaps=[(0, 1), (4, 4)])
