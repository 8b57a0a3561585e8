from kvtest.api.core import Pod
from kvtest.api.kubevirt import Migration
from kvtest.tables import Case, ago, delete, event, evict, fail, refused
from tests.controllers.kubevirt_objects import but, deleting, launcher, migrating, migration, target
from tests.controllers.updater.rows import (
    CPU,
    MEMORY,
    a_migration,
    aborted,
    elsewhere,
    guest,
    installation,
    is_free,
    is_waiting,
    outdated,
    table,
    update_migration,
)

POLL = 30
old, tied = outdated(), outdated(migratable="False")
pod = launcher(old)
crowd = [outdated(name=f"guest-{number}") for number in range(12)]


def others(*phases):
    return [migration(phase, name=f"other-{number}", of="neighbour") for number, phase in enumerate(phases)]


def limited(**limits):
    return but(installation("LiveMigrate", count=12), spec={"configuration": {"migrations": limits}})


def migrates(name, *given, kubevirt=None):
    created = event("Normal SuccessfulCreate", on=given[0], message=" for automated workload update")
    return Case(
        name,
        given=[kubevirt or installation("LiveMigrate"), *given],
        writes=[a_migration(spec={"vmiName": "guest"})],
        events=[created],
        requeue=POLL,
        check=is_waiting,
    )


def fills(slots, name, kubevirt, *given):
    return Case(
        name,
        given=[kubevirt, *crowd, *given],
        writes=[a_migration()] * slots,
        events=["Normal SuccessfulCreate"] * slots,
        requeue=POLL,
        check=lambda outcome: len({request.body["spec"]["vmiName"] for request in outcome.requests}) == slots,
    )


test_migrating = table.test(
    migrates("an outdated guest", old),
    migrates("in its own namespace", elsewhere(old)),
    migrates("a guest with a CPU change", guest(CPU)),
    migrates("a guest with a memory change", guest(MEMORY)),
    migrates("after a failed attempt", old, update_migration("Failed")),
    migrates("rather than evicting", old, pod, kubevirt=installation("Evict", "LiveMigrate")),
    Case("not without methods, and there is no requeue", given=[installation(), old]),
    Case("not one that cannot migrate", given=[installation("LiveMigrate"), tied]),
    Case(
        "not after a failed memory change",
        given=[installation("LiveMigrate", count=0), guest(MEMORY | {"status": "False"})],
    ),
    Case("not one that has a migration", given=[installation("LiveMigrate", "Evict"), old, pod, migration()]),
    Case("not one that is migrating", given=[installation("LiveMigrate"), migrating(old, startTimestamp=ago(1))]),
    Case(
        "not one that only the cache has as outdated",
        given=[installation("LiveMigrate")],
        cached=[old],
        live=[guest()],
        requeue=POLL,
    ),
    fills(5, "five at a time", limited()),
    fills(2, "less those that are active", limited(), *others("Scheduling", "TargetReady", "Running")),
    fills(5, "waiting and ended ones do not count", limited(), *others("", "Pending", "Succeeded", "Failed")),
    fills(7, "the limit is configurable", limited(parallelMigrationsPerCluster=7)),
    fills(5, "the limit for a node plays no part", limited(parallelOutboundMigrationsPerNode=1)),
    fills(0, "over the limit it only polls", limited(parallelMigrationsPerCluster=1), *others("Running", "Running")),
    Case(
        "a refused create is no longer awaited",
        given=[installation("LiveMigrate"), old],
        faults=[fail("create", Migration)],
        events=[
            event("Warning FailedCreate", on=old, message="Error creating a Migration for automated workload update")
        ],
        error=True,
        requeue=POLL,
        check=is_free,
    ),
)


def last_batch(seconds_ago):
    def before(controller, key):
        controller.last_batch = controller.clock.now() - seconds_ago

    return before


def restarts_the_interval(outcome):
    return outcome.controller.last_batch == outcome.controller.clock.now()


def evicts(name, *given, requeue=POLL, before=None):
    evicted = event("Normal SuccessfulEvict", on=old, message="Initiated eviction of VMI as part of automated")
    return Case(name, given=given, before=before, writes=[evict(pod)], events=[evicted], requeue=requeue)


def batch(size, name, **strategy):
    return Case(
        name,
        given=[installation("Evict", count=12, **strategy), *crowd, *map(launcher, crowd)],
        writes=[evict(Pod)] * size,
        events=["Normal SuccessfulEvict"] * size,
        requeue=POLL,
        check=lambda outcome: len({request.name for request in outcome.requests}) == size,
    )


evicting = installation("Evict")

