import pytest

from kvtest import UsageError
from kvtest.api.core import Secret
from kvtest.runtime import Conflict
from kvtest.tables import ANY, Case, Table, added, ago, create, deleted, event, fail, patch, refused, update
from tests.copier import Copier, original

source = original(uid="source-uid")
copy = Secret(metadata={"name": "copy", "ownerReferences": [source.as_owner()]})
marked = patch(source, data={"state": "copied"})
copier = Table(Copier)

test_rows_that_hold = copier.test(
    Case(
        "UIDs are translated in what is expected",
        given=[source],
        writes=[create(Secret, generate_name="a-", owner_references=[{"uid": "source-uid"}]), marked],
        events=[event("Normal Copied", on=source, message="a copy")],
    ),
    Case("UIDs are translated in what is given", given=[copy, source], sync=source, writes=[marked]),
    Case("the cache alone can hold an object", given=[source], cached=[copy], writes=[patch(source, data=ANY)]),
    Case(
        "the server alone can hold an object",
        given=[source],
        live=[copy],
        writes=[marked, create("Secret")],
        any_order=True,
        events=["Copied"],
    ),
    Case("a call can fail", given=[source], faults=[fail("create", Secret, code=409)], error=Conflict),
    Case("the server can refuse", cached=[source, copy], writes=[refused(marked, 404)], error="not found"),
    Case("an add reaches the handlers", when=added(copy), queues=[source]),
    Case("a tombstone reaches the handlers", given=[source, copy], when=deleted(copy, tombstone=True), queues=[source]),
    Case("a cache takes only what it selects", when=added(original(labels={}))),
    Case(
        "a forged age is in the cache",
        given=[original(uid="source-uid", creationTimestamp=ago(60)), copy],
        writes=[marked],
        check=lambda row: row.controller.originals.get(row.key).metadata.creation_timestamp == "2024-12-31T23:59:00Z",
    ),
)


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ({"writes": []}, 'unexpected write: patch ConfigMap a\n    data.state: changed from nothing to "copied"'),
        ({"writes": [marked, marked]}, "missing write: patch ConfigMap a"),
        ({"writes": [update(source, data=ANY)]}, "missing write: update ConfigMap a"),
        ({"writes": [patch(source, data={"state": "new"})]}, 'data.state: expected "new", got "copied"'),
        ({"writes": [patch(source)]}, 'changed from nothing to "copied", which the row does not list'),
        ({"writes": [patch(source, data=ANY, labels={"copy": None})]}, 'labels.copy: expected nothing, got "yes"'),
        ({"events": ["Warning Copied"]}, "missing event: Warning Copied"),
        ({"given": [source], "writes": [create(Secret), marked]}, "unexpected event: Normal Copied on ConfigMap"),
        ({"given": [source], "writes": [marked, create(Secret)]}, "the writes came in another order"),
        ({"requeue": 5}, "/a was not queued"),
        ({"before": lambda controller, key: controller.queue.add_after(key, 7)}, "unexpected requeue of "),
        ({"before": lambda controller, key: controller.queue.add_after(key, 7), "requeue": 5}, "after 7 s, not 5 s"),
        ({"error": True}, "expected an error, but the sync succeeded"),
        ({"faults": [fail("patch", "ConfigMap")]}, "unexpected error: InternalError"),
        ({"faults": [fail("patch", "ConfigMap")], "error": Conflict}, "expected Conflict, got InternalError"),
        ({"check": lambda row: False}, "its check returned False"),
    ],
)
def test_a_row_fails_on_whatever_it_does_not_list(cluster, row, complaint):
    with pytest.raises(AssertionError) as failure:
        copier.check(cluster, Case("row", **{"given": [source, copy], "writes": [marked]} | row))
    assert complaint in str(failure.value)


def test_rows_need_distinct_names():
    with pytest.raises(UsageError, match="two rows are called 'same'"):
        copier.test(Case("same"), Case("same"))
