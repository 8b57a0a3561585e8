from kvcontrollers.disruption_budget import DisruptionBudgetController
from kvcontrollers.launchers import label_id
from kvtest.api.core import PodDisruptionBudget
from kvtest.api.kubevirt import Label, Vmi
from kvtest.runtime.expectations import LAPSE_SECONDS
from kvtest.tables import Case, Table, added, create, delete, deleted, event, fail, lose_reply, updated
from tests.controllers.kubevirt_objects import aged, but, deleting, labelled, launcher, migration, target, vmi

table = Table(DisruptionBudgetController, crds="kubevirt")


def with_strategy(guest, strategy="LiveMigrate"):
    return but(guest, spec={"evictionStrategy": strategy})


def budget(owner, name="base", *, of=""):
    made = PodDisruptionBudget(
        metadata={"name": name, "ownerReferences": [owner.as_owner()]},
        spec={"minAvailable": 1, "selector": {"matchLabels": {Label.CREATED_BY: owner.uid}}},
    )
    return labelled(made, {Label.MIGRATION_NAME: of}) if of else made


def held(obj):
    return deleting(but(obj, metadata={"finalizers": ["example.com/hold"]}))


guest = with_strategy(vmi("Running", node="node01"))
unprotected = with_strategy(guest, "None")
predecessor = vmi(uid="uid-of-predecessor")
source, base, for_move = launcher(guest), budget(guest), budget(guest, "for-move", of="move")
unowned = but(base, metadata={"ownerReferences": None})
of_another_kind = but(base, metadata={"ownerReferences": [guest.as_owner().raw | {"kind": "Deployment"}]})
not_controlled = but(base, metadata={"ownerReferences": [guest.as_owner(controller=False).raw]})

a_base_budget = create(
    PodDisruptionBudget,
    generate_name="kubevirt-disruption-budget-",
    labels=None,
    owner_references=[{"kind": "VirtualMachineInstance", "name": "guest", "uid": guest.uid, "controller": True}],
    spec={"minAvailable": 1, "selector": {"matchLabels": {Label.CREATED_BY: guest.uid}}},
)


def creates(name, *given):
    created = event("Normal SuccessfulCreate", on=guest, message="Created PodDisruptionBudget kubevirt-disruption-")
    return Case(name, given=given, writes=[a_base_budget], events=[created], requeue=LAPSE_SECONDS, check=is_waiting)


def deletes(name, *doomed, given):
    events = [event("Normal SuccessfulDelete", message=f"Deleted PodDisruptionBudget {each.name}") for each in doomed]
    return Case(name, given=[*given, *doomed], sync=guest, writes=list(map(delete, doomed)), events=events)


def expecting_a_create(controller, key):
    controller.expectations.expect_create(key)


def expecting_the_deletes(controller, key):
    for each in controller.budgets_of[key]:
        controller.expectations.expect_delete(key, each)


def is_waiting(outcome):
    return outcome.controller.expectations.hold_back(outcome.key)


def is_free(outcome):
    return not is_waiting(outcome)


