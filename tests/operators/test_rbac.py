"""Each of these also runs on a real server, which is what the wording is checked against."""

import json
import sys

import pytest
from kubernetes.client import ApiException

from kvtest import UsageError
from kvtest.api.core import ConfigMap
from kvtest.api.errors import ApiError
from kvtest.api.wire import Caller, Request
from kvtest.runtime import Controller
from tests.clients.samples import config_map

pytestmark = pytest.mark.kvtest_needs("whole-cluster")

GROUP = "rbac.authorization.k8s.io"
RBAC = f"{GROUP}/v1"


def rule(verbs, resources, group="", **more):
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split(), **more}


def role(name, *rules, kind="Role", **metadata):
    return {"apiVersion": RBAC, "kind": kind, "metadata": {"name": name, **metadata}, "rules": list(rules)}


def binding(name, role_kind, subject, kind="RoleBinding"):
    reference = {"apiGroup": GROUP, "kind": role_kind, "name": name}
    return {"apiVersion": RBAC, "kind": kind, "metadata": {"name": name}, "roleRef": reference, "subjects": [subject]}


class Robot:
    """A ServiceAccount that can be granted things, and make calls."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.user = f"system:serviceaccount:{cluster.namespace}:robot"
        self.subject = {"kind": "ServiceAccount", "name": "robot", "namespace": cluster.namespace}
        cluster.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "robot"}})
        cluster.create(config_map("one"))
        self.grants = 0

    def grant(self, *rules, kind="Role", bound_by="RoleBinding", subject=None):
        """Returns once a real server's authorizer has caught up, which a rule of no other use shows."""
        self.grants += 1
        name = f"grant-{self.grants}"
        self.cluster.create(role(name, *rules, rule("get", name), kind=kind))
        self.cluster.create(binding(name, kind, subject or self.subject, bound_by))
        self.cluster.wait_until(lambda: self.may(verb="get", resource=name, namespace=self.cluster.namespace))

    def may(self, **attributes):
        spec = {"nonResourceAttributes" if "path" in attributes else "resourceAttributes": attributes}
        review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": spec}
        request = self.request("create", "selfsubjectaccessreviews", version=review["apiVersion"], ns="", body=review)
        return self.cluster.backend.transport.send(request).body["status"]["allowed"]

    def request(self, verb, resource, name="", *, version="v1", ns=None, **more):
        namespace = self.cluster.namespace if ns is None else ns
        return Request(Caller("robot", self.user, ()), verb, version, resource, namespace, name, **more)

    def refusal(self, *what, **how):
        try:
            self.cluster.backend.transport.send(self.request(*what, **how))
        except ApiError as error:
            return error
        return None

    def is_forbidden(self, *what, **how):
        return getattr(self.refusal(*what, **how), "code", 200) == 403


@pytest.fixture
def robot(cluster):
    return Robot(cluster)


def test_a_refusal_names_the_user_verb_resource_and_scope(cluster, robot):
    user, here = f'User "{robot.user}"', f'in the namespace "{cluster.namespace}"'

    scale = robot.refusal("get", "deployments", "web", version="apps/v1", subresource="scale")

    assert scale.message == (
        f'deployments.apps "web" is forbidden: {user} cannot get resource "deployments/scale" '
        f'in API group "apps" {here}'
    )
    assert (scale.code, scale.reason) == (403, "Forbidden")
    assert scale.details == {"name": "web", "group": "apps", "kind": "deployments"}
    assert robot.refusal("list", "pods", ns="").message == (
        f'pods is forbidden: {user} cannot list resource "pods" in API group "" at the cluster scope'
    )
    assert robot.refusal("create", "configmaps", body=config_map("two")).message == (
        f'configmaps is forbidden: {user} cannot create resource "configmaps" in API group "" {here}'
    )
    assert robot.refusal("get", "namespaces", cluster.namespace, ns="").message.endswith(here)
    assert robot.is_forbidden("list", "unheard-ofs", version="example.com/v1")


