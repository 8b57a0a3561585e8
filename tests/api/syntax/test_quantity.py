from fractions import Fraction

import pytest

from kvtest.api.syntax.quantity import canonical, format_quantity, parse_quantity

SPELLINGS = {
    "0.5": "500m",
    "1000": "1k",
    "1000m": "1",
    "1024Mi": "1Gi",
    "1.5Gi": "1536Mi",
    "0.5Ki": "512",
    "1.1Ki": "1126400m",
    "1e3": "1e3",
    "1E3": "1E3",
    "12e4": "120e3",
    "1.5e0": "1500e-3",
    "+5": "+5",
    "007": "007",
    "1.500": "1.500",
    "1.50": "1500m",
    "1.": "1.",
    "+5Gi": "+5Gi",
    "+8Gi": "8Gi",
    "+5Pi": "5Pi",
    "1.250k": "1.250k",
    "0Gi": "0",
    ".5": "500m",
    "0.0000000001": "1n",
    "16Ei": "9223372036854775807",
}


def test_canonical_spelling_is_the_servers(cluster):
    volumes = [{"name": f"v{n}", "emptyDir": {"sizeLimit": text}} for n, text in enumerate(SPELLINGS)]
    spec = {"containers": [{"name": "main", "image": "app:1"}], "volumes": volumes}

    pod = cluster.create({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec})

    stored = [each["emptyDir"]["sizeLimit"] for each in pod.raw["spec"]["volumes"] if "emptyDir" in each]
    assert stored == [canonical(text) for text in SPELLINGS] == list(SPELLINGS.values())


def test_amounts_are_exact():
    assert parse_quantity("100m") * 3 == parse_quantity(0.3) == Fraction(3, 10)
    assert format_quantity(parse_quantity("1Gi") + parse_quantity("512Mi"), "binary") == "1536Mi"


@pytest.mark.parametrize(
    "text", ["", "1GB", "1 Gi", "1ki", "one", "1e999999999", "9" * 5000], ids=lambda text: text[:12]
)
def test_malformed_quantity_is_refused(text):
    with pytest.raises(ValueError, match="quantit"):
        parse_quantity(text)
