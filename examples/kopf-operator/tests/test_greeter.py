import greeter

GREETING = {"apiVersion": "example.com/v1", "kind": "Greeting", "metadata": {"name": "hi"}, "spec": {"to": "Ada"}}


def test_a_greeting_is_delivered(cluster):
    cluster.start(greeter)

    greeting = cluster.wait_for(cluster.create(GREETING), phase="Delivered")

    config_map = cluster.get("ConfigMap", "hi")
    assert config_map.data == {"text": "Hello, Ada!"}
    assert config_map.controller.uid == greeting.uid


def test_it_follows_a_change_as_kopf_run_would_run_it(cluster):
    cluster.start(greeter.__file__)
    greeting = cluster.wait_for(cluster.create(GREETING), phase="Delivered")

    cluster.patch(greeting, {"spec": {"to": "Grace"}})

    cluster.wait_for(cluster.get("ConfigMap", "hi"), {"data": {"text": "Hello, Grace!"}})
