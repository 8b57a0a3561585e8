"""Chooses the run's back end, and stops the run at its start if that cannot work."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

import pytest

from kvtest.plugin import options

if TYPE_CHECKING:
    from kvtest.backends.provider import Provider, Settings

_PROVIDERS = {
    "fake": "kvtest.backends.fake:FakeProvider",
    "apiserver": "kvtest.backends.apiserver.backend:ApiServerProvider",
}
_PROVIDER: pytest.StashKey[Provider] = pytest.StashKey()


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if options.all_default(config) or hasattr(config, "workerinput"):
        return
    from kvtest.api.errors import UsageError

    try:
        if config.option.collectonly:
            provider(config)
        else:
            provider(config).prepare()
    except UsageError as error:
        raise pytest.UsageError(f"kvtest: {error}") from None


def pytest_report_header(config: pytest.Config) -> str | None:
    if options.all_default(config):
        return None
    return f"kvtest: {options.value(config, 'backend')} back end, Kubernetes {', '.join(options.versions(config))}"


def provider(config: pytest.Config) -> Provider:
    if _PROVIDER not in config.stash:
        name = options.value(config, "backend")
        if name not in _PROVIDERS:
            raise pytest.UsageError(f"--kvtest-backend takes one of {', '.join(_PROVIDERS)}, not {name!r}")
        module, _, attribute = _PROVIDERS[name].partition(":")
        config.stash[_PROVIDER] = getattr(import_module(module), attribute)(_settings(config))
        config.add_cleanup(config.stash[_PROVIDER].close)
    return config.stash[_PROVIDER]


def _settings(config: pytest.Config) -> Settings:
    from kvtest.backends.provider import Settings

    return Settings(
        versions=options.versions(config),
        seed=options.seed(config),
        assets=options.paths(config, "assets"),
    )