test_creating = table.test(
    creates("a protected guest gets a budget", guest),
    *(
        creates(f"in phase {phase!r} too, migratable or not", with_strategy(vmi(phase)))
        for phase in ("", "Pending", "Scheduling", "Scheduled", "Unknown")
    ),
    creates("a migration's budget does not stand in for it", guest, migration("Running"), for_move),
    creates("nor does one without an owner", guest, unowned),
    creates("nor one whose owner is of another kind", guest, of_another_kind),
    creates("nor one that the guest owns but does not control", guest, not_controlled),
    creates("nor a namesake's in another namespace", guest, but(base, metadata={"namespace": "elsewhere"})),
    Case("one is enough", given=[guest, base]),
    Case(
        "once it has been seen, the timer for missing it goes",
        given=[guest, base],
        before=lambda controller, key: controller.queue.add_after(key, LAPSE_SECONDS),
    ),
    Case("its spec is never repaired", given=[guest, but(base, spec={"minAvailable": 7})]),
    Case("one that is being deleted must go first", given=[guest, held(base)]),
    *(
        Case(f"none for strategy {strategy!r}", given=[with_strategy(guest, strategy)])
        for strategy in (None, "None", "LiveMigrateIfPossible", "External")
    ),
    *(
        Case(f"none for a guest that has {phase}", given=[with_strategy(vmi(phase))])
        for phase in ("Succeeded", "Failed")
    ),
    Case("none for a guest that is being deleted", given=[deleting(guest)]),
    Case("none for a guest that only the cache still has", cached=[guest]),
    Case("none for a guest that has been replaced", cached=[guest], live=[with_strategy(predecessor)]),
    Case("none for a guest that is no longer protected", cached=[guest], live=[unprotected]),
    Case("none while a create is awaited", given=[guest], before=expecting_a_create, requeue=LAPSE_SECONDS),
    Case(
        "a refused create is reported and no longer awaited",
        given=[guest],
        faults=[fail("create", PodDisruptionBudget, code=403)],
        events=[event("Warning FailedCreate", on=guest, message="Error creating a PodDisruptionBudget: ")],
        error=True,
        check=is_free,
    ),
    Case(
        "a create whose reply is lost counts as failed",
        given=[guest],
        faults=[lose_reply("create", PodDisruptionBudget)],
        writes=[a_base_budget],
        events=["Warning FailedCreate"],
        error=True,
    ),
)

test_deleting = table.test(
    deletes("the guest has gone", base, for_move, given=[]),
    deletes("the guest is being deleted", base, given=[deleting(guest)]),
    deletes("the guest is no longer protected", base, for_move, given=[unprotected, migration("Running")]),
    deletes("the guest has succeeded", base, given=[with_strategy(vmi("Succeeded"))]),
    deletes("the guest has failed", base, given=[with_strategy(vmi("Failed"))]),
    deletes("a predecessor's goes before the guest gets its own", budget(predecessor), given=[guest]),
    deletes("of several the oldest stays", base, budget(guest, "copy"), given=[guest, aged(budget(guest, "old"), 9)]),
    Case(
        "an older one that is going leaves the newer in place", given=[guest, aged(held(base), 9), budget(guest, "new")]
    ),
    *(
        Case(f"none goes because the cache {flaw}", given=[base], cached=cached, live=[guest], sync=guest)
        for flaw, cached in {
            "lacks the guest": [],
            "holds the guest from before it was protected": [unprotected],
            "holds its predecessor": [with_strategy(predecessor)],
        }.items()
    ),
    Case("one that is going is not deleted again", given=[unprotected, held(base)]),
    Case("one without an owner is never touched", given=[unprotected, unowned]),
    Case(
        "events name a guest that has gone",
        given=[base],
        sync=guest,
        writes=[delete(base)],
        events=[event("Normal SuccessfulDelete", on=Vmi(metadata={"name": "guest"}))],
        check=lambda outcome: outcome.requests[0].body["preconditions"]["uid"] != "",
    ),
    Case(
        "a failure does not spare the others",
        given=[unprotected, base, for_move],
        faults=[fail("delete", PodDisruptionBudget)],
        writes=[delete(for_move)],
        events=[
            event("Warning FailedDelete", on=guest, message="Error deleting the PodDisruptionBudget base: "),
            "Normal SuccessfulDelete",
        ],
        error=True,
    ),
    Case("nothing while a delete is awaited", given=[unprotected, base], before=expecting_the_deletes, requeue=300),
    Case("an absent guest without budgets needs nothing", sync=guest),
)

test_the_budget_of_a_migration = table.test(
    Case("stays while it runs", given=[guest, base, for_move, source, migration("Running")]),
    Case("stays before there is a target", given=[guest, base, for_move, source, migration("Pending")]),
    Case("stays if the cache lacks its migration", given=[guest, base, for_move], live=[migration("Running")]),
    Case(
        "stays if the cache lacks the second pod",
        given=[guest, base, for_move, source, migration("Succeeded")],
        live=[target(guest)],
    ),
    Case("stays while two pods run", given=[guest, base, for_move, source, target(guest), migration("Succeeded")]),
    Case(
        "stays while the target is being deleted",
        given=[guest, base, for_move, source, held(target(guest)), migration("Failed")],
    ),
    Case(
        "stays with a migration whose name is too long for a label",
        given=[guest, base, budget(guest, "long", of=label_id("m" * 70)), migration("Running", name="m" * 70)],
    ),
    deletes(
        "goes when the source has finished",
        for_move,
        given=[guest, base, launcher(guest, "Succeeded"), target(guest), migration("Succeeded")],
    ),
    deletes("goes when no pod is left at all", for_move, given=[guest, base, migration("Failed")]),
    deletes(
        "goes with its migration, whatever the pods",
        for_move,
        given=[guest, base, source, target(guest), migration("Running", name="another")],
    ),
)

