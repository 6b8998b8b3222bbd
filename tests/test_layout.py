import re

ORDER = [
    *("include", "sketches", "model", "store", "query", "sources", "sinks", "agent", "audit"),
    *("library", "cli"),
]


def test_a_folder_includes_only_from_those_above_it(root):
    includes = [
        (path.relative_to(root), included)
        for folder in ORDER[1:]
        for path in (root / folder).rglob("*")
        if path.suffix in {".h", ".cpp"}
        for included in re.findall(r'#include "([^"/]*)', path.read_text())
    ]
    assert len(includes) > 100
    wrong = [
        f"{path} includes from {included}"
        for path, included in includes
        if included not in ORDER[: ORDER.index(path.parts[0]) + 1]
    ]
    assert wrong == []


def test_the_public_headers_include_only_each_other_and_the_standard_library(root):
    headers = sorted((root / "include/sketchdb").iterdir())
    text = "".join(header.read_text() for header in headers)
    assert set(re.findall(r'#include "(.*)"', text)) <= {header.name for header in headers}
    assert re.findall(r"#include <(.*[./].*)>", text) == []
