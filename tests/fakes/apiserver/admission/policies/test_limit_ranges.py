"""LimitRanges: their own validation, the defaults that they give, and their bounds."""

import pytest

import kvtest


@pytest.fixture
def ranges(api):
    return api.resource("v1", "limitranges", "LimitRange")


def test_defaults_are_filled_in_and_noted(api, ranges, pod_with):
    ranges.create(spec={"limits": [{"type": "Container", "default": {"cpu": "2", "memory": "1Gi"}}]})

    pod = api.pods.create(spec=pod_with(resources={"limits": {"cpu": "1"}}))

    both = {"cpu": "1", "memory": "1Gi"}
    assert pod["spec"]["containers"][0]["resources"] == {"requests": both, "limits": both}
    assert pod["metadata"]["annotations"] == {
        "kubernetes.io/limit-ranger": "LimitRanger plugin set: memory request for container main; "
        "memory limit for container main"
    }


def test_a_container_that_a_bundles_webhook_adds_gets_the_defaults_too(cluster, api, ranges):
    class Mesh(kvtest.Bundle):
        name = "mesh"

        def webhooks(self, client):
            def inject(review):
                review.object["spec"]["containers"].append({"name": "proxy", "image": "a"})

            return [kvtest.Webhook("mesh.example.com", "v1", "pods", ("CREATE",), inject, mutating=True)]

    ranges.create(spec={"limits": [{"type": "Container", "max": {"cpu": "1"}}]})
    cluster.start(Mesh)

    containers = api.pods.create()["spec"]["containers"]

    assert [each["resources"]["limits"] for each in containers] == [{"cpu": "1"}] * 2


def test_a_container_is_held_to_each_bound(api, ranges, verdict, pod_with):
    bounds = {"min": {"cpu": "1"}, "max": {"cpu": "4"}, "maxLimitRequestRatio": {"cpu": "2"}}
    ranges.create(spec={"limits": [{"type": "Container", **bounds}]})

    assert verdict(api.pods, spec=pod_with(resources={"requests": {"cpu": "0.5"}, "limits": {"cpu": "5"}})) == (
        'pods "a" is forbidden: [minimum cpu usage per Container is 1, but request is 500m, '
        "maximum cpu usage per Container is 4, but limit is 5, "
        "cpu max limit to request ratio per Container is 2, but provided ratio is 10.000000]"
    )
    assert verdict(api.pods, spec=pod_with(resources={"requests": {"cpu": "2"}})) == []


def test_a_pod_is_held_to_the_sum_of_its_containers(api, ranges, verdict):
    ranges.create(spec={"limits": [{"type": "Pod", "max": {"memory": "1Gi"}}]})
    containers = [{"name": name, "image": "a", "resources": {"limits": {"memory": "768Mi"}}} for name in "ab"]

    assert verdict(api.pods).endswith("maximum memory usage per Pod is 1Gi.  No limit is specified")
    assert verdict(api.pods, spec={"containers": containers}).endswith("is 1Gi, but limit is 1536Mi")
    assert verdict(api.pods, spec={"containers": containers[:1], "initContainers": containers[1:]}) == []


def test_bounds_come_before_the_check_that_a_claim_may_grow(api, ranges, refusal):
    ranges.create(spec={"limits": [{"type": "PersistentVolumeClaim", "max": {"storage": "2Gi"}}]})
    claims = api.resource("v1", "persistentvolumeclaims", "PersistentVolumeClaim")
    claims.create(spec={"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})
    claims.patch({"status": {"phase": "Bound"}}, "a/status")

    def growing_to(size):
        return refusal(claims.patch, {"spec": {"resources": {"requests": {"storage": size}}}}).message

    assert "only dynamically provisioned pvc can be resized" in growing_to("2Gi")
    assert "maximum storage usage" in growing_to("3Gi")


def test_bounds_come_before_the_check_of_a_pods_overhead(api, ranges, verdict, pod_with):
    ranges.create(spec={"limits": [{"type": "Container", "max": {"cpu": "1"}}]})

    def with_overhead(cpu):
        return verdict(api.pods, spec=pod_with(resources={"limits": {"cpu": cpu}}) | {"overhead": {"cpu": "1"}})

    assert "Overhead set without corresponding RuntimeClass" in with_overhead("1")
    assert "maximum cpu usage" in with_overhead("2")


def test_a_claim_is_held_to_its_bounds(api, ranges, verdict):
    ranges.create(spec={"limits": [{"type": "PersistentVolumeClaim", "max": {"storage": "1Gi"}}]})
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "2Gi"}}}

    assert verdict(api.resource("v1", "persistentvolumeclaims", "PersistentVolumeClaim"), spec=spec) == (
        'persistentvolumeclaims "a" is forbidden: '
        "maximum storage usage per PersistentVolumeClaim is 1Gi, but request is 2Gi"
    )


def test_a_range_must_make_sense(ranges, refusal):
    limits = [
        {"type": "Pod", "min": {"cpu": "2"}, "max": {"cpu": "1"}, "default": {"cpu": "1"}},
        {
            "type": "Pod",
            "min": {"cpu": "1"},
            "max": {"cpu": "2"},
            "maxLimitRequestRatio": {"cpu": "3", "memory": "0.5"},
        },
        {"type": "PersistentVolumeClaim"},
        {"type": "Nonsense"},
        {"type": "Container", "default": {"a.example/b": "2"}, "defaultRequest": {"a.example/b": "1"}},
    ]

    assert [
        field.removeprefix("spec.limits") for field, _ in refusal(ranges.create, spec={"limits": limits}).causes
    ] == [
        *("[0].default", "[0].min[cpu]", "[1].maxLimitRequestRatio[cpu]", "[1].maxLimitRequestRatio[memory]"),
        *("[1].type", "[2].limits", "[3].type", "[4].defaultRequest[a.example/b]"),
    ]
