"""An import tells of its own cell and sketch, and takes nothing from the rest of the file."""

import json

import datasketches
import pytest

DAY = "ts >= '2026-06-01' AND ts < '2026-06-02'"


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events).encode()


def ask(sketchdb, aggregate, where="true"):
    return sketchdb.query("f.sk", f"SELECT {aggregate} WHERE {where}")["rows"][0][0]


def theta(count):
    sketch = datasketches.update_theta_sketch()
    for key in range(count):
        sketch.update(str(key))
    return sketch.compact().serialize()


def kll(kind, values):
    sketch = kind()
    for value in values:
        sketch.update(value)
    return sketch.serialize()


def take(sketchdb, image, column, at, *flags, status=0):
    command = ["import", "f.sk", "--sketch", column, "--at", at, *flags]
    return sketchdb.run(*command, stdin=image, status=status)


@pytest.fixture
def site(sketchdb):
    events = [{"ts": f"2026-06-01 10:{minute:02}", "s": "a", "u": minute} for minute in range(60)]
    schema = ["--dims", "s", "--sketch", "u:distinct,u:set", "--tiers", "1m:2d,1h:7d,1d:90d"]
    sketchdb.ingest("f.sk", *schema, stdin=lines(*events))
    return sketchdb


def test_times_and_tuples_around_an_import_stay_unknown(site):
    take(site, theta(100), "u:set", "2026-05-01", "--dim", "s=a")
    assert ask(site, "uniq(u)", "ts < '2026-05-02'")["value"] == 100
    for where in ["ts >= '2026-05-10' AND ts < '2026-05-11'", "s = 'b' AND ts < '2026-05-02'"]:
        assert "outside what the file has seen" in ask(site, "count(*)", where)["reason"]


def test_a_recent_import_does_not_age_the_events(site):
    take(site, theta(100), "u:set", "2026-10-30", "--dim", "s=a")
    site.run("compact", "f.sk")
    half = ask(site, "count(*)", "ts >= '2026-06-01 10:00' AND ts < '2026-06-01 10:30'")
    assert (half["value"], half["bound"]) == (30, "exact")
    site.run("check", "f.sk")


def test_a_fields_other_sketch_answers_where_its_first_is_lacking(sketchdb):
    sketchdb.run("create", "f.sk", "--sketch", "v:histogram,v:quantile")
    take(sketchdb, kll(datasketches.kll_doubles_sketch, range(1, 102)), "v:quantile", "2026-06-01")
    assert ask(sketchdb, "median(v)")["value"] == 51


def test_an_import_that_could_never_be_asked_about_is_refused(site):
    site.run("alter", "f.sk", "--add-sketch", "v:set")
    assert "stay NULL" in take(site, theta(9), "v:set", "2026-06-01", status=1).stderr
    assert ask(site, "count(*)", DAY)["upper"] == 60


def test_an_overlap_with_events_that_never_had_the_field_is_unknown(site):
    site.ingest("f.sk", stdin=lines({"ts": "2026-06-02 10:00", "s": "a"}))
    for function in ("intersect", "difference"):
        answer = ask(site, f"approx_count_{function}(u, ts < '2026-06-02', ts >= '2026-06-02')")
        assert "no event in range had a value for u" in answer["reason"]


@pytest.mark.parametrize("date", ["2026/06/01", " 2026-06-01 "])
def test_a_date_names_its_day_however_it_is_spelt(site, date):
    assert "day cell" in take(site, theta(9).hex().encode(), "u:set", date).stdout


@pytest.mark.parametrize("values", [[50_000_000], range(20_000_000, 120_000_000, 100_000)])
def test_a_kll_of_integers_is_not_read_as_floats(sketchdb, values):
    sketchdb.run("create", "f.sk", "--sketch", "v:quantile")
    image = kll(datasketches.kll_ints_sketch, values)
    assert "integers" in take(sketchdb, image, "v:quantile", "2026-06-01", status=1).stderr


@pytest.mark.parametrize(("spec", "says"), [("hash=redis", "another hash"), ("12", "distinct:14")])
def test_a_stated_hash_or_size_must_be_the_columns(site, spec, says):
    assert says in site.run("export", "f.sk", "--sketch", f"u:distinct:{spec}", status=2).stderr
