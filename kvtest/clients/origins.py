"""Where a client came from, which decides what becomes of its calls under the guard.

- One that was made outside any cluster test may point at the developer's own cluster, so it is refused inside one.
- One that was made for a cluster that has since closed moves on to the default cluster, or is refused if there is none.
- One that was given some other address by name is left alone.
"""

from __future__ import annotations

from typing import NamedTuple

from kvtest.api.errors import UsageError
from kvtest.api.kubeconfigs import NO_CLUSTER
from kvtest.clients import guard

_ATTRIBUTE = "_kvtest_origin"


class Origin(NamedTuple):
    """Plain data, since clients get deep-copied. The texts are empty for a client of no cluster of ours."""

    is_from_a_test: bool
    address: str = ""
    namespace: str = ""
    path: str = ""


def record(client: object, address: str = "") -> None:
    """Notes that the client was made, or configured, under the guard and for that address."""
    address = address.rstrip("/")
    cluster = next((each for each in reversed(guard.clusters[:]) if each.endpoint.is_address(f"{address}/")), None)
    home = (address, cluster.endpoint.namespace, cluster.path) if cluster else ()
    setattr(client, _ATTRIBUTE, Origin(bool(guard.tests), *home))


def inherit(client: object, configuration: object) -> None:
    setattr(client, _ATTRIBUTE, origin_of(configuration))


def origin_of(client: object) -> Origin | None:
    return getattr(client, _ATTRIBUTE, None)


def check(client: object, method: str, url: str) -> guard.HeldCluster | None:
    """Raises if the call must not be made. Returns the cluster to move to, if the client's own has closed."""
    __tracebackhide__ = True
    origin = origin_of(client)
    if origin is None or (guard.tests and not origin.is_from_a_test) or url.startswith(NO_CLUSTER):
        raise refusal(
            method,
            url,
            "this client or its configuration was made before the test's cluster, or with no cluster at all, so it "
            "may be meant for a real one. Make both in a test or fixture that uses `cluster`, or use "
            "cluster.api_client.",
        )
    if (
        not origin.path
        or not url.startswith(origin.address)
        or any(each.path == origin.path for each in guard.clusters)
    ):
        return None
    if cluster := guard.default_cluster():
        return cluster
    raise refusal(
        method,
        url,
        "this client's cluster has been closed. Stop the threads that a test starts before it ends, and let a fixture "
        "that cleans up take `cluster` as an argument.",
    )


def refusal(method: str, url: str, reason: str) -> UsageError:
    return UsageError(f"refused {method} {url.partition('?')[0]}: {reason}")


def moved_namespace(client: object, namespace: str, cluster: guard.HeldCluster) -> str:
    """A client's default namespace moves with it, unless the user chose that."""
    origin = origin_of(client)
    return cluster.endpoint.namespace if origin and namespace == origin.namespace else namespace
