"""What each built-in kind does differently: its defaults, validation, selectable fields and columns.

A kind's module is imported when the kind is first used. `kind.py` has the base class, and `shapes.py`, `defaults.py`
and `cells.py` the parts from which kinds are declared.
"""

from __future__ import annotations

from functools import cache
from importlib import import_module

from kvtest.fakes.apiserver.rules import Rules

# By group and resource: module and class.
_KINDS = {
    "": {
        "events": "event.Event",
        "namespaces": "namespace.Namespace",
        "nodes": "node.Node",
        "pods": "pod.pod.Pod",
    },
    "apiextensions.k8s.io": {"customresourcedefinitions": "crd.CustomResourceDefinition"},
    "events.k8s.io": {"events": "event.Event"},
}


@cache
def rules_for(group: str, resource: str) -> Rules:
    """The rules of a built-in kind. One that has none of its own gets the defaults."""
    module, _, name = _KINDS.get(group, {}).get(resource, "").rpartition(".")
    if not module:
        return Rules()
    rules: Rules = getattr(import_module(f"{__name__}.{module}"), name)()
    return rules
