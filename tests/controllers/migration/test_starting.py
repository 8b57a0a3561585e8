from kvtest.api.core import Pod, PodDisruptionBudget
from kvtest.api.kubevirt import Annotation, Label
from kvtest.runtime import Retry
from kvtest.tables import Case, ago, create, delete, event, fail, lose_reply, refused, status
from tests.controllers.kubevirt_objects import (
    IMAGE,
    OLD_IMAGE,
    UNSCHEDULABLE,
    aged,
    annotated,
    but,
    deleting,
    kubevirt,
    launcher,
    migrating,
    migration,
    target,
    vmi,
)
from tests.controllers.migration.rows import guest, pending_target, ready_target, source, table

move = migration("Pending")
ready_to_go = [move, guest, source]
STARTS = {"writes": [create(Pod)], "events": ["Normal SuccessfulCreate"]}


def apart_from(labels):
    return {"labelSelector": {"matchLabels": labels}, "topologyKey": "kubernetes.io/hostname"}


def anti_affinity(*terms):
    return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": list(terms)}}


APART_FROM_SOURCE = apart_from({Label.CREATED_BY: guest.uid})
NEAR_CACHE = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart_from({"app": "cache"})]}}

test_the_target = table.test(
    Case(
        "is a launcher of today's image that keeps off the source's node",
        given=[move, guest, launcher(guest, image=OLD_IMAGE)],
        writes=[
            create(
                Pod,
                labels={Label.CREATED_BY: guest.uid, Label.MIGRATION_UID: move.uid},
                annotations={Annotation.DOMAIN: "guest", Annotation.MIGRATION_NAME: "move"},
                owner_references=[{"uid": guest.uid}],
                spec={"hostname": None, "containers": [{"image": IMAGE}], "affinity": anti_affinity(APART_FROM_SOURCE)},
            )
        ],
        events=[event("Normal SuccessfulCreate", on=move, message="Created migration target pod virt-launcher-guest-")],
        check=lambda outcome: outcome.controller.expectations.any_create_open(),
    ),
    Case(
        "has the VMI's labels, but for one that an earlier migration has left",
        given=[move, but(guest, metadata={"labels": {"app": "db", Label.MIGRATION_TARGET_NODE: "node01"}}), source],
        writes=[create(Pod, labels={"app": "db", Label.MIGRATION_TARGET_NODE: None})],
        events=["Normal SuccessfulCreate"],
    ),
    Case(
        "keeps all of the VMI's affinity",
        given=[move, but(guest, spec={"affinity": NEAR_CACHE | anti_affinity(apart_from({"app": "db"}))}), source],
        writes=[
            create(Pod, spec={"affinity": NEAR_CACHE | anti_affinity(apart_from({"app": "db"}), APART_FROM_SOURCE)})
        ],
        events=["Normal SuccessfulCreate"],
    ),
    Case(
        "is reported on the VMI if it is refused, and no longer expected",
        given=ready_to_go,
        faults=[fail("create", Pod)],
        events=[event("Warning FailedCreate", on=guest, message="Error creating pod: injected fault")],
        error=True,
        check=lambda outcome: not outcome.controller.expectations.any_create_open(),
    ),
    Case(
        "is reported likewise if the reply is lost",
        given=ready_to_go,
        faults=[lose_reply("create", Pod)],
        writes=[create(Pod)],
        events=["Warning FailedCreate"],
        error=True,
    ),
    Case("waits for the VMI to run", given=[move, vmi("Scheduled", node="node01"), source]),
    Case("is not made for a VMI that is being deleted", given=[move, deleting(guest), source]),
    Case(
        "is not made while the VMI's state is another migration's",
        given=[move, migrating(guest, of="other"), source, migration("Running", name="other")],
        error=Retry,
    ),
    Case(
        "is made once that one has ended",
        given=[move, migrating(guest, of="other"), source, migration("Failed", name="other")],
        **STARTS,
    ),
    Case("or has vanished", given=[move, migrating(guest, of="other"), source], **STARTS),
)

protected = but(guest, spec={"evictionStrategy": "LiveMigrate"})
budget = PodDisruptionBudget(metadata={"name": "kubevirt-migration-pdb-move"}, spec={"minAvailable": 2})

