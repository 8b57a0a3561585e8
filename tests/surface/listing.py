"""Lists the public surface, one name and its signature to a line.

`python tests/surface/listing.py` rewrites current.txt; with `-`, it prints the listing instead. It looks at kvtest only
as a user can, so that it can also list an installed release.
"""

import dis
import inspect
import io
import os
import re
import sys
import tempfile
from contextlib import chdir, redirect_stdout, suppress
from importlib import import_module
from importlib.metadata import entry_points
from itertools import pairwise
from pathlib import Path

import pytest

import kvtest
import kvtest.runtime

CONTROLLERS = ("disruption_budget", "evacuation", "migration", "updater", "vm", "vmi", "vmimport")
MODULES = (
    "kvtest",
    "kvtest.runtime",
    "kvtest.tables",
    "kvtest.api.core",
    "kvtest.api.kubevirt",
    "kvtest.api.workloads",
)
PLUMBING = {
    "CallFault": "by effect kind skip story strikes subresource times verb",
    "Cluster": "backend",
    "Fate": "along_with choice effect is_excused since",
    "Faults": "note",
    "Timeline": "add note note_once now redact secrets start start_afresh warn warner",
    "WorkQueue": "add_at_steady delayed done get idle next_due pop ready reason_for_delay release_due shut_down",
}
"""By class, the members that other parts of kvtest use. The manual does not describe them, and they may change."""


class Text(str):
    __repr__ = str.__str__


def signature(function, skip=0):
    """Without annotations. A default that is no plain value shows as `...`."""

    def bare(parameter):
        plain = parameter.default is parameter.empty or isinstance(parameter.default, str | int | float | None)
        default = parameter.default if plain or parameter.default == () else Text("...")
        return parameter.replace(annotation=parameter.empty, default=default)

    parameters = list(inspect.signature(function).parameters.values())[skip:]
    return str(inspect.Signature([bare(parameter) for parameter in parameters]))


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith(("kvtest", "kvcontrollers"))


def is_self(step):
    """From Python 3.13, one instruction may load two names."""
    return (step.argval[-1] if isinstance(step.argval, tuple) else step.argval) == "self"


def members(path, thing, besides=()):
    """Those of a class or an instance, less what it inherits unchanged from the classes in `besides`."""
    kind = thing if isinstance(thing, type) else type(thing)
    owners = [base for base in kind.__mro__ if is_ours(base) and base not in besides]
    names = {name for owner in owners for name in (*vars(owner), *vars(owner).get("__annotations__", ()))}
    fields = getattr(kind, "__dataclass_fields__", ())
    for constructor in filter(inspect.isfunction, (vars(owner).get("__init__") for owner in owners)):
        steps = pairwise(dis.get_instructions(constructor))
        names |= {step.argval for owner, step in steps if step.opname == "STORE_ATTR" and is_self(owner)}
    names -= {name for owner in owners for name in PLUMBING.get(owner.__name__, "").split()}
    for name in names:
        member = inspect.getattr_static(kind, name, None)
        if name.startswith("_"):
            continue
        if isinstance(member, classmethod | staticmethod) or (inspect.isfunction(member) and name not in fields):
            yield f"{path}.{name}{signature(getattr(kind, name), skip=inspect.isfunction(member))}"
        else:
            yield f"{path}.{name}"


def definition(path, thing, *, with_members=True):
    if not isinstance(thing, type):
        yield path + (signature(thing) if inspect.isfunction(thing) else "")
        return
    inherited = "(message, /)" if issubclass(thing, BaseException) else ""
    yield path + (signature(thing) if is_ours(thing.__init__) or hasattr(thing, "_fields") else inherited)
    if issubclass(thing, BaseException):
        yield from (f"{path} is a {base.__name__}" for base in thing.__mro__[1:-2])
    if with_members:
        listed = (kvtest.runtime.View, kvtest.runtime.Object, kvtest.runtime.Status, kvtest.ApiError, kvtest.Cluster)
        yield from members(path, thing, besides=[base for base in listed if base is not thing])


def exported(name):
    module = import_module(name)
    defined = [key for key, value in vars(module).items() if isinstance(value, type) and value.__module__ == name]
    return {key: getattr(module, key) for key in getattr(module, "__all__", defined) if not key.startswith("_")}


