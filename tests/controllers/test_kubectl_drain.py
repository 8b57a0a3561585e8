import json


def test_kubectl_drain_migrates_a_guest_and_returns(tool, serve, make, tmp_path):
    kubectl = tool("kubectl", serve("--with", "kubevirt").kubeconfig)
    (tmp_path / "guest.json").write_text(json.dumps(make.vmi(name="guest", eviction_strategy="LiveMigrate").raw))
    kubectl("create", "-f", tmp_path / "guest.json")
    kubectl("wait", "vmi/guest", "--for=condition=Ready")
    before = json.loads(kubectl("get", "vmi/guest", "-o", "json"))

    said = kubectl("drain", before["status"]["nodeName"], "--timeout=45s")

    after = json.loads(kubectl("get", "vmi/guest", "-o", "json"))
    assert f"node/{before['status']['nodeName']} drained" in said
    assert (after["metadata"]["uid"], after["status"]["phase"]) == (before["metadata"]["uid"], "Running")
    assert after["status"]["nodeName"] != before["status"]["nodeName"]
    assert kubectl("get", "vmim", "-o", "jsonpath={.items[*].status.phase}") == "Succeeded"
