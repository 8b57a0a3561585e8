"""Fixtures that run other programs: kvtest's own command, and whichever of Kubernetes' tools are installed."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from kvtest import UsageError
from kvtest.plugin import options


@pytest.fixture(scope="session")
def program(pytestconfig):
    """Finds one beside the real kube-apiserver or on the PATH, or else skips."""
    from kvtest.backends.apiserver import binaries

    folders = [os.environ.get("PATH", "")]
    with suppress(UsageError):
        found = binaries.find(options.versions(pytestconfig)[-1], options.paths(pytestconfig, "assets"))
        folders.insert(0, str(found.folder))

    def find(name):
        return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"needs {name} on the PATH")

    return find


@pytest.fixture
def spawn():
    """Starts a process that ends with the test."""
    with ExitStack() as cleanup:

        def start(*command, **settings):
            settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
            process = cleanup.enter_context(subprocess.Popen(command, **settings))
            cleanup.callback(process.wait)
            cleanup.callback(process.terminate)
            return process

        yield start


@pytest.fixture
def serve(spawn, tmp_path):
    """Starts `kvtest serve`, and returns once it is ready. The process has its file as `kubeconfig`."""

    def start(*arguments, kubeconfig=tmp_path / "served.kubeconfig"):
        process = spawn(sys.executable, "-m", "kvtest", "serve", "--kubeconfig", kubeconfig, *arguments)
        assert "is served at" in process.stdout.readline(), process.stderr.read()
        process.kubeconfig = kubeconfig
        return process

    return start


@pytest.fixture
def tool(program, tmp_path):
    """`tool("kubectl", kubeconfig)` runs that program, with its caches in a scratch folder, and returns its output."""

    def bind(name, kubeconfig):
        path = program(name)
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "KUBECONFIG": str(kubeconfig)}

        def run(words, stdin=None, status=0):
            command = [path, *words.split()]
            done = subprocess.run(command, input=stdin, env=environment, capture_output=True, text=True, timeout=120)
            assert status in (None, done.returncode), done.stderr
            return done.stdout + done.stderr

        run.path, run.environment = path, environment
        return run

    return bind
