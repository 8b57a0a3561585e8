import pytest
import yaml

OPERATORS = """
import pytest

def copy(core, namespace, name):
    core.list_node()
    core.list_namespaced_secret(namespace)
    if name == "deep":
        core.list_namespaced_pod("kube-system")
        core.patch_namespaced_config_map(name, namespace, {"data": {"seen": "yes"}})

def count(apps, namespace):
    apps.list_namespaced_deployment(namespace)

@pytest.mark.parametrize("name", ["shallow", "deep"])
def test_it(cluster, name):
    cluster.start("kubernetes")
    cluster.start(copy, watch="ConfigMap")
    cluster.start(count)
    cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}})
    cluster.settle()
"""


def printed_roles(result):
    text = "\n".join(result.stdout.get_lines_after("*the least Roles*")[:-1])
    return {
        (role["kind"], *role["metadata"].values()): [
            (*rule["apiGroups"], rule["resources"], rule["verbs"]) for rule in role["rules"]
        ]
        for role in yaml.safe_load_all(text)
    }


def test_the_least_roles_cover_the_operators_calls_on_all_workers_and_no_others(pytester):
    pytester.makepyfile(OPERATORS)

    result = pytester.runpytest_subprocess("-p", "no:kmock", "--kvtest-least-roles", "-n2", "-q")

    assert result.ret == 0
    assert printed_roles(result) == {
        ("ClusterRole", "copy"): [("", ["configmaps"], ["list", "watch"]), ("", ["nodes"], ["list"])],
        ("Role", "copy"): [("", ["configmaps"], ["patch"]), ("", ["secrets"], ["list"])],
        ("Role", "copy", "kube-system"): [("", ["pods"], ["list"])],
        ("Role", "count"): [("apps", ["deployments"], ["list"])],
    }


@pytest.mark.kvtest_shipped_roles
@pytest.mark.kvtest_needs("own-controllers")
def test_a_marked_test_runs_our_controllers_under_the_roles_that_we_ship(cluster, make):
    cluster.start("kubevirt")
    cluster.delete("ClusterRoleBinding", "kvcontrollers-kubevirt")
    cluster.settle()

    cluster.create(make.vmi())

    cluster.wait_until(lambda: 'User "system:serviceaccount:kubevirt:kvcontrollers" cannot' in cluster.timeline.text())