def modules():
    for module in MODULES:
        for name, thing in exported(module).items():
            yield from definition(f"{module}.{name}", thing)
    for module in CONTROLLERS:
        for name, thing in exported(f"kvcontrollers.{module}").items():
            with_members = not (isinstance(thing, type) and issubclass(thing, kvtest.runtime.Controller))
            yield from definition(f"kvcontrollers.{module}.{name}", thing, with_members=with_members)
    yield from definition("kvtest.cluster.waiting.WaitTimeout", import_module("kvtest.cluster.waiting").WaitTimeout)


def what_a_test_holds():
    with suppress(AssertionError), kvtest.FakeCluster() as cluster:  # the fault never fires
        for part in ("clock", "events", "faults", "timeline"):
            yield from members(f"cluster.{part}", getattr(cluster, part))
        kubernetes = cluster.start("kubernetes")
        yield from members("fate", kubernetes.keep_pending())
        yield from members("drain", kubernetes.drain("node01"))
        yield from members("fault", cluster.faults.fail("create", "Pod"))
        for entry in entry_points(group="kvtest.bundles"):
            if is_ours(entry.load()):
                yield from bundle(entry.name, cluster.start(entry.name))


def bundle(name, started):
    yield f"start.{name}{signature(type(started), skip=1)}"
    parts = dir(kvtest.Bundle)
    verbs = members(f"cluster.{name.replace('-', '_')}", started)
    yield from (verb for verb in verbs if re.split(r"[.(]", verb)[2] not in parts)
    yield from (f"make.{called}{signature(factory, skip=1)}" for called, factory in started.factories.items())
    yield from (f"actor {name} {actor.name}" for actor in started.actors())
    yield from (f"mishap {name} {mishap.name}" for mishap in started.mishaps())


def printed(main, *arguments):
    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        main(list(arguments))
    return output.getvalue()


def plugin():
    def ask(question):
        return printed(
            pytest.main, "-p", "kvtest.plugin", "-p", "no:cacheprovider", "--color=no", "-W", "ignore", question
        )

    with tempfile.TemporaryDirectory() as empty, chdir(empty):
        usage, markers, fixtures = ask("--help"), ask("--markers"), ask("--fixtures")
    yield from (f"option {name}" for name in re.findall(r"^  (--kvtest-[\w-]+)", usage, re.MULTILINE))
    yield from (f"ini {name}" for name in re.findall(r"^  (kvtest_\w+) \(", usage, re.MULTILINE))
    yield from (f"marker {name}" for name in re.findall(r"^@pytest.mark.(kvtest\w+(?:\(.*?\))?):", markers, re.M))
    for section in re.findall(r"fixtures defined from kvtest.*?(?=fixtures defined from|\Z)", fixtures, re.DOTALL):
        yield from (f"fixture {name}" for name in re.findall(r"^(\w+)(?: \[.*\])? -- ", section, re.MULTILINE))


def commands(main, *words):
    usage, command = printed(main, *words[1:], "--help"), " ".join(words)
    yield f"command {command}"
    for line in re.findall(r"^  (-\S+(?: \S+)*)", usage, re.MULTILINE):
        yield from (f"command {command} {flag}" for flag in re.findall(r"(?<!\S)--?[a-z][\w-]*", line))
    for name in re.findall(r"^    ([a-z]\S*)", usage.partition("\ncommands:")[2], re.MULTILINE):
        yield from commands(main, *words, name)


def listing():
    os.environ.pop("PYTEST_ADDOPTS", None)
    os.environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "NO_COLOR": "1", "COLUMNS": "120"}
    lines = {*modules(), *what_a_test_holds(), *plugin()}
    for script in ("kvtest", "kvcontrollers"):
        (entry,) = entry_points(group="console_scripts", name=script)
        lines.update(commands(entry.load(), script))
    return "".join(f"{line}\n" for line in sorted(lines))


if __name__ == "__main__":
    if sys.argv[1:] == ["-"]:
        print(listing(), end="")
    else:
        Path(__file__).with_name("current.txt").write_text(listing())
