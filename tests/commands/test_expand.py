"""`count-macro expand`: its output, its errors and its exit codes."""

import json
import os
import pty
import subprocess

import pytest

from count_macro.documents.reader import read_template
from tests.support.rules import refusals

QUEUES = """\
Transform: CountMacro
Parameters:
  Size: {Type: Number, Default: 2}
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Count: !Ref Size
    Properties:
      QueueName: !Sub ${AWS::StackName}-${Each}
"""


def test_yaml_is_as_a_person_writes_it(cli):
    assert cli.run("expand", "-", "--no-pin-parameters", input=QUEUES).stdout == (
        "Parameters:\n  Size:\n    Type: Number\n    Default: 2\n\nResources:\n"
        "  Queue1:\n    Type: AWS::SQS::Queue\n    Properties:\n      QueueName: !Sub ${AWS::StackName}-1\n\n"
        "  Queue2:\n    Type: AWS::SQS::Queue\n    Properties:\n      QueueName: !Sub ${AWS::StackName}-2\n"
    )


def test_both_formats_hold_one_tree_and_other_transforms_stay(cli):
    cli.write(QUEUES.replace("CountMacro", "[Loops, AWS::Serverless-2016-10-31]") + "Description: größe\n")
    for name in ("out.yaml", "out.json"):
        assert cli.run("expand", "t.yaml", "--macro-name", "Loops", "-o", name).stdout == ""
    tree = json.loads((cli.folder / "out.json").read_text())
    assert read_template(str(cli.folder / "out.yaml")).tree == tree
    assert (tree["Transform"], list(tree["Resources"])) == (["AWS::Serverless-2016-10-31"], ["Queue1", "Queue2"])


def test_an_error_has_place_line_cause_and_fix(cli):
    cli.write(QUEUES.replace("Ref Size", "Ref Sise"))
    text = cli.fails()
    assert text.startswith("t.yaml:7:5: error: There is no parameter named Sise.\n  7 |     Count: !Ref Sise\n")
    assert "fix: Did you mean Size?" in text
    assert "\x1b" not in text
    (found,) = json.loads(cli.fails("--format", "json"))["diagnostics"]
    assert (found["line"], found["column"], found["path"]) == (7, 5, ["Resources", "Queue", "Count"])


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(cli, no_color, coloured):
    screen, terminal = pty.openpty()
    env = {**os.environ, "NO_COLOR": no_color}
    subprocess.run([cli.command, "expand", "missing.yaml"], cwd=cli.folder, stderr=terminal, env=env)
    shown = os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert b"cannot be read" in shown
    assert (b"\x1b[" in shown) == coloured


def test_output_that_cannot_be_written_is_one_line(cli):
    with cli.write(QUEUES).open() as read_only:
        done = subprocess.run([cli.command, "expand", read_only.name], stdout=read_only, stderr=subprocess.PIPE)
    assert done.returncode != 0
    assert done.stderr.startswith(b"<stdout>: error: Bad file descriptor.")


def test_a_number_key_warns_and_succeeds(cli):
    cli.write(QUEUES + "Mappings:\n  Ports:\n    80: {Name: web}\n")
    done = cli.run("expand", "t.yaml")
    assert done.stderr.startswith("t.yaml:12:5: warning: The key 80 is a number.")
    assert "'80':" in done.stdout


def test_a_mistyped_transform_warns(cli):
    cli.write(QUEUES.replace("CountMacro", "COUNTMACRO"))
    assert "[missing-transform]" in cli.run("expand", "t.yaml").stderr


def test_a_file_without_resources_is_no_template(cli):
    cli.write(QUEUES.replace("Resources", "resources"))
    assert "The file has no resources" in cli.fails()


@pytest.mark.parametrize(
    "arguments", [("-p", "Size"), ("-o", "new/"), ("--format", "xml"), ("--account-id", "1"), ("--region", "EU")]
)
def test_wrong_usage_exits_2(cli, arguments):
    cli.write(QUEUES)
    assert arguments[0] in cli.fails(*arguments, code=2)


