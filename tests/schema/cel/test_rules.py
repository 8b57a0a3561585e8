"""CEL rules over custom resources."""

import json
from contextlib import nullcontext

import pytest

from kvtest.api.errors import NotSupported
from kvtest.api.wire import Request

SUBJECT = """
  type: object
  properties:
    text: {type: string, maxLength: 20}
    absent: {type: string, maxLength: 20, nullable: true}
    ratio: {type: number}
    numbers: {type: array, maxItems: 5, items: {type: integer}}
    labels: {type: object, maxProperties: 5, additionalProperties: {type: string, maxLength: 5}}
    at: {type: string, format: date-time}
    wait: {type: string, format: duration}
    data: {type: string, format: byte}
    share: {x-int-or-string: true}
    a-b: {type: integer}
    namespace: {type: integer}
"""
VALUES = {"text": "Hello World", "absent": None, "ratio": 2, "numbers": [1, 2, 3], "labels": {"a": "b"}, "data": "YQ=="}
VALUES |= {"at": "2020-01-01T00:00:00Z", "wait": "90m", "share": "50%", "a-b": 1, "namespace": 2}
TRUTHS = [  # each with the first version that accepts it
    (29, "!has(self.absent) && self.?absent.orValue('d').size() == 1"),
    (29, "self.a__dash__b + self.__namespace__ == 3"),
    (29, "self.ratio / 4.0 == 0.5 && self.ratio > 1"),
    (29, "self.at + self.wait == timestamp('2020-01-01T01:30:00Z') && self.data == b'a'"),
    (29, "type(self.share) == string && self.share.endsWith('%')"),
    (29, "self.numbers.isSorted() && self.numbers.sum() == 6 && self.numbers.max() == 3"),
    (29, "[self.wait, self.wait].sum() == duration('3h')"),
    (29, "self.numbers.indexOf(2) == 1 && self.text.lastIndexOf('o') == 7 && 'indexOf('.size() == 8"),
    (29, "self.text.find('[A-Z]o') == 'Wo' && self.text.findAll('l+') == ['ll', 'l']"),
    (29, "url('https://[::1]:80/a b').getHostname() == '::1' && url('/?a=1').getQuery() == {'a': ['1']}"),
    (29, "quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('1k').add(1).asInteger() == 1001"),
    (29, "self.wait.getMilliseconds() == 5400000 && (self.at + duration('1.5s')).getMilliseconds('UTC') == 500"),
    (30, "sets.contains(self.numbers, [1]) && '%d'.format([1]) == '1'"),
    (31, "cidr('10.0.0.0/8').containsIP('10.1.1.1') && ip('::1').isLoopback() && !isIP('01.1.1.1')"),
    (32, "format.dns1123Label().validate(self.text).hasValue() && !format.named('nope').hasValue()"),
    (32, "self.namespace == 2 && quantity('1000m') == quantity('1')"),
    (33, "self.labels.all(k, v, k < v) && self.labels.transformMap(k, v, v + k) == {'a': 'ba'}"),
    (33, "self.labels.transformMapEntry(k, v, k != '', {v: k}) == {'b': 'a'}"),
    (33, "[self.?absent, self.?text].unwrapOpt() == [self.text] && optional.unwrap([self.?absent]).size() == 0"),
    (33, "optional.unwrap([self.numbers.first(), optional.none(), self.numbers.last()]) == [1, 3]"),
    (34, "semver('1.2.3').isGreaterThan(semver('1.2.3-rc.1')) && semver('v1.2', true).minor() == 2"),
]


def with_rules(rules, schema=SUBJECT):
    return f"{schema}\n  x-validations: {json.dumps(rules)}"


def test_rules_see_typed_values_and_kubernetes_libraries(widgets):
    truths = [rule for since, rule in TRUTHS if since <= widgets.minor]
    widgets.define(with_rules([{"rule": rule} for truth in truths for rule in (truth, f"!({truth})")]))

    failures = [f'spec: Invalid value: "object": failed rule: !({truth})' for truth in truths]
    assert widgets.problems(widgets.create, VALUES) == sorted(failures)


