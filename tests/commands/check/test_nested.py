"""`check` follows local nested templates with each copy's parameters."""

import pytest

from count_macro.commands.check.nesting import findings_in_root
from count_macro.commands.check.subject import Subject
from count_macro.inputs.loader import Inputs
from tests.support.command_line import write

ROOT = """
    Transform: CountMacro
    Resources:
      Topic: {Type: AWS::SNS::Topic}
      Shard:
        Type: AWS::CloudFormation::Stack
        ForEach: [a, b]
        Properties: {TemplateURL: parts/shard.yaml, Parameters: {Names: "${Each}1,${Each}2"}}
"""
SHARD = """
    Transform: CountMacro
    Parameters: {Names: {Type: CommaDelimitedList}}
    Resources:
      Topic: {Type: AWS::SNS::Topic, ForEach: !Ref Names, Properties: {TopicName: !Ref Each}}
"""


def check(cli, shard, *files, root=ROOT, code):
    cli.write(root)
    cli.write(shard, "parts/shard.yaml")
    found = cli.check("t.yaml", *files, code=code)
    return [(each["file"].removeprefix("./"), each["line"], each["rule"], each["copy"]) for each in found]


@pytest.mark.parametrize("also_named", [(), ("./parts/shard.yaml",)])
def test_a_fault_is_reported_once_in_the_childs_file(cli, also_named):
    found = check(cli, SHARD.replace("TopicName", "TopicNmae"), *also_named, code=1)
    assert found == [("parts/shard.yaml", 4, "E3002", "ShardA, TopicA1 and 1 more")]


def test_a_fault_that_only_one_copys_parameters_cause(cli):
    shard = SHARD.replace("!Ref Each}", "!If [!Equals [!Ref Each, b2], !Ref Missing, !Ref Each]}")
    assert check(cli, shard, code=1) == [("parts/shard.yaml", 4, "E1020", "ShardB, TopicB2")]


@pytest.mark.parametrize("shard", [SHARD.replace("!Ref Names", "!Ref Nmaes"), SHARD + "    ]"])
def test_a_child_that_cannot_be_read_or_expanded_fails_once(cli, shard):
    ((file, _, rule, _),) = check(cli, shard, code=1)
    assert (file, rule) == ("parts/shard.yaml", None)


def test_advice_on_a_child_fails_only_if_the_child_is_named(cli):
    shard = SHARD.replace("List}", "List, Default: x}, Idle: {Type: String, Default: x}")
    assert [rule for _, _, rule, _ in check(cli, shard, code=0)] == ["W2001"]
    assert [rule for _, _, rule, _ in check(cli, shard, "parts/shard.yaml", code=1)] == ["W2001"]


def test_a_value_that_only_the_deployment_knows_is_not_linted_as_text(cli):
    root = ROOT.replace("{Names:", "{Arn: !Ref Topic, Names:")
    shard = SHARD.replace("{Names:", "{Arn: {Type: String, AllowedPattern: 'arn:.*'}, Names:")
    assert check(cli, shard.replace("{TopicName", "{DisplayName: !Ref Arn, TopicName"), root=root, code=0) == []


def test_stacks_that_make_the_same_name(cli):
    root = ROOT.replace("${Each}2", "both")
    assert check(cli, SHARD, root=root, code=0) == [("parts/shard.yaml", 4, "repeated-name", None)]
    assert check(cli, SHARD.replace("!Ref Each", "!Sub '${AWS::StackName}-${Each}'"), root=root, code=0) == []


def test_parameters_that_parent_and_child_disagree_on(cli):
    shard = SHARD.replace("{Names:", "{Title: {Type: String}, Names:").replace(
        "{TopicName", "{DisplayName: !Ref Title, TopicName"
    )
    root = ROOT.replace("{Names:", "{Titel: a, Absent: !Ref AWS::NoValue, Names:")
    assert check(cli, shard, root=root, code=1) == [("t.yaml", 7, "nested-parameter", None)] * 2
    assert check(cli, shard, root=root.replace("Titel", "Title"), code=0) == []


def test_a_value_that_the_child_does_not_allow_is_reported_where_it_is_passed(cli):
    shard = SHARD.replace("List}", "List, AllowedValues: [a1, a2, b1]}")
    assert check(cli, shard, code=1) == [("t.yaml", 7, "nested-parameter", None)]


def test_a_childs_secret_is_not_shown_in_the_parents_line(cli):
    cli.write(ROOT.replace("{Names:", "{Word: hunter2, Names:").replace("{TemplateURL", "{Colour: red, TemplateURL"))
    cli.write(SHARD.replace("{Names:", "{Word: {Type: String, NoEcho: true, MaxLength: 3}, Names:"), "parts/shard.yaml")
    found = cli.check("t.yaml", code=1)
    assert {"E3002", "nested-parameter"} <= {each["rule"] for each in found}
    assert "hunter2" not in str(found)