def test_output_never_replaces_an_input(cli):
    source = cli.write(QUEUES)
    cli.write(["Size=1"], "values.json")
    (cli.folder / "soft.yaml").symlink_to(source)
    (cli.folder / "hard.yaml").hardlink_to(source)
    for output in ("t.yaml", "new/../t.yaml", "soft.yaml", "hard.yaml", "values.json"):
        assert "input files" in cli.fails("--parameters-file", "values.json", "-o", output, code=2)
    with source.open() as stream:
        cli.run("expand", "-", "-o", "t.yaml", stdin=stream, code=2)
    assert source.read_text() == QUEUES


def test_a_failure_leaves_the_output_as_it_was(cli):
    cli.write(QUEUES)
    output = cli.write("old", "out.yaml")
    output.chmod(0o640)
    cli.fails("-p", "Size=-1", "-o", "out.yaml")
    assert "cannot be written" in cli.fails("-o", "out.yaml/inner.yaml")
    assert output.read_text() == "old"
    cli.run("expand", "t.yaml", "-o", "out.yaml")
    assert "Queue2" in output.read_text()
    assert output.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(cli.folder)) == ["out.yaml", "t.yaml"]


def test_paths_stay_right_in_another_folder(cli):
    function = {"Type": "AWS::Serverless::Function", "ForEach": ["a"], "Properties": {"CodeUri": "src/${Each}"}}
    cli.write({"Resources": {"Fn": function}}, "app/t.json")
    cli.run("expand", "app/t.json", "-o", "build/deep/t.json")
    result = json.loads((cli.folder / "build/deep/t.json").read_text())
    assert result["Resources"]["FnA"]["Properties"]["CodeUri"] == "../../app/src/a"


def test_pinning_restricts_what_shaped_the_result(cli):
    cli.write("""
        Transform: CountMacro
        Parameters:
          Size: {Type: Number, Default: 2}
          Names: {Type: CommaDelimitedList}
          Stored: {Type: "AWS::SSM::Parameter::Value<List<String>>", Default: /names, AllowedPattern: /.*}
          Free: {Type: String, Default: x}
        Resources:
          A: {Type: AWS::SQS::Queue, Count: !Ref Size, Properties: {QueueName: !Sub "${Free}-${Each}"}}
          B: {Type: AWS::SQS::Queue, ForEach: !Ref Names}
          C: {Type: AWS::SQS::Queue, ForEach: !Ref Stored}
          D: {Type: AWS::SQS::Queue, ForEach: {Count: 1, Where: !Equals [!Ref AWS::Region, eu-west-1]}}
    """)
    values = ("-p", "Size=3", "-p", "Names=a, b", "-p", "Stored=s", "--region", "eu-west-1")
    cli.run("expand", "t.yaml", *values, "-o", "pinned.json")
    result = json.loads((cli.folder / "pinned.json").read_text())
    declared = result["Parameters"]
    assert [(p["Type"], p["Default"], p.get("AllowedValues")) for p in declared.values()] == [
        ("Number", 3, [3]),
        ("CommaDelimitedList", "a,b", ["a", "b"]),
        ("CommaDelimitedList", "s", ["s"]),
        ("String", "x", None),
    ]
    assert "AllowedPattern" not in declared["Stored"]
    used = {"Size": "3", "Names": ["a", " b"], "Stored": ["s"], "AWS::Region": "eu-west-1"}
    assert refusals(result, used) == []
    for name, other in {"Size": "4", "Names": ["a"], "Stored": ["t"], "AWS::Region": "us-east-1"}.items():
        [refusal] = set(refusals(result, used | {name: other}))
        assert name in refusal
    assert "was expanded for Size=3" in cli.run("expand", "pinned.json", "-p", "Size=4", code=1).stderr
    assert cli.check("pinned.json", code=0) == []


def test_standard_output_is_pinned_too(cli):
    cli.write(QUEUES)
    assert cli.expand("-p", "Size=3")["Parameters"]["Size"]["AllowedValues"] == [3]