def test_a_library_is_refused_by_versions_that_lack_it(widgets):
    for since, rule in TRUTHS:
        problems = widgets.problems(widgets.try_definition, widgets.definition(with_rules([{"rule": rule}])))
        assert bool(problems) == (since > widgets.minor), rule


def test_how_failures_are_reported(widgets):
    rules = [
        {"rule": "false", "message": "plain"},
        {"rule": "false", "messageExpression": "'got ' + self.text", "reason": "FieldValueForbidden"},
        {"rule": "false", "messageExpression": "self.absent", "message": "fallback"},
        {"rule": "self.absent == ''"},
        {"rule": "self.numbers[5] == 0", "message": "sixth"},
        {"rule": "false", "message": "needed", "reason": "FieldValueRequired", "fieldPath": ".labels['a.b']"},
    ]
    widgets.define(with_rules(rules))

    assert widgets.problems(widgets.create, VALUES) == [
        "spec.labels[a.b]: Required value: needed",
        "spec: Forbidden: got Hello World",
        'spec: Invalid value: "object": fallback',
        'spec: Invalid value: "object": index out of bounds: 5 evaluating rule: sixth',
        "spec: Invalid value: \"object\": no such key: absent evaluating rule: self.absent == ''",
        'spec: Invalid value: "object": plain',
    ]
    skipped, mistyped = widgets.problems(widgets.create, {"text": 1})
    assert "some validation rules were not checked because the object was invalid" in skipped
    assert mistyped.startswith("spec.text: ")


def test_transition_rules_compare_with_the_corresponding_old_value(widgets):
    widgets.define("""
      type: object
      properties:
        fixed: &fixed {type: string, maxLength: 5, x-validations: [{rule: self == oldSelf}]}
        later: *fixed
        tags: {type: array, x-list-type: set, items: {type: integer}, x-validations: [{rule: self == oldSelf}]}
        disks:
          type: array
          maxItems: 5
          x-list-type: map
          x-list-map-keys: [name]
          items: {type: object, required: [name], properties: {name: {type: string}, bus: *fixed}}
    """)
    widgets.create({"fixed": "a", "tags": [1, 2], "disks": [{"name": "root", "bus": "sata"}]}, keep=True)

    def refused(**spec):
        return [problem.partition(":")[0] for problem in widgets.problems(widgets.try_update, **spec)]

    assert refused(fixed="b") == ["spec.fixed"]
    assert refused(fixed=None, later="b", tags=[2, 1]) == []
    assert refused(tags=[1]) == ["spec.tags"]
    assert refused(disks=[{"name": "new", "bus": "usb"}, {"name": "root", "bus": "usb"}]) == ["spec.disks[1].bus"]


@pytest.mark.kvtest_min_k8s("1.30")
def test_an_optional_old_value_lets_a_transition_rule_see_creation(widgets):
    counts_up = "self.numbers[0] == (oldSelf.hasValue() ? oldSelf.value().numbers[0] + 1 : 0)"
    is_untyped = "!oldSelf.hasValue() || type(oldSelf.value().at) == string && type(oldSelf.value().ratio) == int"
    widgets.define(with_rules([{"rule": rule, "optionalOldSelf": True} for rule in (counts_up, is_untyped)]))

    assert widgets.problems(widgets.create, VALUES | {"numbers": [1]})
    widgets.create(VALUES | {"numbers": [0]}, keep=True)
    assert widgets.problems(widgets.try_update, numbers=[0])
    assert not widgets.problems(widgets.try_update, numbers=[1])


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ("self.nope == 1", "compilation failed: ERROR: <input>:1:5: undefined field 'nope'"),
        ("self.ratio == 2", "found no matching overload for '_==_' applied to '(double, int)'"),
        ("self.text.nope()", "undeclared reference to 'nope'"),
        ("[1, 'a'].size() == 2", "expected type 'int' but found 'string'"),
        ("self.text ==", "Syntax error"),
        ("self.text", "cel expression must evaluate to a bool"),
    ],
)
def test_a_rule_that_does_not_compile_is_refused_with_its_definition(widgets, rule, complaint):
    (problem,) = widgets.problems(widgets.try_definition, widgets.definition(with_rules([{"rule": rule}])))
    assert problem.startswith("spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].rule: ")
    assert complaint in problem


