"""The defaults and validation of webhook configurations."""

SOUND = {
    "name": "a.example.com",
    "clientConfig": {"service": {"namespace": "system", "name": "hooks"}},
    "sideEffects": "None",
    "admissionReviewVersions": ["v1"],
}


def url(text):
    return {"clientConfig": {"url": text}}


def service(**members):
    return {"clientConfig": {"service": SOUND["clientConfig"]["service"] | members}}


FLAWS = [
    ({"name": "a"}, "name", "at least three segments"),
    ({"rules": [{}]}, "rules[0].operations", "Required value"),
    ({"matchPolicy": "Near"}, "matchPolicy", '"Equivalent", "Exact"'),
    ({"sideEffects": "Some"}, "sideEffects", '"None", "NoneOnDryRun"'),
    ({"timeoutSeconds": 31}, "timeoutSeconds", "between 1 and 30 seconds"),
    ({"reinvocationPolicy": "Always"}, "reinvocationPolicy", '"IfNeeded", "Never"'),
    ({"objectSelector": {"matchLabels": {"a b": "c"}}}, "objectSelector.matchLabels", "name part must consist of"),
    ({"admissionReviewVersions": ["v2"]}, "admissionReviewVersions", "must include at least one of v1, v1beta1"),
    ({"admissionReviewVersions": ["v1", "v1"]}, "admissionReviewVersions[1]", "duplicate version"),
    ({"matchConditions": [{"name": "a", "expression": "1"}]}, "matchConditions[0].expression", "must evaluate to bool"),
    ({"clientConfig": {}}, "clientConfig", "exactly one of url or service is required"),
    (url("http://127.0.0.1"), "clientConfig.url", "'https' is the only allowed URL scheme"),
    (url("https://"), "clientConfig.url", "host must be specified"),
    (url("https://me@127.0.0.1"), "clientConfig.url", "user information is not permitted"),
    (url("https://127.0.0.1?a=b"), "clientConfig.url", "query parameters are not permitted"),
    (url("https://127.0.0.1:x"), "clientConfig.url", 'invalid port ":x" after host'),
    (url("https://[::1"), "clientConfig.url", "missing ']' in host"),
    (url("https://a b"), "clientConfig.url", 'invalid character " " in host name'),
    (url("https://127.0.0.1/%zz"), "clientConfig.url", 'invalid URL escape "%zz"'),
    (url("://"), "clientConfig.url", "missing protocol scheme"),
    (service(name=""), "clientConfig.service.namespace", "Required value"),
    (service(namespace=""), "clientConfig.service.name", "Required value"),
    (service(port=0), "clientConfig.service.port", "port is not valid"),
    (service(path="ab"), "clientConfig.service.path", "must start with a '/'"),
    (service(path="/a//b"), "clientConfig.service.path", "segment[1] may not be empty"),
    (service(path="/A_b"), "clientConfig.service.path", "segment[0]: a lowercase RFC 1123 subdomain"),
]


def test_defaults(hooks):
    [webhook] = hooks.configurations("mutating").create(webhooks=[SOUND])["webhooks"]

    assert webhook == SOUND | service(port=443) | {
        "failurePolicy": "Fail",
        "matchPolicy": "Equivalent",
        "reinvocationPolicy": "Never",
        "namespaceSelector": {},
        "objectSelector": {},
        "timeoutSeconds": 10,
    }


def test_each_flaw_is_named(hooks, refusal):
    for change, field, why in FLAWS:
        error = refusal(hooks.configurations("mutating").create, webhooks=[SOUND | change])

        assert error.details["causes"][0]["field"] == f"webhooks[0].{field}"
        assert why in error.details["causes"][0]["message"]
