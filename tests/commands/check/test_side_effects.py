"""cfn-lint findings that only the expansion or a stand-in causes are dropped, and their true twins are kept."""

import re
import textwrap

import pytest

from count_macro.commands.check.lint import Linter
from count_macro.commands.check.subject import Subject
from count_macro.documents.reader import parse_template
from count_macro.inputs.constraints import violation
from count_macro.inputs.loader import Inputs
from count_macro.lint_plugin.stand_ins import expand_with_stand_ins

HEAD = """\
Transform: CountMacro
Parameters: {Mode: {Type: String, Default: a}, Given: {Type: CommaDelimitedList}}
Mappings: {Zones: {a: {Name: us-east-1a}}}
Conditions:
  Own: !Equals [!Ref Mode, a]
  First: {Count: 2, Yield: !Equals [!Ref Each, 1]}
  Later: !Not [{Condition: First1}]
Resources:
  Part: {Type: AWS::SNS::Topic, Count: 2, Condition: Own}
  Base: {Type: AWS::SNS::Topic, Count: 2}
  Plain: {Type: AWS::SNS::Topic}
"""
ALARM = "Type: AWS::CloudWatch::CompositeAlarm"


def alarm(actions="[]", text="x", beside="Count: 2"):
    properties = f"AlarmRule: 'TRUE', AlarmActions: {actions}, AlarmDescription: {text}"
    return f"{{{ALARM}, {beside}, Properties: {{{properties}}}}}"


def volume(items, zone):
    return f"{{Type: AWS::EC2::Volume, ForEach: {items}, Properties: {{Size: 1, AvailabilityZone: {zone} }}}}"


def stack(url):
    return f"{{Type: AWS::CloudFormation::Stack, Count: 2, Properties: {{TemplateURL: '{url}'}}}}"


@pytest.fixture(scope="module")
def linter(tmp_path_factory):
    config = tmp_path_factory.mktemp("lint") / "config.yaml"
    config.write_text("include_checks: [I]\n")
    return Linter(str(config), None, "us-east-1")


@pytest.mark.parametrize(
    ("rule", "of_the_macro", "of_the_author"),
    [
        ("W1028", alarm("!If [Own, !Ref Part(*), !Ref Given]"), alarm(text="!If [Own, !If [Own, 'a${Each}', b], c]")),
        ("W1028", alarm(text="!If [First, a, b]"), alarm(text="!If [Own, a, b]", beside="Count: 2, Condition: Own")),
        ("W1028", alarm(text="!If [Later, a, b]"), alarm(text="!If [Own, a, b]", beside="Condition: Own")),
        ("W3002", stack("there.yaml"), stack("missing.yaml")),
        ("W3002", stack("there${Each}.yaml"), stack("missing${Each}.yaml")),
        (
            "W3005",
            alarm("[!Ref Base(1)]", beside="DependsOn: Base"),
            alarm("[!Ref Plain]", beside="Count: 2, DependsOn: Plain"),
        ),
        (
            "W3005",
            alarm("[!Ref Base(1)]", beside="DependsOn: [Base]"),
            alarm("[!Ref Plain]", beside="DependsOn: [Base, Plain]"),
        ),
        ("W3010", volume("!FindInMap [Zones]", "!Ref Each.Name"), volume("[us-east-1b]", "!Ref Each")),
        ("W3010", volume("!FindInMap [Zones]", "!Ref Each.Name"), volume("[x]", "us-east-1a")),
        (
            "W1019",
            alarm(text="!Sub ['${A${Each}}', {A1: !Ref Plain, A2: !Ref Plain}]"),
            alarm(text="!Sub ['${B}', {B: !Ref Base, C: !Ref Each}]"),
        ),
        (
            "I3042",
            alarm("[!Sub 'arn:${Each}:sns:r:1:${Plain}']", beside="ForEach: !Ref AWS::Partition"),
            alarm("[!Sub 'arn:aws:sns:r:1:${Plain}']"),
        ),
        ("I1022", alarm(text="!Join ['', !Ref Base(*)]"), alarm(text="!Join ['', [a, !Ref Plain]]")),
    ],
)
def test_a_finding_is_dropped_only_where_the_macro_causes_it(
    tmp_path, linter, monkeypatch, rule, of_the_macro, of_the_author
):
    for name in ("there.yaml", "there1.yaml", "there2.yaml"):
        (tmp_path / name).write_text("Resources: {}")
    (tmp_path / "t.yaml").write_text(f"{HEAD}  Macro: {of_the_macro}\n  Author: {of_the_author}\n")
    expanded = Inputs(region="us-east-1").load(str(tmp_path / "t.yaml")).expand(trace=True)

    def places():
        return {finding.path[1] for finding in linter.findings(Subject(expanded, None)) if finding.rule == rule}

    assert places() == {"Author"}
    monkeypatch.setattr("count_macro.commands.check.side_effects.SideEffects.explain", lambda *_: False)
    assert places() == {"Author", "Macro"}


