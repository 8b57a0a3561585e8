import pytest

from tests.known_defects.catalogue import all_defects
from tests.mutants.judging import run_scenarios

# These take hundreds of runs to find.
ELUSIVE = ("deletions-wake-no-budget", "handed-off-to-a-dying-target", "missing-pod-is-evicted")


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in all_defects() if name not in ELUSIVE])
def test_the_explorer_finds_the_defect_and_tells_it_in_few_faults(name):
    options = ["-p", "tests.known_defects.plugin", f"--defect={name}", "--kvtest-explore=500"]
    catch = run_scenarios([all_defects()[name].scenario], options)
    assert catch is not None
    assert catch.faults <= 3


@pytest.mark.parametrize("name", all_defects())
def test_a_defect_still_fits_the_code(name, monkeypatch):
    replaced = []

    def replace(owner, attribute, value):
        monkeypatch.setattr(owner, attribute, value)
        replaced.append(attribute)

    all_defects()[name].put_back(replace)
    assert replaced
