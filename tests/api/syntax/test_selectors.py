import pytest

from kvtest.api.syntax.selectors import Selector, parse_fields, parse_labels


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("", True),
        ("tier = web", True),
        ("tier=web,rank=1", False),
        ("absent!=x", True),
        ("empty=", True),
        ("absent=", False),
        ("empty in (x,)", True),
        ("tier notin (web)", False),
        ("!absent,tier", True),
        ("rank>9,rank<11", True),
        ("tier>1", False),
    ],
)
def test_label_selector_matches(text, matches):
    assert parse_labels(text).matches({"tier": "web", "rank": "10", "empty": ""}) is matches


@pytest.mark.parametrize("text", ["a,", ",a", "a b", "a=b=c", "a in b", "a in (b", "!a=b", "a>b", "a/b/c", "a=-b"])
def test_malformed_label_selector_is_refused(text):
    with pytest.raises(ValueError, match=r"found|Invalid value"):
        parse_labels(text)


def test_selector_from_json_prints_as_it_would_be_parsed():
    expressions = [{"key": "a", "operator": "In", "values": ["x"]}, {"key": "c", "operator": "DoesNotExist"}]

    selector = Selector.from_json({"matchLabels": {"b": "y"}, "matchExpressions": expressions})

    assert str(selector) == "a in (x),b=y,!c"
    assert parse_labels(str(selector)) == selector


def test_field_selector_has_escapes_but_no_sets():
    assert parse_fields(r"a=x\,y,b!=z").matches({"a": "x,y", "b": ""})
    with pytest.raises(ValueError, match="can't understand 'a in"):
        parse_fields("a in (x)")
