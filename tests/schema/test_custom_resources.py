"""A real server takes two seconds to serve a new CRD, so each test makes many claims about one."""

import pytest
import yaml

from kvtest.api.errors import Invalid


@pytest.mark.filterwarnings("ignore:.*dropped the unknown field:kvtest.KvtestWarning")
def test_pruning_and_defaulting(widgets):
    widgets.define("""
      type: object
      properties:
        note: {type: string}
        maybe: {type: string, nullable: true, default: d}
        count: {type: integer}
        cpu: {type: object, properties: {cores: {type: integer, default: 1}}}
        nics: {type: array, items: {type: object, default: {}, properties: {model: {type: string, default: virtio}}}}
        open: {type: object, x-preserve-unknown-fields: true, properties: {closed: {type: object}}}
        inner: {type: object, x-embedded-resource: true, properties: {spec: {type: object}}}
    """)
    inner = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}

    assert widgets.create({}).body["spec"] == {"maybe": "d"}
    response = widgets.create(
        {
            "typo": 1,
            "note": None,
            "maybe": None,
            "count": 2.0,
            "cpu": {"cores": None},
            "nics": [None, {"model": "e1000", "typo": 1}],
            "open": {"kept": {"a": None}, "closed": {"typo": 1}},
            "inner": inner | {"metadata": {"name": "a", "typo": 1}},
        }
    )

    assert response.body["spec"] == {
        "maybe": None,
        "count": 2,
        "cpu": {"cores": 1},
        "nics": [{"model": "virtio"}, {"model": "e1000"}],
        "open": {"kept": {"a": None}, "closed": {}},
        "inner": inner,
    }
    assert type(response.body["spec"]["count"]) is int
    dropped = ("inner.metadata.typo", "nics[1].typo", "open.closed.typo", "typo")
    assert sorted(response.warnings) == [f'unknown field "spec.{path}"' for path in dropped]


def test_values_are_refused_in_the_servers_words(widgets):
    widgets.define("""
      type: object
      properties:
        count: {type: integer, minimum: 2, maximum: 10, exclusiveMaximum: true, multipleOf: 2}
        ratio: {type: number, minimum: 0.5}
        name: {type: string, minLength: 2, pattern: '^[a-z]+$'}
        mode: {type: string, enum: [Up, Down]}
        port: {x-int-or-string: true}
        ref: {type: object, required: [name], properties: {name: {type: string}}}
        sizes: {type: object, maxProperties: 2, additionalProperties: {type: integer}}
        tags: {type: array, minItems: 1, x-list-type: set, items: {type: string}}
        source:
          type: object
          properties: {url: {type: string}, pvc: {type: string}}
          oneOf: [{required: [url]}, {required: [pvc]}]
        inner: {type: object, x-embedded-resource: true, x-preserve-unknown-fields: true}
    """)

    def in_body(field, shown, complaint):
        return [f"spec.{field}: Invalid value: {shown}: spec.{field} in body {complaint}"]

    one_of = '<nil>: Invalid value: "": "spec.source" must validate one and only one schema (oneOf). Found'
    for spec, expected in [
        ({"count": 2, "ratio": 1, "name": "ab", "port": "http", "source": {"url": ""}}, []),
        ({"count": 0}, in_body("count", 0, "should be greater than or equal to 2")),
        ({"count": 10}, in_body("count", 10, "should be less than 10")),
        ({"count": 3}, in_body("count", 3, "should be a multiple of 2")),
        ({"count": True}, in_body("count", '"boolean"', 'must be of type integer: "boolean"')),
        ({"ratio": 0.0}, in_body("ratio", 0, "should be greater than or equal to 0.5")),
        ({"name": "a"}, in_body("name", '"a"', "should be at least 2 chars long")),
        ({"name": "ab\n"}, in_body("name", '"ab\\n"', "should match '^[a-z]+$'")),
        ({"port": 1.5}, in_body("port", '"number"', 'must be of type integer,string: "number"')),
        ({"sizes": {"a": "1"}}, in_body("sizes.a", '"string"', 'must be of type integer: "string"')),
        ({"sizes": dict.fromkeys("abc", 1)}, ["spec.sizes: Too many: 3: must have at most 2 items"]),
        ({"mode": "up"}, ['spec.mode: Unsupported value: "up": supported values: "Up", "Down"']),
        ({"ref": {"name": None}}, ["spec.ref.name: Required value"]),
        ({"tags": []}, in_body("tags", 0, "should have at least 1 items")),
        ({"tags": ["a", "b", "a", "a"]}, ['spec.tags[2]: Duplicate value: "a"']),
        ({"source": {}}, [f"{one_of} none valid", "spec.source.url: Required value"]),
        ({"source": {"url": "", "pvc": ""}}, [f"{one_of} 2 valid alternatives"]),
        ({"inner": {"apiVersion": "v1", "kind": ""}}, ['spec.inner.kind: Invalid value: "": must not be empty']),
    ]:
        assert widgets.problems(widgets.create, spec) == expected


