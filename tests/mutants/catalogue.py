"""A mutant is a defect that is put into our controllers for the length of one pytest run."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple


class Mutant(NamedTuple):
    name: str
    scenario: str
    """An ordinary scenario that goes through the mutated code. It knows nothing of the mutant."""
    put_back: Callable


def mutant(scenario):
    return lambda put_back: Mutant(put_back.__name__.replace("_", "-"), f"e2e/{scenario}", put_back)


def all_mutants():
    modules = [import_module(f"tests.mutants.{name}") for name in ("kubevirt", "vm_import", "further")]
    return {each.name: each for module in modules for each in vars(module).values() if isinstance(each, Mutant)}
