"""The tables in `answers/` hold what kube-apiserver answered, and every back end must answer the same.

Each file lists rows by kind. A row has the edits that make a `new` object from the kind's smallest one and, for an
update, the edits that are `then` made to it, perhaps `via` a subresource. The rest is the answer:

- `refused`: the field and sort of each cause;
- `warns`: the warnings;
- `stores`: what the server fills in or, as null, drops, beyond what it does to the smallest object;
- `cells`: what `kubectl get` shows.

A row with none of these is accepted as it is. Where versions differ, `by_version` has the answer of each that was
asked. `$NS` is the test's namespace, and `$LONG` is 300 letters. To add a row, write only its edits and run it with
`--kvtest-backend=apiserver`: the failure shows the answer.
"""

from functools import cache
from pathlib import Path

import pytest
import yaml

from tests.fakes.apiserver.kinds.rows import Asker

TABLES = sorted((Path(__file__).parent / "answers").glob("*.yaml"))
QUESTION = ("new", "then", "via")


@cache
def rows_of(table):
    by_kind = yaml.load(table.read_text().replace("$LONG", "a" * 300), yaml.CSafeLoader)
    return [(kind, row) for kind, rows in by_kind.items() for row in rows]


def assert_answers(http, namespace, rows, version):
    # Not `default`, where events are held to less.
    http("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
    asker, wrong = Asker(http, namespace), []
    for kind, row in rows:
        question = {key: row[key] for key in QUESTION if key in row}
        expected = row["by_version"].get(version) if "by_version" in row else {k: row[k] for k in row.keys() - QUESTION}
        if expected is not None and (answer := asker.answer(kind, question | expected)) != expected:
            wrong.append(f"{kind} {question}\n  expected {expected}\n  answered {answer}")
    http("DELETE", f"/api/v1/namespaces/{namespace}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.filterwarnings("ignore::kvtest.KvtestWarning")
@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.stem)
def test_server_answers_as_the_table_says(cluster, http, table):
    assert_answers(http, f"{cluster.namespace}-rows", rows_of(table), cluster.k8s)


@pytest.mark.parametrize("version", ["1.29", "1.31"])
def test_fake_of_an_older_version_answers_as_that_version_did(new_server, version):
    rows = [(kind, row) for table in TABLES for kind, row in rows_of(table) if "by_version" in row]

    assert_answers(new_server(version).http, "rows", rows, version)
