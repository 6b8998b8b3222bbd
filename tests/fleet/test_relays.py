"""A relay passes batches on with their ranges, so the way that an edge takes does not matter."""

import pytest
from fleet.nodes import minute

pytest_plugins = ["fleet.fixtures"]


def drain(*senders):
    for sender in senders:
        sender.drain()


def test_two_levels_and_a_file_on_the_way(fleet, centre):
    region = fleet.relay(centre, "region", keeps_cells=True).start()
    rack = fleet.relay(region, "rack", schema=None).start()
    first = fleet.edge(rack, "first").start()
    first.ship(minute(0))
    centre.stop()
    fleet.edge(rack, "new").start().ship(minute(1))
    first.ship(minute(2))
    rack.drain()
    region.holds(0, 1, 2)
    centre.start()
    region.drain()
    centre.holds(0, 1, 2)
    assert "region: last contact" in centre.info()
    assert "first: last contact" in rack.info()


@pytest.mark.parametrize("loses_state", [False, True])
def test_an_edge_moves_between_the_centre_and_relays(fleet, centre, loses_state):
    near = fleet.relay(centre, "near").start()
    far = fleet.relay(near, "far").start()
    edge = fleet.edge(centre)
    for m, upstream in enumerate([centre, far, centre, near, far]):
        edge.sink["url"] = upstream.url
        if loses_state:
            edge.lose_state()
        edge.start().ship(minute(m))
        edge.stop()
        drain(far, near)
    centre.holds(0, 1, 2, 3, 4)


def test_a_moved_edge_waits_while_its_new_relay_cannot_ask(fleet, centre):
    relay = fleet.relay(centre).start()
    edge = fleet.edge(centre).start()
    edge.ship(minute(0))
    edge.stop()
    relay.wait_for(lambda: relay.get("/v1/positions")[0] == 200)
    centre.stop()
    edge.sink["url"] = relay.url
    edge.start().queue(minute(1))
    edge.wait_to_hear("cannot ask its own upstream")
    centre.start()
    drain(edge, relay)
    centre.holds(0, 1)


@pytest.mark.parametrize("name", ["relay", "edge"])
def test_an_edge_and_its_relay_both_lose_their_state(fleet, centre, name):
    relay = fleet.relay(centre, name=name)
    edge = fleet.edge(relay)
    for m in 0, 1:
        relay.start()
        edge.start().ship(minute(m))
        for node in edge, relay:
            node.drain()
            node.stop()
            node.lose_state()
    centre.holds(0, 1)
