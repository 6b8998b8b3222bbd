"""Every kind of sketch by itself, beside datasketches-java under JMH where that has the kind."""

import json
import shutil

from measure import ROOT, SKETCHDB, WORK, Command, run

JARS = ROOT / "build/jmh"
PARTS = 8  # In one run of merging, here and in Java.

Key = tuple[str, int]


def java_figures() -> dict[Key, dict[str, float]]:
    """Nanoseconds for an update and for a merge, in the best iteration, and bytes."""
    classes = WORK / "jmh"
    shutil.rmtree(classes, ignore_errors=True)
    classes.mkdir(parents=True)
    path: Command = ["-cp", f"{classes}:{JARS}/*"]
    processor = "org.openjdk.jmh.generators.BenchmarkProcessor"
    run(["javac", *path, "-processor", processor, "-d", classes, ROOT / "bench/jmh/Kinds.java"])
    results = classes / "results.json"
    run(["java", *path, "org.openjdk.jmh.Main", "-foe", "true", "-rf", "json", "-rff", results], 2)

    figures: dict[Key, dict[str, float]] = {}
    for result in json.loads(results.read_text()):
        kind, count = result["params"]["kind"], int(result["params"]["count"])
        step = result["benchmark"].rsplit(".", 1)[1]
        best = min(result["primaryMetric"]["rawData"][0])
        figures.setdefault((kind, count), {})[step] = best / (count if step == "update" else PARTS)
    sizes = run(["java", *path, "bench.Kinds", *(str(part) for key in figures for part in key)], 2)
    for figure, size in zip(figures.values(), sizes.output.split(), strict=True):
        figure["bytes"] = int(size)
    return figures


def beside(ours: float, theirs: float | None, unit: float) -> str:
    digits = 1 if unit == 1 else 2
    peer = f"{theirs / unit:.{digits}f} | {theirs / ours:.1f}x" if theirs else " | "
    return f"{ours / unit:.{digits}f} | {peer}"


def kinds() -> None:
    """Prints a Markdown table. The aim is 2x, and no ratio may be under 1x."""
    java = java_figures()
    # With the allocator that the program has.
    ours = run(["env", "LD_PRELOAD=libmimalloc.so", SKETCHDB.with_name("time_kinds")])
    print("| Kind | Items | Update, ns | Java | Ratio | Merge, µs | Java | Ratio |", end="")
    print(" Bytes | Packed | Java |\n|---|" + "--:|" * 10)
    for line in ours.output.splitlines():
        kind, count, update, merge, size, packed = line.split()
        peer = java.get((kind, int(count)), {})
        cells = [
            f"`{kind}`",
            f"{int(count):,}",
            beside(float(update), peer.get("update"), 1),
            beside(float(merge), peer.get("merge"), 1000),
            f"{int(size):,}",
            f"{int(packed):,}",
            f"{peer['bytes']:,}" if peer else "",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
