"""`count-macro check` and its pre-commit hook."""

import re
import shlex
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[3]
QUEUES = """\
Transform: CountMacro
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Count: 3
    Properties:
      DelaySeconds: 1
"""
UNUSED = "Parameters:\n  Idle: {Type: String}\n"


def places(findings):
    return [(found["file"], found["line"], found["rule"]) for found in findings]


def test_the_examples_pass(cli):
    examples = sorted(map(str, (ROOT / "examples").glob("*.yaml")))
    assert cli.run("check", *examples).stdout == f"Checked {len(examples)} files: 0 errors, 0 warnings.\n"


def test_each_finding_is_reported_once_at_its_source_line(cli):
    cli.write("""
        Transform: CountMacro
        Resources:
          Queue:
            Type: AWS::SQS::Queue
            Count: 3
            Properties:
              DelaySeconds: late-${Each}
              Tags:
                - ForEach: {In: [a, b], As: Tag}
                  Key: !Ref Tag
                  Value: x
                  Colour: red
                - Key: last
                  Value: !Ref Missing
          Route:
            Type: AWS::EC2::VPCCidrBlock
            Properties: {}
    """)
    cli.write("a: [", "broken.yaml")
    done = cli.run("check", "broken.yaml", "t.yaml", code=1)
    assert re.findall(r"(?m)^(\S+):(\d+):\d+: error: .*?(?: \[(\w+)\])?$", done.stderr) == [
        ("broken.yaml", "2", ""),
        ("t.yaml", "7", "E3012"),
        ("t.yaml", "12", "E3002"),
        ("t.yaml", "14", "E1020"),
        ("t.yaml", "14", "E3024"),
        ("t.yaml", "17", "E3003"),
    ]
    assert "(Queue1 and 2 more)" in done.stderr


def test_what_only_loops_use_is_not_unused(cli):
    cli.write("""
        Transform: CountMacro
        Parameters:
          Size: {Type: Number, Default: 0}
          Delay: {Type: Number}
          NameA: {Type: String}
          Zones: {Type: CommaDelimitedList, Default: us-east-1a}
          Key: {Type: String}
        Mappings:
          Teams: {a: {Size: 1}}
          Idle: {a: {Size: 1}}
        Conditions:
          Big: !Equals [!Ref Size, 0]
          Idle: !Equals [!Ref Size, 1]
          Has: {ForEach: [a], Yield: true}
        Resources:
          None:
            Type: AWS::SQS::Queue
            Count: !Ref Size
            Properties: {DelaySeconds: !Ref Delay, QueueName: !Sub "${Name${Each}}"}
          Team:
            Type: AWS::SQS::Queue
            ForEach: {In: !FindInMap [Teams], Where: Big}
            Condition: Has(a)
            Properties: {Tags: [{Key: Key, Value: x}]}
          Subnet:
            Type: AWS::EC2::Subnet
            ForEach: !Ref Zones
            Properties: {AvailabilityZone: !Ref Each, VpcId: !ImportValue vpc, CidrBlock: 10.0.0.0/24}
    """)
    found = cli.check("t.yaml", code=1)
    assert places(found) == [("t.yaml", 7, "W2001"), ("t.yaml", 10, "W7001"), ("t.yaml", 13, "W8001")]


def test_the_users_configuration_decides(cli):
    bad = QUEUES.replace("Seconds: 1", "Seconds: x")
    cli.write(bad + UNUSED + "Metadata: {cfn-lint: {config: {ignore_checks: [E3012, W2001]}}}\n", "template.yaml")
    cli.write(bad + "    Metadata: {cfn-lint: {config: {ignore_checks: [E3012]}}}\n", "resource.yaml")
    cli.write(bad, "ignored.yaml")
    cli.write(QUEUES + UNUSED)
    cli.write("ignore_templates: [ign*.yaml]\nnon_zero_exit_code: error\n", ".cfnlintrc")
    (found,) = cli.check("template.yaml", "resource.yaml", "ignored.yaml", "t.yaml", code=0)
    assert (found["file"], found["rule"], found["severity"]) == ("t.yaml", "W2001", "warning")
    cli.write("ignore_checks: [W2]\ninclude_checks: [I3013]\n", ".cfnlintrc")
    assert places(cli.check("t.yaml", code=1)) == [("t.yaml", 6, "I3013")]
    cli.write("ignore_check: [W2]\n", "other.yaml")
    assert "ignore_check" in cli.check("t.yaml", "--lint-config", "other.yaml", code=1)[0]["cause"]


