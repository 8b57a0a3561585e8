import pytest


@pytest.mark.parametrize(("options", "shows_our_frames"), [([], False), (["--full-trace"], True)])
def test_a_refusal_is_shown_at_the_line_that_was_refused(pytester, options, shows_our_frames):
    pytester.makepyfile('def test_it(cluster):\n    cluster.get("Pod", "absent")')

    result = pytester.runpytest("-p", "no:asyncio", "-p", "no:kmock", *options)

    result.stdout.fnmatch_lines(['>*cluster.get("Pod", "absent")', 'E *NotFound: pods "absent" not found'])
    assert ("apiserver" in result.stdout.str()) == shows_our_frames
