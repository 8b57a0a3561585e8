from kvcontrollers.updater import WorkloadUpdater
from kvtest.runtime.backoff import RateLimiter
from kvtest.tables import Case, added, ago, deleted, updated
from tests.controllers.kubevirt_objects import labelled, launcher, migrating, migration
from tests.controllers.updater.rows import (
    CPU,
    aborted,
    expecting_a_create,
    guest,
    installation,
    is_free,
    is_waiting,
    outdated,
    table,
    update_migration,
)

kubevirt, rival = installation(), installation(name="rival")
changing, on_the_move = guest(CPU), migrating(guest(CPU), startTimestamp=ago(1))


def wakes(name, change, *given, **more):
    return Case(name, given=[kubevirt, *given], when=change, queues=[kubevirt], requeue=5, **more)


def ignores(name, change, *given):
    return Case(name, given=[kubevirt, *given], when=change)


test_what_wakes_the_updater = table.test(
    Case("KubeVirt is added", when=added(kubevirt), queues=[kubevirt], requeue=5),
    Case("a second one wakes its own key", given=[kubevirt], when=added(rival), queues=[rival], requeue=5),
    wakes("KubeVirt is resynced", updated(kubevirt)),
    wakes("its deletion was missed", deleted(kubevirt, tombstone=True)),
    wakes("a migration is added", added(migration())),
    wakes("a migration changes", updated(migration("Running")), migration()),
    wakes("a migration's deletion was missed", deleted(migration(), tombstone=True)),
    wakes("a hot-plug begins", updated(changing), guest()),
    wakes("a guest that waits for its move is resynced", updated(changing), changing),
    wakes("a hot-plug is withdrawn in mid-move", updated(migrating(guest(), startTimestamp=ago(1))), on_the_move),
    wakes("a guest gets the abort annotation", updated(aborted(on_the_move)), on_the_move),
    wakes("an outdated guest begins to run", updated(outdated()), outdated(phase="Scheduled")),
    wakes("an outdated guest ends", updated(outdated(phase="Failed")), outdated()),
    wakes("an outdated guest reaches the cache late", added(outdated())),
    wakes("an outdated guest's deletion was missed", deleted(outdated(), tombstone=True)),
    ignores("not other changes to an outdated guest", updated(labelled(outdated(), {"a": "b"})), outdated()),
    ignores("not the progress of a hot-plug's move", updated(labelled(on_the_move, {"a": "b"})), on_the_move),
    ignores("not a hot-plug on a guest that has ended", updated(guest(CPU, phase="Failed")), guest(phase="Failed")),
    ignores("not a guest that needs nothing", added(guest())),
    ignores("not a pod", deleted(launcher(outdated()))),
    ignores("nothing else while there are two KubeVirts", added(update_migration()), rival),
    Case("nothing else while there is none", when=added(update_migration())),
)

test_expectations = table.test(
    wakes("an update migration meets the create", added(update_migration()), before=expecting_a_create, check=is_free),
    wakes("no other migration does", added(migration()), before=expecting_a_create, check=is_waiting),
)


def test_errors_back_off_from_five_seconds_to_five_minutes():
    limiter = RateLimiter(WorkloadUpdater.back_off)

    assert [limiter.wait("key", now=1000 * tries) for tries in range(8)] == [5, 10, 20, 40, 80, 160, 300, 300]