def test_copies_that_share_a_name(cli):
    cli.write("""
        Transform: [CountMacro, AWS::Serverless-2016-10-31]
        Conditions:
          In: {ForEach: [us-east-1, eu-west-1], Yield: !Equals [!Ref AWS::Region, !Ref Each]}
        Resources:
          Queue: {Type: AWS::SQS::Queue, Count: 2, Properties: {QueueName: !Sub "${AWS::StackName}-jobs"}}
          Topic: {Type: AWS::SNS::Topic, Count: 2, Properties: {TopicName: news}}
          Bucket: {Type: AWS::S3::Bucket, Count: 2, Properties: {BucketName: logs}}
          Table: {Type: AWS::Serverless::SimpleTable, Count: 2, Properties: {TableName: items}}
          Own: {Type: AWS::SQS::Queue, Count: 2, Properties: {QueueName: "own-${Each}"}}
          Unnamed: {Type: AWS::SQS::Queue, Count: 2, Properties: {QueueName: !Ref AWS::NoValue}}
          Either: {Type: AWS::SQS::Queue, ForEach: [us-east-1, eu-west-1], Condition: In, Properties: {QueueName: e}}
          Rule:
            Type: AWS::Events::Rule
            Count: 2
            Properties: {Name: all, EventBusName: "bus-${Each}", EventPattern: {source: [x]}}
        Outputs:
          Url: {Count: 2, Value: !Ref Queue, Export: {Name: url}}
    """)
    assert places(cli.check("t.yaml", code=1)) == [("t.yaml", line, "shared-name") for line in (5, 6, 7, 8, 17)]


def test_transform_must_list_the_macro_first(cli):
    bare = QUEUES.removeprefix("Transform: CountMacro\n")
    cli.write(bare, "missing.yaml")
    cli.write(QUEUES.replace("CountMacro", "[AWS::Serverless-2016-10-31, CountMacro]"), "late.yaml")
    cli.write(bare.replace("    Count: 3\n", ""), "plain.yaml")
    cli.write(bare + "  Fn::Transform: {Name: CountMacro}\n", "snippet.yaml")
    assert places(cli.check("missing.yaml", "late.yaml", "plain.yaml", "snippet.yaml", code=1)) == [
        ("missing.yaml", 4, "missing-transform"),
        ("late.yaml", 1, "transform-order"),
    ]


def test_what_is_left_as_data_only_warns(cli):
    cli.write("""
        Transform: CountMacro
        Resources:
          Thing:
            Type: Custom::Thing
            ForEach: [a, b]
            Properties:
              ServiceToken: !ImportValue token
              Name: web-%d
              Date: "%Y-%m-%d"
              Rules:
                - ForEach: [x, y]
                  Port: 80
    """)
    assert places(cli.check("t.yaml", code=0)) == [("t.yaml", 8, "left-as-data"), ("t.yaml", 11, "left-as-data")]


def test_a_parameter_need_only_be_in_one_file(cli):
    cli.write(QUEUES.replace("Count: 3", "Count: !Ref Idle") + UNUSED, "a.yaml")
    cli.write(QUEUES, "b.yaml")
    assert cli.check("a.yaml", "b.yaml", "-p", "Idle=2", code=0) == []


def test_the_hook_checks_only_templates_with_loops(cli):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    files = {
        "chart.yaml": "{{ if .Values.Count }}: [",
        "list.json": "[1]",
        "plain.yaml": "Resources:\n  Q: {Type: AWS::SQS::Typo}\n",
        "loop.yml": QUEUES.replace("DelaySeconds", "Delay"),
    }
    for name, text in files.items():
        cli.write(text, name)
    program, *arguments = shlex.split(hook["entry"])
    assert program == cli.command.name
    assert all(re.search(hook["files"], name) for name in files)
    done = cli.run(*arguments, *files, code=1)
    assert done.stderr.startswith("loop.yml:7:7: error: ") and "[E3002]" in done.stderr
    assert done.stdout == "Checked 1 file: 1 error, 0 warnings.\n"


def test_findings_in_globals_and_in_fn_for_each_are_at_their_own_lines(cli):
    cli.write("""
        Transform: [CountMacro, AWS::LanguageExtensions, AWS::Serverless-2016-10-31]
        Globals:
          Function:
            Runtime: python3.13
            MemorySize: 1
        Resources:
          Job:
            Type: AWS::Serverless::Function
            Count: 2
            Properties: {Handler: a.b, CodeUri: src}
          Own:
            Type: AWS::Serverless::Function
            Properties: {Handler: a.b, CodeUri: src, MemorySize: 2}
          Fn::ForEach::Topics:
            - Name
            - [A, B]
            - Topic${Name}:
                Type: AWS::SNS::Topic
                Properties: {Colour: red}
    """)
    expected = [("t.yaml", 5, "E3034"), ("t.yaml", 13, "E3034"), ("t.yaml", 19, "E3002")]
    assert places(cli.check("t.yaml", code=1)) == expected


def test_what_only_the_listed_macro_would_expand_needs_it_too(cli):
    plain = QUEUES.removeprefix("Transform: CountMacro\n").replace("    Count: 3\n", "")
    expression = "Parameters: {Size: {Type: Number, Default: 1}}\n" + plain.replace(": 1\n", ": !Ref Size * 2\n")
    cli.write(expression, "expression.yaml")
    cli.write(f"Transform: CountMacro\n{expression}", "listed.yaml")
    cli.write(plain + "Outputs:\n  Fn::Transform: {Name: CountMacro}\n  Id: {Count: 2, Value: a}\n", "snippet.yaml")
    found = cli.check("expression.yaml", "listed.yaml", "snippet.yaml", code=1)
    assert "listed.yaml" not in {each["file"] for each in found}
    assert [(each["file"], each["cause"][:24]) for each in found if each["rule"] == "missing-transform"] == [
        ("expression.yaml", "The template has express"),
        ("snippet.yaml", "A snippet cannot copy th"),
    ]