@pytest.mark.parametrize("kind", ["List<Number>", "AWS::SSM::Parameter::Value<List<AWS::EC2::Subnet::Id>>"])
def test_a_typed_list_becomes_a_plain_one_that_the_rule_holds(cli, kind):
    loop = {"Type": "AWS::SQS::Queue", "ForEach": {"In": {"Ref": "Items"}}}
    cli.write({"Transform": "CountMacro", "Parameters": {"Items": {"Type": kind}}, "Resources": {"Queue": loop}})
    result = cli.expand("-p", "Items=80,443")
    assert result["Parameters"]["Items"] == {"Type": "CommaDelimitedList", "Default": "80,443"}
    assert [bool(refusals(result, {"Items": items})) for items in (["80", "443"], ["80"])] == [False, True]


def test_a_typed_list_keeps_its_type_for_a_rule_that_needs_it(cli):
    cli.write("""
        Transform: CountMacro
        Parameters: {Subnets: {Type: "List<AWS::EC2::Subnet::Id>"}}
        Rules: {SameVpc: {Assertions: [{Assert: !EachMemberEquals [!ValueOf [Subnets, VpcId], vpc-1]}]}}
        Resources: {Queue: {Type: AWS::SQS::Queue, ForEach: !Ref Subnets}}
    """)
    declared = cli.expand("-p", "Subnets=subnet-1")["Parameters"]["Subnets"]
    assert declared == {"Type": "List<AWS::EC2::Subnet::Id>", "Default": "subnet-1"}


@pytest.mark.parametrize("output", ["out.json", "out.yaml"])
def test_a_result_that_fits_only_without_indentation_is_written_compact(cli, output):
    deep = ["é"] * 400
    for _ in range(20):
        deep = {"a": deep}
    cli.write({"Transform": "CountMacro", "Resources": {"Thing": {"Type": "A::B::C", "Count": 60, "Metadata": deep}}})
    cli.run("expand", "t.yaml", "-o", output)
    assert (cli.folder / output).stat().st_size < 1_000_000
    assert json.loads((cli.folder / output).read_text("utf-8"))["Resources"]["Thing60"]["Metadata"] == deep


def test_a_result_that_its_new_paths_push_over_the_limit_is_refused(cli):
    function = {"Type": "AWS::Serverless::Function", "Count": 400, "Properties": {"CodeUri": "src"}}
    function["Metadata"] = {"Note": "x" * 2300}
    cli.write({"Resources": {"Fn": function}}, f"{'f' * 200}/t.json")
    cli.run("expand", f"{'f' * 200}/t.json")
    assert "over CloudFormation's limit" in cli.run("expand", f"{'f' * 200}/t.json", "-o", "out.json", code=1).stderr
    assert not (cli.folder / "out.json").exists()


@pytest.mark.parametrize("arguments", [("--help",), ("expand", "t.yaml"), ("check", "--help")])
def test_neither_boto3_nor_cfn_lint_is_imported(cli, arguments):
    cli.write(QUEUES)
    log = cli.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"boto3", "botocore", "cfnlint"}


@pytest.mark.parametrize("command", ["expand", "check", "plan", "doctor"])
def test_help_shows_an_example(cli, command):
    assert f"  count-macro {command}" in cli.run(command, "--help").stdout


def test_pinning_restricts_a_parameter_that_only_an_expression_reads(cli):
    cli.write("""
        Transform: CountMacro
        Parameters: {Minutes: {Type: Number, Default: 2}}
        Resources:
          Queue: {Type: AWS::SQS::Queue, Properties: {VisibilityTimeout: !Ref Minutes * 60}}
    """)
    result = json.loads(cli.run("expand", "t.yaml", "--pin-parameters", "--format", "json").stdout)
    assert result["Resources"]["Queue"]["Properties"] == {"VisibilityTimeout": 120}
    assert result["Parameters"]["Minutes"]["AllowedValues"] == [2]
