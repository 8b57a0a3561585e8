"""kind and Docker are stand-ins. Behind them is a real API server, on which an actor plays KubeVirt's operator."""

import json
from contextlib import closing
from dataclasses import replace

import pytest
import yaml

from kvtest import Cluster, Make, UsageError
from kvtest.api.core import Node
from kvtest.api.kubevirt import KubeVirt
from kvtest.backends.kind import kubevirt, preflight, releases
from kvtest.backends.kind.provider import KindProvider
from kvtest.backends.provider import KindSettings, Settings
from kvtest.cluster.harness import Harness
from kvtest.runtime import Controller

pytestmark = pytest.mark.usefixtures("private_cache")

KIND = """
import json, pathlib, shutil, sys
home = pathlib.Path(__file__).parent
flags = dict(word[2:].split("=", 1) for word in sys.argv if "=" in word)
with (home / "calls").open("a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
if sys.argv[1] == "get":
    print("\\n".join(path.stem for path in home.glob("*.cluster")))
if sys.argv[1] == "create":
    shutil.copy(sys.argv[-1], home / (flags["name"] + ".cluster"))
if sys.argv[1] in ("create", "export"):
    shutil.copy(home / "kubeconfig", flags["kubeconfig"])
if sys.argv[1] == "delete":
    (home / (flags["name"] + ".cluster")).unlink()
"""
OPERATOR = """
{apiVersion: v1, kind: Namespace, metadata: {name: kubevirt}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: virt-operator, namespace: kubevirt}
spec:
  selector: {matchLabels: {app: operator}}
  template:
    metadata: {labels: {app: operator}}
    spec: {containers: [{name: operator, image: operator}]}
"""
AVAILABLE = [{"type": "Available", "status": "True"}]


class Operator(Controller):
    def __init__(self, context, workers=2):
        super().__init__(context)
        self.able_workers = workers
        self.deployments = self.watch(self.client.resolve("Deployment"))
        self.installations = self.watch(KubeVirt)
        for informer in (self.deployments, self.installations):
            informer.subscribe(on_add=self.enqueue)

    def sync(self, key):
        if deployment := self.deployments.get(key):
            self.client.patch(deployment, {"status": {"conditions": AVAILABLE}}, subresource="status")
        if installation := self.installations.get(key):
            self.client.create(Make().pod(name="virt-handler", namespace="kubevirt"))
            labels = {"kubevirt.io/schedulable": "true", "host-model-cpu.node.kubevirt.io/EPYC": "true"}
            for number in range(self.able_workers):
                node = Node(metadata={"name": f"worker{number}", "labels": labels})
                node.status.allocatable = {"devices.kubevirt.io/tun": "1k"}
                self.client.create(node)
            status = {"phase": "Deployed", "conditions": AVAILABLE, "targetKubeVirtVersion": "v1.99.0"}
            self.client.patch(installation, {"status": status}, subresource="status")


class Kind:
    def __init__(self, home, settings):
        self.home = home
        self.settings = settings

    def provider(self, **chosen):
        return closing(KindProvider(replace(self.settings, kind=replace(self.settings.kind, **chosen))))

    @property
    def calls(self):
        return [json.loads(line)[0] for line in (self.home / "calls").read_text().splitlines()]

    @property
    def clusters(self):
        return [path.stem for path in self.home.glob("*.cluster")]


@pytest.fixture
def inotify(tmp_path, monkeypatch):
    monkeypatch.setattr(preflight, "INOTIFY", tmp_path)
    return tmp_path


@pytest.fixture
def kind(real, stand_in, inotify, tmp_path, monkeypatch):
    pytest.importorskip("pytest_kind")
    monkeypatch.setattr(kubevirt, "PAUSE_SECONDS", 0.02)
    stand_in("docker", "")
    home = stand_in("kind", KIND).parent
    (home / "kubeconfig").write_text(real.kubeconfig.read_text())
    (tmp_path / "operator.yaml").write_text(OPERATOR)
    chosen = KindSettings(
        image="node:test", kubevirt="v1.99.0", manifest=str(tmp_path / "operator.yaml"), logs=tmp_path / "logs"
    )
    return Kind(home, Settings([real.k8s], kind=chosen))


@pytest.mark.real_server
def test_one_three_node_cluster_serves_all_workers_and_goes_with_the_run(real, kind):
    real.start(Operator)

    with kind.provider() as run:
        run.prepare()
        config = json.loads(next(kind.home.glob("*.cluster")).read_text())
        for _ in range(2):
            with kind.provider() as worker, Cluster(Harness(worker.open(real.k8s, ["whole-cluster"]))) as cluster:
                cluster.start("kubevirt")
                (installed,) = cluster.list(KubeVirt, namespace="*")

    assert [node["role"] for node in config["nodes"]] == ["control-plane", "worker", "worker"]
    assert "ImageVolume" in installed.raw["spec"]["configuration"]["developerConfiguration"]["disabledFeatureGates"]
    assert [call for call in kind.calls if call != "get"] == ["create", "delete"]


