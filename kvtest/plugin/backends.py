"""Chooses the run's back end, and stops the run at its start if that cannot work."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING

import pytest

from kvtest.plugin import options

if TYPE_CHECKING:
    from pathlib import Path

    from kvtest.api.frozen import Json
    from kvtest.backends.provider import KindSettings, Provider, Settings

_PROVIDERS = {
    "fake": "kvtest.backends.fake.backend:FakeProvider",
    "apiserver": "kvtest.backends.apiserver.backend:ApiServerProvider",
    "kind": "kvtest.backends.kind.provider:KindProvider",
    "kubeconfig": "kvtest.backends.kubeconfig.backend:KubeconfigProvider",
}
_REPLACEABLE = ("virt-controller",)
"""Processes of bundles. The option of each one's name gives a real program to run in its place."""
_PROVIDER: pytest.StashKey[Provider] = pytest.StashKey()


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if options.all_default(config):
        return
    from kvtest.api.errors import UsageError

    try:
        chosen = provider(config)
        if hasattr(config, "workerinput"):
            chosen.join()
        elif not config.option.collectonly:
            chosen.prepare()
    except UsageError as error:
        raise pytest.UsageError(f"kvtest: {error}") from None


def pytest_report_header(config: pytest.Config) -> str | None:
    if options.all_default(config):
        return None
    backend = options.value(config, "backend")
    if backend == "kubeconfig":
        return f"kvtest: the cluster that {options.value(config, 'kubeconfig')} names"
    real = "".join(f", {name} {options.path(config, name)}" for name in _REPLACEABLE if options.value(config, name))
    return f"kvtest: {backend} back end, Kubernetes {', '.join(options.versions(config))}{real}"


def provider(config: pytest.Config) -> Provider:
    if _PROVIDER not in config.stash:
        name = options.value(config, "backend")
        if name not in _PROVIDERS:
            from kvtest.api.errors import did_you_mean

            problem = f"--kvtest-backend takes one of {', '.join(_PROVIDERS)}, not {name!r}"
            hint = did_you_mean(name, _PROVIDERS)
            raise pytest.UsageError(f"{problem}.{hint}" if hint else problem)
        module, _, attribute = _PROVIDERS[name].partition(":")
        config.stash[_PROVIDER] = getattr(import_module(module), attribute)(_settings(config))
        config.add_cleanup(config.stash[_PROVIDER].close)
    return config.stash[_PROVIDER]


def _settings(config: pytest.Config) -> Settings:
    from kvtest.backends.provider import Settings

    backend = options.value(config, "backend")
    if backend != "kubeconfig" and config.getoption("kvtest_kubeconfig") is not None:
        raise pytest.UsageError(f"--kvtest-kubeconfig needs --kvtest-backend=kubeconfig, but the back end is {backend}")
    return Settings(
        versions=options.versions(config),
        versions_are_chosen=options.is_chosen(config, "k8s"),
        seed=options.seed(config),
        start_date=options.value(config, "start-date"),
        crds=_crds(options.paths(config, "crds")),
        assets=options.paths(config, "assets"),
        kubeconfig=options.path(config, "kubeconfig") if options.value(config, "kubeconfig") else None,
        simulate_nodes=options.switch(config, "simulate-nodes"),
        whole_cluster=options.switch(config, "whole-cluster"),
        kind=_kind_settings(config),
        binaries={name: _binary(config, name) for name in _REPLACEABLE if options.value(config, name)},
    )


def _binary(config: pytest.Config, name: str) -> Path:
    path, backend = options.path(config, name), options.value(config, "backend")
    if backend != "fake":
        raise pytest.UsageError(f"--kvtest-{name} needs the fake back end, but the back end is {backend}")
    if path.is_file() and os.access(path, os.X_OK):
        return path
    problem = "is a folder" if path.is_dir() else "is not executable" if path.exists() else "does not exist"
    raise pytest.UsageError(f"--kvtest-{name} takes the path of a {name} binary, but {path} {problem}")


def _crds(paths: list[Path]) -> list[Json]:
    if not paths:
        return []
    from kvtest.api.frozen import freeze
    from kvtest.cluster.applying.crd_files import read_crds

    return [freeze(manifest.object) for manifest in read_crds(paths)]


def _kind_settings(config: pytest.Config) -> KindSettings:
    """pytest-kind's own options apply, where it is installed."""
    from kvtest.backends.provider import KindSettings

    name = config.getoption("cluster_name", None) or ""
    return KindSettings(
        program=config.getoption("kind_bin", None) or "kind",
        name="" if name == "pytest-kind" else name,  # its default, which its own fixture would delete
        image=config.getoption("kind_image", None) or "",
        keep=bool(config.getoption("keep_cluster", None)),
        kubevirt=options.value(config, "kubevirt"),
        manifest=options.value(config, "kubevirt-manifest"),
        logs=options.path(config, "logs"),
    )
