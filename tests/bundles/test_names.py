import random

from kvtest import Make
from kvtest.bundles.names import safe_name


def test_an_unsafe_word_gets_a_stand_in():
    adjective, noun = safe_name("sexual-figure", Make().faker).split("-")
    assert (adjective != "sexual", noun) == (True, "figure")


def test_other_names_are_the_ones_that_faker_draws_even_after_a_stand_in():
    make, plain = Make(1), Make().faker
    given = [make.name() for _ in range(100)]
    plain.random = random.Random(1)
    drawn = [f"{plain.word('adjective')}-{plain.word('noun')}" for _ in given]
    assert given == [safe_name(name, plain) for name in drawn]
    assert 80 < len(set(given) & set(drawn)) < 100