@pytest.mark.parametrize(
    ("table", "rules"),
    [("!Ref Table", ["shared-value"]), ("!Ref Own", []), ("!Select [0, !Ref Names]", [])],
)
def test_stacks_that_share_what_only_one_resource_can_have(cli, table, rules):
    root = ROOT.replace("{Names:", "{Table: !Ref Routes, Names:").replace(
        "Topic: {Type: AWS::SNS::Topic}", "Routes: {Type: AWS::EC2::RouteTable, Properties: {VpcId: vpc-12345678}}"
    )
    shard = f"""
        Metadata: {{cfn-lint: {{config: {{ignore_checks: [W]}}}}}}
        Parameters: {{Table: {{Type: String}}, Names: {{Type: CommaDelimitedList}}}}
        Resources:
          Own: {{Type: AWS::EC2::RouteTable, Properties: {{VpcId: vpc-12345678}}}}
          Out:
            Type: AWS::EC2::Route
            Properties: {{RouteTableId: {table}, DestinationCidrBlock: 0.0.0.0/0, GatewayId: igw-12345678}}
    """
    assert check(cli, shard, root=root, code=len(rules)) == [("parts/shard.yaml", 7, rule, None) for rule in rules]


def test_stacks_that_make_the_same_name_from_what_the_parent_passes(cli):
    root = ROOT.replace("{Names:", "{App: !Ref AWS::StackName, Names:")
    shard = SHARD.replace("{Names:", "{App: {Type: String}, Names:").replace(
        "!Ref Each", "!Sub '${App}-${Each::Index}'"
    )
    assert check(cli, shard, root=root, code=0) == [("parts/shard.yaml", 4, "repeated-name", None)]


def test_a_childs_loop_that_gets_no_value_fails(cli):
    root = ROOT.replace(', Parameters: {Names: "${Each}1,${Each}2"}', "")
    assert [(file, line) for file, line, _, _ in check(cli, SHARD, root=root, code=1)] == [("parts/shard.yaml", 4)]


def test_an_output_that_a_child_does_not_make(cli):
    shard = SHARD + "    Outputs: {Arn: {ForEach: {Like: Topic}, Value: !Ref Topic}}\n"
    root = ROOT + "    Outputs: {First: {ForEach: {Like: Shard}, Value: !GetAtt Shard.Outputs.ArnA1}}\n"
    assert check(cli, shard, root=root, code=1) == [("t.yaml", 8, "missing-output", None)]
    assert "no output ArnA1 for ShardB" in cli.run("expand", "t.yaml").stderr
    assert (
        check(
            cli,
            shard,
            root=root.replace("ArnA1", "Arn${Each | upper}1")
            .replace("!GetAtt Shard", "!GetAtt 'Shard")
            .replace("}1}}", "}1'}}"),
            code=0,
        )
        == []
    )


@pytest.mark.parametrize(("stacks", "said"), [(22, []), (23, ["near-limit"]), (25, ["over-limit"])])
def test_a_tree_of_nested_stacks_that_is_too_large(tmp_path, stacks, said):
    write(tmp_path, "child.yaml", "Transform: CountMacro\nResources: {It: {Type: AWS::SNS::Topic, Count: 100}}")
    stack = f"Type: AWS::CloudFormation::Stack, Count: {stacks}, Properties: {{TemplateURL: child.yaml}}"
    root = write(tmp_path, "t.yaml", f"Transform: CountMacro\nResources: {{It: {{{stack}}}}}")
    subject = Subject(Inputs().load(str(root)).expand(trace=True), None)
    assert [found.rule for found in findings_in_root(subject)] == said


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("parts/shard.yaml", "https://b.s3.amazonaws.com/shard.yaml", "not a local file"),
        ('"${Each}1,${Each}2"', "!Ref Topic", "not known before deployment"),
    ],
)
def test_a_template_that_is_skipped_is_named_once(cli, old, new, reason):
    assert [rule for _, _, rule, _ in check(cli, SHARD, root=ROOT.replace(old, new), code=0)] == ["skipped-template"]
    assert reason in cli.check("t.yaml", code=0)[0]["cause"]


def test_records_that_are_passed_as_constant_json_are_known(cli):
    root = ROOT.replace('"${Each}1,${Each}2"', "{Fn::ToJsonString: {'${Each}': {Delay: 5000, Fifo: false}}}")
    shard = """
        Transform: CountMacro
        Parameters: {Names: {Type: String}}
        Resources:
          Queue: {Type: AWS::SQS::Queue, ForEach: !Ref Names | json, Properties: {DelaySeconds: !Ref Each.Delay}}
    """
    root = root.replace("CountMacro", "[CountMacro, AWS::LanguageExtensions]")
    assert check(cli, shard, root=root, code=1) == [("parts/shard.yaml", 4, "E3034", "ShardA, QueueA")]


def test_an_output_that_a_child_never_had(cli):
    root = ROOT + "    Outputs: {First: {Value: !GetAtt Shard(a).Outputs.Arn}}\n"
    assert check(cli, SHARD, root=root, code=1) == [("t.yaml", 8, "missing-output", None)]
