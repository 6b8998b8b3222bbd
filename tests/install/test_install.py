"""What `cmake --install` and `cpack` make of the build, used from outside the checkout."""

import re
import shutil
import subprocess

import pytest
from servers import tool

pytestmark = pytest.mark.release_only


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_example_builds_against_an_installed_copy_that_was_moved(root, build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "prefix")
    source = shutil.copytree(root / "examples/embedded", tmp_path / "example")
    strict = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Wconversion -Werror"
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON", strict]
    run("cmake", "-S", source, "-B", tmp_path / "built", "-G", "Ninja", *options)
    run("cmake", "--build", tmp_path / "built")
    assert str(root) not in (tmp_path / "built/build.ninja").read_text()

    said = run(tmp_path / "built/requests", cwd=tmp_path)
    intervals = re.findall(r"(\w+): ([\d.]+) to ([\d.]+) users \(95%\)", said)
    assert [name for name, lower, upper in intervals if float(lower) <= 6000 <= float(upper)] == [
        "checkout",
        "search",
    ]
    assert re.search(r"/home +48,000 +exact", said)
    assert "60,000" in run(prefix / "bin/sketchdb", "query", tmp_path / "all.sk", "SELECT count(*)")


def test_the_debian_packages(build, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path / "packages")
    [library, program] = sorted((tmp_path / "packages").glob("*.deb"))
    assert "usr/include/sketchdb/writer.h" in run("dpkg-deb", "--contents", library)
    assert "librdkafka1" in run("dpkg-deb", "--field", program, "Depends")
    unpacked = tmp_path / "unpacked"
    run("dpkg-deb", "--raw-extract", program, unpacked)
    for path in (
        "man/man1/sketchdb.1",
        "bash-completion/completions/sketchdb",
        "zsh/vendor-completions/_sketchdb",
        "fish/vendor_completions.d/sketchdb.fish",
    ):
        assert "ingest" in (unpacked / "usr/share" / path).read_text()

    # systemd is not running here, so the unit is only read.
    unit = (unpacked / "usr/lib/systemd/system/sketchdb.service").read_text()
    command, verb, config = re.search(r"ExecStart=(.*)", unit)[1].split()
    assert (unpacked / "DEBIAN/conffiles").read_text().split() == [config]
    assert run(
        f"{unpacked}{command}", verb, f"{unpacked}{config}", "--check", cwd=tmp_path
    ).startswith("ok")
    (tmp_path / "sketchdb.service").write_text(unit.replace(command, f"{unpacked}{command}"))
    said = run(tool("systemd-analyze"), "verify", "--man=no", tmp_path / "sketchdb.service")
    assert "sketchdb.service" not in said


def test_the_chart_has_the_programs_version(sketchdb, root):
    version = sketchdb.run("--version").stdout.split()[1]
    assert f"appVersion: {version}\n" in (root / "helm/sketchdb/Chart.yaml").read_text()
