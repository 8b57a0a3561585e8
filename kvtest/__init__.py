"""Test Kubernetes and KubeVirt controllers in milliseconds, then rerun the same tests on a real cluster.

The public surface is the names below, `kvtest.runtime`, `kvtest.tables`, and the views in `kvtest.api.core`,
`kvtest.api.workloads` and `kvtest.api.kubevirt`. Each name is imported on first use, so production code that uses
`kvtest.runtime` loads no fake.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kvtest.api.admission import Review as Review
    from kvtest.api.admission import Webhook as Webhook
    from kvtest.api.aggregation import ApiGroup as ApiGroup
    from kvtest.api.aggregation import Route as Route
    from kvtest.api.errors import ApiError as ApiError
    from kvtest.api.errors import KvtestWarning as KvtestWarning
    from kvtest.api.errors import NotSupported as NotSupported
    from kvtest.api.errors import UsageError as UsageError
    from kvtest.api.errors import WaitTimeout as WaitTimeout
    from kvtest.api.wire import Request as Request
    from kvtest.api.wire import Response as Response
    from kvtest.backends.fake.backend import FakeCluster as FakeCluster
    from kvtest.bundles.base import Bundle as Bundle
    from kvtest.bundles.base import Mishap as Mishap
    from kvtest.bundles.kubernetes.draining import Drain as Drain
    from kvtest.bundles.make import Make as Make
    from kvtest.cluster.actions.draw import Pick as Pick
    from kvtest.cluster.call_faults import CallFault as CallFault
    from kvtest.cluster.cluster import Cluster as Cluster
    from kvtest.cluster.faults import Faults as Faults
    from kvtest.cluster.invariants import Invariant as Invariant
    from kvtest.cluster.invariants import InvariantBroken as InvariantBroken
    from kvtest.cluster.invariants import World as World
    from kvtest.fakes.actors.fates import Fate as Fate
    from kvtest.fakes.containers.calls import ExecCall as ExecCall
    from kvtest.fakes.containers.calls import ExecResult as ExecResult
    from kvtest.fakes.recorder import FakeRecorder as FakeRecorder
    from kvtest.fakes.stores import FakeCaches as FakeCaches
    from kvtest.operators.program import Program as Program
    from kvtest.timeline.recording import Timeline as Timeline
    from kvtest.timeline.styles import KindStyle as KindStyle

_HOMES = {
    "ApiError": "api.errors",
    "ApiGroup": "api.aggregation",
    "Bundle": "bundles.base",
    "CallFault": "cluster.call_faults",
    "Cluster": "cluster.cluster",
    "Drain": "bundles.kubernetes.draining",
    "ExecCall": "fakes.containers.calls",
    "ExecResult": "fakes.containers.calls",
    "FakeCaches": "fakes.stores",
    "FakeCluster": "backends.fake.backend",
    "FakeRecorder": "fakes.recorder",
    "Fate": "fakes.actors.fates",
    "Faults": "cluster.faults",
    "Invariant": "cluster.invariants",
    "InvariantBroken": "cluster.invariants",
    "KindStyle": "timeline.styles",
    "KvtestWarning": "api.errors",
    "Make": "bundles.make",
    "Mishap": "bundles.base",
    "NotSupported": "api.errors",
    "Pick": "cluster.actions.draw",
    "Program": "operators.program",
    "Request": "api.wire",
    "Response": "api.wire",
    "Review": "api.admission",
    "Route": "api.aggregation",
    "Timeline": "timeline.recording",
    "UsageError": "api.errors",
    "WaitTimeout": "api.errors",
    "Webhook": "api.admission",
    "World": "cluster.invariants",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            hint = "" if name.startswith("_") else import_module("kvtest.api.errors").did_you_mean(name, _HOMES)
            raise AttributeError(f"module 'kvtest' has no attribute {name!r}.{hint}")
        return getattr(import_module(f"kvtest.{_HOMES[name]}"), name)
