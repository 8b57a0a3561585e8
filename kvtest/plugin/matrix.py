"""Runs each cluster test once for each Kubernetes version."""

from __future__ import annotations

import pytest

from kvtest.plugin import options


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "kvtest_k8s" in metafunc.fixturenames and len(versions := options.versions(metafunc.config)) > 1:
        metafunc.parametrize("kvtest_k8s", versions, indirect=True, ids=[f"k8s-{version}" for version in versions])


@pytest.fixture(scope="session")  # so that pytest runs the tests of one version together
def kvtest_k8s(request: pytest.FixtureRequest) -> str:
    """The Kubernetes version that --kvtest-k8s asks of this test."""
    return getattr(request, "param", None) or options.versions(request.config)[0]


def require_version(item: pytest.Item, k8s: str) -> None:
    from kvtest.api.errors import UsageError
    from kvtest.cluster.needs import Lacking

    for marker in item.iter_markers("kvtest_min_k8s"):
        if len(marker.args) != 1 or not options.is_version(marker.args[0]):
            raise UsageError(f'kvtest_min_k8s takes one version as a string, such as "1.31", not {marker.args!r}')
        if _numbers(k8s) < _numbers(marker.args[0]):
            raise Lacking(f"needs Kubernetes {marker.args[0]} or newer")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
