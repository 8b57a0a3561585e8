"""What would otherwise fail minutes into a run, in words that hide the cause."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from kvtest.api.errors import UsageError

INOTIFY = Path("/proc/sys/fs/inotify")
_INOTIFY_FLOORS = {"max_user_instances": 512, "max_user_watches": 65536}
_INOTIFY_ADVICE = "sudo sysctl fs.inotify.max_user_instances=512 fs.inotify.max_user_watches=1048576"
_DOCKER_SECONDS = 10


def check(kind: str) -> Path:
    """Returns where `kind` is, or raises one error that lists all that is missing."""
    found = shutil.which(kind)
    problems = [*_docker_problems(), *_inotify_problems()]
    if not found:
        problems.append(f"There is no program {kind}. Install kind v0.32 or newer on your PATH, or give --kind-bin.")
    if not find_spec("pytest_kind"):
        problems.append("pytest-kind is not installed. Run: pip install 'kvtest[kind]'")
    if problems or not found:
        instead = "--kvtest-backend=apiserver needs none of this."
        raise UsageError("\n  ".join(["the kind back end cannot start.", *problems, instead]))
    return Path(found).absolute()


def _docker_problems() -> Iterator[str]:
    try:
        result = subprocess.run(["docker", "info"], capture_output=True, text=True, timeout=_DOCKER_SECONDS)
    except OSError:
        yield "Docker is not installed. kind runs its nodes in it."
    except subprocess.TimeoutExpired:
        yield f"Docker did not answer within {_DOCKER_SECONDS} seconds. Restart it."
    else:
        if result.returncode:
            why = result.stderr.strip().partition("\n")[0]
            yield f"Docker is not usable. Start it, and check that `docker info` works for you. It said: {why}"
        elif re.search(r"^ *Architecture: (aarch64|arm64)$", result.stdout, re.MULTILINE):
            yield (
                "Docker's engine runs on arm64. There KubeVirt gives no node a host-model-cpu label, which kvtest "
                "waits for before it migrates guests. Use an x86-64 machine."
            )


def _inotify_problems() -> Iterator[str]:
    """Off Linux the limits are those of Docker's own machine, which cannot be seen from here."""
    limits = {name: int((INOTIFY / name).read_text()) for name in _INOTIFY_FLOORS if (INOTIFY / name).exists()}
    if low := [f"{name} is {limits[name]}" for name in limits if limits[name] < _INOTIFY_FLOORS[name]]:
        yield f"virt-handler would run out of inotify: {', '.join(low)}. Run: {_INOTIFY_ADVICE}"
