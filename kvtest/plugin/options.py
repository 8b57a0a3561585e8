"""Command-line options, each with an ini key of the same name, and markers."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pytest


class Option(NamedTuple):
    metavar: str
    """Empty for a switch, and with a comma for a list."""
    default: str
    help: str


OPTIONS = {
    "backend": Option("NAME", "fake", "where cluster tests run: fake, apiserver, kind or kubeconfig"),
    "isolate": Option("", "", "keep the whole run off your own cluster, and not only the tests that use `cluster`"),
    "crds": Option("PATH,PATH", "", "CRDs for every cluster, which replace bundled ones of the same name"),
    "assets": Option("DIR,DIR", "", "apiserver: folders with kube-apiserver and etcd, tried before KUBEBUILDER_ASSETS"),
    "kubeconfig": Option("FILE", "", "kubeconfig: the cluster to use, as this file's current context"),
    "simulate-nodes": Option("", "", "kubeconfig: add simulated nodes to a cluster that has none"),
    "whole-cluster": Option("", "", "kubeconfig: let tests edit what the whole cluster shares, one test at a time"),
    "kubevirt": Option("v1.9.0", "", "kind: the KubeVirt release; by default the newest for that Kubernetes"),
    "kubevirt-manifest": Option("FILE_OR_URL", "", "kind: where to read kubevirt-operator.yaml, if not from GitHub"),
    "logs": Option("DIR", "kvtest-logs", "kind: where KubeVirt's logs are saved after a failure"),
    "virt-controller": Option("PATH", "", "fake: the kubevirt bundle runs this binary in place of its own controllers"),
    "k8s": Option("1.31,1.34", "1.34", "Kubernetes versions; each cluster test runs once for each"),
    "least-roles": Option("", "", "end by printing the least RBAC Roles that your operators needed"),
    "seed": Option("N", "0", "seeds generated names, UIDs, factories and the explorer"),
    "start-date": Option("DATE", "2025-01-01", "fake: the date, or date and time, at which virtual time begins"),
    "virtual-time": Option("", "", "fake: run kopf operators on the cluster's clock, as exploring always does"),
    "explore": Option("RUNS", "0", "rerun each cluster test up to this often under crashes, stale caches and the like"),
    "strict-waivers": Option("", "", "explore: a check at rest may fail undisturbed only where kvtest_waive says why"),
    "replay": Option("TOKEN", "", "repeat a run that the explorer reported"),
    "report": Option("DIR", "", "write a web page that shows what happened, for each cluster test that fails"),
}

MARKERS = (
    "kvtest_needs(*needs): skip on a back end that lacks any of these, such as 'virtual-clock' or 'simulated-nodes'",
    "kvtest_min_k8s(version): skip on a Kubernetes older than this, such as '1.31'",
    "kvtest_cluster: put on every test that uses a cluster fixture, for selecting them with -m",
    "kvtest_shipped_roles: bundles' controllers run under the Roles that they ship, not as administrators",
    "kvtest_freeze_time: datetime.now() and time.time() follow the cluster's clock",
    "kvtest_explore(runs=100, also=(), may_vary=()): explore this test, or never for 0; also= names faults that change "
    "its outcome, and may_vary= kinds whose number depends on timing",
    "kvtest_allow(comparison, *narrowed_to): turn off one of the explorer's comparisons with the undisturbed run, "
    "'stalls', 'destruction' or 'end-state'",
    "kvtest_waive(check, reason): say why one of the explorer's checks at rest fails for this test even undisturbed",
    "kvtest_strict_waivers: a check at rest may fail undisturbed only where kvtest_waive says why",
    "kvtest_replay(token): run this test under the faults of a run that the explorer reported",
)


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("kvtest", "Kubernetes clusters for tests")
    for name, option in OPTIONS.items():
        described = option.help + (f" (default: {option.default})" if option.default else "")
        if option.metavar:
            group.addoption(f"--kvtest-{name}", metavar=option.metavar, help=described)
        else:
            group.addoption(f"--kvtest-{name}", action="store_const", const="true", help=described)
        parser.addini(_key(name), described, default=option.default)


def refuse_typos(config: pytest.Config, parser: pytest.Parser, arguments: list[str]) -> None:
    """pytest would refuse such an option too, and warn of such a key, but without the nearest name."""
    flags = [argument.partition("=")[0] for argument in arguments if argument.startswith("--kvtest")]
    if any(flag.removeprefix("--kvtest-") not in OPTIONS for flag in flags):
        unknown = [argument.partition("=")[0] for argument in parser.parse_known_and_unknown_args(arguments)[1]]
        for flag in flags:
            if flag in unknown:
                _refuse("option", flag, [f"--kvtest-{name}" for name in OPTIONS])
    for key in _ini_entries(config):
        if key.startswith("kvtest") and key not in parser._inidict:
            _refuse("ini key", key, [_key(name) for name in OPTIONS])


def _refuse(what: str, name: str, known: list[str]) -> None:
    from kvtest.api.errors import did_you_mean

    raise pytest.UsageError(f"kvtest has no {what} {name!r}.{did_you_mean(name, known)}")


def value(config: pytest.Config, name: str) -> str:
    given = _given(config, name)
    return given if isinstance(given, str) else ",".join(given)


def _listed(config: pytest.Config, name: str) -> list[str]:
    given = _given(config, name)
    parts = re.split(r"[,\n]", given) if isinstance(given, str) else given
    return [part.strip() for part in parts if part.strip()]


def _given(config: pytest.Config, name: str) -> str | list[str]:
    key = _key(name)
    # Until conftest files have been imported, only the second has the options.
    given = getattr(config.option if hasattr(config.option, key) else config.known_args_namespace, key)
    if given is None:
        # pytest 9 holds a key to one TOML type, and `7` and `"7"` are both right, so its entry is read as written.
        entry: Any = _ini_entries(config).get(key)
        given = entry.value if hasattr(entry, "value") else config.getini(key)
    if isinstance(given, str | int):
        return str(given)
    takes_list = "," in OPTIONS[name].metavar
    if takes_list and isinstance(given, list) and all(isinstance(part, str) for part in given):
        return given
    wanted = "a string or a list of strings, in quotes" if takes_list else "one string, whole number or boolean"
    raise pytest.UsageError(f"{key} takes {wanted}, not {given!r}")


def _ini_entries(config: pytest.Config) -> Mapping[str, object]:
    return getattr(config, "_inicfg", None) or vars(config).get("inicfg") or {}  # renamed in pytest 9


def number(config: pytest.Config, name: str) -> int:
    text = value(config, name)
    if not text.isdecimal():
        raise pytest.UsageError(f"--kvtest-{name} takes a whole number, not {text!r}")
    return int(text)


def switch(config: pytest.Config, name: str) -> bool:
    text = value(config, name).lower()
    if text not in ("true", "yes", "1", "false", "no", "0", ""):
        raise pytest.UsageError(f"{_key(name)} takes true or false, not {text!r}")
    return text in ("true", "yes", "1")


def is_chosen(config: pytest.Config, name: str) -> bool:
    return config.getoption(_key(name)) is not None or value(config, name) != OPTIONS[name].default


def seed(config: pytest.Config) -> int:
    return number(config, "seed")


def versions(config: pytest.Config) -> list[str]:
    listed = _listed(config, "k8s")
    if not listed or not all(map(is_version, listed)):
        raise pytest.UsageError(f"--kvtest-k8s takes versions such as 1.31,1.34, not {value(config, 'k8s')!r}")
    return list(dict.fromkeys(listed))


def is_version(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(r"[0-9]{1,3}\.[0-9]{1,3}", text) is not None


def path(config: pytest.Config, name: str) -> Path:
    return _base(config, name) / Path(value(config, name)).expanduser()


def paths(config: pytest.Config, name: str) -> list[Path]:
    return [_base(config, name) / Path(text).expanduser() for text in _listed(config, name)]


def _base(config: pytest.Config, name: str) -> Path:
    """Paths in an ini file are relative to that file."""
    from_ini = config.getoption(_key(name)) is None and config.inipath
    return from_ini.parent if from_ini else config.invocation_params.dir


def all_default(config: pytest.Config) -> bool:
    return not any(is_chosen(config, name) for name in OPTIONS if name != "isolate")


def _key(name: str) -> str:
    return "kvtest_" + name.replace("-", "_")
