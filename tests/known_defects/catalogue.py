"""The defects of the controllers that ours follow, each put back for the length of one pytest run.

The search was written with these in view, so they only guard it against regressions. `tests/mutants` measures it.
"""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple


class Defect(NamedTuple):
    name: str
    scenario: str
    """An ordinary scenario that goes through the defective code. It knows nothing of the defect."""
    put_back: Callable


def defect(scenario):
    return lambda put_back: Defect(put_back.__name__.replace("_", "-"), f"e2e/{scenario}", put_back)


def all_defects():
    modules = [import_module(f"tests.known_defects.{name}") for name in ("kubevirt", "vm_import")]
    return {each.name: each for module in modules for each in vars(module).values() if isinstance(each, Defect)}
