"""`pytest` passes. `pytest --kvtest-explore=200` finds the bug."""

from website_operator import Website, WebsiteController


def test_a_website_gets_a_server(cluster):
    cluster.start(WebsiteController)

    website = cluster.create(Website(metadata={"name": "blog"}))

    cluster.wait_for(website, phase="Deployed")
    assert cluster.list("Pod")[0].controller.uid == website.uid
