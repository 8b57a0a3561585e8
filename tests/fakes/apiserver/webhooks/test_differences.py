"""Where the fake's calls to webhooks are not the real server's. Each test checks both columns."""

import pytest

from kvtest import ApiError
from kvtest.fakes.apiserver.http.handler import Reply


def code_of(call):
    try:
        call()
    except ApiError as error:
        return error.code
    return 201


def test_a_pods_final_deletion_is_reviewed_once(api, hooks, either):
    api.pods.create()
    hooks.validating(on="pods")

    api.pods.delete()

    assert len(hooks.calls) == either(fake=1, real=2)


def test_a_scale_comes_without_managed_fields(api, hooks, either):
    api.deployments.create()
    hooks.mutating(on="deployments/scale")

    api.deployments.patch({"spec": {"replicas": 2}}, "a/scale")

    assert ("managedFields" in hooks.requests[0]["object"]["metadata"]) == either(fake=False, real=True)


@pytest.mark.parametrize(("status", "headers"), [(307, {"Location": "/check"}), (429, {"Retry-After": "0"})])
def test_a_call_is_neither_redirected_nor_retried(api, hooks, either, status, headers):
    hooks.validating(lambda _: Reply(status, headers.items(), b"") if len(hooks.calls) == 1 else {})

    assert code_of(api.configmaps.create) == either(fake=500, real=201)


def test_mistyped_metadata_from_a_patch_is_refused(api, hooks, either):
    things = api.define("Thing")
    hooks.mutating(hooks.add("/metadata/labels", 3), on="things")

    assert code_of(things.create) == either(fake=500, real=201)
