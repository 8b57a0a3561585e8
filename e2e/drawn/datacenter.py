"""A few guests on three nodes, and all that their users, an administrator and bad luck can do to them.

Besides the bundle's invariants, it holds the controllers to what only the scenario knows: a guest ends, and a migration
fails, only if some action has given it cause.
"""

from contextlib import suppress

from kvcontrollers.testing.kubevirt.virt_handler.effects import Step
from kvtest.api.core import Pod
from kvtest.api.errors import BadRequest, InternalError, TooManyRequests
from kvtest.api.kubevirt import MIGRATION_FINALIZER, Annotation, Label, Migration, VirtualMachine, Vmi
from kvtest.cluster.objects.seeding import SEEDER
from kvtest.runtime import Client

NAMES = ["default/a", "default/b", "other/a"]
NODES = ["node01", "node02", "node03"]
EVICTION_STRATEGIES = ["LiveMigrate", "LiveMigrate", "LiveMigrateIfPossible", "External", "None"]
RUN_STRATEGIES = ["Always", "Always", "RerunOnFailure", "Once", "Manual", "Halted"]
UPDATE_METHODS = [["LiveMigrate"], ["LiveMigrate"], ["LiveMigrate", "Evict"], ["Evict"], []]
PROPAGATIONS = ["Background", "Foreground"]


