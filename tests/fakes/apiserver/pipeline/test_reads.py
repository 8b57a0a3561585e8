import pytest


@pytest.fixture
def leases(api):
    api.leases.create("c")
    api.leases.create("a", {"labels": {"tier": "web", "rank": "1"}})
    api.leases.create("b", {"labels": {"tier": "db", "rank": "10"}})
    return api.leases


def test_selectors_choose_from_a_sorted_list(leases):
    expected = {
        "": "abc",
        "tier==web": "a",
        "tier!=web": "bc",
        "tier in (web, db),rank notin (1)": "b",
        "tier": "ab",
        "!tier": "c",
        "rank>2": "b",
    }

    assert {selector: "".join(leases.names(labelSelector=selector)) for selector in expected} == expected
    assert leases.names(fieldSelector="metadata.name!=b") == ["a", "c"]


def test_bad_selectors_are_refused(api, refusal):
    assert (
        refusal(api.pods.list, labelSelector="a in b").message == "unable to parse requirement: found 'b' expected: '('"
    )
    assert refusal(api.pods.list, fieldSelector="spec.hostname=x").message == "field label not supported: spec.hostname"


def test_pages_are_of_one_moment(leases):
    first = leases.list(limit=1)["metadata"]
    leases.delete("b")
    leases.create("d")

    rest = leases.list(**{"continue": first["continue"]})

    assert first["remainingItemCount"] == 2
    assert [obj["metadata"]["name"] for obj in rest["items"]] == ["b", "c"]
    assert rest["metadata"]["resourceVersion"] == first["resourceVersion"]


def test_exact_version_reads_the_past(leases):
    then = leases.list()["metadata"]["resourceVersion"]
    leases.patch({"metadata": {"labels": {"tier": "db"}}})

    assert leases.names(labelSelector="tier=db", resourceVersion=then, resourceVersionMatch="Exact") == ["b"]
    assert leases.names(labelSelector="tier=db") == ["a", "b"]


def test_bad_list_options_are_refused(api, refusal):
    assert refusal(api.leases.list, resourceVersionMatch="Exact").causes == [
        ("resourceVersionMatch", "FieldValueForbidden")
    ]
    assert refusal(api.leases.list, **{"continue": "nonsense"}).reason == "BadRequest"
    assert refusal(api.leases.list, limit="many").reason == "BadRequest"
