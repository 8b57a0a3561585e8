OPERATOR = """
def reconcile(core, obj):
    meta = obj["metadata"]
    if "done" not in meta.get("labels", {}) and not ALREADY_THERE:
        core.create_namespaced_secret(meta["namespace"], {"metadata": {"generateName": meta["name"] + "-"}})
    core.patch_namespaced_config_map(meta["name"], meta["namespace"], {"metadata": {"labels": {"done": "yes"}}})

def test_it(cluster):
    cluster.start(reconcile, watch="ConfigMap")
    created = cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}})
    cluster.wait_for(created, {"metadata": {"labels": {"done": "yes"}}})
"""


def explore(pytester, already_there):
    pytester.makepyfile(OPERATOR.replace("ALREADY_THERE", already_there))
    return pytester.runpytest_subprocess("-p", "no:kmock", "--kvtest-explore=50")


def test_the_explorer_finds_that_a_function_makes_a_second_child(pytester):
    result = explore(pytester, "False")

    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*Secret*(run *, 1 fault*", "*reconcile*FAULT*", "Replay: *"])


def test_it_finds_nothing_once_the_function_looks_first(pytester):
    explore(pytester, 'core.list_namespaced_secret(meta["namespace"]).items').assert_outcomes(passed=1)
