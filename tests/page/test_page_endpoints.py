import json
import urllib.parse
import urllib.request

from running import fetch

from page.visit import HOUR, make_file, serve

TOKEN = "sixteen-or-more-bytes"


def port_of(url):
    return urllib.parse.urlsplit(url).port


def test_the_files_of_the_page_are_open_and_the_data_is_not(sketchdb, root):
    make_file(sketchdb, [{"ts": 0}])
    (sketchdb.folder / "token").write_text(TOKEN)
    port = port_of(serve(sketchdb, "f.sk", "--read-token-file", "token"))
    for path in (root / "agent" / "page").iterdir():
        if path.suffix != ".ts":
            assert fetch(port, f"/page/{path.name}") == (200, path.read_text())
    assert fetch(port, "/page/../f.sk")[0] == fetch(port, "/page/")[0] == 404
    assert fetch(port, "/", "POST")[0] == 405
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}/") as reply:
        policy = reply.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy

    for path in ("/v1/file", "/v1/timeline"):
        assert fetch(port, path)[0] == 401
        assert fetch(port, path, headers={"Authorization": f"Bearer {TOKEN}"})[0] == 200


def test_a_file_describes_itself(sketchdb):
    make_file(
        sketchdb,
        [{"ts": 7}],
        timezone="Asia/Kolkata",
        dims=["order"],
        tiers=["1h:forever"],
        sketches=["wait_ms:stats"],
    )
    facts = json.loads(fetch(port_of(serve(sketchdb, "f.sk")), "/v1/file")[1])
    assert facts.pop("now").endswith("+05:30")
    assert facts == {
        "name": "f.sk",
        "timezone": "Asia/Kolkata",
        "events": 1,
        "seen": {"from": "2020-06-01T05:30:07+05:30", "to": "2020-06-01T05:30:07.000001+05:30"},
        "time": "ts",
        "dims": ["order"],
        "fields": [
            {"name": "order", "sql": '"order"', "type": "text", "unit": ""},
            {"name": "wait_ms", "sql": "wait_ms", "type": "number", "unit": "ms"},
        ],
        "sketches": [{"field": "wait_ms", "kind": "stats", "weight": None}],
        "tiers": [{"width": "1h", "keep": None, "complete_from": None, "rolled_to": None}],
        "gaps": [],
    }


def test_an_sql_error_has_its_place_in_bytes(sketchdb):
    make_file(sketchdb, [])
    sql = "SELECT /* é */ sum(size)".encode()
    status, body = fetch(port_of(serve(sketchdb, "f.sk")), "/v1/query", "POST", body=sql)
    error = json.loads(body)
    assert status == 400
    assert sql[error["place"]["from"] : error["place"]["to"]] == b"sum(size)"
    assert error["error"].startswith(error["reason"] + "\n  SELECT")


def test_a_chart_is_the_same_from_a_file_and_from_a_server(sketchdb):
    make_file(sketchdb, [{"ts": 0}, {"ts": 0}, {"ts": HOUR}])
    url = serve(sketchdb, "f.sk")
    sql = "SELECT hour, count(*) GROUP BY hour"
    local, remote = (sketchdb.run("query", at, sql, "-o", "chart").stdout for at in ("f.sk", url))
    assert local == remote
    assert [line.count("█") for line in local.splitlines()] == [0, 32, 16, 0]
    refused = sketchdb.run("query", url, "SELECT count(*)", "-o", "chart", status=2)
    assert "a chart needs a group" in refused.stderr
