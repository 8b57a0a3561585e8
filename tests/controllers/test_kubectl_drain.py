import json


def test_kubectl_drain_migrates_a_guest_and_returns(tool, serve, make):
    kubectl = tool("kubectl", serve("--with", "kubevirt").kubeconfig)
    kubectl("create -f -", json.dumps(make.vmi(name="guest", eviction_strategy="LiveMigrate").raw))
    kubectl("wait vmi/guest --for=condition=Ready")
    before = json.loads(kubectl("get vmi/guest -o json"))
    node = before["status"]["nodeName"]

    said = kubectl(f"drain {node} --timeout=60s")

    after = json.loads(kubectl("get vmi/guest -o json"))
    assert "Eviction triggered evacuation" in said
    assert f"node/{node} drained" in said
    assert (after["metadata"]["uid"], after["status"]["phase"]) == (before["metadata"]["uid"], "Running")
    assert after["status"]["nodeName"] != node
    assert kubectl("get vmim -o jsonpath={.items[*].status.phase}") == "Succeeded"
