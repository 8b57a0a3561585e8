"""What the scenarios of drains, budgets, upgrades and VirtualMachines share."""

from kvtest.api.kubevirt import Vmi


def start(cluster, *manifests):
    """Creates VMIs or VMs, and returns the running VMIs."""
    created = [cluster.create(manifest) for manifest in manifests]
    return [running(cluster, each) for each in created]


def running(cluster, guest, *, image=None, after=None):
    """Waits until a VMI of this name runs: if asked, in a launcher of that image, or as the successor of `after`."""

    def runs(vmi):
        launcher = vmi.status.launcher_container_image_version
        is_the_one = image in (None, launcher) and (after is None or vmi.uid != after.uid)
        return vmi.status.phase == "Running" and launcher and is_the_one

    return cluster.wait_for(Vmi(metadata={"name": guest.name}), runs, condition="Ready")


def outcomes(cluster):
    """Waits until no migration is under way, and returns the VMI and the last phase of each."""
    cluster.wait_until(lambda: all(migration.final for migration in cluster.list("vmim")))
    return sorted((migration.spec.vmi_name, migration.status.phase) for migration in cluster.list("vmim"))


def set_strategy(cluster, vm, strategy):
    return cluster.patch(vm, {"spec": {"runStrategy": strategy}})


def rests_at(cluster, vm, summary):
    """Lets everybody finish, so that a passing state does not count, and waits until the VM sums itself up so."""
    cluster.settle()
    return cluster.wait_for(vm, {"status": {"printableStatus": summary}})


def force_out(cluster, vmi):
    """The VMI goes at once, and leaves its pods behind."""
    cluster.delete(cluster.patch(vmi, {"metadata": {"finalizers": None}}))


def claim(name, storage_class, **spec):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}} | spec
    spec["storageClassName"] = storage_class
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec}
