import kvtest


def test_every_namespace_keeps_a_default_service_account(cluster, kubernetes, make):
    namespace = cluster.create(make.namespace())
    first = cluster.wait_for("ServiceAccount", f"{namespace.name}/default")

    cluster.delete(first)

    cluster.wait_for(first, lambda account: account.uid != first.uid)


def test_a_deleted_namespace_says_what_holds_it_and_then_goes(cluster, kubernetes, running, make):
    namespace = cluster.create(make.namespace())
    cluster.wait_for("ServiceAccount", f"{namespace.name}/default")
    pod = running(make.pod(namespace=namespace.name))
    held = cluster.create(make.secret(namespace=namespace.name, finalizers=["example.com/hold"]))
    bystander = cluster.create(make.secret())

    cluster.delete(namespace)

    cluster.wait_for(pod, "gone")
    remaining = "Some resources are remaining: secrets. has 1 resource instances"
    namespace = cluster.wait_for(
        namespace, lambda namespace: namespace.status.condition("NamespaceContentRemaining").message == remaining
    )
    assert namespace.status.condition("NamespaceFinalizersRemaining").message == (
        "Some content in the namespace has finalizers remaining: example.com/hold in 1 resource instances"
    )
    cluster.patch(held, {"metadata": {"finalizers": None}})
    cluster.wait_for(namespace, "gone")
    assert not cluster.get(bystander).deleting


def test_a_webhook_that_guards_one_kind_holds_the_namespace_but_not_the_other_kinds(cluster, kubernetes, make):
    is_guarding = True

    class Guard(kvtest.Bundle):
        name = "guard"

        def webhooks(self, client):
            def refuse(review):
                if is_guarding:
                    raise kvtest.ApiError("still in use", code=403)

            return [kvtest.Webhook("guard.example.com", "v1", "configmaps", ("DELETE",), refuse)]

    cluster.start(Guard)
    namespace = cluster.create(make.namespace())
    cluster.create(make.config_map(namespace=namespace.name))
    secret = cluster.create(make.secret(namespace=namespace.name))

    cluster.delete(namespace)

    cluster.wait_for(secret, "gone")
    namespace = cluster.wait_for(namespace, condition="NamespaceDeletionContentFailure")
    assert namespace.status.condition("NamespaceDeletionContentFailure").message.endswith("request: still in use")
    is_guarding = False
    cluster.wait_for(namespace, "gone")