neighbour = vmi(name="neighbour")

test_waking = table.test(
    Case("a protected guest is added", when=added(guest), queues=[guest]),
    Case("a protected guest is resynced", given=[guest], when=updated(guest), queues=[guest]),
    Case("a guest loses its protection", given=[guest, base], when=updated(unprotected), queues=[guest]),
    Case("a guest's deletion was missed", given=[base], when=deleted(unprotected, tombstone=True), queues=[guest]),
    Case("not a guest that has no budget and needs none", when=added(unprotected)),
    Case("a budget is added for a guest that has gone", when=added(base), queues=[guest]),
    Case("a budget changes", given=[base], when=updated(labelled(base, {"a": "b"})), queues=[guest]),
    Case("a budget is deleted", when=deleted(base), queues=[guest]),
    Case("a budget's deletion was missed", when=deleted(base, tombstone=True), queues=[guest]),
    Case("a budget changes hands", given=[base], when=updated(budget(neighbour)), queues=[guest, neighbour]),
    Case("a budget loses its owner", given=[base], when=updated(unowned), queues=[guest]),
    Case("not a resync of a budget", given=[base], when=updated(base)),
    Case("not somebody else's budget", when=added(of_another_kind)),
    Case("a pod finishes", given=[for_move, source], when=updated(launcher(guest, "Succeeded")), queues=[guest]),
    Case("a pod is being deleted", given=[for_move, source], when=updated(deleting(source)), queues=[guest]),
    Case("a pod is deleted", given=[for_move], when=deleted(source), queues=[guest]),
    Case("a pod's deletion was missed", given=[for_move], when=deleted(source, tombstone=True), queues=[guest]),
    Case("not a new pod", given=[for_move], when=added(source)),
    Case("a migration ends", given=[for_move, migration("Running")], when=updated(migration("Failed")), queues=[guest]),
    Case("a migration is deleted", given=[for_move], when=deleted(migration()), queues=[guest]),
    Case("its deletion was missed", given=[for_move], when=deleted(migration(), tombstone=True), queues=[guest]),
    Case("not a new migration", given=[for_move], when=added(migration())),
)


def after(name, change, before, check, *given):
    return Case(name, given=given, sync=guest, before=before, when=change, queues=[guest], check=check)


test_expectations = table.test(
    after("a base budget meets the create", added(base), expecting_a_create, is_free),
    after("even one that is going already", added(held(base)), expecting_a_create, is_free),
    after("a migration's budget does not", added(for_move), expecting_a_create, is_waiting),
    after("a deletion meets the delete", deleted(base), expecting_the_deletes, is_free, base),
    after("so does a tombstone", deleted(base, tombstone=True), expecting_the_deletes, is_free, base),
    after("so does a deletion timestamp", updated(held(base)), expecting_the_deletes, is_free, base),
    after("so does a namesake", updated(but(base, metadata={"uid": "next"})), expecting_the_deletes, is_free, base),
    *(
        Case(
            f"of two deletes in one sync, seeing {seen.name} leaves the other awaited",
            given=[base, for_move],
            sync=guest,
            before=lambda controller, key: controller.sync(key),
            when=deleted(seen),
            writes=[delete(base), delete(for_move)],
            events=["Normal SuccessfulDelete"] * 2,
            queues=[guest],
            check=is_waiting,
        )
        for seen in (base, for_move)
    ),
    Case(
        "nothing is remembered of a guest that has gone",
        given=[base],
        sync=guest,
        before=expecting_the_deletes,
        when=deleted(base),
        queues=[guest],
        check=lambda outcome: not outcome.controller.expectations._awaited,
    ),
)
