"""The redis hash profile against a real redis-server."""

import subprocess

import pytest
from exchanging import SIZES, Column, holds, keys
from ports import free_port
from servers import serving, tool

KIND = "distinct:hash=redis"
DENSE, SPARSE = 0, 1


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    port = free_port()
    options = ["--bind", "127.0.0.1", "--port", port, "--save", ""]
    with serving(port, "redis-server", *options, folder=tmp_path_factory.mktemp("redis")):
        yield port


@pytest.fixture
def redis(server):
    def call(*words, last=None):
        """What redis-cli prints. `last` is sent as one more word."""
        command = [tool("redis-cli"), "-e", "-p", str(server), *([] if last is None else ["-x"])]
        done = subprocess.run([*command, *map(str, words)], input=last, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    call("FLUSHALL")
    return call


def add(redis, name, items):
    for start in range(0, len(items) + 1, 10_000):
        redis("PFADD", name, *items[start : start + 10_000])


def registers(redis, name):
    redis("COPY", name, "copy", "REPLACE")  # Reading them makes the key dense.
    return redis("PFDEBUG", "GETREG", "copy").split()


@pytest.mark.parametrize("count", [*SIZES, 1_500, 2_000])
def test_our_registers_equal_those_of_redis(sketchdb, redis, count):
    ours = Column(sketchdb, KIND, keys(0, count))
    image = ours.export("redis")
    redis("SET", "ours", last=image)
    add(redis, "theirs", keys(0, count))
    assert image[4] == redis("GET", "theirs")[4] == (SPARSE if count < 2_000 else DENSE)
    assert len(registers(redis, "ours")) == 16_384
    assert registers(redis, "ours") == registers(redis, "theirs")
    assert redis("PFCOUNT", "ours") == redis("PFCOUNT", "theirs")
    if count >= 2_000:
        assert ours.ask("uniq(v)")["value"] == int(redis("PFCOUNT", "theirs"))


@pytest.mark.parametrize("count", SIZES)
def test_a_union_on_either_side_counts_the_overlap_once(sketchdb, redis, count):
    union = count // 2 + count
    ours = Column(sketchdb, KIND, keys(0, count))
    add(redis, "theirs", keys(count // 2, union))
    add(redis, "whole", keys(0, union))

    redis("SET", "ours", last=ours.export("redis"))
    redis("PFMERGE", "merged", "ours", "theirs")
    assert registers(redis, "merged") == registers(redis, "whole")
    assert int(redis("PFCOUNT", "merged")) == pytest.approx(union, rel=0.02)

    ours.take(redis("GET", "theirs"))
    redis("SET", "back", last=ours.export("redis"))
    assert registers(redis, "back") == registers(redis, "whole")
    if count > 0:
        assert ours.ask("uniq(v)")["value"] == int(redis("PFCOUNT", "whole"))
        assert holds(ours.ask("uniq(v)"), union)


@pytest.mark.parametrize(
    ("kind", "logged", "sent"),
    [
        ("int", ["007", -5, 2**62], ["7", "-5", str(2**62)]),
        ("ip", ["[2001:DB8::1]:443", "192.0.2.7"], ["2001:db8::1", "192.0.2.7"]),
        ("text", [200, "x" * 5000], ["200", "x" * 5000]),
    ],
)
def test_values_hash_as_the_text_that_redis_is_sent(sketchdb, redis, kind, logged, sent):
    redis("SET", "ours", last=Column(sketchdb, KIND, logged, "--type", f"v:{kind}").export("redis"))
    add(redis, "theirs", sent)
    assert registers(redis, "ours") == registers(redis, "theirs")


def test_every_opcode_and_a_register_too_large_for_them(sketchdb, redis):
    header = b"HYLL\1\0\0\0" + bytes(7) + b"\x80"
    # ZERO 64, VAL 32 four times, VAL 32 once, XZERO 65, VAL 1, XZERO to the end.
    runs = bytes([0x3F, 0xFF, 0xFC, 0x40, 0x40, 0x80]) + (0x4000 + 16_384 - 136).to_bytes(2, "big")
    dense = b"HYLL\0\0\0\0" + bytes(7) + b"\x80" + bytes([33]) + bytes(12_287)
    for image, count in [(header + runs, 6), (dense, 1)]:
        column = Column(sketchdb, KIND)
        column.take(image)
        assert column.export("redis") == image
        redis("SET", "key", last=image)
        assert int(redis("PFCOUNT", "key")) == column.ask("uniq(v)")["value"] == count


def test_damaged_strings_are_refused(sketchdb, redis):
    add(redis, "few", keys(0, 5))
    add(redis, "many", keys(0, 5_000))
    few, many = (redis("GET", name)[:-1] for name in ("few", "many"))
    column = Column(sketchdb, KIND)
    for image, says in [
        (few[:-2], "the bytes end too early"),
        (many[:-1], "the bytes end too early"),
        (few[:10], "the bytes end too early"),
        (few + b"\0\0", "bytes follow the end"),
        (few[:16] + b"\x80\x7f\xff", "more than 16,384 registers"),
        (few[:4] + b"\2" + few[5:], "neither dense nor sparse"),
        (many[:16] + b"\x3f" + many[17:], "over 51"),
        (redis("GET", "absent"), "it is empty"),
    ]:
        assert says in column.take(image, status=1).stderr
