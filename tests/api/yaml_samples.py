"""YAML, and the JSON that kubectl makes of it."""

HEAD = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n"

_TEXT = "yEs tRue nULL = << 2001-01-01 2001-01-01T10:00:00Z _1 1:30 1e400 0x 0x1p3 1e . 1.2.3 Inf NaN 0b2"

WORDS = {
    **dict.fromkeys(["y", "Y", "yes", "on", "On", "ON", "TRUE", "!!bool 'yes'"], True),
    **dict.fromkeys(["n", "NO", "off", "False"], False),
    **dict.fromkeys(["~", "null", "NULL", ""]),
    **{word: word for word in _TEXT.split()},
    "0644": 420,
    "0o644": 420,
    "0x1F": 31,
    "-0b11": -3,
    "089": 89,
    "00": 0,
    "1_000": 1000,
    "+1": 1,
    "1e3": 1000,
    "12e03": 12000,
    "1.0": 1,
    "-.5e1": -5,
    "08.5": 8.5,
    "1.10": 1.1,
    "1.5e-7": 1.5e-7,
    "9223372036854775807": 2**63 - 1,
    "1e21": 1e21,
    "'on'": "on",
    "!!str 1": "1",
    "!!int '3'": 3,
    "!!binary aGk=": "hi",
    "!custom 12": "12",
    "|\n  no line end": "no line end\n",
}

DOCUMENTS = {
    "{on: a, 1: b, 0x10: c, 1e3: d, 1e10: e, 3.14159265358979: f}": {
        "true": "a",
        "1": "b",
        "16": "c",
        "1000": "d",
        "1e+10": "e",
        "3.1415927": "f",
    },
    "[&a {p: 1, q: 1}, {<<: *a, p: 0}]": [{"p": 1, "q": 1}, {"p": 0, "q": 1}],
    "[&a {p: 1}, {p: 0, <<: *a}]": [{"p": 1}, {"p": 1}],
    "{<<: [{p: 1}, {p: 2, r: 2}]}": {"p": 1, "r": 2},
    "{'<<': {p: 1}}": {"<<": {"p": 1}},
    "[&a 1, &a 2, *a]": [1, 2, 2],
}
