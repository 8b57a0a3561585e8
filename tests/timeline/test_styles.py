import kvtest
from kvtest.timeline.changes import describe, phase_of
from kvtest.timeline.narration import label


class Brewery(kvtest.Bundle):
    styles = {  # noqa: RUF012
        "FermentationTank": kvtest.KindStyle(
            short_name="Tank", phase="stage", headlines=("status.brew.name",), details=("status.valves",)
        )
    }


def tank(kind="FermentationTank", **status):
    return {"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": "a"}, "status": status}


BEFORE = {"acidity": 1, "brew": {"name": "ale"}, "stage": "Empty", "valves": [1]}
AFTER = {"acidity": 2, "brew": {"name": "stout"}, "stage": "Full", "valves": [2]}


def test_a_bundle_says_how_its_kinds_are_shown():
    assert label("FermentationTank", {"name": "a"}) == "Tank a"
    assert phase_of(tank(**AFTER)) == "Full"
    assert describe(tank(**BEFORE), tank(**AFTER), str) == "stage Empty -> Full, brew.name ale -> stout, acidity 1 -> 2"


def test_a_detail_is_told_if_nothing_else_has_changed():
    assert describe(tank(valves=[1]), tank(valves=[2]), str).startswith("valves")


def test_other_kinds_are_shown_as_before():
    text = describe(tank("Vat", **BEFORE), tank("Vat", **AFTER), str)
    assert text.startswith("acidity 1 -> 2")
    assert "valves" in text