class Datacenter:
    def __init__(self, cluster, make):
        self.cluster, self.make = cluster, make
        self.kubevirt, self.kubernetes = cluster.start("kubevirt"), cluster.kubernetes
        self.fates, self.dead_nodes, self.drained_nodes = [], [], set()
        self.harmed = set()
        """Guests that may end: one VMI by its UID, or by their key all that bear a name."""
        self.hindered = set()
        """The keys of guests whose migrations may fail."""
        cluster.create(make.namespace(name="other"))
        cluster.invariant(self.nothing_fails_without_cause, after=("Pod", "vmi", "vmim"))

    def nothing_fails_without_cause(self, world):
        old, new = world.old, world.new
        if world.subresource == "eviction" and not old.finished:
            self.harmed.add(old.controller.uid)
            self.hindered.add(f"{old.namespace}/{old.controller.name}")
        elif isinstance(old, Vmi) and not (old.final or old.deleting) and (not new or new.final or new.deleting):
            assert self.harmed & {old.uid, old.key}, f"{old} has ended"
        elif isinstance(new, Migration) and new.status.phase == "Failed" and not old.final and not new.deleting:
            assert new.vmi_key in self.hindered or len(self.drained_nodes) > 1, f"{new} has failed"

    def lift_every_obstacle(self):
        for fate in self.fates:
            fate.release()
        for node in self.dead_nodes:
            self.kubernetes.revive_node(node)
        for node in sorted(self.drained_nodes):
            self.kubernetes.uncordon(node)

    def all(self, kind):
        return self.cluster.list(kind, namespace="*")

    def guests(self):
        return [vmi for vmi in self.all(Vmi) if not vmi.final]

    def running(self):
        return [vmi for vmi in self.all(Vmi) if vmi.status.phase == "Running"]

    def busy(self):
        """The guests that are being migrated, or else any: trouble is most telling in the middle of something."""
        keys = {migration.vmi_key for migration in self.all(Migration) if not migration.final}
        return [vmi for vmi in self.guests() if vmi.key in keys] or self.guests()

    def launchers(self):
        uids = {vmi.uid for vmi in self.busy()}
        return [pod for pod in self.all(Pod) if pod.controller.uid in uids and not pod.finished]

    def hinder(self, vmi):
        self.hindered.add(vmi.key)
        return vmi

    def harm(self, victim):
        if isinstance(victim, Pod):
            self.harm(Vmi(metadata={**victim.controller.raw, "namespace": victim.namespace}))
        else:
            self.harmed.add(self.hinder(victim).uid if isinstance(victim, Vmi) else self.hinder(victim).key)
        return victim

    # Users

    def _new_guest(self, pick, **options):
        taken = {each.key for each in [*self.all(Vmi), *self.all(VirtualMachine)]}
        namespace, name = pick(key for key in NAMES if key not in taken).split("/")
        options |= pick([{}, {}, {"grace_period": 30}, {"migratable": False}])
        return self.make.vmi(name=name, namespace=namespace, eviction_strategy=pick(EVICTION_STRATEGIES), **options)

    def create_vmi(self, pick):
        self.cluster.create(self._new_guest(pick))

    def create_vm(self, pick):
        vmi = self._new_guest(pick)
        strategy = pick(RUN_STRATEGIES)
        self.cluster.create(self.make.vm(vmi, name=vmi.name, namespace=vmi.namespace, run_strategy=strategy))

    def delete_vmi(self, pick):
        self.cluster.delete(self.harm(pick(self.all(Vmi))), propagation=pick(PROPAGATIONS))

    def delete_vm(self, pick):
        self.cluster.delete(self.harm(pick(self.all(VirtualMachine))), propagation=pick(PROPAGATIONS))

    def recreate(self, pick):
        ownerless = [vmi for vmi in self.all(Vmi) if not vmi.controller]
        self.cluster.faults.recreate(self.harm(pick([*ownerless, *self.all(VirtualMachine)])))

    def change_run_strategy(self, pick):
        self.cluster.patch(self.harm(pick(self.all(VirtualMachine))), {"spec": {"runStrategy": pick(RUN_STRATEGIES)}})

    def start(self, pick):
        with suppress(InternalError):  # another request is under way
            self.kubevirt.start(pick(self.all(VirtualMachine)))

    def stop(self, pick):
        with suppress(InternalError):
            self.kubevirt.stop(self.harm(pick(self.all(VirtualMachine))), grace_period=pick([None, 0]))

    def restart(self, pick):
        with suppress(InternalError):
            self.kubevirt.restart(self.harm(pick(self.all(VirtualMachine))), force=pick([False, True]))

    def pause_or_unpause(self, pick):
        vmi = self.hinder(pick(self.running()))
        (self.kubevirt.unpause if vmi.status.is_true("Paused") else self.kubevirt.pause)(vmi)

    def migrate(self, pick):
        busy = {migration.vmi_key for migration in self.all(Migration) if not migration.final}
        self._migrate(pick(vmi for vmi in self.guests() if vmi.key not in busy))

    def migrate_all(self):
        for vmi in self.running():
            self._migrate(vmi)

    def _migrate(self, vmi):
        if not vmi.migratable:
            self.hinder(vmi)
        with suppress(BadRequest):  # it cannot move, or is moving already
            self.cluster.create(self.make.migration(vmi))

    def migrate_twice_at_once(self, pick):
        """Admission's check and the store are not atomic, so both can pass. Here the second goes round it."""
        vmi = self.hinder(pick(vmi for vmi in self.running() if vmi.migratable))
        self._migrate(vmi)
        twin = self.make.migration(vmi, labels={"kubevirt.io/vmi-name": vmi.name}, finalizers=[MIGRATION_FINALIZER])
        Client(self.cluster.client.transport, SEEDER).create(twin)

    def abort(self, pick):
        self.cluster.delete(pick(each for each in self.all(Migration) if not (each.final or each.deleting)))

    def delete_migration(self, pick):
        self.cluster.delete(pick(self.all(Migration)))

    def hot_plug(self, pick):
        self.kubevirt.hot_plug(pick(self.running()), pick(["cpu", "memory"]))

    def withdraw_hot_plug(self, pick):
        plugged = [vmi for vmi in self.running() if any(each.type.startswith("Hot") for each in vmi.status.conditions)]
        self.kubevirt.withdraw_hot_plug(pick(plugged))

    def ask_to_abort_updates(self, pick):
        self.cluster.patch(pick(self.busy()), {"metadata": {"annotations": {Annotation.ABORT_CHANGE: ""}}})

    def change_eviction_strategy(self, pick):
        self.kubevirt.change_eviction_strategy(pick(self.guests()), pick(EVICTION_STRATEGIES))

    # The administrator

    def set_limits(self, pick):
        self.kubevirt.configure(migrations_per_cluster=pick([1, 2, 5]), migrations_per_node=pick([1, 2]))

    def set_update_methods(self, pick):
        self.kubevirt.configure(update_methods=pick(UPDATE_METHODS), batch_size=1, batch_interval="1m")

    def upgrade(self):
        self.kubevirt.upgrade(wait=False)

    def drain(self, pick):
        node = pick(pod.spec.node_name for pod in self.all(Pod) if pod.spec.node_name and not pod.finished)
        self.drained_nodes.add(node)
        self.kubernetes.drain(node, wait=False)

    def uncordon(self, pick):
        self.kubernetes.uncordon(pick(node for node in self.all("Node") if node.spec.unschedulable))

    def cancel_evacuation(self, pick):
        self.kubevirt.cancel_evacuation(pick(vmi for vmi in self.running() if vmi.status.evacuation_node_name))

    def evict(self, pick):
        with suppress(TooManyRequests, InternalError):  # refused by admission, or by one budget or two
            self.cluster.client.evict(pick(self.launchers()))

    def delete_launcher(self, pick):
        self.cluster.delete(self.harm(pick(self.launchers())), grace_period=pick([None, 0]))

    def delete_budget(self, pick):
        self.cluster.delete(pick(self.all("PodDisruptionBudget")))

    def restart_controllers(self):
        self.cluster.faults.restart("virt-controller")

    # Bad luck

    def end_guest(self, pick):
        vmi = self.harm(pick(self.busy()))
        self.fates.append(pick([self.kubevirt.crash_guest, self.kubevirt.shut_down_guest])(vmi))

    def crash_launcher(self, pick):
        pod = self.harm(pick(self.launchers()))
        self.fates.append(pick([self.kubernetes.crash, self.kubevirt.crash_compute])(pod))

    def lose_target(self, pick):
        under_way = {migration.uid for migration in self.all(Migration) if not migration.final}
        pod = self.harm(pick(pod for pod in self.launchers() if pod.labels.get(Label.MIGRATION_UID) in under_way))
        pick([self.cluster.delete, self.kubernetes.crash])(pod)

    def fail_every_boot(self, pick):
        self.fates.append(self.kubernetes.crash(self.harm(pick(self.all(VirtualMachine)))))

    def fail_transfers(self, pick):
        self.fates.append(self.kubevirt.fail_transfer(self.hinder(pick(self.busy())), times=pick([1, 2, 7])))

    def fail_memory_hot_plugs(self):
        self.fates.append(self.kubevirt.fail_memory_hotplug())

    def hold_handler(self, pick):
        self.fates.append(self.kubevirt.hold_handler(pick(self.busy()), before=pick(step.value for step in Step)))

    def hold_all_transfers(self, pick):
        steps = [Step.PREPARE_TARGET, Step.FINISH_TRANSFER, Step.SWITCH_NODE, Step.COMPLETE]
        self.fates.append(self.kubevirt.hold_handler(before=pick(step.value for step in steps)))

    def hold_new_pods(self, pick):
        kubernetes, vmi = self.kubernetes, self.hinder(pick(self.busy()))
        hold = pick([kubernetes.keep_unschedulable, kubernetes.keep_pending, kubernetes.hide_container_statuses])
        present = {pod.uid for pod in self.all(Pod) if pod.status.phase != "Pending"}
        self.fates.append(hold(lambda pod: pod.controller.uid == vmi.uid and pod.uid not in present))

    def hold_old_pods(self, pick):
        hold = pick([self.kubevirt.linger, self.kubevirt.ignore_shutdown, self.kubernetes.keep_terminating])
        self.fates.append(hold(pick(self.busy())))

    def release(self, pick):
        self.fates.pop(pick(range(len(self.fates)))).release()

    def kill_node(self, pick):
        node = pick(pod.spec.node_name for pod in self.launchers() if pod.spec.node_name and not self.dead_nodes)
        self.harmed.update(NAMES)
        self.hindered.update(NAMES)
        self.dead_nodes.append(node)
        self.kubernetes.kill_node(node)