@pytest.mark.parametrize(
    ("kind", "bound_by", "reaches_everywhere"),
    [
        ("Role", "RoleBinding", False),
        ("ClusterRole", "RoleBinding", False),
        ("ClusterRole", "ClusterRoleBinding", True),
    ],
)
def test_the_binding_decides_how_far_a_role_reaches(robot, kind, bound_by, reaches_everywhere):
    robot.grant(rule("list", "configmaps"), kind=kind, bound_by=bound_by)

    assert not robot.is_forbidden("list", "configmaps")
    assert robot.is_forbidden("get", "configmaps", "one")
    assert robot.is_forbidden("list", "configmaps", ns="kube-system") != reaches_everywhere
    assert robot.is_forbidden("list", "configmaps", ns="") != reaches_everywhere


@pytest.mark.parametrize("subject", ["Group system:serviceaccounts:{}", "User system:serviceaccount:{}:robot"])
def test_an_account_is_also_a_user_and_in_groups(cluster, robot, subject):
    kind, name = subject.format(cluster.namespace).split()

    robot.grant(rule("*", "*"), subject={"kind": kind, "name": name})

    assert not robot.is_forbidden("delete", "configmaps", "one")
    assert robot.is_forbidden("list", "deployments", version="apps/v1")


def test_resource_names_allow_only_requests_that_name_them(robot):
    robot.grant(rule("get list create", "configmaps", resourceNames=["one", "two"]))

    assert not robot.is_forbidden("get", "configmaps", "one")
    assert not robot.is_forbidden("list", "configmaps", params={"fieldSelector": "metadata.name=one"})
    assert robot.is_forbidden("get", "configmaps", "three")
    assert robot.is_forbidden("list", "configmaps")
    assert robot.is_forbidden("create", "configmaps", body=config_map("two"))


def test_a_subresource_is_granted_apart_from_its_resource(robot):
    robot.grant(rule("get", "pods services/* */scale"))

    assert robot.is_forbidden("get", "pods", "p", subresource="status")
    assert robot.is_forbidden("get", "services", "s", subresource="status")
    assert not robot.is_forbidden("get", "replicationcontrollers", "r", subresource="scale")
    assert robot.is_forbidden("get", "replicationcontrollers", "r")


def test_an_apply_that_creates_needs_create_too(robot):
    def apply(name):
        how = {"body": config_map(name), "patch_type": "apply", "params": {"fieldManager": "robot"}}
        return robot.refusal("patch", "configmaps", name, **how)

    robot.grant(rule("patch", "configmaps"))

    assert apply("one") is None
    assert apply("two").message.startswith('configmaps "two" is forbidden: ')


def test_a_binding_to_a_role_that_does_not_exist_is_pointed_out(cluster, robot):
    cluster.create(binding("typo", "Role", robot.subject))
    robot.grant()

    assert robot.refusal("list", "pods").message.endswith(f'": RBAC: role.{GROUP} "typo" not found')


def test_a_permission_ends_with_its_binding(cluster, robot):
    robot.grant(rule("list", "pods"))

    cluster.delete("RoleBinding", "grant-1")

    cluster.wait_until(lambda: robot.is_forbidden("list", "pods"))


def test_a_review_answers_for_paths_too(robot):
    assert robot.may(verb="get", path="/apis/apps")
    assert not robot.may(verb="get", path="/metrics")


def test_nobody_grants_what_they_do_not_hold(cluster, robot):
    def create(obj):
        return robot.refusal("create", f"{obj['kind'].lower()}s", version=RBAC, body=obj)

    robot.grant(rule("create", "roles rolebindings", GROUP), rule("get", "pods"))
    cluster.create(role("strong", rule("delete", "secrets", resourceNames=["s"])))

    assert create(role("modest", rule("get", "pods"))) is None
    groups = f'["system:serviceaccounts" "system:serviceaccounts:{cluster.namespace}" "system:authenticated"]'
    assert create(role("greedy", rule("get list watch", "pods nodes"))).message == (
        f'roles.{GROUP} "greedy" is forbidden: user "{robot.user}" (groups={groups}) is attempting to grant RBAC '
        "permissions not currently held:\n"
        '{APIGroups:[""], Resources:["nodes"], Verbs:["get" "list" "watch"]}\n'
        '{APIGroups:[""], Resources:["pods"], Verbs:["list" "watch"]}'
    )
    robot.grant()
    held_back = create(binding("strong", "Role", robot.subject)).message
    assert held_back.endswith('{APIGroups:[""], Resources:["secrets"], ResourceNames:["s"], Verbs:["delete"]}')
    assert create(binding("absent", "Role", robot.subject)).message == f'rolebindings.{GROUP} "absent" not found'

    robot.grant(rule("escalate bind", "roles", GROUP))

    assert create(role("greedy", rule("list", "pods"))) is None
    assert create(binding("strong", "Role", robot.subject)) is None


