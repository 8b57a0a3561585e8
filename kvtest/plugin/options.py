"""Command-line options, each with an ini key of the same name, and markers."""

from __future__ import annotations

from typing import NamedTuple

import pytest


class Option(NamedTuple):
    metavar: str
    default: str
    help: str


OPTIONS = {
    "k8s": Option("1.31,1.34", "1.34", "Kubernetes versions; each cluster test runs once for each"),
    "seed": Option("N", "0", "seeds generated names, UIDs, factories and the explorer"),
}

MARKERS = (
    "kvtest_needs(*needs): skip on a back end that lacks any of these, such as 'virtual-clock' or 'simulated-nodes'",
    "kvtest_freeze_time: datetime.now() and time.time() follow the cluster's clock",
)


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("kvtest", "Kubernetes clusters for tests")
    for name, option in OPTIONS.items():
        described = option.help + (f" (default: {option.default})" if option.default else "")
        group.addoption(f"--kvtest-{name}", metavar=option.metavar, help=described)
        parser.addini(_key(name), described, default=option.default)


def value(config: pytest.Config, name: str) -> str:
    given = config.getoption(_key(name))
    return str(config.getini(_key(name)) if given is None else given)


def number(config: pytest.Config, name: str) -> int:
    text = value(config, name)
    if not text.isdecimal():
        raise pytest.UsageError(f"--kvtest-{name} takes a whole number, not {text!r}")
    return int(text)


def seed(config: pytest.Config) -> int:
    return number(config, "seed")


def _key(name: str) -> str:
    return "kvtest_" + name.replace("-", "_")
