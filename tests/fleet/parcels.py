"""Batches made by hand from docs/protocol.md."""

import ctypes
import json
import struct
import subprocess

from cli.log_lines import NOON, zstd_compressed

XXH3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
XXH3.restype = ctypes.c_uint64
XXH3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def read_varint(stream):
    (byte,) = stream.read(1)
    return byte if byte < 128 else byte - 128 + (read_varint(stream) << 7)


def sized(data):
    return varint(len(data)) + data


def listed(items):
    return varint(len(items)) + b"".join(items)


def span(first, end):
    return struct.pack("<qq", (NOON + first) * 10**6, (NOON + end) * 10**6)


def stream_range(name=b"hand", start=0, end=1):
    return sized(name) + varint(start) + varint(end) + sized(b"") * 2 + varint(0) + sized(b"")


def cell(times=None, values=b"", events=3, without=0, image=b""):
    """Of a schema with one sketch."""
    return (times or span(0, 1)) + sized(values) + varint(events) + varint(without) + sized(image)


def content(header, sender=b"hand", ranges=None, gaps=(), cells=None):
    ranges = [stream_range()] if ranges is None else ranges
    lists = listed(ranges) + listed(gaps) + listed([])
    return sized(sender) + sized(header) + lists + (cell() if cells is None else cells)


def framed(data, version=1, size=None):
    rest = struct.pack("<Q", len(data) if size is None else size) + zstd_compressed(data)
    return b"SKBT" + struct.pack("<IQ", version, XXH3(rest, len(rest), version)) + rest


def unzstd(data):
    return subprocess.run(["zstd", "-dc"], input=data, capture_output=True, check=False).stdout


def unframed(parcel):
    return unzstd(parcel[24:])


def moves_a_file(parcel):
    return b"/file:" in unframed(parcel)


def header_of(node):
    return json.loads(node.get("/v1/schema")[1])["header"].encode()


def post(node, parcel, **headers):
    status, text = node.get("/v1/batches", method="POST", body=parcel, headers=headers)
    return status, json.loads(text)
