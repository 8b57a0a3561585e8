"""The ControllerRevisions in which StatefulSets and DaemonSets keep their past templates."""

from __future__ import annotations

from collections.abc import Collection

from kvtest.api.frozen import Json
from kvtest.api.workloads import ControllerRevision, Workload
from kvtest.fakes.actors.control_plane.workloads.pods import template_hash
from kvtest.runtime import Client


def revision_name(owner: Workload) -> str:
    return f"{owner.name[:223]}-{template_hash(owner.template)}"


def record_revision(client: Client, owner: Workload, hash_label: str, in_use: Collection[str]) -> None:
    """Makes the present template the latest revision, and forgets unused ones beyond the owner's limit."""
    listed = client.list(ControllerRevision, owner.namespace)
    name = revision_name(owner)
    same = next((each for each in listed if each.name == name), None)
    others = [each for each in listed if each.controller.uid == owner.uid and each is not same]
    number = max((each.revision for each in others), default=0) + 1
    if same is None:
        labels = {**owner.template["metadata"]["labels"], hash_label: template_hash(owner.template)}
        metadata = {"namespace": owner.namespace, "name": name, "labels": labels, "ownerReferences": [owner.as_owner()]}
        revision = ControllerRevision(metadata=metadata, revision=number)
        revision.raw["data"] = {"spec": {"template": {**owner.template, "$patch": "replace"}}}
        client.create(revision)
    elif same.revision < number or same.controller.uid != owner.uid:
        adoption = {"ownerReferences": [owner.as_owner().raw]}
        client.patch(same, {"revision": max(number, same.revision), "metadata": adoption})
    unused = sorted((each for each in others if each.name not in in_use), key=lambda each: -each.revision)
    for each in unused[owner.spec.revision_history_limit :]:
        client.delete(each)


def template_in(client: Client, owner: Workload, revision: str) -> Json:
    found = client.find(ControllerRevision, f"{owner.namespace}/{revision}")
    return found.raw["data"]["spec"]["template"] if found else owner.template
