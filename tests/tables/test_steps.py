"""Rows with further steps, with parts left open, and with reads."""

import pytest

from kvtest import UsageError
from kvtest.api.core import ConfigMap, Secret
from kvtest.api.syntax.times import parse_time
from kvtest.tables import ANY, Case, Step, Table, ago, create, delete, fail, patch, read
from tests.copier import CarefulCopier, Copier, original

source = original(uid="source-uid")
copy = Secret(metadata={"name": "copy", "ownerReferences": [source.as_owner()]})
marked = patch(source, data={"state": "copied"})
copies = {"writes": [create(Secret)], "events": ["Copied"]}


class Expirer(Copier):
    def sync(self, key):
        found = self.originals.get(key)
        if (left := parse_time(found.metadata.creation_timestamp) + 100 - self.clock.now()) > 0:
            self.queue.add_after(key, left)
        else:
            self.client.delete(found)


test_steps = Table(Copier).test(
    Case(
        "a step sees the writes before it",
        given=[source],
        writes=[create(Secret), marked],
        events=["Copied"],
        then=[Step("nothing is left"), Step("undone", change=[patch(source, data={"state": "new"})], writes=[marked])],
    ),
    Case(
        "objects can go and come",
        given=[source, copy],
        writes=[marked],
        then=[
            Step("gone", change=[delete(copy)], faults=[fail("create", Secret)], error=True),
            Step("back", change=[copy]),
            Step("gone again", change=[lambda cluster: cluster.delete(Secret, "copy")], **copies),
        ],
    ),
    Case(
        "the caches can stay behind",
        given=[source],
        live=[copy],
        writes=[create(Secret), marked],
        events=["Copied"],
        then=[Step("again", stale=True, writes=[create(Secret), marked], events=["Copied"])],
    ),
    Case("a field can be left open", given=[source, copy], writes=[patch(source)], ignore=["data.state"]),
    Case("so can all beneath it", given=[source, copy], writes=[patch(source)], ignore=["data"]),
    Case("so can events, and a requeue", given=[source], writes=[create(Secret), marked], events=ANY, requeue=ANY),
)

old = original(creationTimestamp=ago(60))

test_time = Table(Expirer).test(
    Case(
        "time passes, and a forged age stays",
        given=[old],
        requeue=40,
        then=[
            Step("too soon", after=30, change=[patch(old, data={"a": "b"})], requeue=10),
            Step("due", after=10, writes=[delete(old)]),
        ],
    ),
    Case("any delay will do", given=[old], requeue=ANY),
    Case("any key will do", given=[old], queues=ANY),
)

test_reads = Table(CarefulCopier).test(
    Case(
        "it asks the server only while its cache is behind",
        given=[source],
        live=[copy],
        writes=[marked],
        reads=[read(Secret)],
        check=lambda row: [(each.verb, each.resource) for each in row.reads] == [("list", "secrets")],
        then=[Step("caught up", reads=[])],
    )
)


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ({"reads": []}, "unexpected read: list Secret"),
        ({"reads": [read(Secret), read(source)]}, "missing read: get ConfigMap a"),
        ({"reads": [read(Secret), read(ConfigMap)]}, "missing read: list ConfigMap"),
        ({"writes": [patch(source)], "ignore": ["data.stat"]}, "which the row does not list"),
        ({"queues": [source], "requeue": ANY}, "/a was not queued"),
        ({"then": [Step("again", writes=[marked])]}, "row, then again:\n  missing write: patch ConfigMap a"),
    ],
)
def test_what_is_not_left_open_stays_strict(cluster, row, complaint):
    with pytest.raises(AssertionError) as failure:
        Table(CarefulCopier).check(
            cluster, Case("row", **{"given": [source], "live": [copy], "writes": [marked]} | row)
        )
    assert complaint in str(failure.value)


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (lambda: Step("s", given=[source]), "Write change="),
        (lambda: Step("s", after=-1), "number of seconds"),
        (lambda: Case("row", then=[Case("next")]), "list of Steps"),
        (lambda: Case("row", ignore="status"), "list of fields"),
        (lambda: Table(Copier).test(Step("s")), "then="),
    ],
)
def test_misuse_is_refused_with_advice(misuse, advice):
    with pytest.raises(UsageError, match=advice):
        misuse()
