"""`pytest` passes. `pytest --kvtest-explore=200` finds the bug."""

import websites


def test_a_website_gets_one_server(cluster):
    cluster.start(websites)

    website = cluster.create({"apiVersion": "example.com/v1", "kind": "Website", "metadata": {"name": "blog"}})

    cluster.wait_for(website, phase="Deployed")
    assert len(cluster.list("Pod")) == 1