test_the_budget = table.test(
    Case(
        "covers both pods of a guest that must not be evicted, before there are two",
        given=[move, protected, source],
        writes=[
            create(
                PodDisruptionBudget,
                name="kubevirt-migration-pdb-move",
                labels={Label.MIGRATION_NAME: "move"},
                owner_references=[{"uid": guest.uid, "controller": True}],
                spec={"minAvailable": 2, "selector": {"matchLabels": {Label.CREATED_BY: guest.uid}}},
            ),
            create(Pod),
        ],
        events=["Normal SuccessfulCreate"],
    ),
    Case(
        "may be there already",
        given=[move, protected, source, budget],
        writes=[refused(create(PodDisruptionBudget), 409), create(Pod)],
        events=["Normal SuccessfulCreate"],
    ),
    Case(
        "holds up the target if it is refused",
        given=[move, protected, source],
        faults=[fail("create", PodDisruptionBudget)],
        error=True,
    ),
)


def neighbours(count, phase="Running", *, node="node03"):
    """That many other guests on one node, each with a migration."""
    guests = [vmi("Running", name=f"neighbour-{number}", node=node) for number in range(count)]
    return [*guests, *(migration(phase, name=f"move-{each.name}", of=each.name) for each in guests)]


neighbour, its_move = neighbours(1, "Pending", node="node01")
its_target = target(neighbour, "Pending", of=its_move.name)
arrived = but(migrating(neighbour, of=its_move.name), status={"nodeName": "node02"})
one_per_cluster = kubevirt(migrations={"parallelMigrationsPerCluster": 1})
one_per_node = kubevirt(migrations={"parallelOutboundMigrationsPerNode": 1})

test_one_target_for_each_vmi = table.test(
    Case(
        "it waits while any create has yet to reach the cache",
        given=ready_to_go,
        before=lambda controller, _: controller.expectations.expect_create("elsewhere/other"),
        requeue=1,
    ),
    Case("while another migration's target runs", given=[*ready_to_go, target(guest, of="other")], requeue=1),
    Case("while another migration is active", given=[*ready_to_go, migration("Scheduling", name="other")], requeue=1),
    Case(
        "while another has had a target, and has yet to fail",
        given=[*ready_to_go, migration("Pending", name="other"), target(guest, "Failed", of="other")],
        requeue=1,
    ),
    Case("while the VMI has no launcher", given=[move, guest], requeue=1),
    Case("if its own target is in the server alone", given=ready_to_go, live=[pending_target], requeue=1),
    Case("even one that has finished", given=ready_to_go, live=[target(guest, "Failed")], requeue=1),
    Case("if the migration itself has gone", sync=move, given=[guest, source], cached=[move], requeue=1),
    Case("or is being deleted", sync=move, given=[guest, source], cached=[move], live=[deleting(move)], requeue=1),
    Case("if the server cannot be asked", given=ready_to_go, faults=[fail("list", Pod)], error=True),
    Case(
        "finished pods and migrations are no obstacle",
        given=[*ready_to_go, migration("Failed", name="other"), target(guest, "Failed", of="other")],
        **STARTS,
    ),
)

test_limits = table.test(
    Case("a fifth migration starts", given=[*ready_to_go, *neighbours(4)], **STARTS),
    Case("a sixth waits", given=[*ready_to_go, *neighbours(5)], requeue=5),
    Case("a second from one node starts", given=[*ready_to_go, *neighbours(1, node="node01")], **STARTS),
    Case("a third waits", given=[*ready_to_go, *neighbours(2, node="node01")], requeue=5),
    Case("the cluster's limit is configurable", given=[*ready_to_go, one_per_cluster, *neighbours(1)], requeue=5),
    Case("and holds as soon as it is lowered", given=[*ready_to_go, *neighbours(1)], live=[one_per_cluster], requeue=5),
    Case("down to none", given=[*ready_to_go, kubevirt(migrations={"parallelMigrationsPerCluster": 0})], requeue=5),
    Case("ended ones do not count", given=[*ready_to_go, one_per_cluster, *neighbours(1, "Succeeded")], **STARTS),
    Case("nor do waiting ones", given=[*ready_to_go, one_per_cluster, neighbour, its_move], **STARTS),
    Case("unless they have a target", given=[*ready_to_go, one_per_node, neighbour, its_move, its_target], requeue=5),
    Case(
        "even in the server alone",
        given=[*ready_to_go, one_per_cluster, neighbour, its_move],
        live=[its_target],
        requeue=5,
    ),
    Case(
        "a guest that has just arrived still counts against the node that it left",
        given=[*ready_to_go, one_per_node, arrived, but(its_move, status={"phase": "Running"})],
        requeue=5,
    ),
)


