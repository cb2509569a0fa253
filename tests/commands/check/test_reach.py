"""Loops, placeholders and expressions where the macro does not look."""

import pytest


@pytest.mark.parametrize(
    ("section", "is_loop"),
    [
        ("Parameters: {Name: {Type: String, Count: 2}}", True),
        ("Rules: {Rule: {Assertions: [{ForEach: [a], Assert: !Ref Each}]}}", True),
        ("Mappings: {Map: {ForEach: [a], '${Each}': {Size: 1}}}", True),
        ("Mappings: {Map: {Count: 2, 'k${Each}': {Size: 1}}}", True),
        ("Metadata: {Names: {ForEach: [a], Yield: b}}", True),
        ("Mappings: {Map: {Count: {prod: 3}, prod: {Count: 3}}}", False),
        ("Parameters: {Count: {Type: Number}, ForEach: {Type: String}}", False),
        ("Metadata: {Notes: {Count: 2}}", False),
    ],
)
def test_a_loop_where_the_macro_does_not_look(findings, section, is_loop):
    found = findings(f"{section}\nResources: {{It: {{Type: Custom::It}}}}")
    assert [(each.rule, each.line) for each in found] == [("out-of-reach", 1)] * is_loop


def test_the_count_sample_does_not_look_in_outputs(findings):
    (found,) = findings("Resources: {It: {Type: Custom::It}}\nOutputs: {Id: {Count: 2, Value: a}}", "Count")
    assert (found.rule, found.fix) == ("out-of-reach", "Only CountMacro loops over Outputs: list it in Transform.")


@pytest.mark.parametrize(
    ("entry", "transform", "fix"),
    [
        ("Type: Custom::It, Properties: {Count: 2, Name: 'a-${Each}'}", "CountMacro", "beside Type"),
        ("Type: AWS::SNS::Topic, Properties: {TopicName: '${Each.Name | lower}'}", "CountMacro", "Add Count"),
        ("Type: AWS::SNS::Topic, Metadata: {'${Each}': a}", "CountMacro", "Add Count"),
        ("Type: AWS::SNS::Topic, Count: 2, Properties: {DisplayName: 'a-${Each}'}", "Count", "Only CountMacro"),
    ],
)
def test_a_placeholder_that_no_loop_fills(findings, entry, transform, fix):
    (found,) = findings(f"Resources: {{It: {{{entry}}}}}", transform)
    assert (found.rule, found.severity) == ("out-of-reach", "error")
    assert fix in found.fix


@pytest.mark.parametrize(
    ("entry", "transform"),
    [
        ("Count: 1, Metadata: {A: '${!Each}'}", "CountMacro"),
        ("Metadata: {A: !Sub '${!Each}'}", "CountMacro"),
        ("Metadata: {A: !Sub ['${Each}', {Each: a}]}", "CountMacro"),
        ("Metadata: {A: 'for Each in a b; do echo ${Each}; done'}", "CountMacro"),
        ("Metadata: {A: '${Each}'}", "AWS::LanguageExtensions"),
    ],
)
def test_a_placeholder_that_is_meant_to_stay_passes(findings, entry, transform):
    assert findings(f"Resources: {{It: {{Type: Custom::It, {entry}}}}}", transform) == []


def test_an_expression_in_rules(findings):
    (found,) = findings("""
        Parameters: {Names: {Type: CommaDelimitedList, Default: a}}
        Rules: {Few: {Assertions: [{Assert: !Equals [!Ref Names | length, "1"]}]}}
        Resources: {It: {Type: Custom::It}}
    """)
    assert (found.rule, found.line) == ("out-of-reach", 2)


@pytest.mark.parametrize("use", ["Metadata: {A: !Ref It(*)}", "Metadata: {A: !GetAtt It(a).Arn}", "DependsOn: It(*)"])
def test_a_selector_under_the_name_explode(findings, use):
    template = f"""
        Mappings: {{Map: {{a: {{Size: 1}}}}}}
        Resources:
          It: {{Type: Custom::It, ExplodeMap: Map}}
          User: {{Type: Custom::It, {use}}}
    """
    assert [(found.rule, found.line) for found in findings(template, "Explode")] == [("out-of-reach", 4)]
