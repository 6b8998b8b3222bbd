"""The postgres hash profile against a real PostgreSQL with its hll extension."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from cli.log_lines import wait_until
from exchanging import SIZES, Column, holds, keys

KIND = "distinct:hash=postgres"
EMPTY, EXPLICIT, SPARSE, FULL = range(1, 5)


@pytest.fixture(scope="module")
def sql():
    """Runs one statement on a server that listens only in its own folder."""
    controls = sorted(Path("/usr/share/postgresql").glob("*/extension/hll.control"))
    assert controls, "PostgreSQL's hll is not installed; scripts/test installs it"
    programs = Path("/usr/lib/postgresql") / controls[-1].parts[-3] / "bin"
    with tempfile.TemporaryDirectory() as folder:
        # The server will not run as root.
        owner = {"cwd": folder, "user": "postgres" if os.geteuid() == 0 else None}
        if owner["user"]:
            shutil.chown(folder, owner["user"])
        setup = ["-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run([programs / "initdb", *setup], check=True, capture_output=True, **owner)
        command = [programs / "postgres", "-D", "data", "-k", folder, "-h", "", "-p", "5432", "-F"]
        server = subprocess.Popen(command, stderr=subprocess.DEVNULL, **owner)
        client = ["-h", folder, "-p", "5432", "-U", "test", "-d", "postgres"]

        def run(statement):
            done = subprocess.run(
                [programs / "psql", *client, "-XAtq", "-v", "ON_ERROR_STOP=1"],
                input=statement.encode(),
                capture_output=True,
                env={"PGCLIENTENCODING": "UTF8"},
            )
            assert done.returncode == 0, done.stderr
            return done.stdout.decode().strip()

        try:
            wait_until(lambda: subprocess.call([programs / "pg_isready", "-q", *client]) == 0)
            run("CREATE EXTENSION hll")
            yield run
        finally:
            server.terminate()
            server.wait()


def built(sql, items, settings="", kind="text"):
    """The extension's own sketch, as psql prints it."""
    values = ",".join(map(str, items))
    function = "any" if kind == "float8" else kind
    return sql(f"""SELECT coalesce(hll_add_agg(hll_hash_{function}(v){settings}), hll_empty())
                   FROM unnest('{{{values}}}'::{kind}[]) v""")


def type_of(value):
    return int(value[3])


def count_of(sql, *values):
    union = " || ".join(f"'{value}'::hll" for value in values)
    return float(sql(f"SELECT hll_cardinality({union})"))


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("log2m", [11, 17])
def test_our_bytes_equal_those_of_the_extension(sketchdb, sql, count, log2m):
    ours = Column(sketchdb, f"distinct:{log2m}:hash=postgres", keys(0, count))
    # With no explicit stage it has registers too. The third byte holds that setting.
    theirs = built(sql, keys(0, count), f", {log2m}, 5, 0, 1")
    value = ours.export_text("hex")
    assert type_of(value) == (EMPTY if count == 0 else FULL if count > 2**log2m else SPARSE)
    assert value[8:] == theirs[8:]
    assert count == 0 or value[:6] == theirs[:6]
    assert bytes.fromhex(value[2:]) == ours.export("postgres")


@pytest.mark.parametrize(
    ("count", "form"), list(zip(SIZES, [EMPTY, EXPLICIT, EXPLICIT, SPARSE, FULL], strict=True))
)
def test_a_union_on_either_side_counts_the_overlap_once(sketchdb, sql, count, form):
    union = count // 2 + count
    ours = Column(sketchdb, KIND, keys(0, count))
    theirs = built(sql, keys(count // 2, union))
    assert type_of(theirs) == form
    whole = Column(sketchdb, KIND, keys(0, union))

    merged = count_of(sql, ours.export_text("hex"), theirs)
    assert merged == count_of(sql, built(sql, keys(0, union), ", 11, 5, 0, 1"))
    assert merged == pytest.approx(union, rel=0.05)

    ours.take(theirs.encode() + b"\n")
    assert ours.export("postgres") == whole.export("postgres")
    assert count == 0 or holds(ours.ask("uniq(v)"), union)


@pytest.mark.parametrize("settings", ["14, 5, 0, 1", "13, 6, 0, 0", "11, 4, 0, 1", "4, 5, 8192, 1"])
def test_other_settings_give_the_same_registers(sketchdb, sql, settings):
    column = Column(sketchdb, KIND)
    column.take(built(sql, keys(0, 900), ", " + settings).encode())
    assert column.export("postgres") == Column(sketchdb, KIND, keys(0, 900)).export("postgres")


@pytest.mark.parametrize(
    ("ours", "theirs", "values"),
    [("int", "bigint", [0, -1, 7, 2**62]), ("number", "float8", [0, -1.5, 7, 1e300])],
)
def test_numbers_hash_as_eight_bytes(sketchdb, sql, ours, theirs, values):
    column = Column(sketchdb, KIND, values, "--type", f"v:{ours}")
    column.take(built(sql, values, kind=theirs).encode())
    assert column.ask("uniq(v)")["value"] == 4


def test_values_that_cannot_be_merged_are_refused(sketchdb, sql):
    column = Column(sketchdb, KIND)
    full = built(sql, keys(0, 5_000))
    for value, says in [
        (built(sql, keys(0, 5_000), ", 10, 5"), "declare the column with the size 10"),
        (built(sql, keys(0, 5_000), ", 11, 2"), "regwidth of 5"),
        (full[:-2], "the bytes end too early"),
        (full[:-1], "hex digits are cut short"),
        (built(sql, keys(0, 3))[:-2], "the bytes end too early"),
        (built(sql, keys(0, 300))[:-2], "bytes follow the end"),
    ]:
        assert says in column.take(value.encode(), status=1).stderr
