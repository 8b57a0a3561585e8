"""Random small edits to a sound object, some harmless and some not, and each spelt as every kind of patch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from hypothesis import strategies as st

_FILE = json.loads(json.dumps(yaml.safe_load(Path(__file__).with_name("samples.yaml").read_text())))
SAMPLES, DEFINITION = _FILE["samples"], _FILE["definition"]

DROP = "<dropped>"
_OWNER = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": "u1"}
_METADATA = {
    "labels": [{"app": "a"}, {"app": "b", "tier": "web"}, {"tier": "db"}, {"bad key": "a"}, DROP],
    "annotations": [{"note": "a"}, {"note": "b", "other": ""}, DROP],
    "finalizers": [["example.com/a"], ["example.com/b", "example.com/a"], DROP, DROP],
    "ownerReferences": [[_OWNER], [_OWNER | {"uid": "u2", "controller": True}], [_OWNER | {"uid": ""}], DROP],
}
_WORDS = {
    "type": ["ClusterIP", "LoadBalancer", "ExternalName", "OnDelete"],
    "phase": ["Pending", "Failed"],
    "sessionAffinity": ["ClientIP"],
    "restartPolicy": ["OnFailure"],
    "expression": ["true", "object.spec", "request.other"],
    "image": ["app:2", "app"],
    **{resource: ["0", "-1", "0.5", "4Gi"] for resource in ("cpu", "memory", "storage")},
}


@dataclass(frozen=True)
class Edit:
    path: tuple
    value: Any

    def on(self, obj):
        """An edited copy. An edit with nowhere to go changes nothing."""
        copy = node = json.loads(json.dumps(obj))
        *parents, last = self.path
        try:
            for key in parents:
                node = node[key]
            if self.value == DROP:
                del node[last]
            else:
                node[last] = self.value
        except (KeyError, IndexError, TypeError):
            pass
        return copy

    def as_merge_patch(self, sample):
        """Names only what leads to the edit, and any list on the way in full."""
        keys = self.path[: next((depth for depth, key in enumerate(self.path) if isinstance(key, int)), None)]
        patch = self.on(sample | {"metadata": {}})
        for key in keys:
            patch = patch.get(key)
        for key in reversed(keys):
            patch = {key: patch}
        return patch

    def as_json_patch(self, operation):
        pointer = "".join(f"/{key}" for key in self.path)
        return [
            {"op": "remove", "path": pointer}
            if self.value == DROP
            else {"op": operation, "path": pointer, "value": self.value}
        ]


def _replacements(key, value):
    match value:
        case bool():
            return [not value, "yes"]
        case int():
            return [value + 1, 0, -1, "one"]
        case str() if key == "expression":  # the words of a syntax error are a listed difference
            return [*_WORDS[key], "other", "", 1]
        case str():
            return [*_WORDS.get(key, ()), "other", "", "Bad Value!", 1]
        case list():
            return [value[::-1], value[:1], [*value, value[0]], [], {}]
    return [{}, value | {"unknown": "a"}, None, []]


def _edits_within(node, path):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield from (Edit((*path, key), new) for new in (value, DROP, *_replacements(key, value)))
        if isinstance(value, dict | list):
            yield from _edits_within(value, (*path, key))


def edits(sample):
    content = {key: value for key, value in sample.items() if key not in ("apiVersion", "kind")}
    of_metadata = [Edit(("metadata", key), value) for key, values in _METADATA.items() for value in values]
    return st.sampled_from(of_metadata) | st.sampled_from(list(_edits_within(content, ())))


EDITS = {resource: edits(sample) for resource, sample in SAMPLES.items()}


# A real server names two resources that pass the same bound in no fixed order, so memory stays within its own.
_amounts = st.fixed_dictionaries(
    {}, optional={"cpu": st.sampled_from(["1", "500m", "1500m", "3", "4"]), "memory": st.sampled_from(["1Gi", "2Gi"])}
)
_resources = st.fixed_dictionaries({}, optional={"requests": _amounts, "limits": _amounts})
_helper = st.fixed_dictionaries(
    {"name": st.just("helper"), "image": st.just("app:1"), "resources": _resources},
    optional={"restartPolicy": st.just("Always")},
)
_privileges = [
    Edit(("spec", "hostPID"), True),
    Edit(("spec", "overhead"), {"cpu": "1"}),
    Edit(("spec", "volumes", 0), {"name": "data", "hostPath": {"path": "/a"}}),
    Edit(("spec", "securityContext", "sysctls"), [{"name": "kernel.msgmax", "value": "1"}]),
    Edit(("spec", "containers", 0, "ports", 0, "hostPort"), 80),
    Edit(("spec", "containers", 0, "securityContext", "privileged"), True),
    Edit(("spec", "containers", 0, "securityContext", "capabilities", "add"), ["NET_ADMIN", "CHOWN"]),
]
DEMANDS = {
    "pods": st.builds(Edit, st.just(("spec", "containers", 0, "resources")), _resources)
    | st.builds(Edit, st.just(("spec", "initContainers")), st.lists(_helper, min_size=1, max_size=1))
    | st.sampled_from(_privileges),
    "persistentvolumeclaims": st.builds(
        Edit, st.just(("spec", "resources", "requests", "storage")), st.sampled_from(["2Gi", "500Mi", "3Gi", "4Gi"])
    ),
}
"""Edits to what a pod or a claim asks for, which is what pod security, limit ranges and quotas judge."""
