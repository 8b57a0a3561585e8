import subprocess
import sys

PYTEST_WITHOUT_CEL = "import sys, pytest; sys.modules['cel_expr_python'] = None; sys.exit(pytest.main())"


def test_without_the_runtime_cel_is_refused_by_name_and_the_bundles_keep_their_rules(pytestconfig):
    files = ["tests/schema/cel/without_runtime.py", "tests/controllers/vmimport/test_manifests.py"]
    command = [sys.executable, "-c", PYTEST_WITHOUT_CEL, "-p", "no:cacheprovider", *files]

    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, timeout=120)

    assert done.returncode == 0, done.stdout
