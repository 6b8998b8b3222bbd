"""Apache DataSketches in two languages, behind the same two calls."""

import base64
import subprocess
from pathlib import Path

import datasketches as ds

HERE = Path(__file__).resolve().parent


def filled(sketch, items):
    for item in items:
        sketch.update(item)
    return sketch


class PythonPeer:
    def build(self, kind, size, form, items):
        """The image of a new sketch of these items."""
        if kind == "distinct":
            bits = getattr(ds.tgt_hll_type, form[:5] if form.startswith("HLL") else "HLL_4")
            hll = filled(ds.hll_sketch(size, bits), items)
            updatable = form.endswith("updatable")
            return hll.serialize_updatable() if updatable else hll.serialize_compact()
        if kind == "set":
            theta = filled(ds.update_theta_sketch(size.bit_length() - 1), items)
            return theta.compact(form != "unordered").serialize(compress=form == "compressed")
        if kind == "topk":
            return filled(ds.frequent_strings_sketch(size.bit_length() - 1), items).serialize()
        make = {
            ("quantile", "doubles"): ds.kll_doubles_sketch,
            ("quantile", "floats"): ds.kll_floats_sketch,
            ("tdigest", "doubles"): ds.tdigest_double,
            ("tdigest", "floats"): ds.tdigest_float,
        }
        return filled(make[kind, form](size), map(float, items)).serialize()

    def ask(self, kind, first, second, about="-"):
        """Of the union: the bounds of its count or of a key's, or else its count and median."""
        if kind == "distinct":
            hll = filled(ds.hll_union(first[3]), map(ds.hll_sketch.deserialize, (first, second)))
            return hll.get_lower_bound(3), hll.get_upper_bound(3)
        if kind == "set":
            parts = map(ds.compact_theta_sketch.deserialize, (first, second))
            theta = filled(ds.theta_union(), parts).get_result()
            return theta.get_lower_bound(3), theta.get_upper_bound(3)
        read = {
            "topk": ds.frequent_strings_sketch,
            "quantile": ds.kll_doubles_sketch,
            "tdigest": ds.tdigest_double,
        }[kind].deserialize
        union = read(first)
        union.merge(read(second))
        if kind == "topk":
            return union.get_lower_bound(about), union.get_upper_bound(about)
        if union.is_empty():
            return 0, 0
        return union.n if kind == "quantile" else union.get_total_weight(), union.get_quantile(0.5)

    def close(self):
        pass


class JavaPeer:
    def __init__(self):
        jars = HERE.parent.parent / "build" / "datasketches"
        self.process = subprocess.Popen(
            ["java", "-cp", f"{jars}/*", HERE / "Peer.java"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def call(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        assert reply, "Java has ended; see its standard error"
        return reply

    def build(self, kind, size, form, items):
        return base64.b64decode(self.call("build", kind, size, form, *items))

    def ask(self, kind, first, second, about="-"):
        images = (base64.b64encode(image).decode() for image in (first, second))
        return tuple(map(float, self.call("ask", kind, *images, about).split()))

    def close(self):
        self.process.communicate()
