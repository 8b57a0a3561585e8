import pytest

from tests.mutants.catalogue import all_mutants
from tests.mutants.hunt import hunt

# These take long to find, if they are found at all, so they are left to `make mutants`.
ELUSIVE = (
    "conflict-fails-the-vm",
    "deletions-wake-no-budget",
    "guest-evacuated-on-the-caches-word",
    "handed-off-to-a-dying-target",
    "launcher-created-on-the-caches-word",
    "migration-failed-on-the-caches-word",
    "migrations-budget-deleted-on-the-caches-word",
    "missing-pod-is-evicted",
    "phase-waits-for-a-state-that-has-passed",
)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in all_mutants() if name not in ELUSIVE])
def test_the_explorer_finds_the_mutant_and_tells_it_in_few_faults(name):
    catch = hunt(all_mutants()[name])
    assert catch is not None
    assert catch.faults <= 3


@pytest.mark.parametrize("name", ELUSIVE)
def test_an_elusive_mutant_still_fits_the_code(name, monkeypatch):
    replaced = []

    def replace(owner, attribute, value):
        monkeypatch.setattr(owner, attribute, value)
        replaced.append(attribute)

    all_mutants()[name].put_back(replace)
    assert replaced
