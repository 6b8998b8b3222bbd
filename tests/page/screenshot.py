"""Makes docs/page.png from made-up traffic. docs/page.md has the command."""

import json
import math
import random
import tempfile
import time
from pathlib import Path

from conftest import ROOT, Program
from playwright.sync_api import sync_playwright

from page.visit import HOUR, launch, open_page, serve

WIDTH = 1320
SERVICES = {
    "catalog": 9,
    "search": 6,
    "checkout": 3,
    "auth": 2,
    "media": 1.5,
    "reviews": 1,
    "mail": 0.5,
    "admin": 0.2,
}
REGIONS = {"us-east": 5, "eu-west": 4, "ap-south": 2}
SITES = ["search", "news", "social", "mail", "video", "forum", "blog", "maps"]
PATHS = ["/", "/search", "/cart", "/offers", "/checkout", "/account", "/orders", "/help"]
# The sketches are far smaller than by default, so that their intervals show in a small picture.
SCHEMA = """schema:
  dims: [service, region, status]
  fields: {status: {type: int}}
  sketches: [user:distinct:8, latency_ms:histogram:2, bytes:stats, path:topk:12, referrer:topk:12]
"""


def events(end):
    """A day of a shop, with a slow hour and an hour whose log was lost."""
    rng = random.Random(1)
    for second in range(-24 * HOUR, 0):
        hour = 24 + second / HOUR
        if 5 <= hour < 6:
            continue
        slow = math.exp(-(((hour - 16.5) / 0.6) ** 2))
        rate = 7 - 4 * math.cos((hour - 3) * math.pi / 12) + math.sin(hour * 1.3) + 3 * slow
        for _ in range(int(rate + rng.random())):
            known = rng.random() < 0.6
            failed = rng.random() < 0.003 + slow * 0.03
            yield {
                "ts": end + second,
                "service": rng.choices(list(SERVICES), SERVICES.values())[0],
                "region": rng.choices(list(REGIONS), REGIONS.values())[0],
                "status": 503 if failed else rng.choices([200, 404], [24, 1])[0],
                "bytes": int(rng.lognormvariate(9.5, 1.2)),
                "referrer": f"{rng.choices(SITES, [40, 17, 15, 9, 6, 5, 4, 3])[0]}.example"
                if rng.random() < 0.7
                else f"{rng.randrange(900)}.example",
                "user": int(rng.paretovariate(0.25)) if known else rng.randrange(400_000),
                "latency_ms": round(rng.lognormvariate(4 + rate / 40 + slow * 0.7, 0.55), 1),
                "path": rng.choices(PATHS, [30, 21, 14, 10, 8, 6, 5, 4])[0]
                if known
                else f"/item/{rng.randrange(9000)}",
            }


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        sketchdb = Program(Path(folder))
        (sketchdb.folder / "schema.yaml").write_text(SCHEMA)
        lines = "".join(json.dumps(event) + "\n" for event in events(int(time.time()) // 900 * 900))
        sketchdb.ingest("shop.sk", "--schema", "schema.yaml", stdin=lines.encode())
        try:
            url = serve(sketchdb, "shop.sk")
            page = launch(playwright).new_page(viewport={"width": WIDTH, "height": 800})
            open_page(page, url + "#last=all&step=15m")
            bottom = page.locator("footer").bounding_box()["y"]
            page.set_viewport_size({"width": WIDTH, "height": int(bottom)})
            page.screenshot(path=ROOT / "docs" / "page.png")
        finally:
            for process in sketchdb.started:
                process.terminate()
                process.wait()


if __name__ == "__main__":
    main()
