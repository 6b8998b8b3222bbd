import re

ORDER = ["sketches", "model", "store", "query", "sources", "sinks", "agent", "audit", "cli"]


def test_a_folder_includes_only_from_those_above_it(root):
    includes = [
        (path.relative_to(root), included)
        for folder in ORDER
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
