"""`count-macro-lint`, as installed, beside the real cfn-lint."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.command_line import COMMAND

EXAMPLES = Path(__file__).parents[3] / "examples"
FAULTY = """\
Transform: CountMacro
Resources:
  Topic:
    Type: AWS::SNS::Topic
    Count: 3
    Properties:
      TopicName: same
      "Colour": red-${Each}
"""
BOTH = [(7, "E9712"), (8, "E3002")]
PLAIN = """\
Description: Count, ForEach and CountMacro are only words here.
Parameters: {Idle: {Type: String}}
Resources:
  Topic: {Type: AWS::SNS::Topic, Count: 2, Properties: &shared {Colour: red}}
  Other: {Type: AWS::SNS::Topic, Properties: *shared}
"""
SIZED = """\
Transform: CountMacro
Parameters:
  Size: {Type: Number}
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Count: !Ref Size
    Properties: {DelaySeconds: !Ref Each * 300}
"""


@pytest.fixture
def lint(cli):
    def run(*arguments, code=None, command="count-macro-lint", input="", env=None):
        env = {**os.environ, "HOME": str(cli.folder), "PYTHONHASHSEED": "0", **(env or {})}
        command = [COMMAND.with_name(command), *arguments]
        done = subprocess.run(command, cwd=cli.folder, env=env, input=input, capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr, done.stderr
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def found(lint):
    def run(*arguments, **options):
        matches = json.loads(lint("-f", "json", *arguments, **options).stdout)
        return [(match["Location"]["Start"]["LineNumber"], match["Rule"]["Id"]) for match in matches]

    return run


def test_no_example_has_a_finding(lint):
    done = lint(EXAMPLES / "*.yaml", code=0)
    assert done.stdout + done.stderr == ""


@pytest.mark.parametrize(
    "arguments",
    [
        *(f"-f {name} t.yaml" for name in ("quiet", "parseable", "json", "junit", "pretty", "sarif")),
        "--non-zero-exit-code error -i E -- t.yaml",
        "-",
        "broken.yaml list.yaml part.yaml",
        "missing.yaml",
        "-r eu-west-1 us-west-2 -c I -t t.yaml",
        "--version",
    ],
)
def test_without_the_macro_the_output_is_cfn_lints_byte_for_byte(cli, lint, arguments):
    cli.write(PLAIN)
    cli.write("a: [", "broken.yaml")
    cli.write("[1]", "list.yaml")
    cli.write("Transform: CountMacro\nForEach: [a]\nName: !Ref Each\n", "part.yaml")
    ours, theirs = (lint(*arguments.split(), command=name, input=PLAIN) for name in ("count-macro-lint", "cfn-lint"))
    assert theirs.stdout + theirs.stderr
    assert (ours.returncode, ours.stdout, ours.stderr) == (theirs.returncode, theirs.stdout, theirs.stderr)


def test_a_finding_appears_once_and_spans_its_key_in_the_source(cli, lint):
    cli.write(FAULTY)
    shared, colour = lint("-f", "parseable", "t.yaml", code=2).stdout.splitlines()
    assert shared.startswith("t.yaml:7:7:7:16:E9712:Topic1, Topic2, Topic3 would have the same TopicName")
    assert colour.startswith("t.yaml:8:7:8:15:E3002:Additional properties are not allowed ('Colour'")
    assert colour.endswith("(Topic1 and 2 more)")


def test_every_format_reports_both_kinds_of_rule(cli, lint):
    cli.write(FAULTY)
    for name in ("quiet", "pretty"):
        assert re.findall(r"E\d{4}", lint("-f", name, "t.yaml", code=2).stdout) == ["E9712", "E3002"]
    lint("-f", "sarif", "--output-file", "out.json", "t.yaml", code=2)
    [run] = json.loads((cli.folder / "out.json").read_text())["runs"]
    assert [(result["ruleId"], result["level"]) for result in run["results"]] == [
        ("E9712", "error"),
        ("E3002", "error"),
    ]
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {"E9712", "E3002"}
    report = ElementTree.fromstring(lint("-f", "junit", "t.yaml", code=2).stdout)
    assert {case.get("name")[:5] for case in report.iterfind(".//testcase[failure]")} == {"E9712", "E3002"}
    [_, colour] = json.loads(lint("-f", "json", "t.yaml", code=2).stdout)
    assert colour["Location"]["Path"] == ["Resources", "Topic", "Properties", "Colour"]


def test_standard_input_a_pipe_and_the_rule_module_give_the_same(cli, found):
    cli.write(FAULTY)
    assert found(input=FAULTY, code=2) == BOTH
    assert found("/dev/stdin", input=FAULTY, code=2) == BOTH
    assert found("t.yaml", "-a", "count_macro.lint_plugin", command="cfn-lint", code=2) == BOTH
    assert found("t.yaml", "-a", "count_macro.lint_plugin", code=2) == BOTH


def test_files_as_people_save_them(cli, lint):
    (cli.folder / "windows.yaml").write_bytes(FAULTY.replace("\n", "\r\n").encode("utf-8-sig"))
    cli.write(json.dumps(yaml.safe_load(FAULTY), indent="\t"), "a folder/tabs é.json")
    lines = lint("-f", "parseable", "windows.yaml", "**/*.json", code=2).stdout.splitlines()
    assert [line.split(":")[:3] for line in lines] == [
        ["a folder/tabs é.json", "8", "5"],
        ["a folder/tabs é.json", "9", "5"],
        ["windows.yaml", "7", "7"],
        ["windows.yaml", "8", "7"],
    ]


def test_each_of_several_files_has_its_own_settings(cli, lint):
    cli.write(FAULTY + "Metadata: {cfn-lint: {config: {ignore_checks: [E9712, E3002]}}}\n", "a.yaml")
    cli.write(FAULTY, "b.yaml")
    cli.write(FAULTY, "ignored.yaml")
    cli.write(PLAIN, "c.yaml")
    cli.write("templates: ['*.yaml']\nignore_templates: [ign*]\nformat: parseable\n", ".cfnlintrc")
    lines = lint(code=6).stdout.splitlines()
    assert [line.split(":")[::5][:2] for line in lines[:2]] == [["b.yaml", "E9712"], ["b.yaml", "E3002"]]
    assert lines[2:] == lint("c.yaml", command="cfn-lint").stdout.splitlines()


IGNORE = "{cfn-lint: {config: {ignore_checks: [%s, E3002]}}}"


@pytest.mark.parametrize("rule", ["E9712", "shared-name"])
def test_our_rules_are_ignored_in_the_usual_ways_by_both_commands(cli, found, rule):
    cli.write(FAULTY + f"Metadata: {IGNORE % rule}\n", "template.yaml")
    cli.write(FAULTY + f"    Metadata: {IGNORE % rule}\n", "resource.yaml")
    cli.write(FAULTY + f"  Other: {{Type: AWS::SNS::Topic, Metadata: {IGNORE % rule}}}\n", "other.yaml")
    files = ("template.yaml", "resource.yaml", "other.yaml")
    assert found(*files, code=2) == BOTH
    assert [finding["file"] for finding in cli.check(*files, code=1)] == ["other.yaml"] * 2
    assert found("other.yaml", "-i", rule, code=2) == [(8, "E3002")]
    cli.write(f"ignore_checks: [{rule}, E3]\n", ".cfnlintrc")
    assert found("other.yaml", code=0) == cli.check("other.yaml", code=0) == []
    assert found("resource.yaml", "--mandatory-checks", "E97", code=2) == [(7, "E9712")]


def test_the_macros_errors_are_findings_and_a_file_never_goes_unlinted_in_silence(cli, lint, found):
    cli.write(FAULTY.replace("Count: 3", "Count: three").replace("same", "${Each | lowr}"))
    assert found("t.yaml", code=2) == [(5, "E9700"), (7, "E9700")]
    assert "was not linted" in lint("t.yaml", "-i", "E9700", code=0).stderr
    cli.write("ignore_checks: [E9700]\n", ".cfnlintrc")
    [warning] = cli.check("t.yaml", code=0)
    assert "was not linted" in warning["cause"]


def test_exit_codes_follow_the_severity(cli, found):
    cli.write(
        FAULTY.replace("same", "t-${Each}")
        .replace('"Colour": red-${Each}', "DisplayName: n-%d")
        .replace("Count: 3", "ForEach: [a]")
    )
    assert found("t.yaml", code=4) == found("t.yaml", "--non-zero-exit-code", "error", code=0) == [(8, "W9713")]


def test_values_come_from_samconfig_and_from_cfn_lints_own_options(cli, found):
    cli.write(SIZED)
    too_slow = [(8, "E3034")]
    for size in (3, 4, 5):
        cli.write([{"ParameterKey": "Size", "ParameterValue": str(size)}], f"{size}.json")
    cli.write(
        'version = 0.1\n[default.deploy.parameters]\nparameter_overrides = "Size=4 Other=1"\n'
        '[small.deploy.parameters]\nparameter_overrides = "Size=1"\n',
        "samconfig.toml",
    )
    assert found("t.yaml", "-c", "I97", code=2) == too_slow
    assert found("t.yaml", "-x", "E9700:config_env=small", code=0) == []
    assert found("t.yaml", "--parameters", "Size=3", code=0) == []
    assert found("t.yaml", "--parameter-files", "3.json", code=0) == []
    assert found("t.yaml", "--parameter-files", "3.json", "4.json", "5.json", code=2) == too_slow
    cli.write("template-file-path: t.yaml\nparameters: {Size: 3}\n", "deployment.yaml")
    assert found("--deployment-files", "deployment.yaml", code=0) == []


def test_a_fault_in_another_file_is_named(cli, lint):
    cli.write(SIZED)
    cli.write([{"ParameterKey": key, "ParameterValue": "1"} for key in ("Size", "Typo")], "values.json")
    assert lint("-f", "parseable", "t.yaml", "--parameter-files", "values.json", code=2).stdout.startswith(
        "values.json:"
    )
    cli.write("[default", "samconfig.toml")
    assert ":E9700:samconfig.toml" in lint("-f", "parseable", "t.yaml", code=2).stdout


def test_a_stand_in_is_always_told_but_fails_a_run_only_if_informational_rules_do(cli, lint, found):
    cli.write(SIZED)
    done = lint("t.yaml", code=0)
    assert (done.stdout, done.stderr[:16]) == ("", "t.yaml:3: I9702 ")
    assert "stand-in Size=2." in done.stderr
    assert found("t.yaml", "-c", "I97", code=8) == [(3, "I9702")]
    assert lint("t.yaml", "-i", "I9702", code=0).stderr == ""
    cli.write(SIZED.replace("DelaySeconds", "Delay"))
    assert found("t.yaml", code=2) == [(8, "E3002")]


def test_the_region_is_cfn_lints_if_it_was_given_one(cli, found):
    cli.write(
        SIZED.replace("!Ref Size", "!FindInMap [By, !Ref AWS::Region, N]")
        .replace("Parameters", "Mappings")
        .replace("Size: {Type: Number}", "By: {us-east-1: {N: 1}, eu-west-1: {N: 4}}")
    )
    assert found("t.yaml", "-r", "eu-west-1") == found("t.yaml", env={"AWS_REGION": "eu-west-1"}) == [(8, "E3034")]
    assert found("t.yaml", "-c", "I97") == [(1, "I9702")]


def test_the_macro_under_another_name_or_in_a_snippet(cli, found):
    cli.write(FAULTY.replace("CountMacro", "Loops"))
    cli.write(FAULTY.replace("Transform: CountMacro", "#") + "  Fn::Transform: {Name: CountMacro}\n", "snippet.yaml")
    assert found("snippet.yaml") == BOTH
    cli.write("configure_rules: {E9700: {macro_name: Loops}}\n", ".cfnlintrc")
    assert found("t.yaml") == BOTH


def test_a_users_own_rules_still_run_on_each_copy(cli, found):
    cli.write(FAULTY)
    cli.write(
        """
        from cfnlint.rules import CloudFormationLintRule, RuleMatch

        class NoThird(CloudFormationLintRule):
            id = "E9001"

            def match(self, cfn):
                return [RuleMatch(["Resources", name, "Type"], "No.") for name in cfn.get_resources() if "3" in name]
    """,
        "rules/third.py",
    )
    cli.write("append_rules: [rules]\n", "config.yaml")
    assert found("t.yaml", "--config-file", "config.yaml") == [(4, "E9001"), *BOTH]


def test_check_still_works_where_the_configuration_loads_the_rule_module(cli):
    cli.write(FAULTY)
    cli.write("append_rules: [count_macro.lint_plugin]\n", "config.yaml")
    findings = cli.check("t.yaml", "--lint-config", "config.yaml", code=1)
    assert [finding["rule"] for finding in findings] == ["shared-name", "E3002"]


def test_a_nested_templates_looped_outputs_exist_and_its_parameters_are_checked(cli, found):
    cli.write(
        """
        Transform: CountMacro
        Parameters: {Name: {Type: String}}
        Resources: {Topic: {Type: AWS::SNS::Topic, Count: 2}}
        Outputs: {Arn: {Count: 2, Value: !Ref Topic}}
    """,
        "stacks/child.yaml",
    )
    cli.write(
        """
        Transform: CountMacro
        Resources:
          Child:
            Type: AWS::CloudFormation::Stack
            Count: 2
            Properties: {TemplateURL: child.yaml, Parameters: {Name: a, Nmae: b}}
        Outputs: {Arn: {Value: !GetAtt Child(1).Outputs.Arn2}}
    """,
        "stacks/t.yaml",
    )
    assert found("stacks/t.yaml") == [(6, "E3043")]


def test_no_secret_is_shown(cli, lint):
    cli.write("""
        Transform: CountMacro
        Parameters: {Key: {Type: String, NoEcho: true, Default: hunter-two, MaxLength: 9}}
        Resources: {Queue: {Type: AWS::SQS::Queue, Count: 2, Properties: {DelaySeconds: !Ref Key}}}
    """)
    for arguments in ((), ("--parameters", "Key=hunter-2"), ("--parameters", "Key=hunter-three")):
        done = lint("-f", "json", "t.yaml", *arguments)
        assert json.loads(done.stdout)
        assert "hunter" not in done.stdout + done.stderr


def test_the_rules_are_listed(lint):
    assert {"E3002", "E9700", "I9702", "E9712"} <= set(re.findall(r"(?m)^(\w+):", lint("--list-rules", code=0).stdout))


@pytest.mark.parametrize("change", ["del runner._run_template", "cfn_yaml.loads = lambda text: None"])
def test_a_cfn_lint_that_has_changed_is_named_and_nothing_passes(cli, change):
    cli.write(FAULTY)
    script = f"""
        from cfnlint.decode import cfn_yaml
        from cfnlint.runner.template import runner
        {change}
        from count_macro.lint_plugin import main
        main()
    """
    command = [sys.executable, "-c", textwrap.dedent(script), "t.yaml"]
    done = subprocess.run(command, cwd=cli.folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(r"count-macro-lint cannot work with cfn-lint .* Nothing was linted\. .*\n", done.stderr)


def test_what_is_computed_from_a_stand_in_is_no_fault(cli, found):
    cli.write("""
        Transform: CountMacro
        Parameters: {Size: {Type: Number}, Names: {Type: CommaDelimitedList}}
        Resources:
          Topic: {Type: AWS::SNS::Topic, ForEach: !Ref Names, Properties: {TopicName: "${Each | first 3}"}}
          Same: {Type: AWS::SNS::Topic, ForEach: {Like: Topic}, Properties: {TopicName: same}}
          Queue: {Type: AWS::SQS::Queue, Count: !Ref Size, Properties: {MaximumMessageSize: !Ref Size}}
          Twin: {Type: AWS::SQS::Queue, ForEach: {Like: Queue}, Properties: {MaximumMessageSize: !Ref Each * 8}}
          Fixed: {Type: AWS::SQS::Queue, Count: 1, Properties: {MaximumMessageSize: !Ref Each * 8}}
    """)
    assert found("t.yaml") == [(5, "E9712"), (8, "E3034")]


def test_stand_ins_have_the_copies_and_the_json_that_the_template_asks_for(cli, found):
    cli.write("""
        Transform: CountMacro
        Parameters: {Size: {Type: Number}, Names: {Type: CommaDelimitedList}, Jobs: {Type: String}}
        Resources:
          Topic: {Type: AWS::SNS::Topic, ForEach: !Ref Names}
          Other: {Type: AWS::SNS::Topic, Count: !Ref Size, Properties: {Colour: red}}
          Queue: {Type: AWS::SQS::Queue, ForEach: !Ref Jobs | json, Properties: {DelaySeconds: !Ref Each.Delay}}
        Outputs:
          Some: {Value: !Sub "${Topic(orders)} ${Topic(mail)} ${Other(5)}"}
    """)
    assert found("t.yaml") == [(5, "E3002")]


def test_a_secret_default_counts_as_a_value_and_a_parameter_files_secret_is_not_quoted(cli, lint):
    cli.write("""
        Transform: CountMacro
        Parameters: {Word: {Type: String, NoEcho: true, Default: abcd}, Words: {Type: CommaDelimitedList, NoEcho: true}}
        Resources:
          Topic: {Type: AWS::SNS::Topic, Count: 1, Properties: {DisplayName: !Join [!Ref Word, !Ref Words]}}
    """)
    cli.write('[{"ParameterKey": "Words", "ParameterValue": "hunter2"}]', "values.json")
    report = lint("t.yaml", "-f", "parseable", "--parameter-files", "values.json").stdout
    assert "values.json" in report
    assert "required" not in report
    assert "hunter2" not in report


def test_a_letter_that_the_terminal_lacks_is_escaped(cli, lint):
    cli.write(FAULTY.replace("Colour", "Färbung"))
    assert r"F\xe4rbung" in lint("t.yaml", code=2, env={"PYTHONIOENCODING": "ascii"}).stdout


def test_a_stand_ins_own_value_is_no_fault(cli, found):
    cli.write("""
        Transform: CountMacro
        Parameters: {Ranges: {Type: CommaDelimitedList}}
        Resources:
          Vpc:
            Type: AWS::EC2::VPC
            ForEach: !Ref Ranges
            Properties:
              CidrBlock: !Ref Each
              InstanceTenancy: shared
    """)
    assert found("t.yaml") == [(9, "E3030")]


def test_an_unknown_region_is_refused_as_cfn_lint_does(cli, lint):
    cli.write(FAULTY)
    assert "unsupported" in lint("t.yaml", "-r", "xx-nowhere-1", code=32).stderr
    assert "unsupported" in cli.check("t.yaml", "--region", "xx-nowhere-1", code=1)[0]["cause"]


def test_a_failure_of_awss_own_transform_is_at_its_source_line(cli, found):
    cli.write("""
        Transform: [CountMacro, AWS::LanguageExtensions]
        Resources:
          Topic: {Type: AWS::SNS::Topic, Count: 20}
          Fn::ForEach::Queues: [Name, [A]]
    """)
    assert found("t.yaml", code=2) == [(4, "E0001")]
