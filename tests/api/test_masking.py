from base64 import b64encode

import pytest

from kvtest.api.core import Pod, Secret
from kvtest.api.masking import Secrets, masked, masked_field, redact, safe


def knowing(*values):
    secrets = Secrets()
    secrets.learn({"data": {str(at): b64encode(value.encode()).decode() for at, value in enumerate(values)}})
    return secrets


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("run --password=hunter2 -v", "run --password=*** -v"),
        ("run --db-password hunter2 -v", "run --db-password *** -v"),
        ("run -token 'two words' -v", "run -token *** -v"),
        ('PGPASSWORD="two words" psql', "PGPASSWORD=*** psql"),
        ('["--api-key", "hunter2", "-v"]', '["--api-key", "***", "-v"]'),
        ("postgres://me:hun@ter2@db:5432/app", "postgres://me:***@db:5432/app"),
        ("redis://:hunter2@cache", "redis://:***@cache"),
        ("https://host/?access_token=hunter2", "https://host/?access_token=***"),
        ("red \x1b[31m\x9b\u202e\r\nnext", "red \\x1b[31m\\x9b\\u202e\\r\nnext"),
    ],
)
def test_passwords_and_control_characters_in_a_text(text, shown):
    assert safe(text) == safe(shown) == shown


@pytest.mark.parametrize(
    "text",
    [
        "run --password-file=/etc/password --token --verbose",
        "automountServiceAccountToken=false, ValidToken=True",
        "https://host:6443/users/me@example.com",
        "the token has expired",
    ],
)
def test_what_only_looks_like_a_password_is_kept(text):
    assert safe(text) == text


def test_arguments_are_masked_whatever_they_hold_and_still_differ():
    one, other = (masked(["--password", word, f"--token={word}", "-v"]) for word in ("a 'b", 'c "d'))
    assert list(map(str, one)) == ["--password", "***", "--token=***", "-v"]
    assert [a == b for a, b in zip(one, other, strict=True)] == [True, False, False, True]


def test_a_field_is_masked_by_its_place():
    assert masked_field("Secret", ("data", "pin"), "MTIz") == "***"
    assert masked_field("ConfigMap", ("data", "pin"), "123") == "123"


def test_a_views_repr_shows_no_credential():
    assert "MTIz" not in repr(Secret(data={"pin": "MTIz"}))
    container = {"args": ["--password", "x1"], "env": [{"name": "DB", "value": "pg://me:x2@db"}]}
    assert "x1" not in repr(pod := Pod(spec={"containers": [container]}))
    assert "pg://me:***@db" in repr(pod.spec.containers[0])


def test_values_that_overlap_or_were_cut_short_are_hidden():
    long = "0123456789abcdefghijklmnopqrstuvwxyz" * 3
    secrets = knowing("swordfish", "fish and chips", long)
    assert redact(f"swordfish and chips, {long}, {long[:32]}...", secrets) == "***, ***, ***..."


def test_texts_that_nearly_match_everywhere_are_not_quadratic():
    secrets = knowing("a" * 100_000 + "b", *(f"password-{number}" for number in range(2000)))
    for unit in ("-", "-.", "://a:", "--token ", "token='", "password-"):
        assert redact(unit * 20_000, secrets)
