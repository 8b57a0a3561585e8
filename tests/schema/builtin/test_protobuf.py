import base64

import pytest

from kvtest.schema import DecodeError, catalog
from kvtest.schema.builtin import protobuf
from kvtest.schema.builtin.wireformat import field

KNOWN = catalog("1.34")
POD_TEMPLATE = base64.b64decode(  # as kube-apiserver 1.34 encoded it
    "azhzAAoRCgJ2MRILUG9kVGVtcGxhdGUSvgIKTwoBYRIAGgdkZWZhdWx0IgAqJGQ5MzMzZWU5LWRjZDItNDg3ZC05MzYzLWRjZDRmOWI3M2M2MTID"
    "NTA2OAFCCAimobjZBhAAWgYKAWsSAXYS6gEKGAoAEgAaACIAKgAyADgAQggIpbu18AUQABLNARJ0CgFjEgFpIgF4IgF5KgBCDwoNCgNjcHUSBgoE"
    "NTAwbVIlChkSFwoBLxIKCAEQABoEaHR0cBoAIgRIVFRQEAAYASAKKAEwA2oUL2Rldi90ZXJtaW5hdGlvbi1sb2dyBkFsd2F5c4ABAIgBAJABAKIB"
    "BEZpbGUaBkFsd2F5cyAeMgxDbHVzdGVyRmlyc3RCAEoAUgBYAGAAaAByBSABIKwCggEAigEAmgERZGVmYXVsdC1zY2hlZHVsZXLCAQDIAf//////"
    "/////wGoAgAaACIA"
)


def envelope(api_version, kind, message):
    return b"k8s\0" + field(1, field(1, api_version) + field(2, kind)) + field(2, message)


def test_every_sort_of_field_is_read():
    decoded, unknown = KNOWN.type("v1", "PodTemplate").decode(protobuf.decode(KNOWN, POD_TEMPLATE))
    spec = decoded["template"]["spec"]
    (container,) = spec["containers"]

    assert (decoded["kind"], decoded["metadata"]["labels"], unknown) == ("PodTemplate", {"k": "v"}, [])
    assert decoded["template"]["metadata"] == {"creationTimestamp": "2020-01-02T03:04:05Z"}
    assert (spec["hostUsers"], spec["priority"]) == (False, -1)
    assert spec["securityContext"] == {"supplementalGroups": [1, 300]}
    assert (container["args"], container["resources"]) == (["x", "y"], {"limits": {"cpu": "500m"}})
    assert container["livenessProbe"]["httpGet"] == {"path": "/", "port": "http", "scheme": "HTTP"}


def test_delete_options_are_known_in_every_group():
    decoded = protobuf.decode(KNOWN, envelope("meta.k8s.io/v1", "DeleteOptions", field(4, "Orphan")))
    assert decoded["propagationPolicy"] == "Orphan"


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"{}", "does not appear to be a protobuf message"),
        (POD_TEMPLATE[:-20], "unexpected EOF"),
        (envelope("v1", "Nope", b""), 'no kind "Nope" is registered'),
        (envelope("v1", "Pod", b"\x08\x01"), "wrong wireType"),
        (envelope("v1", "Pod", b"\xff" * 11), "integer overflow"),
    ],
)
def test_a_malformed_message_is_refused(data, complaint):
    with pytest.raises(DecodeError, match=complaint):
        protobuf.decode(KNOWN, data)


def test_no_damaged_byte_escapes_as_another_error():
    refused = 0
    for index in range(len(POD_TEMPLATE)):
        try:
            protobuf.decode(KNOWN, POD_TEMPLATE[:index] + b"\xfa" + POD_TEMPLATE[index + 1 :])
        except DecodeError:
            refused += 1
    assert refused > 100
