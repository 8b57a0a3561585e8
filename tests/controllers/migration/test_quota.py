import pytest

from kvtest.api.core import Pod
from kvtest.api.objects import view_of
from kvtest.tables import NOW, Case, create, event, fail, refused, status
from tests.controllers.kubevirt_objects import but, migration
from tests.controllers.migration.rows import guest, pending_target, source, table

OVER_QUOTA = {"type": "migrationRejectedByResourceQuota", "status": "True", "lastProbeTime": NOW}
FULL = view_of(
    {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": "tight"},
        "spec": {"hard": {"pods": "1"}},
        "status": {"hard": {"pods": "1"}, "used": {"pods": "1"}},
    }
)
REFUSED = {"events": [event("Warning FailedCreate", on=guest, message="exceeded quota")], "error": True, "requeue": 5}
move = migration("Pending")


def rejected(phase):
    return but(migration(phase), status={"conditions": [OVER_QUOTA]})


test_a_quota = table.test(
    Case(
        "that refuses the target is a condition",
        given=[move, guest, source, FULL],
        writes=[refused(create(Pod), 403), status(move, conditions=[OVER_QUOTA])],
        **REFUSED,
    ),
    Case(
        "which is written once",
        given=[rejected("Pending"), guest, source, FULL],
        writes=[refused(create(Pod), 403)],
        **REFUSED,
    ),
    Case(
        "is not blamed for another refusal",
        given=[move, guest, source],
        faults=[fail("create", Pod, code=403)],
        events=["Warning FailedCreate"],
        error=True,
    ),
    Case(
        "with room lets the target be made",
        given=[rejected("Pending"), guest, source],
        writes=[create(Pod)],
        events=["Normal SuccessfulCreate"],
    ),
    Case(
        "is forgotten while the target is scheduled",
        given=[rejected("Scheduling"), guest, source, pending_target],
        writes=[status(move, conditions=None)],
        requeue=900,
    ),
)


@pytest.mark.kvtest_needs("virtual-clock")
def test_room_is_noticed_soon_after_a_long_wait(cluster, make):
    cluster.start("kubevirt")
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")
    [quota] = cluster.seed(FULL)
    waiting = cluster.create(make.migration(vmi))
    cluster.clock.advance(minutes=3)
    assert cluster.get(waiting).status.phase == "Pending"

    cluster.delete(quota)

    cluster.wait_for(waiting, phase="Succeeded", timeout=15)