def test_a_rule_over_an_unbounded_list_can_exceed_the_budget(widgets):
    schema = "{type: array, LIMIT items: {type: integer}, x-validations: [{rule: 'self.all(n, n > 0 && n < 10)'}]}"

    (problem,) = widgets.problems(widgets.try_definition, widgets.definition(schema.replace("LIMIT", "")))

    assert "estimated rule cost exceeds budget by factor of 1.101004x" in problem
    assert not widgets.problems(widgets.try_definition, widgets.definition(schema.replace("LIMIT", "maxItems: 99,")))


@pytest.mark.parametrize(
    ("rule", "is_refused"),
    [("matches(url(self).getEscapedPath(), '^/v')", False), ("url(self).getEscapedPath().matches('^/v')", True)],
    ids=["function", "method"],
)
def test_matches_is_priced_by_the_size_of_its_text_only_as_a_method(widgets, rule, is_refused):
    definition = widgets.definition(f'{{type: string, maxLength: 300, x-validations: [{{rule: "{rule}"}}]}}')
    assert ("exceeds budget" in str(widgets.problems(widgets.try_definition, definition))) == is_refused


class TestKnownDifferences:
    def test_a_rule_that_loops_over_ten_thousand_times_is_not_supported(self, widgets, either):
        rule = "self.all(a, self.exists_one(b, a == b))"
        widgets.define(f"{{type: array, maxItems: 200, items: {{type: integer}}, x-validations: [{{rule: '{rule}'}}]}}")

        widgets.create(list(range(90)))
        with either(fake=pytest.raises(NotSupported, match="Iteration budget exceeded"), real=nullcontext()):
            widgets.create(list(range(110)))

    def test_a_rule_nested_over_32_deep_is_not_supported(self, widgets, either):
        with either(fake=pytest.raises(NotSupported, match="nested more than 32 deep"), real=nullcontext()):
            widgets.try_definition(widgets.definition(with_rules([{"rule": "1 + " * 40 + "1 > 0"}])))

    def test_a_duration_is_not_converted_to_an_integer(self, widgets, either):
        widgets.define(with_rules([{"rule": "int(self.wait) > 0"}]))
        assert ["no such overload" in each for each in widgets.problems(widgets.create, VALUES)] == either(
            fake=[True], real=[]
        )

    @pytest.mark.kvtest_min_k8s("1.31")
    def test_format_does_not_quote_the_strings_in_a_list(self, widgets, either):
        widgets.define(with_rules([{"rule": "false", "messageExpression": "'%s'.format([[self.text]])"}]))
        [problem] = widgets.problems(widgets.create, VALUES)
        assert problem.endswith(either(fake="[Hello World]", real='["Hello World"]'))

    def test_order_counts_when_a_set_is_compared_with_anything_but_its_old_value(self, widgets, either):
        widgets.define(
            "{type: array, x-list-type: set, items: {type: integer}, x-validations: [{rule: 'self == [1, 2]'}]}"
        )
        assert bool(widgets.problems(widgets.create, [2, 1])) == either(fake=True, real=False)

    def test_unsound_metadata_does_not_mention_skipped_rules(self, cluster, widgets, either):
        widgets.define("{type: object, x-validations: [{rule: 'true'}]}")
        nameless = {"apiVersion": f"{widgets.group}/v1", "kind": "Widget", "metadata": {}, "spec": {}}
        request = Request(cluster.client.caller, "create", nameless["apiVersion"], "widgets", body=nameless)
        assert len(widgets.problems(cluster.client.send, request)) == either(fake=1, real=2)

    def test_a_whole_quantity_is_an_integer_however_it_is_spelt(self, widgets, either):
        widgets.define("{type: string, maxLength: 9, x-validations: [{rule: 'quantity(self).isInteger()'}]}")
        assert bool(widgets.problems(widgets.create, "1000m")) == either(fake=False, real=True)

    def test_the_cost_estimate_keeps_track_of_sizes_through_map(self, widgets, either):
        rule = "self.numbers.map(n, self.text.lowerAscii()).join(',') == 'a'"
        problems = widgets.problems(widgets.try_definition, widgets.definition(with_rules([{"rule": rule}])))
        assert ("exceeds budget" in str(problems)) == either(fake=False, real=True)
