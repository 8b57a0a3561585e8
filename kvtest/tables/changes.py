"""Makes the changes that come before a step, in the server."""

from __future__ import annotations

from kvtest.api.answers import require_done
from kvtest.api.errors import UsageError
from kvtest.api.objects import Object
from kvtest.clients.models import as_view
from kvtest.cluster.cluster import Cluster
from kvtest.cluster.objects.seeding import Seeder
from kvtest.tables.case import Change
from kvtest.tables.writes import ExpectedWrite


def make_change(cluster: Cluster, seeder: Seeder, change: Change) -> None:
    if isinstance(change, Object | dict):
        seeder.seed([as_view(change, "change=")])
    elif callable(change):
        require_done(change(cluster), change)
    elif isinstance(change, ExpectedWrite) and isinstance(change.target, Object) and "create" not in change.verbs:
        admin, target = cluster.backend.admin, seeder.translate(change.target)
        if "delete" in change.verbs:
            admin.delete(target, grace_period=0, propagation="Background", missing_ok=False)
        else:
            admin.patch(target, seeder.translate_json(change.fields), subresource=change.subresource)
    else:
        raise UsageError(
            f"a step cannot make the change {change!r:.80}. Write a new object, patch(obj, ...), status(obj, ...), "
            "delete(obj), or a function of the cluster"
        )
