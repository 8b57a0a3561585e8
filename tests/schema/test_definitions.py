"""What the server asks of a CustomResourceDefinition. Dry runs make these quick on a real server too."""

import pytest

SPEC = "spec.validation.openAPIV3Schema.properties[spec]"


def test_names_and_conversion_are_defaulted(widgets):
    crd = widgets.try_definition(widgets.definition()).body

    assert crd["spec"]["names"] == {
        "plural": "widgets",
        "singular": "widget",
        "kind": "Widget",
        "listKind": "WidgetList",
    }
    assert crd["spec"]["conversion"] == {"strategy": "None"}
    assert crd["status"]["storedVersions"] == ["v1"]


@pytest.mark.parametrize(
    ("schema", "where", "ending"),
    [
        ("{}", ".type", "must not be empty for specified object fields"),
        ("{type: array}", ".items", "must be specified"),
        ("{$ref: other}", ".$ref", "$ref is not supported"),
        ("{type: array, uniqueItems: true, items: {type: string}}", ".uniqueItems", "becomes quadratic"),
        ("{type: string, anyOf: [{type: string}]}", ".anyOf[0].type", "must be empty to be structural"),
        ("{type: string, pattern: '(?=a)'}", ".pattern", "invalid or unsupported Perl syntax: `(?=`"),
        ("{type: string, pattern: '(a'}", ".pattern", "missing closing ): `(a`"),
        ("{type: object, x-embedded-resource: true}", ".properties", "without x-kubernetes-preserve-unknown-fields"),
        ("{type: integer, default: one}", ".default", 'in body must be of type integer: "string"'),
        ("{type: object, default: {nope: 1}}", ".default", "must not have unknown fields"),
        ("{type: integer, default: 1, x-validations: [{rule: self > 1}]}", ".default", "failed rule: self > 1"),
        (
            "{type: object, additionalProperties: false, properties: {a: {type: string}}}",
            ".additionalProperties",
            "are mutual exclusive",
        ),
        (
            "{type: array, x-list-type: map, x-list-map-keys: [a],"
            " items: {type: object, properties: {a: {type: string}}}}",
            ".items.properties[a].default",
            "so it must have a default or be a required property",
        ),
        (
            "{type: array, x-list-type: set, items: {type: object}}",
            ".items.x-kubernetes-map-type",
            "must be atomic as item of a list with x-kubernetes-list-type=set",
        ),
        (
            "{type: array, items: {type: integer, x-validations: [{rule: self == oldSelf}]}}",
            ".items.x-kubernetes-validations[0].rule",
            f"uncorrelatable portion of the schema within {SPEC}",
        ),
    ],
)
def test_a_flawed_schema_is_refused(widgets, schema, where, ending):
    (problem,) = widgets.problems(widgets.try_definition, widgets.definition(schema))
    assert problem.startswith(f"{SPEC}{where}: ")
    assert problem.endswith(ending)


def test_int_or_string_may_be_spelt_out(widgets):
    schema = "{x-int-or-string: true, anyOf: [{type: integer}, {type: string}]}"
    assert not widgets.problems(widgets.try_definition, widgets.definition(schema))


def test_a_schema_that_versions_do_not_share_is_blamed_on_its_version(widgets):
    crd = widgets.definition()
    crd["spec"]["versions"] += widgets.definition("{}", name="v2", storage=False)["spec"]["versions"]

    (problem,) = widgets.problems(widgets.try_definition, crd)
    assert problem.startswith("spec.versions[1].schema.openAPIV3Schema.properties[spec].type: Required value")


@pytest.mark.parametrize(
    ("spec", "version", "fields"),
    [
        ({"scope": "Global"}, {}, ["spec.scope"]),
        ({"group": "other.example.com"}, {}, ["metadata.name"]),
        ({"names": {"plural": "widgets", "kind": "A", "listKind": "A"}}, {}, ["spec.names.listKind"]),
        ({"preserveUnknownFields": True}, {}, ["spec.preserveUnknownFields"]),
        ({"conversion": {"strategy": "Magic"}}, {}, ["spec.conversion.strategy"]),
        ({}, {"storage": False}, ["spec.versions", "status.storedVersions"]),
        ({}, {"schema": None}, ["spec.versions[0].schema.openAPIV3Schema"]),
        ({}, {"deprecationWarning": "old"}, ["spec.versions[0].deprecationWarning"]),
        (
            {},
            {"subresources": {"scale": {"specReplicasPath": ".status.a", "statusReplicasPath": ".status.a"}}},
            ["spec.subresources.scale.specReplicasPath"],
        ),
        (
            {},
            {"additionalPrinterColumns": [{"name": "A", "type": "text", "jsonPath": ".spec"}]},
            ["spec.additionalPrinterColumns[0].type"],
        ),
    ],
)
def test_a_flawed_definition_is_refused(widgets, spec, version, fields):
    crd = widgets.definition(**version)
    crd["spec"] |= spec
    assert [problem.partition(":")[0] for problem in widgets.problems(widgets.try_definition, crd)] == fields


@pytest.mark.kvtest_min_k8s("1.34")
@pytest.mark.filterwarnings("ignore:.*unrecognized format:kvtest.KvtestWarning")
def test_an_unknown_format_is_accepted_with_a_warning(widgets):
    response = widgets.try_definition(widgets.definition("{type: string, format: colour, default: anything}"))
    assert response.warnings == ('unrecognized format "colour"',)


@pytest.mark.kvtest_min_k8s("1.31")
def test_only_a_scalar_field_is_selectable(widgets):
    selectable = [{"jsonPath": path} for path in (".spec.a", ".spec", ".spec.b")]
    crd = widgets.definition("{type: object, properties: {a: {type: string}}}", selectableFields=selectable)

    second, third = widgets.problems(widgets.try_definition, crd)

    assert "must point to a field of type string, boolean or integer" in second
    assert third.endswith("does not refer to a valid field")


def test_an_established_definition_keeps_its_scope_and_its_stored_versions(cluster, widgets):
    widgets.define("{type: object}")
    renamed = widgets.definition(name="v2")["spec"]["versions"]

    (scope,) = widgets.problems(cluster.patch, widgets.defined, {"spec": {"scope": "Namespaced"}})
    (stored,) = widgets.problems(cluster.patch, widgets.defined, {"spec": {"versions": renamed}})

    assert scope == 'spec.scope: Invalid value: "Namespaced": field is immutable'
    assert stored.startswith('status.storedVersions[0]: Invalid value: "v1": ')