def stood_in(tmp_path, declaration, loop, value="x"):
    text = f"""
        Transform: CountMacro
        Parameters: {{P: {declaration}, Idle: {{Type: String}}}}
        Mappings: {{Sizes: {{dev: {{N: 1}}, prod: {{N: 3}}}}}}
        Resources: {{Topic: {{Type: AWS::SNS::Topic, {loop}, Properties: {{DisplayName: {value}}}}}}}
    """
    return expand_with_stand_ins(
        Inputs().beside(parse_template(textwrap.dedent(text), "t"), str(tmp_path / "t")), "us-east-1"
    )


@pytest.mark.parametrize(
    ("declaration", "loop", "expected"),
    [
        ("{Type: Number}", "Count: !Ref P", "2"),
        ("{Type: Number, MinValue: 4.5}", "Count: !Ref P", "5"),
        ("{Type: Number, MaxValue: 1}", "Count: !Ref P", "1"),
        ("{Type: Number, Default: 0, MinValue: 1}", "Count: !Ref P", "2"),
        ("{Type: Number, AllowedValues: [0, 3]}", "Count: !Ref P", "3"),
        ("{Type: String}", "Count: !Ref P", "2"),
        ("{Type: String}", "Count: !FindInMap [Sizes, !Ref P, N]", "dev"),
        ("{Type: String}", "ForEach: !Cidr [!Ref P, 2, 8]", r"10\.2\.0\.0/16"),
        ("{Type: String, MinLength: 12, MaxLength: 12}", "ForEach: !Ref P", "standinx{5}"),
        ("{Type: String, AllowedPattern: 'team-[a-f]{3}'}", "ForEach: !Ref P", "team-..."),
        ("{Type: CommaDelimitedList, AllowedValues: [a, b, c]}", "ForEach: !Ref P", "a,b"),
        ("{Type: 'List<Number>'}", "ForEach: !Ref P", "2,1,3"),
        ("{Type: 'List<AWS::EC2::Subnet::Id>'}", "ForEach: !Ref P", r"\w+,\w+,\w+"),
        ("{Type: CommaDelimitedList}", "ForEach: {In: !Ref P, Key: !Select [1, !Split [':', !Ref Each]]}", ".+:.+"),
        ("{Type: 'AWS::SSM::Parameter::Value<List<String>>', Default: /names}", "ForEach: !Ref P", r"\w+,\w+,\w+"),
    ],
)
def test_a_stand_in_fits_its_declaration_and_its_use(tmp_path, declaration, loop, expected):
    attempt = stood_in(tmp_path, declaration, loop)
    assert attempt.findings == ()
    assert list(attempt.stand_ins) == ["P"]
    assert re.fullmatch(expected, attempt.stand_ins["P"])
    assert violation("P", attempt.expanded.document.section("Parameters")["P"], attempt.stand_ins["P"]) is None


def test_a_real_error_is_found_behind_a_stand_in(tmp_path):
    attempt = stood_in(tmp_path, "{Type: Number}", "Count: !Ref P", "'${Each.Name}'")
    assert [finding.cause for finding in attempt.findings] == [
        "Each, which is 1, has no field Name (from parameter P)."
    ]
    assert attempt.stand_ins == {"P": "2"}


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [("{Type: String, NoEcho: true}", "is NoEcho"), ("{Type: Number, MinValue: 3, MaxValue: 2}", "has no value")],
)
def test_there_is_none_for_a_secret_or_where_nothing_fits(tmp_path, declaration, cause):
    attempt = stood_in(tmp_path, declaration, "Count: !Ref P")
    assert (attempt.expanded, attempt.stand_ins) == (None, {})
    assert cause in attempt.findings[0].cause