test_evicting = table.test(
    evicts("a migratable guest, if that is the only method", evicting, old, pod),
    evicts("a guest that cannot migrate", installation("LiveMigrate", "Evict"), tied, pod),
    evicts("its present pod, not an old target", evicting, old, pod, target(old, "Failed")),
    evicts("the next batch is due after a minute", evicting, old, pod, before=last_batch(60)),
    evicts("a short interval beats the poll", installation("Evict", batchEvictionInterval="10s"), old, pod, requeue=10),
    evicts("an interval of zero does not spin", installation("Evict", batchEvictionInterval="0s"), old, pod),
    Case("too soon, it comes back when due", given=[evicting, old, pod], before=last_batch(59), requeue=1),
    Case("long before that, it polls", given=[evicting, old, pod], before=last_batch(1), requeue=POLL),
    batch(10, "ten at a time"),
    batch(3, "the size is configurable", batchEvictionSize=3),
    batch(0, "none for a size of zero", batchEvictionSize=0),
    batch(0, "none for a negative size", batchEvictionSize=-1),
    Case(
        "a pod that has gone counts as evicted",
        given=[evicting, old],
        cached=[pod],
        writes=[refused(evict(pod), 404)],
        events=["Normal SuccessfulEvict"],
        requeue=POLL,
    ),
    Case(
        "a refusal is an error, and still restarts the interval",
        given=[evicting, old, pod],
        faults=[fail("create", "Pod/eviction", code=429)],
        events=[event("Warning FailedEvict", on=old, message="Error deleting VMI during automated workload update: ")],
        error=True,
        requeue=POLL,
        check=restarts_the_interval,
    ),
    Case(
        "a guest without a pod is reported, and nothing is posted",
        given=[evicting, old],
        events=[event("Warning FailedEvict", on=old, message="Error detecting active pod for VMI during workload")],
        error="has no pod on node01",
        requeue=POLL,
    ),
    Case(
        "an interval that cannot be read evicts nothing, and says so",
        given=[installation("Evict", batchEvictionInterval="soon"), old, pod],
        events=[event("Warning FailedEvict", on=evicting, message="batchEvictionInterval 'soon' is not a duration")],
        error=True,
        requeue=POLL,
    ),
)

idle, move, twin = installation(count=0), update_migration(), update_migration("Pending", name="twin")
arrival = {"startTimestamp": ago(9), "targetNodeDomainReadyTimestamp": ago(1), "endTimestamp": ago(0)}


def aborts(name, vmi, *moves):
    done = event("Normal SuccessfulChangeAbortion", on=vmi, message="Aborted change for vmi: guest")
    return Case(
        name, given=[idle, vmi, *moves], writes=list(map(delete, moves)), events=[done] * len(moves), requeue=POLL
    )


test_aborting = table.test(
    aborts("the change was withdrawn, whatever the methods", guest(), move),
    aborts("in mid-transfer", migrating(guest(), startTimestamp=ago(1)), move),
    aborts("the annotation asks for it", aborted(guest(CPU)), move),
    aborts("the annotation holds even after the arrival", aborted(migrating(guest(), **arrival)), move),
    aborts("an earlier migration's arrival is no excuse", migrating(guest(), of="earlier", **arrival), move),
    aborts("each of several", guest(), move, twin),
    Case(
        "not a move that has just brought its guest up to date",
        given=[idle, migrating(guest(image=""), **arrival), move],
    ),
    Case("not while the change is pending", given=[installation(), guest(CPU), move]),
    Case("not while the guest is outdated", given=[installation(), old, move]),
    Case("not somebody else's migration", given=[idle, guest(), migration("Running")]),
    Case("not one that has ended", given=[idle, guest(), update_migration("Succeeded")]),
    Case("not one that is being deleted already", given=[idle, guest(), deleting(move)], requeue=POLL),
    Case(
        "one that has gone gives no event",
        given=[idle, guest()],
        cached=[move],
        writes=[refused(delete(move), 404)],
        requeue=POLL,
    ),
    Case(
        "each failure is reported, as a normal event",
        given=[idle, guest(), move, twin],
        faults=[fail("delete", Migration, times=2)],
        events=[event("Normal FailedChangeAbortion", message="Failed to abort change for vmi: guest: ")] * 2,
        error=True,
        requeue=POLL,
    ),
    Case(
        "a later success does not hide a failure",
        given=[idle, guest(), move, twin],
        faults=[fail("delete", Migration)],
        writes=[delete(twin)],
        events=["Normal FailedChangeAbortion", "Normal SuccessfulChangeAbortion"],
        error=True,
        requeue=POLL,
    ),
)

test_actions_are_independent = table.test(
    Case(
        "a failed create stops neither the eviction nor the abort",
        given=[
            installation("LiveMigrate", "Evict", count=2),
            outdated(name="movable"),
            tied,
            pod,
            guest(name="withdrawn"),
            update_migration(of="withdrawn"),
        ],
        faults=[fail("create", Migration)],
        writes=[evict(pod), delete(move)],
        any_order=True,
        events=["Warning FailedCreate", "Normal SuccessfulEvict", "Normal SuccessfulChangeAbortion"],
        error=True,
        requeue=POLL,
    ),
)
