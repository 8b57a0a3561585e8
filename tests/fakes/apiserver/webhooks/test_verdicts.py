"""What a webhook's answer does to the request, be it sound or not."""

import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from kvtest import KvtestWarning
from kvtest.fakes.apiserver.http.handler import Reply

FAILED = 'Internal error occurred: failed calling webhook "edit.example.com": '


def append(hooks, letter):
    return lambda request: hooks.add("/data/trail", request["object"]["data"]["trail"] + letter)(request)


def raw_patch(text):
    return {"patchType": "JSONPatch", "patch": b64encode(text.encode()).decode()}


def test_a_denial_keeps_the_webhooks_status(api, hooks, refusal):
    details = {"name": "a", "causes": [{"field": "data"}]}
    cases = [
        ({}, (400, "", " without explanation", None)),
        ({"reason": "Nope", "code": 200}, (400, "Nope", ": Nope", None)),
        ({"reason": "Invalid", "code": 422, "message": "no", "details": details}, (422, "Invalid", ": no", details)),
    ]
    hooks.validating(lambda _: {"allowed": False, "status": status}, failurePolicy="Ignore")

    for status, expected in cases:  # noqa: B007
        error = refusal(api.configmaps.create)
        why = error.message.removeprefix('admission webhook "check.example.com" denied the request')
        assert (error.code, error.reason, why, error.details) == expected
    assert api.configmaps.names() == []


def test_mutations_go_by_the_configurations_name_and_come_before_validation(api, hooks):
    hooks.install("validating", hooks.webhook("check"), name="a")
    hooks.install("mutating", hooks.webhook("x", append(hooks, "x")), name="c")
    hooks.install("mutating", *(hooks.webhook(name, append(hooks, name)) for name in "zy"), name="b")

    assert api.configmaps.create(data={"trail": ""})["data"] == {"trail": "zyx"}
    assert hooks.requests[-1]["object"]["data"] == {"trail": "zyx"}


def test_a_webhook_is_called_once_more_only_if_a_later_one_changed_the_object(api, hooks):
    again = {"reinvocationPolicy": "IfNeeded"}
    hooks.install(
        "mutating",
        hooks.webhook("never"),
        hooks.webhook("early", **again),
        hooks.webhook(
            "edit",
            lambda request: {} if "data" in request["object"] else hooks.add("/data", {"a": "b"})(request),
            **again,
        ),
        hooks.webhook("late", **again),
    )

    api.configmaps.create()
    assert hooks.take_called() == ["never", "early", "edit", "late", "early"]
    api.configmaps.create("b", data={"a": "b"})
    assert hooks.take_called() == ["never", "early", "edit", "late"]


def test_on_a_built_in_kind_even_a_patch_with_no_effect_counts_as_a_change(api, hooks):
    early = hooks.webhook("early", reinvocationPolicy="IfNeeded")
    hooks.install("mutating", early, hooks.webhook("edit", hooks.add("/metadata/name", "a")))

    api.configmaps.create(data={"a": "b"})

    assert hooks.called == ["early", "edit", "early"]


def test_an_injected_container_gets_its_defaults_and_those_of_a_limit_range(api, hooks):
    limits = {"limits": [{"type": "Container", "default": {"cpu": "1"}}]}
    api.resource("v1", "limitranges", "LimitRange").create(spec=limits)
    hooks.mutating(hooks.add("/spec/containers/-", {"name": "sidecar", "image": "proxy:1", "junk": 1}), on="pods")

    sidecar = api.pods.create()["spec"]["containers"][1]

    assert (sidecar["imagePullPolicy"], sidecar["resources"]["limits"]) == ("IfNotPresent", {"cpu": "1"})
    assert "junk" not in sidecar


def test_nobody_owns_a_field_that_a_webhook_added(api, hooks):
    hooks.mutating(hooks.add("/data/added", "yes"))

    [entry] = api.configmaps.apply("me", data={"mine": "yes"})["metadata"]["managedFields"]

    assert entry["fieldsV1"] == {"f:data": {"f:mine": {}}}


def test_warnings_are_passed_on_once_and_cut_short_if_they_are_too_long(api, hooks):
    warnings = ["old", "old", "two\nlines"]
    hooks.validating(lambda _: {"warnings": warnings})

    with pytest.warns(KvtestWarning, match="old"):
        assert api.configmaps.send("create", body=api.configmaps.new()).warnings == ("old",)
    warnings = [letter * 1500 for letter in "abc"]
    with pytest.warns(KvtestWarning):
        assert [len(each) for each in api.configmaps.send("patch", "a", {}).warnings] == [256] * 3


