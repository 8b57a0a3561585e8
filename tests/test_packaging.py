"""What a clone, a wheel and an sdist must hold on every platform."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_the_packaged_roles_are_those_in_deploy():
    def files(folder):
        return {path.name: path.read_text() for path in (ROOT / folder).iterdir()}

    packaged = "controllers/kvcontrollers/testing/deploy"
    assert files(packaged) == files("deploy") != {}, f"run: cp deploy/* {packaged}"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a clone")
def test_no_file_is_a_symlink_which_a_clone_on_windows_would_turn_into_text():
    listed = subprocess.run(["git", "ls-files", "--stage"], cwd=ROOT, capture_output=True, text=True, check=True)
    assert [line for line in listed.stdout.splitlines() if line.startswith("120000")] == []
