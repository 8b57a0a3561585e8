"""Whether `kvtest serve` levels off, under a steady churn of guests, Secrets and large writes."""

from __future__ import annotations

import base64
import random
from collections.abc import Iterator
from contextlib import closing

from benchmarks import peers
from benchmarks.figures import Figure, size, within
from benchmarks.timing import Effort, resident_bytes
from kvtest import Make
from kvtest.api.core import ConfigMap, Secret
from kvtest.api.kubevirt import Vmi
from kvtest.api.wire import Caller
from kvtest.backends.real.polling import poll
from kvtest.runtime.client import Client
from kvtest.runtime.http import HttpTransport

_CEILING = 300e6
_LARGE_WRITE = 900_000
_GUESTS_AT_ONCE = 10


def serve(effort: Effort) -> Iterator[Figure]:
    rounds = effort.size(1200, 4)
    with peers.serving("--with=kubevirt") as (pid, kubeconfig), closing(HttpTransport(kubeconfig)) as http:
        sizes = [resident_bytes(pid) for _ in churn(Client(http, Caller("kvtest")), rounds)]
    what = f"`kvtest serve --with kubevirt`, at its largest in {rounds:,} rounds"
    yield within(what, max(sizes), "the ceiling", _CEILING, times=1, show=size)
    early = max(sizes[: rounds * 3 // 4])
    yield within("in all rounds", max(sizes), "in the first three quarters", early, times=1.1, show=size)


def churn(client: Client, rounds: int) -> Iterator[None]:
    """A round rewrites a 900 kB ConfigMap, creates and deletes a Secret, and replaces a guest."""
    make, dice, guests = Make(1), random.Random(1), []
    large = client.create(ConfigMap(metadata={"namespace": "default", "name": "large"}))
    for number in range(rounds):
        client.patch(large, {"data": {"text": f"{number:09}" * (_LARGE_WRITE // 9)}})
        value = base64.b64encode(dice.randbytes(1500).hex().encode()).decode()
        secret = Secret(metadata={"namespace": "default", "name": f"secret-{number}"}, data={"key": value})
        client.delete(client.create(secret))
        guest = make.vmi(name=f"guest-{number}")
        guest.metadata.namespace = "default"
        guests.append(client.create(guest))
        if len(guests) > _GUESTS_AT_ONCE:
            _stop(client, guests.pop(0))
        yield


def _stop(client: Client, guest: Vmi) -> None:
    poll(lambda: client.get(Vmi, guest.key).status.phase == "Running", f"{guest} to run")
    client.delete(guest)
