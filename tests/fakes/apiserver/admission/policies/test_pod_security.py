"""Pod Security: the three levels and their versions, on pods, on templates and on a namespace that changes."""

import pytest

pytestmark = pytest.mark.filterwarnings("ignore::kvtest.KvtestWarning")

PREFIX = "pod-security.kubernetes.io/"
CONFINED = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}


@pytest.fixture
def label(api, verdict, pod_with):
    def patch(**labels):
        labels = {PREFIX + key.replace("_", "-"): value for key, value in labels.items()}
        reply = api.namespaces.send("patch", api.namespace, {"metadata": {"labels": labels}})
        api.wait_until(lambda: verdict(api.pods, spec=pod_with() | {"hostPID": True}))
        return list(reply.warnings)

    return patch


def test_restricted_lists_all_that_a_bare_pod_lacks(api, label, refusal, pod_with):
    label(enforce="restricted")

    error = refusal(api.pods.create)

    assert (error.code, error.message) == (
        403,
        'pods "a" is forbidden: violates PodSecurity "restricted:latest": '
        'allowPrivilegeEscalation != false (container "main" must set securityContext.allowPrivilegeEscalation=false), '
        'unrestricted capabilities (container "main" must set securityContext.capabilities.drop=["ALL"]), '
        'runAsNonRoot != true (pod or container "main" must set securityContext.runAsNonRoot=true), '
        'seccompProfile (pod or container "main" must set securityContext.seccompProfile.type to "RuntimeDefault" or '
        '"Localhost")',
    )
    assert api.pods.create(spec=pod_with(securityContext=CONFINED))


def test_baseline_controls(api, label, verdict, pod_with):
    label(enforce="baseline")
    main = 'container "main"'
    cases = {
        f"privileged ({main} must not set securityContext.privileged=true)": {"privileged": True},
        f'non-default capabilities ({main} must not include "A", "B" in securityContext.capabilities.add)': {
            "capabilities": {"add": ["B", "CHOWN", "A"]}
        },
        f'seLinuxOptions ({main} set forbidden securityContext.seLinuxOptions: type "x"; user may not be set)': {
            "seLinuxOptions": {"type": "x", "user": "u"}
        },
        f'seccompProfile ({main} must not set securityContext.seccompProfile.type to "Unconfined")': {
            "seccompProfile": {"type": "Unconfined"}
        },
    }
    specs = {text: pod_with(securityContext=context) for text, context in cases.items()} | {
        f"hostPort ({main} uses hostPort 80)": pod_with(ports=[{"containerPort": 80, "hostPort": 80}]),
        "host namespaces (hostNetwork=true, hostIPC=true)": pod_with() | {"hostNetwork": True, "hostIPC": True},
        'hostPath volumes (volume "v")': pod_with() | {"volumes": [{"name": "v", "hostPath": {"path": "/"}}]},
        "forbidden sysctls (vm.a)": pod_with() | {"securityContext": {"sysctls": [{"name": "vm.a", "value": "1"}]}},
    }

    for text, spec in specs.items():
        assert verdict(api.pods, spec=spec) == f'pods "a" is forbidden: violates PodSecurity "baseline:latest": {text}'
    annotations = {"container.apparmor.security.beta.kubernetes.io/main": "unconfined"}
    assert "forbidden AppArmor profile" in verdict(api.pods, metadata={"annotations": annotations})
    assert verdict(api.pods) == []


def test_restricted_controls(api, label, verdict, pod_with):
    label(enforce="restricted")
    volumes = [{"name": "v", "nfs": {"server": "s", "path": "/"}}, {"name": "w", "emptyDir": {}}]

    assert verdict(api.pods, spec=pod_with(securityContext=CONFINED) | {"volumes": volumes}).endswith(
        'restricted volume types (volume "v" uses restricted volume type "nfs")'
    )
    assert verdict(
        api.pods, spec=pod_with(securityContext=CONFINED | {"runAsNonRoot": False, "runAsUser": 0})
    ).endswith(
        'runAsNonRoot != true (container "main" must not set securityContext.runAsNonRoot=false), '
        'runAsUser=0 (container "main" must not set runAsUser=0)'
    )
    assert verdict(api.pods, spec=pod_with(securityContext={"runAsNonRoot": True}) | {"os": {"name": "windows"}}) == []


def test_an_old_version_lacks_the_later_controls(api, label, verdict, pod_with):
    label(enforce="restricted", enforce_version="v1.7")
    spec = pod_with(securityContext={"runAsNonRoot": True})
    annotations = {"seccomp.security.alpha.kubernetes.io/pod": "unconfined"}

    assert verdict(api.pods, spec=spec) == []
    assert '"restricted:v1.7": seccompProfile (forbidden annotation' in verdict(
        api.pods, metadata={"annotations": annotations}, spec=spec
    )


def test_warn_admits_the_pod(api, label, verdict, pod_with):
    label(warn="baseline")

    assert verdict(api.pods, spec=pod_with() | {"hostPID": True}) == [
        'would violate PodSecurity "baseline:latest": host namespaces (hostPID=true)'
    ]


def test_a_template_only_earns_a_warning_even_from_enforce(api, label, verdict):
    label(enforce="restricted")

    [warning] = verdict(api.deployments)

    assert warning.startswith('would violate PodSecurity "restricted:latest": allowPrivilegeEscalation != false')


def test_a_stricter_level_warns_of_the_pods_that_are_there(api, label, pod_with):
    for name in "cab":
        api.pods.create(name, spec=pod_with() | {"hostPID": name != "c"})

    assert label(enforce="baseline") == [
        f'existing pods in namespace "{api.namespace}" violate the new PodSecurity enforce level "baseline:latest"',
        "a (and 1 other pod): host namespaces",
    ]
    assert label(warn="restricted") == []


def test_a_pod_from_before_may_be_relabelled_but_not_given_a_new_image(api, label, refusal, pod_with):
    api.pods.create()
    label(enforce="restricted")

    assert api.pods.patch({"metadata": {"labels": {"a": "b"}}})
    assert refusal(api.pods.patch, {"spec": pod_with(image="app:2")}, patch_type="strategic").code == 403


def test_labels_are_validated(api, label, refusal):
    error = refusal(label, enforce="strict", warn_version="1.30")

    assert error.causes == [
        (f"metadata.labels[{PREFIX}{key}]", "FieldValueInvalid") for key in ("enforce", "warn-version")
    ]