def automatic(of, annotation=Annotation.EVACUATION):
    return annotated(of, {annotation: ""})


def ended(phase, seconds_ago, annotation=Annotation.EVACUATION):
    made = aged(migration(phase, name=f"ended-{seconds_ago}s-ago"), seconds_ago + 1)
    made.status.phase_transition_timestamps = [{"phase": phase, "phaseTransitionTimestamp": ago(seconds_ago)}]
    return automatic(made, annotation)


evacuation = [automatic(move), guest, source]
BACKS_OFF = [event("Warning MigrationBackoff", on=guest)]

test_back_off = table.test(
    Case(
        "an evacuation waits 20 s after a failed one",
        given=[*evacuation, ended("Failed", 5)],
        requeue=15,
        events=BACKS_OFF,
    ),
    Case(
        "twice as long after each further failure, workload updates included",
        given=[*evacuation, ended("Failed", 90), ended("Failed", 60, Annotation.WORKLOAD_UPDATE), ended("Failed", 5)],
        requeue=75,
        events=BACKS_OFF,
    ),
    Case("and then starts", given=[*evacuation, ended("Failed", 20)], **STARTS),
    Case("a success wipes the slate", given=[*evacuation, ended("Failed", 9), ended("Succeeded", 5)], **STARTS),
    Case("a cancelled one does not count", given=[*evacuation, deleting(ended("Failed", 5))], **STARTS),
    Case("nor does a user's", given=[*evacuation, migration("Failed", name="by-hand")], **STARTS),
    Case("a user's migration never waits", given=[*ready_to_go, ended("Failed", 5)], **STARTS),
)

scheduling = migration("Scheduling")
stuck = but(target(guest, "Pending", node=""), status={"conditions": [UNSCHEDULABLE]})
IS_STUCK = event("Warning migrationTargetPodUnschedulable", on=scheduling)
IS_DELETED = event("Normal SuccessfulDelete", on=scheduling)


def timing_out(annotation, text):
    return annotated(scheduling, {annotation: text})


test_time_outs = table.test(
    Case(
        "an unschedulable target has 300 s", given=[scheduling, guest, aged(stuck, 299)], requeue=1, events=[IS_STUCK]
    ),
    Case(
        "and is then deleted",
        given=[scheduling, guest, aged(stuck, 300)],
        writes=[delete(stuck)],
        events=[IS_STUCK, IS_DELETED],
    ),
    Case("any other pending target has 900 s", given=[scheduling, guest, aged(pending_target, 300)], requeue=600),
    Case(
        "and is then deleted too",
        given=[scheduling, guest, aged(pending_target, 900)],
        writes=[delete(pending_target)],
        events=[IS_DELETED],
    ),
    Case("once only", given=[scheduling, guest, deleting(aged(pending_target, 900))]),
    Case(
        "unless it has started meanwhile",
        given=[scheduling, guest],
        cached=[aged(pending_target, 900)],
        live=[ready_target],
        writes=[refused(delete(pending_target), 409)],
        events=["Warning FailedDelete"],
        error=True,
    ),
    Case(
        "the clock runs while the migration is still pending",
        given=[move, guest, pending_target],
        writes=[status(move, phase="Scheduling")],
        requeue=900,
    ),
    Case(
        "an annotation sets the first limit",
        given=[timing_out(Annotation.UNSCHEDULABLE_TIMEOUT, "7"), guest, stuck],
        requeue=7,
        events=[IS_STUCK],
    ),
    Case(
        "another sets the second, which holds in any case",
        given=[timing_out(Annotation.PENDING_TIMEOUT, "9"), guest, stuck],
        requeue=9,
        events=[IS_STUCK],
    ),
    Case(
        "one that is no integer is ignored",
        given=[timing_out(Annotation.PENDING_TIMEOUT, "1m"), guest, pending_target],
        requeue=900,
    ),
)
