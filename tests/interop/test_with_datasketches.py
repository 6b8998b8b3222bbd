"""Export to, and import from, Apache DataSketches' Python and Java libraries."""

import base64
import collections
import random

import datasketches as ds
import pytest
from datasketches_peers import JavaPeer, PythonPeer, filled
from exchanging import SIZES, Column, holds, keys

SYSTEM = "datasketches"


@pytest.fixture(scope="module")
def java():
    peer = JavaPeer()
    yield peer
    peer.close()


@pytest.fixture(params=["python", pytest.param("java", marks=pytest.mark.release_only)])
def peer(request):
    return PythonPeer() if request.param == "python" else request.getfixturevalue("java")


def numbers(start, stop):
    return random.Random(stop).sample(range(start, stop), stop - start)


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize(("kind", "size"), [("distinct", 12), ("set", 4096)])
def test_a_union_on_either_side_counts_the_overlap_once(sketchdb, peer, kind, size, count):
    union = count // 2 + count
    ours = Column(sketchdb, f"{kind}:{size}", keys(0, count))
    theirs = peer.build(kind, size, "usual", keys(count // 2, union))

    lower, upper = peer.ask(kind, ours.export(SYSTEM), theirs)
    assert lower <= union + 0.01 and union <= upper <= 1.1 * union + 1

    ours.take(theirs)
    whole = Column(sketchdb, f"{kind}:{size}", keys(0, union))
    assert ours.ask("uniq(v)")["value"] == whole.ask("uniq(v)")["value"]
    assert count == 0 or holds(ours.ask("uniq(v)"), union)


@pytest.mark.parametrize("count", [5, 300, 30_000])
@pytest.mark.parametrize(
    ("kind", "forms", "sizes"),
    [
        ("distinct", ["HLL_4-updatable", "HLL_6", "HLL_8", "HLL_8-updatable"], [12, 15]),
        ("set", ["unordered", "compressed"], [512, 8192]),
    ],
)
def test_each_form_and_each_larger_size_gives_our_own_sketch(
    sketchdb, peer, kind, forms, sizes, count
):
    spec = f"{kind}:{sizes[0]}"
    ours = Column(sketchdb, spec, keys(0, count))
    for form in forms:
        for size in sizes:
            column = Column(sketchdb, spec)
            column.take_base64(peer.build(kind, size, form, keys(0, count)))
            image, own = column.export(SYSTEM), ours.export(SYSTEM)
            # A short list of coupons is in order of arrival.
            assert image == own or (count < 384 and sorted(image) == sorted(own)), (form, size)


def test_registers_past_four_bits_are_imported(sketchdb, peer):
    items = keys(0, 60_000)
    ours = Column(sketchdb, "distinct:15", items).export(SYSTEM)
    assert ours[36] > 0, "no register is an exception"
    for form in ["HLL_4", "HLL_4-updatable"]:
        column = Column(sketchdb, "distinct:15")
        column.take(peer.build("distinct", 15, form, items))
        assert column.export(SYSTEM) == ours


@pytest.mark.parametrize(
    ("kind", "values"), [("int", [0, -1, 7, 2**62]), ("number", [0.0, -1.5, 7.0, 1e300])]
)
def test_numbers_hash_as_longs_and_doubles(sketchdb, peer, kind, values):
    ours = Column(sketchdb, "distinct", values, "--type", f"v:{kind}")
    ours.take(peer.build("distinct", 14, kind, values))
    assert ours.ask("uniq(v)")["value"] == 4


def test_an_imported_set_can_be_intersected_with_events(sketchdb, peer):
    ours = Column(sketchdb, "set", keys(0, 1000))
    image = peer.build("set", 4096, "usual", keys(900, 2000))
    sketchdb.run("import", ours.file, "--sketch", "v:set", "--at", "2026-05-31", stdin=image)
    both = ours.ask("approx_count_intersect(v, ts < '2026-06-01', ts >= '2026-06-01')")
    assert (both["lower"], both["upper"]) == (100, 100)


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("kind", ["quantile", "tdigest"])
def test_percentiles_merge_on_either_side(sketchdb, peer, kind, count):
    ours = Column(sketchdb, kind, numbers(0, count))
    theirs = peer.build(kind, 200, "doubles", numbers(count, 3 * count))
    truth = (3 * count + 1) // 2 - 1
    close = pytest.approx(truth, abs=0.5 + 0.06 * count)

    total, median = peer.ask(kind, ours.export(SYSTEM), theirs)
    assert total == 3 * count
    ours.take(theirs)
    if count == 0:
        return
    answer = ours.ask("median(v)")
    assert answer["value"] == close
    # Their t-digest's own medians stray by up to the middle centroid, some 3% of all values.
    assert median == (close if kind == "quantile" else pytest.approx(truth, abs=0.5 + 0.09 * count))
    assert answer["bound"] == ("95%" if kind == "quantile" else "none")
    if kind == "quantile":
        assert answer["upper"] - answer["lower"] <= 0.12 * count
        assert count > 100 or holds(answer, truth)
    assert ours.ask("percentile(v, 1)")["value"] == 3 * count - 1


def test_an_imported_kll_brings_its_own_error(sketchdb, peer):
    column = Column(sketchdb, "quantile:2000")
    column.take(peer.build("quantile", 50, "floats", numbers(0, 20_000)))
    answer = column.ask("median(v)")
    # DataSketches states 5.1% of the ranks for k = 50.
    assert 0.08 < (answer["upper"] - answer["lower"]) / 20_000 < 0.14


@pytest.mark.parametrize("count", [1, 5, 30_000])
@pytest.mark.parametrize("kind", ["quantile", "tdigest"])
def test_images_of_floats_are_told_from_those_of_doubles(sketchdb, kind, count):
    column = Column(sketchdb, kind)
    column.take(PythonPeer().build(kind, 100, "floats", numbers(1, count + 1)))
    assert column.ask("median(v)")["value"] == pytest.approx((count + 1) // 2, rel=0.15)


@pytest.mark.parametrize("count", SIZES)
def test_top_keys_merge_on_either_side(sketchdb, peer, count):
    dice = random.Random(count)
    items = [f"é{dice.randrange(1 << dice.randrange(14))}" for _ in range(2 * count)]
    truth = collections.Counter(items)
    ours = Column(sketchdb, "topk", items[:count])
    theirs = peer.build("topk", 256, "usual", items[count:])

    image = ours.export(SYSTEM)
    for key in ["é0", "é5", "é999"]:
        lower, upper = peer.ask("topk", image, theirs, key)
        assert lower <= truth[key] <= upper <= lower + count / 20
    ours.take(theirs)
    listed = ours.ask("top(v, 20)")["value"] or []
    assert all(holds(entry, truth[entry["key"]]) for entry in listed)
    assert [entry["key"] for entry in listed[:1]] in ([], ["é0"]) or count < 300
    assert len(listed) == min(20, len(truth))


@pytest.mark.release_only
@pytest.mark.parametrize("count", SIZES)
def test_bloom_filters_are_javas_bit_for_bit(sketchdb, java, count):
    def theirs(start, stop):
        return java.build("bloom", 100_000, 9001, keys(start, stop))

    def bits(image):
        """Java leaves out the count of set bits when it has not needed it."""
        return image[:24] + image[32:]

    ours = Column(sketchdb, "bloom", keys(0, count))
    assert bits(ours.export(SYSTEM)) == bits(theirs(0, count))
    assert java.ask("bloom", ours.export(SYSTEM), theirs(0, 0), keys(0, 1)[0])[1] == min(count, 1)
    ours.take(theirs(count // 2, 2 * count))
    assert bits(ours.export(SYSTEM)) == bits(theirs(0, 2 * count))


@pytest.mark.release_only
def test_a_bloom_filter_of_another_seed_or_size_is_refused(sketchdb, java):
    column = Column(sketchdb, "bloom:1000")
    for size, seed in [(1000, 1), (2000, 9001)]:
        refusal = column.take(java.build("bloom", size, seed, ["a"]), status=1).stderr
        assert "createByAccuracy(KEYS, 0.01, 9001)" in refusal


@pytest.mark.release_only
def test_keys_hashed_as_utf_16_count_twice_as_the_manual_warns(sketchdb, java):
    ours = Column(sketchdb, "distinct", keys(0, 10))
    ours.take(java.build("distinct", 14, "UTF-16", keys(0, 10)))
    assert ours.ask("uniq(v)")["value"] == 20


def test_base64_is_what_druid_would_read(sketchdb):
    for count in range(1, 4):
        ours = Column(sketchdb, "set", keys(0, count))
        assert base64.b64decode(ours.export_text("base64")) == ours.export(SYSTEM)


@pytest.mark.parametrize(
    ("kind", "image", "says"),
    [
        ("distinct:14", filled(ds.hll_sketch(12), range(9999)).serialize_compact(), "the size 12"),
        ("set", filled(ds.update_theta_sketch(seed=1), "ab").compact().serialize(), "seed"),
        ("quantile", filled(ds.kll_ints_sketch(), range(1, 9)).serialize(), "neither doubles nor"),
        ("set", ds.hll_sketch(12).serialize_compact(), "HLL sketch, which goes into a distinct"),
        ("distinct", filled(ds.cpc_sketch(), "ab").serialize(), "CPC sketch, which no column"),
        ("quantile", filled(ds.quantiles_doubles_sketch(), [1.0]).serialize(), "classic"),
    ],
    ids=["size", "seed", "integers", "kind", "cpc", "classic"],
)
def test_what_cannot_be_merged_is_refused(sketchdb, kind, image, says):
    column = Column(sketchdb, kind)
    assert says in column.take(image, status=1).stderr
    assert "no events yet" in column.ask("count(*)")["reason"]
