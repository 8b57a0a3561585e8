"""The public surface changes only on purpose, and what has been released keeps working.

current.txt is today's surface. released.txt is that of release c8476be, and is only ever added to. Of the objects that
it did not export by name (`cluster.faults`, a fate and so on), it has the members that its manual described. It
leaves out the constructor of `Cluster`, whose argument no public name could make.
"""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def surface():
    """Made in a process of its own, where no test has declared views or bundles."""
    return subprocess.check_output([sys.executable, HERE / "listing.py", "-"], text=True).splitlines()


def parameters(signature):
    return ast.parse(f"def f({signature}: ...").body[0].args


def defaults(arguments):
    """Each parameter's default as text; None for one that is required."""
    positional = [*arguments.posonlyargs, *arguments.args]
    values = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    names = [each.arg for each in (*positional, *arguments.kwonlyargs)]
    return {name: value and ast.unparse(value) for name, value in zip(names, values, strict=True)}


def takes_every_call_of(old, new):
    old, new = parameters(old), parameters(new)
    before, now = defaults(old), defaults(new)
    places = [[each.arg for each in (*arguments.posonlyargs, *arguments.args)] for arguments in (old, new)]
    keywords = [{each.arg for each in (*arguments.args, *arguments.kwonlyargs)} for arguments in (old, new)]
    return (
        places[0] == (places[1] if old.vararg else places[1][: len(places[0])])
        and keywords[0] <= keywords[1]
        and all(default in (None, now[name]) for name, default in before.items())
        and all(default is not None for name, default in now.items() if name not in before)
        and all(getattr(new, rest) for rest in ("vararg", "kwarg") if getattr(old, rest))
    )


def broken(released, surface):
    now = dict(line.partition("(")[::2] for line in surface)
    for line in released:
        name, _, old = line.partition("(")
        if name not in now:
            yield f"{line} has gone"
        elif bool(old) != bool(now[name]) or (old and not takes_every_call_of(old, now[name])):
            yield f"{line} has become {name}{now[name] and '('}{now[name]}"


def test_all_that_was_released_is_still_there_and_takes_the_same_calls(surface):
    assert list(broken((HERE / "released.txt").read_text().splitlines(), surface)) == []


def test_the_surface_is_the_one_that_is_written_down(surface):
    written = (HERE / "current.txt").read_text().splitlines()

    assert set(surface) == set(written), "if the change is meant, run `python tests/surface/listing.py`"


@pytest.mark.parametrize(
    ("now", "breaks"),
    [
        ("f(a, b=1, *, c=2, **more)", False),
        ("f(a=0, b=1, c=2, d=3, **rest)", False),
        ("g(a, b=1, *, c=2, **more)", True),
        ("f", True),
        ("f(x, b=1, *, c=2, **more)", True),
        ("f(a, /, b=1, *, c=2, **more)", True),
        ("f(a, x=0, b=1, *, c=2, **more)", True),
        ("f(a, *, b=1, c=2, **more)", True),
        ("f(a, b=5, *, c=2, **more)", True),
        ("f(a, b=1, *, c, **more)", True),
        ("f(a, b=1, *, c=2, d, **more)", True),
        ("f(a, b=1, **more)", True),
        ("f(a, b=1, *, c=2)", True),
    ],
)
def test_a_change_that_would_break_a_caller_is_told_from_one_that_would_not(now, breaks):
    assert bool(list(broken(["f(a, b=1, *, c=2, **more)"], [now]))) == breaks