TEXT, JSON = [("Content-Type", "text/plain; charset=utf-8")], [("Content-Type", "application/json")]
UNUSABLE = [
    (lambda: Reply(200, TEXT, b"hello"), "failed to call webhook: couldn't get version/kind; json parse error: "),
    (lambda: Reply(500, TEXT, b"boom"), 'failed to call webhook: an error on the server ("boom") has'),
    (lambda: Reply(404, [], b""), "failed to call webhook: the server could not find the requested resource"),
    (lambda: Reply(200, JSON, b"{}"), "received invalid webhook response: webhook response was absent"),
    (lambda: {"uid": "another"}, "received invalid webhook response: expected response.uid="),
    (lambda: {"allowed": "yes"}, "failed to call webhook: json: cannot unmarshal string into Go struct field Adm"),
    (lambda: {"patch": "W10="}, "received invalid webhook response: webhook returned response.patch but not"),
    (lambda: {"patchType": "JSONPatch", "patch": "!"}, "failed to call webhook: illegal base64 data at input byte 0"),
]


def test_an_unusable_answer_fails_the_request_unless_the_policy_is_to_ignore_it(api, hooks, refusal):
    lax, strict = ({"objectSelector": {"matchLabels": {"policy": name}}} for name in ("lax", "strict"))
    hooks.install(
        "mutating",
        hooks.webhook("edit", lambda _: answer(), **strict),
        hooks.webhook("lax", lambda _: answer(), failurePolicy="Ignore", **lax),
    )

    for number, (answer, why) in enumerate(UNUSABLE):  # noqa: B007
        error = refusal(api.configmaps.create, "strict", {"labels": {"policy": "strict"}})
        assert (error.code, error.message[: len(FAILED + why)]) == (500, FAILED + why)
        api.configmaps.create(f"lax-{number}", {"labels": {"policy": "lax"}})
    assert len(api.configmaps.names()) == len(UNUSABLE)


def test_a_patch_that_cannot_be_read_is_refused(api, hooks, refusal):
    hooks.mutating(lambda _: raw_patch("{}"))

    assert refusal(api.configmaps.create).message.endswith("into Go value of type jsonpatch.Patch")


NONSENSE = [
    ("add", "/a/b", 1, 500, 'add operation does not apply: doc is missing path: "/a/b": missing value'),
    ("remove", "/a", None, 500, "error in remove for path: '/a': Unable to remove nonexistent key: a: missing value"),
    ("test", "/kind", "Pod", 500, "testing value /kind failed: test failed"),
    ("add", "/data", 5, 500, "cannot unmarshal number into Go struct field ConfigMap.data of type map[string]string"),
    ("add", "/kind", "Thing", 500, 'no kind "Thing" is registered for version "v1"'),
    ("replace", "", [], 500, "json: cannot unmarshal array into Go value of type struct"),
    ("add", "/data", {"a b": "c"}, 422, "a valid config key must consist of"),
    ("add", "/metadata/name", "b", 422, 'metadata.name: Invalid value: "b": field is immutable'),
    ("add", "/metadata/namespace", "kube-system", 400, "does not match the namespace sent on the request"),
]


def test_a_patch_into_nonsense_changes_nothing_whatever_the_policy(api, hooks, refusal):
    before = api.configmaps.create()
    hooks.mutating(lambda _: hooks.patch({"op": op, "path": path, "value": value}), failurePolicy="Ignore")

    for op, path, value, code, why in NONSENSE:  # noqa: B007
        error = refusal(api.configmaps.patch, {"data": {"a": "b"}})
        assert error.code == code
        assert why in error.message
    assert "attempted to modify the object" in refusal(api.configmaps.delete).message
    assert api.configmaps.list()["items"][0]["metadata"] == before["metadata"]


def test_a_validating_webhook_may_not_patch(api, hooks, refusal):
    hooks.validating(hooks.add("/data", {}))

    assert refusal(api.configmaps.create).message.endswith("validating webhook may not return response.patch")


def test_a_webhook_that_hangs_times_out_and_others_are_served_meanwhile(api, hooks, refusal):
    reached, released = threading.Event(), threading.Event()
    hooks.mutating(lambda _: reached.set() or (released.wait(20) and {}), timeoutSeconds=1)

    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(refusal, api.configmaps.create)
        assert reached.wait(20)
        api.leases.create()
        assert not stuck.done()
        error = stuck.result()
    released.set()

    assert error.message.startswith(f'{FAILED}failed to call webhook: Post "{hooks.url}/edit?timeout=1s": ')
    assert "deadline exceeded" in error.message
    assert api.configmaps.names() == []


def test_validating_webhooks_are_called_side_by_side_and_may_call_the_api(api, hooks):
    both = threading.Barrier(2, timeout=5)

    def meet(request):
        api.leases.create(f"arrived-{both.wait()}")
        return {}

    hooks.install("validating", hooks.webhook("a", meet), hooks.webhook("b", meet))
    api.configmaps.create()

    assert api.leases.names() == ["arrived-0", "arrived-1"]
