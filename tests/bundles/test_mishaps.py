import pytest

MISHAPS = {
    "kubernetes": [
        "pod-crash",
        "pod-deletion",
        "pod-force-deletion",
        "image-pull-failure",
        "no-node-fits",
        "no-container-statuses",
        "node-death",
    ],
    "kubevirt": [
        "launcher-crash",
        "compute-crash",
        "guest-crash",
        "guest-shutdown",
        "failed-transfer",
        "endless-transfer",
        "lingering-launcher",
    ],
}


@pytest.mark.kvtest_needs("deterministic-loop")
@pytest.mark.kvtest_explore(runs=0)
@pytest.mark.parametrize(("bundle", "name"), [(bundle, name) for bundle in MISHAPS for name in MISHAPS[bundle]])
def test_a_mishap_spoils_a_clean_migration(cluster, make, bundle, name):
    cluster.start("kubevirt")
    [mishap] = [each for each in getattr(cluster, bundle).mishaps() if each.name == name]
    vmi = cluster.wait_for(cluster.create(make.vmi()), phase="Running")
    migration = cluster.create(make.migration(vmi))
    struck = []

    def strike_once():
        if not struck and (target := next(filter(mishap.applies, cluster.list(mishap.kind)), None)):
            struck.append(target)
            mishap.strike(target)
        return struck

    cluster.wait_until(strike_once)
    cluster.clock.advance(minutes=1)

    phases = sorted(pod.status.phase for pod in cluster.list("Pod"))
    assert (cluster.get(migration).status.phase, phases) != ("Succeeded", ["Running", "Succeeded"])
