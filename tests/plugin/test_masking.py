import re

TESTS = """
    import pytest

    VALUE = "sword" + "fish"

    @pytest.fixture
    def secret(cluster, make):
        return cluster.create(make.secret(data={"word": VALUE}))

    def test_diff(cluster, secret):
        assert secret.data == {"word": "other"}

    def test_argument(secret, value=VALUE):
        raise RuntimeError(f"cannot log in with {value} \\x1b[2J")

    def test_time_out(cluster, secret, make):
        [pod] = cluster.seed(make.pod(status={"message": f"tried {VALUE} \\x1b[2J"}))
        cluster.wait_for(pod, phase="Running")

    def test_event(cluster, secret):
        about = {"kind": "Secret", "namespace": secret.namespace, "name": secret.name}
        event = {"apiVersion": "v1", "kind": "Event", "metadata": {"name": "e"}, "involvedObject": about}
        cluster.create(event | {"reason": "Denied", "message": f"{VALUE} \\x1b[2J"})
        cluster.events.expect_none("Denied")

    def test_invariant(cluster, secret, make):
        @cluster.invariant
        def is_empty(world):
            assert not world.new.data

        cluster.create(make.config_map(data={"copy": VALUE}))

    @pytest.fixture
    def checked_afterwards(secret):
        yield
        assert secret.data == {}

    def test_teardown(checked_afterwards):
        pass

    def test_start_date(cluster):
        assert cluster.clock.now().year == 2030
"""


def test_no_report_shows_a_secrets_value_or_a_terminal_code(pytester):
    pytester.makepyfile(test_it=TESTS)
    result = pytester.runpytest("-p", "no:asyncio", "-vv", "--showlocals", "-o", "kvtest_start_date=2030-06-01")
    result.assert_outcomes(failed=5, passed=2, errors=1)
    result.stdout.fnmatch_lines([r"E *cannot log in with *** \x1b[[]2J", r"E *Last seen: *tried *** \x1b[[]2J*"])
    for hidden in ("swordfish", "c3dvcmRmaXNo", "\x1b[2J"):
        assert hidden not in result.stdout.str()


def test_with_colours_on_an_objects_text_still_cannot_hide_the_report(pytester):
    pytester.makepyfile("""
        def test_it(cluster):
            assert {"a": 1} == {"a": 2}, chr(27) + "[8m"

        def test_diff(cluster):
            assert {"a": 1} == {"a": 2}
    """)
    output = pytester.runpytest("-p", "no:asyncio", "--color=yes", "-vv").stdout.str()
    assert "\x1b[8m" not in output
    assert set(re.findall(r"\\x1b\[[\d;]*m", output)) == {r"\x1b[8m"}
