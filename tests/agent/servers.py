"""Other programs that the agent works with, each in the test's folder and on loopback."""

import contextlib
import os
import shutil
import subprocess

from cli.log_lines import wait_until
from running import is_listening


def tool(name):
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    assert path, f"{name} is not installed; scripts/test installs it"
    return path


@contextlib.contextmanager
def serving(port, *command, folder):
    """Runs a server until the block ends."""
    output = folder / f"{command[0]}.output"
    with output.open("wb") as file:
        process = subprocess.Popen(
            [tool(command[0]), *map(str, command[1:])], stdout=file, stderr=file, cwd=folder
        )
    try:
        wait_until(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, output.read_text()
        yield process
    finally:
        process.terminate()
        process.wait()


def promtool(*arguments, text=""):
    done = subprocess.run(
        [tool("promtool"), *arguments], input=text.encode(), capture_output=True, check=False
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


def nginx(folder, port, directives):
    """Answers 200, or 503 under /fail."""
    scratch = "".join(
        f"{kind}_temp_path {folder}/scratch;"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    # Root's workers would otherwise become a user who cannot enter the folder.
    user = "user root;" if os.geteuid() == 0 else ""
    (folder / "nginx.conf").write_text(f"""
        {user} daemon off; worker_processes 2; pid {folder}/nginx.pid; error_log stderr;
        events {{}}
        http {{
            {scratch}
            {directives}
            server {{
                listen 127.0.0.1:{port};
                location / {{ return 200 "hello"; }}
                location /fail {{ return 503; }}
            }}
        }}""")
    return serving(port, "nginx", "-p", folder, "-c", folder / "nginx.conf", folder=folder)
