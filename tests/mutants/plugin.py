"""`python -m pytest -p tests.mutants.plugin --mutant NAME` runs any tests against that mutant."""

import json
import sys
import time
from collections import Counter
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path

import pytest

from kvtest.plugin.quiet_runs import ATTEMPT
from kvtest.runtime import Controller
from tests.mutants import probes
from tests.mutants.mutations import all_mutants, instrument, is_mutated


class _Loader(SourceFileLoader):
    def exec_module(self, module):
        path = Path(self.path)
        module._probes_ = probes
        exec(compile(instrument(path.read_text(), path)[0], path, "exec"), vars(module))


class _Finder:
    @staticmethod
    def find_spec(name, path, target=None):
        spec = PathFinder.find_spec(name, path) if name.startswith("kvcontrollers.") else None
        if not (spec and spec.origin and is_mutated(Path(spec.origin).resolve())):
            return None
        spec.loader = _Loader(name, str(Path(spec.origin).resolve()))
        return spec


sys.meta_path.insert(0, _Finder)


def pytest_addoption(parser):
    parser.addoption("--mutant", default="", help="the name of the mutant to turn on")
    parser.addoption("--survey", type=Path, help="a file that gets a line for each scenario: which mutants it reaches")


def pytest_configure(config):
    probes.turned_on = config.getoption("mutant")
    if probes.turned_on and probes.turned_on not in all_mutants():
        raise pytest.UsageError(f"there is no mutant {probes.turned_on!r}")
    build = Controller.__init__

    def note_caches(self, context):
        probes.caches_of[context.client] = context.caches
        build(self, context)

    patch = pytest.MonkeyPatch()
    patch.setattr(Controller, "__init__", note_caches)
    config.add_cleanup(patch.undo)
    if survey := config.getoption("survey"):
        config.pluginmanager.register(_Surveyor(survey))


class _Surveyor:
    def __init__(self, file):
        self._file = file

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        self._runs, self._passed, started = 0, False, time.process_time()
        self._plain, self._reached, self._mattered = set(), set(), Counter()
        result = yield
        if self._passed:
            found = {"reached": sorted(self._reached), "plain": sorted(self._plain), "void": sorted(probes.void)}
            found["mattered"] = {name: runs / self._runs for name, runs in self._mattered.items()}
            cost = {"scenario": item.nodeid, "seconds": (time.process_time() - started) / self._runs}
            with self._file.open("a") as file:
                file.write(json.dumps(cost | found) + "\n")
        return result

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item):
        probes.reached.clear()
        probes.mattered.clear()
        try:
            return (yield)
        finally:
            self._runs += 1
            self._reached |= probes.reached
            self._mattered.update(probes.mattered)
            if ATTEMPT not in item.stash or not item.stash[ATTEMPT].is_disturbed:
                self._plain |= probes.mattered

    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            self._passed = report.passed
