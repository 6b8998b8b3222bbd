"""Our stored sketches against Apache DataSketches' own library."""

import bisect
import collections
import random
import struct
import subprocess

import datasketches as ds
import pytest

HLL_4 = ds.tgt_hll_type.HLL_4
LIST, SET, DENSE = range(3)


@pytest.fixture
def tool(build):
    def run(kind, size, lines, status=0):
        done = subprocess.run(
            [build / "tests" / "sketch_tool", kind, str(size)],
            input="\n".join(lines),
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done.stdout.splitlines() if status == 0 else done.stderr

    return run


@pytest.fixture
def stored(tool):
    return lambda kind, size, lines: bytes.fromhex(tool(kind, size, [*lines, "write"])[0])


def key(item, weight=1):
    if isinstance(item, str):
        return f"key {item.encode().hex()} {weight}"
    return f"key {struct.pack('<q' if isinstance(item, int) else '<d', item).hex()} {weight}"


def fill(sketch, items):
    for item in items:
        sketch.update(item)
    return sketch


def their_hll(p, items):
    return fill(ds.hll_sketch(p, HLL_4), items)


def contents(image):
    """All of a compact HLL_4 image that does not depend on the order of the items."""
    p, mode = image[3], image[7]
    start = {LIST: 8, SET: 12, DENSE: 40 + 2**p // 2}[mode]
    coupons = sorted(struct.iter_unpack("<I", image[start:]))
    return image[:4], image[6:8], image[16 if mode == DENSE else 8 : start], coupons


def registers(sketch):
    union = ds.hll_union(sketch.lg_config_k)
    union.update(sketch)
    image = union.get_result(ds.tgt_hll_type.HLL_8).serialize_compact()
    return (
        image[40:]
        if image[7] & 3 == DENSE
        else contents(image[:7] + bytes([image[7] & 3]) + image[8:])
    )


ITEMS = {
    "strings": lambda i: "é" * (i % 23) + str(i),
    "integers": lambda i: (i - 50) * 1_000_003_000_001,
    "doubles": lambda i: (i - 50) / 7,
}
HLL_SIZES = [
    (7, 7, LIST),
    (7, 8, DENSE),
    (7, 12, DENSE),
    (7, 20_000, DENSE),
    (8, 24, SET),
    (8, 25, DENSE),
    (12, 0, LIST),
    (12, 1, LIST),
    (12, 8, SET),
    (12, 25, SET),
    (12, 384, SET),
    (12, 385, DENSE),
    (14, 1_536, SET),
    (14, 30_000, DENSE),
    (21, 5_000, SET),
]


@pytest.mark.parametrize("items", ITEMS)
@pytest.mark.parametrize(("p", "count", "mode"), HLL_SIZES)
def test_an_hll_is_the_one_that_they_build(stored, items, p, count, mode):
    values = [ITEMS[items](i) for i in range(count)]
    ours = stored("distinct", p, map(key, values))
    theirs = their_hll(p, values).serialize_compact()
    assert ours[7] == mode
    assert contents(ours) == contents(theirs)
    if mode != DENSE:
        assert ours[:8] == theirs[:8]
    read = ds.hll_sketch.deserialize(ours)
    assert read.get_lower_bound(3) <= count <= read.get_upper_bound(3)
    assert contents(stored("distinct", p, [f"merge {theirs.hex()}"])) == contents(ours)


@pytest.mark.parametrize(("p", "count"), [size[:2] for size in HLL_SIZES])
def test_they_update_and_merge_our_hll(stored, p, count):
    ours = stored("distinct", p, map(key, range(count)))
    for more in (range(count // 2, count + 3), range(count // 2, count + 5_000)):
        whole = registers(their_hll(p, range(more.stop)))
        assert registers(fill(ds.hll_sketch.deserialize(ours), more)) == whole
        union = ds.hll_union(p)
        union.update(ds.hll_sketch.deserialize(ours))
        union.update(their_hll(p, more))
        merged = union.get_result(HLL_4)
        assert registers(merged) == whole
        back = stored("distinct", p, [f"merge {merged.serialize_compact().hex()}"])
        assert registers(ds.hll_sketch.deserialize(back)) == whole


def test_registers_too_large_for_four_bits_cross_both_ways(stored):
    def register_value(item):
        return their_hll(12, [item]).serialize_compact()[11] >> 2

    rare = [item for item in range(400_000) if register_value(item) >= 15]
    values = [*rare, *range(-3_000, 0)]
    ours = stored("distinct", 12, map(key, values))
    theirs = their_hll(12, values).serialize_compact()
    assert struct.unpack_from("<I", ours, 36)[0] == len(rare) > 12
    assert contents(ours) == contents(theirs)
    assert stored("distinct", 12, [f"merge {theirs.hex()}"]) == ours
    more = range(200_000)  # Enough to raise the least register, which reworks the exceptions.
    updated = fill(ds.hll_sketch.deserialize(ours), more).serialize_compact()
    assert updated[6] > 0
    assert contents(updated) == contents(their_hll(12, [*values, *more]).serialize_compact())


def test_both_estimate_alike_from_the_same_registers(tool):
    for count in (2_000, 10_000, 100_000):
        image, answer = tool("distinct", 12, [*map(key, range(count)), "write", "count"])
        theirs = ds.hll_sketch.deserialize(bytes.fromhex(image)).get_estimate()
        assert float(answer.split()[0]) == pytest.approx(theirs, rel=0.01)


def test_their_other_hll_forms_are_read_but_not_another_precision(tool, stored):
    ours = stored("distinct", 12, map(key, range(999)))
    for image in [
        their_hll(12, range(999)).serialize_updatable(),
        fill(ds.hll_sketch(12, ds.tgt_hll_type.HLL_8), range(999)).serialize_compact(),
    ]:
        assert stored("distinct", 12, [f"merge {image.hex()}"]) == ours
    finer = their_hll(13, range(999)).serialize_compact()
    assert "another precision" in tool("distinct", 12, [f"merge {finer.hex()}"], status=1)


def numbers(count, seed=1):
    dice = random.Random(seed)
    return [dice.lognormvariate(0, 1) - 1 for _ in range(count)]


def number_lines(values):
    return [f"number {value!r}" for value in values]


def read_kll(ours):
    """Drops what follows the image: a double, and a varint whose last byte alone is below 128."""
    if ours[0] == 2:
        return ds.kll_doubles_sketch.deserialize(ours)
    ends = range(len(ours) - 9, len(ours) - 19, -1)
    end = next(end for end in ends if (end - 20 - 4 * ours[18]) % 8 == 0)
    assert [byte < 128 for byte in ours[end + 8 :]] == [False] * (len(ours) - end - 9) + [True]
    return ds.kll_doubles_sketch.deserialize(ours[:end])


def assert_ranks_hold(sketch, values):
    values = sorted(values)
    assert (sketch.n, sketch.get_min_value(), sketch.get_max_value()) == (
        len(values),
        values[0],
        values[-1],
    )
    for share in (0.01, 0.25, 0.5, 0.99):
        rank = bisect.bisect_right(values, sketch.get_quantile(share, inclusive=True))
        # Their coins cannot be seeded, so this is twice their 99% bound.
        error = 2 * sketch.normalized_rank_error(False) + 1 / len(values)
        assert abs(rank / len(values) - share) <= error


@pytest.mark.parametrize("count", [0, 1, 2, 200])
def test_an_exact_kll_is_the_one_that_they_build(stored, count):
    values = numbers(count)
    ours = stored("quantile", 200, number_lines(values))
    theirs = fill(ds.kll_doubles_sketch(200), reversed(values)).serialize()
    assert ours == theirs + bytes(9 if count > 1 else 0)


@pytest.mark.parametrize(
    ("k", "count"), [(8, 9), (8, 50_000), (200, 201), (200, 50_000), (1_600, 50_000)]
)
def test_they_read_update_and_merge_our_kll(tool, k, count):
    values, more = numbers(count), numbers(20_000, seed=2)
    lines = [*number_lines(values), "write", "quantile 25", "quantile 50", "quantile 75"]
    image, *answers = tool("quantile", k, lines)
    read = read_kll(bytes.fromhex(image))
    assert read.k == k
    assert [float(answer.split()[0]) for answer in answers] == [
        read.get_quantile(share, inclusive=True) for share in (0.25, 0.5, 0.75)
    ]
    assert_ranks_hold(read, values)
    merged = fill(ds.kll_doubles_sketch(k), more)
    merged.merge(read)
    assert_ranks_hold(merged, values + more)
    assert_ranks_hold(fill(read, more), values + more)


def test_they_read_a_kll_with_more_than_thirty_levels(stored):
    image = stored("quantile", 200, number_lines(numbers(1_000)))
    for _ in range(34):
        image = stored("quantile", 200, [f"merge {image.hex()}"] * 2)
    assert image[18] > 32
    assert read_kll(image).n == 1_000 * 2**34


def read_frequent(ours):
    end = 8
    if ours[0] == 4:
        (count,) = struct.unpack_from("<I", ours, 8)
        end = 32 + 8 * count
        for _ in range(count):
            end += 4 + struct.unpack_from("<I", ours, end)[0]
    return ds.frequent_strings_sketch.deserialize(ours[:end])


def weighted_keys(count, seed):
    dice = random.Random(seed)
    ranks = (int(dice.paretovariate(0.5)) for _ in range(count))
    return [("/é" * (rank % 20) + str(rank), dice.randint(1, 9)) for rank in ranks]


def their_frequent(log_table, events):
    sketch = ds.frequent_strings_sketch(log_table)
    for name, weight in events:
        sketch.update(name, weight)
    return sketch


def assert_weights_hold(sketch, events):
    truth = collections.Counter()
    for name, weight in events:
        truth[name] += weight
    assert sketch.total_weight == sum(truth.values())
    for name, weight in truth.items():
        assert sketch.get_lower_bound(name) <= weight <= sketch.get_upper_bound(name)


def listing(sketch):
    return sorted(sketch.get_frequent_items(ds.frequent_items_error_type.NO_FALSE_NEGATIVES, 1))


@pytest.mark.parametrize("count", [0, 1, 300])
def test_an_exact_top_k_is_the_one_that_they_build(stored, count):
    events = weighted_keys(count, 1)
    read = read_frequent(stored("topk", 100, [key(*event) for event in events]))
    theirs = their_frequent(8, events)
    assert listing(read) == listing(theirs)
    assert (read.is_empty(), read.total_weight) == (count == 0, theirs.total_weight)
    assert read.num_active_items == len(dict(events))


@pytest.mark.parametrize("k", [1, 6, 7, 96, 100])
def test_they_read_update_and_merge_our_top_k(stored, k):
    events, more = weighted_keys(20_000, 1), weighted_keys(5_000, 2)
    read = read_frequent(stored("topk", k, [key(*event) for event in events]))
    assert 0 < read.num_active_items <= k
    assert_weights_hold(read, events)
    merged = their_frequent(8, more)
    merged.merge(read)
    assert_weights_hold(merged, events + more)
    for name, weight in more:
        read.update(name, weight)
    assert_weights_hold(read, events + more)


def test_fractional_weights_are_rounded_up_in_the_image(stored):
    read = read_frequent(stored("topk", 10, [key("a", 0.25), key("b", 2.5), key("b", -1)]))
    assert (read.get_upper_bound("a"), read.get_upper_bound("b"), read.total_weight) == (1, 3, 3)