def copy_to_secret(core, namespace, name):
    if name == "one" and not core.list_namespaced_secret(namespace).items:
        core.create_namespaced_secret(namespace, {"metadata": {"name": name}})


def test_a_function_lacking_a_permission_says_so_and_recovers_once_it_is_granted(cluster, robot):
    robot.grant(rule("list", "secrets"))
    cluster.start(copy_to_secret, watch="ConfigMap", service_account="robot")
    cluster.wait_until(lambda: "will retry" in cluster.timeline.text())

    assert f'User "{robot.user}" cannot create resource "secrets"' in cluster.timeline.text()

    robot.grant(rule("create", "secrets"))
    cluster.wait_for("Secret", "one")


def test_aggregated_roles_take_in_those_that_are_labelled_for_them(cluster, robot):
    labels = {f"{GROUP}/aggregate-to-view": "true"}
    cluster.create(role("extra", rule("list", "nodes"), kind="ClusterRole", labels=labels))
    cluster.create(binding("edit", "ClusterRole", robot.subject, "ClusterRoleBinding"))

    cluster.start(copy_to_secret, watch="ConfigMap", service_account=f"{cluster.namespace}/robot")

    cluster.wait_for("Secret", "one")
    cluster.wait_until(lambda: not robot.is_forbidden("list", "nodes", ns=""))
    assert robot.is_forbidden("list", "roles", version=RBAC)


@pytest.mark.kvtest_needs("fake-server")
def test_a_refusal_that_the_operator_swallows_still_shows_in_the_failure(cluster, robot):
    def quiet(core, namespace):
        with pytest.raises(ApiException) as refusal:
            core.list_namespaced_pod(namespace)
        assert json.loads(refusal.value.body)["reason"] == "Forbidden"

    cluster.start(quiet, service_account="robot")

    with pytest.raises(AssertionError, match=r'quiet was refused: pods is forbidden: .* cannot list resource "pods"'):
        cluster.wait_for("Secret", "one")


def test_a_controller_whose_cache_is_forbidden_says_so(cluster, robot):
    class Watcher(Controller):
        def __init__(self, context):
            super().__init__(context)
            self.watch(ConfigMap)

        def sync(self, key):
            pass

    cluster.start(Watcher, service_account="robot")
    cluster.wait_until(lambda: list(cluster.backend.waiter.busy()))

    with pytest.raises(AssertionError, match=r'cannot be filled: .* cannot list resource "configmaps"'):
        cluster.wait_for("Secret", "one", timeout=0)


def test_a_command_gets_a_kubeconfig_of_the_account(cluster, robot):
    script = """
import threading
from kubernetes import client, config
config.load_kube_config()
print(client.AuthenticationV1Api().create_self_subject_review({}).status.user_info.username)
threading.Event().wait()
"""
    program = cluster.start([sys.executable, "-c", script], service_account="robot")

    cluster.wait_until(lambda: robot.user in program.output)


def test_a_kopf_handlers_own_client_is_the_account_too(cluster, robot):
    import kopf
    from kubernetes import client

    registry, refusals = kopf.OperatorRegistry(), []

    @kopf.on.event("configmaps", registry=registry)
    def seen(namespace, **_):
        try:
            client.CoreV1Api().list_namespaced_secret(namespace)
        except ApiException as refusal:
            refusals.append(refusal.body)

    robot.grant(rule("list watch", "configmaps"))
    # Without these, kopf spends a minute on retries before it starts.
    discovery = (
        rule("list watch", "customresourcedefinitions", "apiextensions.k8s.io"),
        rule("list watch", "namespaces"),
    )
    robot.grant(*discovery, kind="ClusterRole", bound_by="ClusterRoleBinding")
    cluster.start(registry, service_account="robot", namespaces=[cluster.namespace])

    assert robot.user in str(cluster.wait_until(lambda: refusals)[0])


def test_an_unknown_account_is_refused_with_the_nearest_name(cluster, robot):
    with pytest.raises(UsageError, match=r"no ServiceAccount 'robbot'. Did you mean 'robot'"):
        cluster.start(copy_to_secret, watch="ConfigMap", service_account="robbot")
