"""`plan --stack` asks the deployed function, and fails if that expands a template differently."""

import json

import pytest
from moto.awslambda.models import LambdaFunction

from tests.support.command_line import run, write
from tests.support.emulator.sam import deploy_release

PLAIN = """\
Transform: CountMacro
Parameters:
  Size: {Type: Number, Default: 2}
  Secret: {Type: String, NoEcho: true, Default: hunter-default}
Resources:
  Topic: {Type: "AWS::SNS::Topic", Count: !Ref Size, Properties: {DisplayName: !Ref Secret}}
"""
# Version 0.1.0 made "3.1" of this.
RESPELLED = """\
Transform: CountMacro
Parameters:
  Versions: {Type: String, Default: '{"a": 3.10}'}
Resources:
  Topic:
    Type: AWS::SNS::Topic
    ForEach: {In: !Ref Versions | json}
    Properties: {DisplayName: "python-${Each}"}
"""
SNIPPET = """\
Parameters:
  Names: {Type: CommaDelimitedList, Default: "a,b"}
Resources:
  Fn::Transform: {Name: CountMacro, Parameters: {Names: !Ref Names}}
  Topic: {Type: "AWS::SNS::Topic", ForEach: !Ref Names}
"""
NO_MACRO = "Resources: {Topic: {Type: 'AWS::SNS::Topic'}}"


@pytest.fixture
def plan(emulator, tmp_path, request):
    """Plans a template against a stack with one topic, or with the template `old`."""

    def make(template, *options, old=NO_MACRO, region="us-east-1"):
        client, name = emulator.client("cloudformation", region), f"asked-{abs(hash((request.node.name, template)))}"
        client.create_stack(StackName=name, TemplateBody=old)
        path = write(tmp_path, "t.yaml", template)
        return run("plan", path, "--stack", name, "--region", region, *options, env=emulator.env)

    return make


@pytest.fixture
def events(monkeypatch, deployed_macro):
    """What is sent to a function through Lambda's API."""
    sent, original = [], LambdaFunction._invoke_lambda

    def record(function, event):
        sent.append(event)
        return original(function, event)

    monkeypatch.setattr(LambdaFunction, "_invoke_lambda", record)
    return sent


def test_the_function_is_asked_with_the_plans_values_and_no_secret(plan, events):
    result = plan(PLAIN, "-p", "Size=3", "-p", "Secret=hunter-given", old=PLAIN)
    assert "not asked" not in result.stdout
    [event] = events
    assert event["templateParameterValues"]["Size"] == "3"
    assert "hunter" not in json.dumps(event)


def test_a_snippet_is_sent_alone(plan, events):
    result = plan(SNIPPET, old=SNIPPET)
    assert (result.returncode, "not asked" in result.stdout) == (0, False), result.stderr
    assert [list(event["fragment"]) for event in events] == [["Topic"]]


def test_a_template_without_the_macro_asks_nothing(plan, events):
    result = plan(NO_MACRO)
    assert (result.returncode, "not asked" in result.stdout, events) == (0, False, [])


def test_an_older_function_fails_the_plan_only_where_it_differs(plan, emulator, tmp_path):
    region = "eu-south-1"
    (tmp_path / "release").mkdir()
    deploy_release("1cb5635", tmp_path / "release", emulator.env, "--region", region)
    same = plan(PLAIN, old=PLAIN, region=region)
    assert (same.returncode, "not asked" in same.stdout) == (0, False), same.stderr

    other = plan(RESPELLED, region=region)
    assert (other.returncode, other.stdout) == (1, "")
    assert 'Resources.TopicA.Properties.DisplayName it gives "python-3.1", and this command gives' in other.stderr
    assert "count-macro install" in other.stderr


def test_a_function_that_refuses_the_template_fails_the_plan(plan, deployed_macro, monkeypatch):
    refusal = json.dumps({"status": "failure", "errorMessage": "There is no filter named sum."})
    monkeypatch.setattr(LambdaFunction, "_invoke_lambda", lambda *_, **__: (refusal, False, ""))
    result = plan(PLAIN)
    assert (result.returncode, "There is no filter named sum." in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("options", "words"), [((), "no stack count-macro"), (("--macro-function", "missing"), "cannot be called")]
)
def test_the_first_line_says_when_the_function_was_not_asked(plan, options, words):
    first_line = plan(PLAIN, *options, region="eu-central-2").stdout.splitlines()[0]
    assert "the deployed macro was not asked" in first_line.lower()
    assert words in first_line
