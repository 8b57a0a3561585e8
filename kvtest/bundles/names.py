"""Keeps made-up names safe to paste into a bug report."""

from __future__ import annotations

import random
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from faker import Faker

# Model-labelled, from Faker's English adjectives and nouns: words of sex, the body, race, faith, illness, drugs,
# violence and insult, and those that turn into such in a pair.
_UNSAFE = frozenset(
    """
    adult affair alcohol baby bedroom black blind blood blow boy boyfriend breast brown cancer child cigarette crazy
    dead death depression devil dirty disease drunk fat female funeral girl girlfriend god gross hell hole hot ill
    illegal kid lady male man master mental nasty pleasure pregnant priest race screw sex sexual sick skin stupid throat
    tongue ugly war white woman yellow
    """.split()  # noqa: SIM905
)


def safe_name(drawn: str, faker: Faker) -> str:
    """`adjective-noun`, with a stand-in for an unsafe word. Faker draws nothing, so no later value changes."""
    words = drawn.split("-")
    for at, part_of_speech in enumerate(("adjective", "noun")):
        if words[at] in _UNSAFE:
            lorem: Any = faker.provider("faker.providers.lorem")  # an old Faker has no `get_words_list`
            others = [word for word in lorem.parts_of_speech[part_of_speech] if word not in _UNSAFE]
            words[at] = random.Random(drawn).choice(others)
    return "-".join(words)
