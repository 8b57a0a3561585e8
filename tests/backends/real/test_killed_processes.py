"""The server dies, or the run does."""

import gc
import os
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from kvtest.backends.real.polling import poll

pytestmark = pytest.mark.real_server

HANGS = """
import os, signal, socket, threading

signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background inherits it as ignored

def test_hangs(cluster):
    cluster.start("kubernetes")
    with socket.create_connection(("127.0.0.1", {port})) as line:
        line.sendall(str(os.getpid()).encode())
    threading.Event().wait()
"""


# Python 3.11.7's ssl module leaves a socket to the garbage collector if its peer resets it just before the handshake.
@pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning")
def test_a_migration_survives_the_api_server_being_killed(real, make):
    real.start("kubevirt")
    vmi = real.wait_for(real.create(make.vmi()), phase="Running")
    real.settle()
    restart = real.backend.server.plane.restart_apiserver
    real.faults.before("write", "VirtualMachineInstance", restart, by="virt-handler")

    real.wait_for(real.create(make.migration(vmi)), phase="Succeeded", timeout=300)

    gc.collect()
    assert real.get(vmi).status.node_name not in ("", vmi.status.node_name)


def processes_using(folder):
    listing = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True, check=True).stdout
    return sorted(Path(line.split()[0]).name for line in listing.splitlines() if f"{folder}/kvtest-" in line)


@pytest.mark.parametrize("ending", ["ctrl-c", "killed worker"])
def test_no_process_or_folder_outlives_the_run(pytester, real_binaries, tmp_path, ending):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        pytester.makepyfile(HANGS.format(port=listener.getsockname()[1]))
        chosen = ["--kvtest-backend=apiserver", f"--kvtest-k8s={real_binaries.k8s}"]
        workers = ["-n1", "--max-worker-restart=0"] if ending == "killed worker" else []
        with subprocess.Popen(
            [sys.executable, "-m", "pytest", *chosen, *workers],
            env=os.environ | {"TMPDIR": str(temporary), "KUBEBUILDER_ASSETS": str(real_binaries.folder)},
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        ) as run:
            try:
                assert select.select([listener], [], [], 180)[0], "the test never began"
                with listener.accept()[0] as line:
                    worker = int(line.recv(32))
                assert {"etcd", "kube-apiserver"} <= set(processes_using(temporary))
                if ending == "ctrl-c":
                    os.killpg(run.pid, signal.SIGINT)
                else:
                    os.kill(worker, signal.SIGKILL)
                assert run.wait(60) != 0
            finally:
                run.kill()

    poll(lambda: not processes_using(temporary) and not list(temporary.glob("kvtest-*")), "the cleanup")
