"""Whatever befalls a fleet, its centre ends with the cells of one process that read everything."""

import io
import random
import time

import pytest
from cli.log_lines import NOON, gzipped, line
from fleet.parcels import read_varint, unzstd
from fleet.proxy import FAULTS, Proxy
from running import files

pytest_plugins = ["fleet.fixtures"]
SKETCHES = ["ip:distinct", "wait:histogram", "n:stats"]
FLAGS = ["--dims", "site", *(word for sketch in SKETCHES for word in ("--sketch", sketch))]
CELLS = "SELECT start, tuple, events, first, last, body FROM cells WHERE tier = 0 ORDER BY 1, 2"


def cells_of(node):
    """With the bytes of their registers and histograms. A sparse HyperLogLog has no one order."""
    cells = []
    for *head, body in node.sql(CELLS):
        rest = io.BytesIO(body)
        without, packing = rest.read(2)
        if packing:
            read_varint(rest)
        image = rest.read(read_varint(rest))
        image = unzstd(image) if packing == 2 else image
        is_sparse = packing != 1 and image[7] & 3 != 2
        words = sorted(image[i : i + 4] for i in range(0, len(image), 4))
        cells.append((head, without, is_sparse, words if is_sparse else image, rest.read()))
    return cells


class Storm:
    def __init__(self, fleet, seed, with_relay):
        self.choose = random.Random(seed)
        self.centre = fleet.centre(*FLAGS).start()
        self.proxies = [Proxy(fleet, self.centre)]
        self.receivers = [self.centre]
        if with_relay:
            self.receivers.append(fleet.relay(self.proxies[0], schema=None).start())
            self.proxies.append(Proxy(fleet, self.receivers[1]))
        schema = {"dims": ["site"], "sketches": SKETCHES}
        self.edges = [
            fleet.edge(self.proxies[-1], "a", schema=schema, sources=[files("log")]).start(),
            fleet.edge(self.proxies[-1], "b", schema=schema, keeps_cells=True).start(),
            fleet.edge(self.proxies[-1], "c", schema=None, threads=2).start(),
        ]
        self.lines = []
        self.rotations = 0
        self.down = None
        for edge in self.edges:
            edge.ship(self.new_lines(10))

    def new_lines(self, count):
        for n in range(len(self.lines), len(self.lines) + count):
            late = self.choose.randrange(200)
            event = {
                "ts": NOON + n // 200 - late,
                "site": self.choose.choice("aaaaaabbc"),
                "ip": self.choose.randrange(50_000),
                "wait": round(self.choose.lognormvariate(3, 1), 2),
            }
            self.lines.append(line(n=n, **event))
        return b"".join(self.lines[-count:])

    def kill(self):
        node = self.choose.choice([n for n in self.edges + self.receivers if n is not self.down])
        node.kill()
        node.launch()

    def lose_state(self):
        edge = self.choose.choice(self.edges)
        edge.kill()
        edge.lose_state()
        edge.launch()

    def rotate(self):
        edge = self.choose.choice(self.edges)
        self.rotations += 1
        rotated = edge.folder / f"log.{self.rotations}"
        (edge.folder / "log").rename(rotated)
        edge.write(b"")
        if self.choose.random() < 0.3:
            rotated.with_name(rotated.name + ".gz").write_bytes(gzipped(rotated.read_bytes()))
            rotated.unlink()

    def spoil_a_batch(self):
        proxy = self.choose.choice(self.proxies)
        proxy.faults.append(self.choose.choice([*FAULTS, "lose reply", "lose reply"]))
        if self.choose.random() < 0.3:
            proxy.release()

    def blow(self, faults):
        kinds = [self.kill, self.lose_state, self.rotate, self.spoil_a_batch]
        for step in range(faults):
            if step % 110 == 50:
                self.down = self.receivers[step // 110 % len(self.receivers)]
                self.down.kill()
            if step % 110 == 80:
                self.down.launch()
                self.down = None
            for edge in self.edges:
                edge.write(self.new_lines(self.choose.randrange(1, 300)))
            self.choose.choices(kinds, [7, 2, 3, 8])[0]()
            time.sleep(self.choose.uniform(0, 0.22))

    def settle(self):
        for node in self.receivers + self.edges:
            node.wait_to_hear(node.banner)
        self.centre.wait_for_count(len(self.lines))
        for proxy in self.proxies:
            proxy.faults.clear()
            proxy.release()
        # A repeat would be in an outbox, or in what an edge reads as it stops.
        for sender in self.edges + self.receivers[1:]:
            sender.drain()
            sender.stop()
            assert sender.sql("SELECT count(*) FROM outbox") == [(0,)], sender.said()
        self.centre.stop()


@pytest.mark.parametrize(("seed", "with_relay"), [(1, False), (2, True)], ids=["direct", "relay"])
def test_three_edges_through_220_faults(fleet, seed, with_relay):
    storm = Storm(fleet, seed, with_relay)
    storm.blow(220)
    storm.settle()
    centre = storm.centre
    count = len(storm.lines)
    exact = {"value": count, "lower": count, "upper": count, "bound": "exact"}
    assert centre.sql("SELECT * FROM gaps") == []
    assert centre.sketchdb.answer("f.sk", "count(*)") == exact
    centre.sketchdb.run("check", "f.sk")

    alone = fleet.centre(*FLAGS, host="alone")
    alone.sketchdb.ingest("f.sk", "--threads", 1, stdin=b"".join(storm.lines))
    expected = cells_of(alone)
    assert cells_of(centre) == expected
    assert {is_sparse for _, _, is_sparse, *_ in expected} == {True, False}
    assert {fault for proxy in storm.proxies for fault in proxy.happened} >= set(FAULTS)