@pytest.mark.real_server
def test_a_kept_cluster_is_reused_and_not_deleted_by_a_run_that_did_not_make_it(real, kind):
    real.start(Operator)

    for keep in (True, False):
        with kind.provider(keep=keep) as run:
            run.prepare()

    assert [call for call in kind.calls if call != "get"] == ["create", "export"]
    with kind.provider(kubevirt="v1.98.0") as run, pytest.raises(UsageError, match=r"has KubeVirt v1\.99\.0, not"):
        run.prepare()
    assert len(kind.clusters) == 1


@pytest.mark.real_server
def test_someone_elses_cluster_is_not_offered_whole(real, kind):
    real.start(Operator)
    (kind.home / "mine.cluster").touch()

    with kind.provider(name="mine") as run:
        run.prepare()
        with Cluster(Harness(run.open(real.k8s))) as cluster:
            assert not cluster.offers("whole-cluster")

    assert kind.clusters == ["mine"]


@pytest.mark.real_server
def test_a_kubevirt_that_never_gets_ready_is_explained_and_its_logs_saved(real, kind, monkeypatch, tmp_path):
    real.start(Operator, workers=1)
    real.apply(OPERATOR)
    real.create(KubeVirt(metadata={"name": "kubevirt", "namespace": "kubevirt"}, spec={}))
    real.settle()
    monkeypatch.setattr(kubevirt, "PATIENCE_SECONDS", 0)

    with kind.provider() as run, pytest.raises(UsageError, match=r"1 of 2 workers can run VMIs.*logs are in"):
        run.prepare()

    saved = sorted(path.name.partition(".")[0] for path in (tmp_path / "logs").glob("*/*"))
    assert saved == ["kubevirt", "virt-handler"]
    assert kind.clusters == []


@pytest.mark.real_server
def test_an_unreadable_manifest_stops_the_run_before_a_cluster_is_made(kind, tmp_path):
    with kind.provider(manifest=str(tmp_path / "nope.yaml")) as run, pytest.raises(UsageError, match="nope"):
        run.prepare()

    assert kind.calls == ["get"]


def test_all_that_is_missing_is_reported_at_once_before_any_test(pytester, stand_in, inotify, monkeypatch):
    docker = stand_in("docker", "import sys; sys.exit('Cannot connect to the Docker daemon')")
    monkeypatch.setenv("PATH", str(docker.parent))
    (inotify / "max_user_instances").write_text("128\n")
    pytester.makepyfile("def test_one(cluster): pass")

    result = pytester.runpytest("-p", "no:asyncio", "--kvtest-backend=kind")

    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(
        ["*Docker is not usable*Cannot connect*", "*max_user_instances is 128*sysctl*", "*no program kind*"]
    )


@pytest.mark.parametrize(("architecture", "refused"), [("aarch64", True), ("x86_64", False)])
def test_an_engine_on_arm_is_refused_whatever_this_machine_is(stand_in, inotify, architecture, refused):
    stand_in("docker", f"print('Server:\\n OSType: linux\\n Architecture: {architecture}\\n CPUs: 4')")

    with pytest.raises(UsageError, match="no program absent-kind") as error:
        preflight.check("absent-kind")

    assert ("runs on arm64" in str(error.value)) == refused


def test_each_cell_of_the_workflow_can_be_provided_and_one_has_budgets(pytestconfig):
    workflow = yaml.safe_load((pytestconfig.rootpath / ".github/workflows/kind.yml").read_text())
    cells = workflow["jobs"]["e2e"]["strategy"]["matrix"]["include"]

    for cell in cells:
        assert f":v{cell['k8s']}." in releases.node_image(cell["k8s"])
        assert releases.kubevirt_for(cell["k8s"], cell["kubevirt"]) == cell["kubevirt"]
    assert min(releases.minor(cell["kubevirt"]) for cell in cells) < 6


@pytest.mark.parametrize(("k8s", "release"), [("1.34", "v1.9.0"), ("1.33", "v1.8.4"), ("1.32", "v1.7.0")])
def test_the_default_kubevirt_is_the_newest_that_supports_the_version(k8s, release):
    assert releases.kubevirt_for(k8s) == release


@pytest.mark.parametrize(
    ("chosen", "message"), [("v1.9.0", r"supports Kubernetes 1\.34, 1\.35, 1\.36, not 1\.32"), ("../x", "a release")]
)
def test_a_release_that_cannot_work_is_refused(chosen, message):
    with pytest.raises(UsageError, match=message):
        releases.kubevirt_for("1.32", chosen)
