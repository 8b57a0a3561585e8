"""What the API server refuses before any kubelet is asked. These run on a real server too."""

import pytest
from kubernetes import client
from kubernetes.client import ApiException

SUBRESOURCES = ["exec", "attach", "portforward"]


@pytest.fixture
def connect(cluster):
    """Makes the request with no upgrade, so that a real server dials no node. Returns the refusal."""
    core = client.CoreV1Api(cluster.api_client)

    def refusal(subresource, name, **options):
        with pytest.raises(ApiException) as refused:
            getattr(core, f"connect_get_namespaced_pod_{subresource}")(name, cluster.namespace, **options)
        return refused.value.status, str(refused.value.body).replace('\\"', '"')

    return refusal


def create_pod(cluster, **spec):
    containers = [{"name": name, "image": "app:1"} for name in "ab"]
    cluster.create(
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "db"}, "spec": {"containers": containers, **spec}}
    )


@pytest.mark.parametrize("subresource", SUBRESOURCES)
def test_the_pod_must_exist_and_have_a_node(cluster, connect, subresource):
    code, body = connect(subresource, "db")
    assert (code, 'pods "db" not found' in body) == (404, True)
    create_pod(cluster, schedulerName="nobody")
    code, body = connect(subresource, "db", **({} if subresource == "portforward" else {"container": "a"}))
    assert (code, "pod db does not have a host assigned" in body) == (400, True)


def test_the_container_must_be_one_of_the_pods(cluster, connect):
    create_pod(cluster, schedulerName="nobody")
    assert "a container name must be specified for pod db, choose one of: [a b]" in connect("exec", "db")[1]
    assert "container z is not valid for pod db" in connect("exec", "db", container="z")[1]


def test_a_policy_sees_the_options_of_a_connect(cluster, connect):
    if cluster.k8s == "1.29":
        pytest.skip("admission policies are served from 1.30")
    cluster.apply(f"""
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: no-shells}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}}]
  validations:
  - expression: object.command != ['sh'] || request.kind.kind != 'PodExecOptions' || has(object.stdout)
    message: no shells
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: no-shells}}
spec:
  policyName: no-shells
  validationActions: [Deny]
  matchResources: {{namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {cluster.namespace}}}}}}}
""")
    cluster.wait_until(lambda: "no shells" in connect("exec", "db", command=["sh"])[1])
    assert connect("exec", "db", command=["ls"])[0] == 404