STRINGS = {  # by keyword and its value: one string that passes, and then some that don't
    ("format", "date-time"): ["2020-01-01t00:00:00.5z", "2020-01-01T00:00:00", "2020-02-30T00:00:00Z"],
    ("format", "date"): ["2020-02-29", "2020-1-1"],
    ("format", "duration"): ["3 days", "1x"],
    ("format", "byte"): ["YQ==", "YQ", ""],
    ("format", "uri"): ["/a", "a/b", "http://a b/"],
    ("format", "email"): ["A <a@b.c>", "a@"],
    ("format", "hostname"): ["my-host.example.com", "a_b", "a.b.c1"],
    ("format", "ipv4"): ["01.2.3.4", "1.2.3.256", "::1"],
    ("format", "cidr"): ["::1/64", "1.2.3.4/33"],
    ("format", "mac"): ["aabb.ccdd.eeff", "aabbccddeeff"],
    ("format", "uuid4"): ["123e4567-e89b-42d3-a456-426614174000", "123e4567-e89b-32d3-a456-426614174000"],
    ("format", "isbn"): ["978-0-306-40615-7", "978-0-306-40615-8"],
    ("format", "creditcard"): ["4111 1111 1111 1111", "4111111111111112"],
    ("pattern", r"^\w+$"): ["a", "é", "a\n"],
    ("pattern", r"^[\w-.]+\z"): ["a-b.c", "a b"],
    ("pattern", r"^[[:upper:]]\pL$"): ["Aé", "aé", "A1"],
    ("pattern", "^(a|(?i)b|c)$"): ["C", "A"],
    ("pattern", "^a{,2}$"): ["a{,2}", "a"],
    ("pattern", "^(a+)+$"): ["a", "a" * 100 + "b"],
}


def test_formats_and_gos_regular_expressions(widgets):
    properties = {f"s{index}": {"type": "string", keyword: value} for index, (keyword, value) in enumerate(STRINGS)}
    widgets.define(yaml.safe_dump({"type": "object", "properties": properties}))

    for index, (demand, strings) in enumerate(STRINGS.items()):
        passing = [text for text in strings if not widgets.problems(widgets.create, {f"s{index}": text})]
        assert passing == strings[:1], demand


@pytest.mark.filterwarnings("ignore:.*spec.ruled:kvtest.KvtestWarning")
def test_a_stricter_schema_spares_what_an_update_leaves_alone(cluster, widgets):
    schema = """
      type: object
      properties:
        other: {type: string}
        short: &short {type: string, pattern: '^.{0,LIMIT}$'}
        ruled: {type: string, x-validations: [{rule: self.size() <= LIMIT, message: too long}]}
        plain: {type: array, items: *short}
        keyed:
          type: array
          x-list-type: map
          x-list-map-keys: [key]
          items: {type: object, required: [key], properties: {key: {type: string}, short: *short}}
    """
    widgets.define(schema.replace("LIMIT", "9"))
    item = {"key": "a", "short": "long"}
    widgets.create({"short": "long", "ruled": "long", "plain": ["long"], "keyed": [item]}, keep=True)
    widgets.define(schema.replace("LIMIT", "2"))
    cluster.wait_until(lambda: widgets.problems(widgets.try_update, short="longer"))

    def refused(**spec):
        return [problem.partition(":")[0] for problem in widgets.problems(widgets.try_update, **spec)]

    if widgets.minor < 30:
        assert refused(other="a") == ["spec.keyed[0].short", "spec.plain[0]", "spec.ruled", "spec.short"]
        return
    assert widgets.try_update(other="a").warnings == ('spec.ruled: Invalid value: "string": too long',)
    assert refused(keyed=[{"key": "b"}, item]) == []
    assert refused(keyed=[item | {"key": "b"}]) == ["spec.keyed[0].short"]
    assert refused(plain=["long", "a"]) == ["spec.plain[0]"]
    assert refused(ruled="longer") == ["spec.ruled"]


def test_an_embedded_objects_owner_references_are_not_validated(widgets, either):
    widgets.define("{type: object, x-embedded-resource: true, x-preserve-unknown-fields: true}")
    embedded = {"apiVersion": "v1", "kind": "A", "metadata": {"ownerReferences": [{}]}}
    assert bool(widgets.problems(widgets.create, embedded)) == either(fake=False, real=True)


def test_an_integer_is_held_to_a_fractional_limit_as_it_is_written(widgets, either):
    widgets.define("{type: number, minimum: 0.5, multipleOf: 0.5}")
    assert ("greater than or equal to 0.5" in str(widgets.problems(widgets.create, 0))) == either(fake=True, real=False)
    assert bool(widgets.problems(widgets.create, 1)) == either(fake=False, real=True)


def test_upstreams_definitions_accept_their_examples(cluster, shared):
    cluster.need("whole-cluster")
    upstream = shared / "upstream"
    crds = [yaml.load(path.read_text(), yaml.CSafeLoader) for path in sorted(upstream.glob("crds/*/*.yaml"))]
    kinds = {crd.raw["spec"]["names"]["kind"] for crd in cluster.apply(crds)}
    refused, accepted = [], 0
    for path in sorted(upstream.glob("examples/*/*.yaml")):
        for example in yaml.safe_load_all(path.read_text()):
            if example and example["kind"] in kinds:
                example["metadata"].pop("namespace", None)
                try:
                    accepted += len(cluster.apply(example))
                except Invalid:
                    refused.append(path.name)

    assert refused == ["forklift-plan-incomplete.yaml"]
    assert accepted >= 30
