from base64 import b64encode

import pytest

from kvtest.api.core import ConfigMap, Secret

pytestmark = pytest.mark.kvtest_needs("fake-server")


def story(cluster, **options):
    return [" ".join(line.split()) for line in cluster.timeline.text(**options).splitlines()[1:]]


def pod(**container):
    containers = [{"name": "app", "image": "app:1", **container}]
    metadata = {"name": "web", "finalizers": ["example.com/hold"]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": containers}}


def warning_about(obj, message):
    about = {"kind": obj.kind, "name": obj.name, "namespace": obj.namespace}
    fields = {"involvedObject": about, "type": "Warning", "reason": "Trouble", "message": message}
    return {"apiVersion": "v1", "kind": "Event", "metadata": {"generateName": "event-"}, **fields}


def test_each_line_has_the_time_the_actor_the_object_and_the_change(cluster):
    web = cluster.create(pod())
    cluster.clock.advance(61.5)
    ready = {"type": "Ready", "status": "False", "reason": "Probing", "lastTransitionTime": "2025-01-01T00:01:01Z"}
    cluster.patch(web, {"status": {"conditions": [ready], "phase": "Running"}}, subresource="status")
    cluster.create(warning_about(web, "it is slow"))
    cluster.faults.note("kubelet", "restarts")
    cluster.delete(web)
    cluster.patch(web, {"metadata": {"finalizers": None}})

    assert story(cluster) == [
        "0:00.000 test Pod web created, phase Pending",
        "1:01.500 test Pod web phase Pending -> Running, Ready=False (Probing)",
        "1:01.500 test Pod web event Warning Trouble: it is slow",
        "1:01.500 kubelet FAULT restarts",
        "1:01.500 test Pod web deletion requested",
        "1:01.500 test Pod web deleted",
    ]


def test_a_change_of_owners_is_one_phrase(cluster):
    owner, child = (cluster.create(ConfigMap(metadata={"name": name})) for name in "ab")
    cluster.patch(child, {"metadata": {"ownerReferences": [owner.as_owner()]}})
    cluster.patch(child, {"metadata": {"ownerReferences": None}})
    assert [line.partition(" b ")[2] for line in story(cluster)[2:]] == ["owned by ConfigMap a", "owned by nobody"]


def test_a_hand_off_names_its_nodes_and_not_its_plumbing(cluster, make):
    cluster.start("kubevirt")
    cluster.wait_for(cluster.create(make.migration(cluster.create(make.vmi()))), phase="Succeeded")
    text = cluster.timeline.text()
    assert "migrationState.sourceNode=node01, migrationState.targetNode=node02" in text
    assert "Ports" not in text


def test_repeats_are_folded_to_the_first_and_the_last(cluster):
    counter = cluster.create(ConfigMap(metadata={"name": "counter"}, data={"n": "0"}))
    for count in range(1, 101):
        cluster.patch(counter, {"data": {"n": str(count)}})
        cluster.faults.note("poller", "tries again")
        cluster.clock.advance(1)

    assert story(cluster)[1:] == [
        "0:00.000 test ConfigMap counter data.n 0 -> 1",
        "0:00.000 poller FAULT tries again",
        "0:01.000 ... the 2 lines above repeat 98 more times, until 1:38.000",
        "1:39.000 test ConfigMap counter data.n 99 -> 100",
        "1:39.000 poller FAULT tries again",
    ]


def test_a_secret_shows_that_it_changed_but_never_its_values(cluster):
    secret = cluster.create(Secret({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}}))
    cluster.patch(secret, {"data": {"key": b64encode(b"first-value").decode()}})
    cluster.patch(secret, {"data": {"key": b64encode(b"second-value").decode()}})
    cluster.create(warning_about(secret, "cannot log in with first-value"))

    assert [line.partition("login ")[2] for line in story(cluster)[1:]] == [
        "data.key=***",
        "data.key *** -> ***",
        "event Warning Trouble: cannot log in with ***",
    ]


@pytest.mark.parametrize("name", ["password", "adminPassword", "GITHUB_TOKEN", "api-key", "userData"])
def test_fields_named_like_credentials_are_masked(cluster, name):
    settings = cluster.create(ConfigMap(metadata={"name": "settings"}))
    cluster.patch(settings, {"data": {name: "hunter2"}})
    assert story(cluster)[-1].endswith("=***")


def test_variables_named_like_credentials_are_masked(cluster):
    template = {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "web"}}
    cluster.apply(template | {"template": {"spec": pod()["spec"]}})
    cluster.apply(template | {"template": {"spec": pod(env=[{"name": "DB_PASSWORD", "value": "hunter2"}])["spec"]}})
    assert "env[0].value=***" in story(cluster)[-1]


def test_an_objects_text_cannot_forge_a_line_or_reach_the_terminal(cluster):
    settings = cluster.create(ConfigMap(metadata={"name": "settings"}))
    cluster.patch(settings, {"data": {"banner": "a\nb\x1b[2J"}})
    assert story(cluster)[-1].endswith(r"data.banner=a\nb\x1b[2J")


def test_a_long_timeline_can_be_cut_to_its_end(cluster):
    for name in "abc":
        cluster.create(ConfigMap(metadata={"name": name}))
    first, _, only = cluster.timeline.text(last=1).splitlines()
    assert first == "(2 earlier entries are left out)"
    assert "ConfigMap c" in only


def test_only_a_failing_test_prints_its_timeline(pytester):
    pytester.makepyfile("""
        import pytest

        @pytest.mark.parametrize("name", ["passing", "failing"])
        def test_it(cluster, name):
            cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}})
            assert name == "passing"
    """)
    result = pytester.runpytest("-p", "no:asyncio", "-p", "no:kmock")
    result.stdout.fnmatch_lines(["*kvtest timeline*", "TIME*", "0:00.000 *test *ConfigMap failing *created"])
    result.stdout.no_fnmatch_line("*ConfigMap passing*")
