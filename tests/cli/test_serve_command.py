import os
import pty
import signal
import subprocess
import sys

import pytest

from kvtest import UsageError
from kvtest.cli import main
from kvtest.cli.setup_file import run_setup

SERVE = [sys.executable, "-m", "kvtest", "serve"]
_HEED = """
import os, signal, sys
for number in (signal.SIGHUP, signal.SIGINT):
    signal.signal(number, signal.SIG_DFL)
os.execv(sys.argv[1], sys.argv[1:])
"""
HEEDING = [sys.executable, "-c", _HEED]
"""Runs a command with the signals that nohup, or a job in the background, would hand down as ignored."""

SETUP = """
def setup(cluster):
    cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "prepared"}})
    cluster.faults.fail("delete", "ConfigMap", code=503)
    cluster.faults.fail("create", "Secret")
"""

CLIENT = """
import base64, os, ssl, sys, urllib.error, urllib.request, yaml

config = yaml.safe_load(open(os.environ["KUBECONFIG"]))
server, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
tls = ssl.create_default_context(cadata=base64.b64decode(server["certificate-authority-data"]).decode())
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
url = server["server"] + "/api/v1/namespaces/default/configmaps/prepared"
request = urllib.request.Request(url, None, {"Authorization": f"Bearer {token}"}, method="DELETE")
for _ in range(2):
    try:
        print(opener.open(request).status)
    except urllib.error.HTTPError as error:
        print(error.code)
print(sys.argv[1:], input(), os.environ.get("KUBERNETES_SERVICE_HOST"))
sys.exit(int(sys.argv[1]))
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where temporary files go."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "scratch"


@pytest.mark.parametrize("status", [0, 7])
def test_the_command_meets_what_was_set_up_and_gives_its_status(scratch, tmp_path, monkeypatch, status):
    (tmp_path / "prepare.py").write_text(SETUP)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    command = [sys.executable, "-c", CLIENT, str(status), "--", "--port"]

    options = ["--setup", "prepare.py", "--report", "out/page.html"]
    done = subprocess.run([*SERVE, *options, "--", *command], input="typed", capture_output=True, text=True, timeout=60)

    assert (done.returncode, done.stdout) == (status, f"503\n200\n['{status}', '--', '--port'] typed None\n")
    assert not list(scratch.iterdir())
    if status:
        assert done.stderr == "kvtest serve: what happened is in out/page.html\n"
        assert "is refused with 503" in (tmp_path / "out/page.html").read_text()
    else:
        assert done.stderr == "kvtest serve: A fault never fired, because no such call was made: create Secret\n"
        assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (signal.SIGTERM, 9),
        pytest.param(signal.SIGHUP, 128 + signal.SIGHUP, marks=pytest.mark.real_server),
        pytest.param(signal.SIGKILL, -signal.SIGKILL, marks=pytest.mark.real_server),
    ],
)
def test_a_signal_is_passed_on_and_nothing_is_left_running(scratch, sent, status):
    script = "trap 'exit 9' TERM; sleep 600 & echo ready; wait"
    with subprocess.Popen([*HEEDING, *SERVE, "--", "sh", "-c", script], stdout=subprocess.PIPE) as server:
        assert server.stdout.readline() == b"ready\n"
        server.send_signal(sent)

        try:
            server.communicate(timeout=60)  # `sleep` holds the pipe for as long as it lives
        finally:
            server.kill()

    assert server.returncode == status


@pytest.mark.real_server
def test_the_command_has_the_terminal(scratch):
    keyboard, terminal = pty.openpty()
    take_terminal = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    script = "trap 'exit 5' INT; read word; echo got $word; while :; do sleep 1; done"
    command = [sys.executable, "-c", take_terminal, *HEEDING, *SERVE, "--", "sh", "-c", script]
    with subprocess.Popen(command, stdin=terminal) as server, os.fdopen(keyboard, "r+b", buffering=0) as user:
        os.close(terminal)
        user.write(b"this\n")
        assert b"got this\r\n" in iter(user.readline, b"")
        user.write(b"\x03")

        assert server.wait(60) == 5


def test_a_missing_command_has_the_status_that_a_shell_gives_it(scratch):
    done = subprocess.run([*SERVE, "--", "./absent"], capture_output=True, text=True, timeout=60)

    assert (done.returncode, done.stderr) == (127, "kvtest serve: cannot run './absent': No such file or directory\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give a command"),
        (["--kubeconfig", "config", "--"], "give a command"),
        (["pytest"], "kvtest serve -- pytest"),
        (["--kubeconfig", "config", "--report", "page.html"], "--report is for a command"),
        (["--report", ".", "--", "true"], "is a folder"),
    ],
)
def test_a_wrong_command_line_is_told_what_to_write(capsys, scratch, words, message):
    with pytest.raises(SystemExit):
        main(["serve", *words])

    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "there is none at"),
        ("def set_up(cluster): pass", r"must define a function: def setup\(cluster\)"),
        ("def setup(): pass", "must take the cluster"),
        ("async def setup(cluster): pass", "must be a plain function"),
        ("def setup(cluster): yield", "must be a plain function"),
        ("def setup(cluster", "(?s)line 1.*SyntaxError"),
        ("\nimport absent", "prepare.py:2: ModuleNotFoundError"),
        ("raise SystemExit(0)", "prepare.py:1: SystemExit"),
        ("def setup(cluster):\n    cluster.kubernetes.crash()", "prepare.py:2: .*bundle is not running"),
    ],
)
def test_a_bad_setup_file_is_refused_with_the_cause(cluster, tmp_path, monkeypatch, text, message):
    monkeypatch.setattr(sys, "path", sys.path[:])
    if text:
        (tmp_path / "prepare.py").write_text(text)

    with pytest.raises(UsageError, match=message):
        run_setup(tmp_path / "prepare.py", cluster)
