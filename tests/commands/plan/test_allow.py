"""`--allow` and `--fail-on`: which losses stop a pipeline."""

import json

import pytest

from tests.support.command_line import invoke, write

TEMPLATE = """
Transform: CountMacro
Parameters: {N: {Type: Number, Default: 3}, Size: {Type: String, Default: t3.small}, Image: {Type: String, Default: a}}
Resources:
  Queue: {Type: AWS::SQS::Queue, Count: !Ref N}
  Web: {Type: AWS::EC2::Instance, Properties: {InstanceType: !Ref Size, ImageId: !Ref Image}}
"""
FUNCTIONS = """
Transform: [CountMacro, AWS::Serverless-2016-10-31]
Parameters: {N: {Type: Number, Default: 2}}
Resources:
  Fn:
    Type: AWS::Serverless::Function
    Count: !Ref N
    Properties: {Runtime: python3.13, Handler: app.handler, CodeUri: src/}
"""
SHARDS = """
Transform: CountMacro
Parameters: {N: {Type: Number, Default: 2}}
Resources:
  Shard: {Type: AWS::CloudFormation::Stack, Count: !Ref N, Properties: {TemplateURL: shard.yaml}}
"""


@pytest.fixture
def planned(tmp_path):
    def planned(options, new=TEMPLATE, old=None):
        paths = write(tmp_path, "new.yaml", new), "--from", write(tmp_path, "old.yaml", old or new)
        return invoke("plan", *paths, *options.split())

    return planned


def losses(result):
    data = json.loads(result.stdout)
    assert result.exit_code == (3 if data["destructive"] else 0)
    return {resource["name"]: resource["loss"] for resource in data["resources"] if resource["loss"]}


SHRINK, RESIZE = "--from-parameter N=3 -p N=1", "--from-parameter Size=t3.small -p Size=t4g.large"
REIMAGE = "--from-parameter Image=a -p Image=b"


@pytest.mark.parametrize(
    ("options", "code", "expected"),
    [
        (SHRINK, 3, {"Queue2": "fails", "Queue3": "fails"}),
        (f"{SHRINK} --allow Queue2", 3, {"Queue2": "allowed", "Queue3": "fails"}),
        (f"{SHRINK} --allow Queue2 --allow Q*3", 0, {"Queue2": "allowed", "Queue3": "allowed"}),
        (f"{SHRINK} --allow * --allow Queue2", 0, {"Queue2": "allowed", "Queue3": "allowed"}),
        (f"{SHRINK} {REIMAGE} --allow Queue*", 3, {"Queue2": "allowed", "Queue3": "allowed", "Web": "fails"}),
        (RESIZE, 3, {"Web": "fails"}),
        (f"{RESIZE} --fail-on possible", 3, {"Web": "fails"}),
        (f"{RESIZE} --fail-on certain", 0, {"Web": "ignored"}),
        (f"{RESIZE} --fail-on certain --allow Web", 0, {"Web": "allowed"}),
        (f"{RESIZE} {REIMAGE} --fail-on certain", 3, {"Web": "fails"}),
        (f"{RESIZE} {SHRINK} --fail-on certain", 3, {"Queue2": "fails", "Queue3": "fails", "Web": "ignored"}),
    ],
)
def test_only_a_loss_that_is_neither_allowed_nor_ignored_fails(planned, options, code, expected):
    result = planned(f"{options} --format json")
    assert (result.exit_code, losses(result), result.stderr) == (code, expected, "")


@pytest.mark.parametrize("pattern", ["Queue", "queue2", "ueue2", "Queue1", "Queue.", "Queue2,Queue3", "Web"])
def test_a_pattern_matches_a_whole_name_and_is_a_warning_if_it_matches_no_loss(planned, pattern):
    result = planned(f"{SHRINK} --allow {pattern}")
    assert result.exit_code == 3
    assert f"warning: --allow {pattern} matches nothing that is replaced or removed" in result.stderr


def test_an_unused_pattern_does_not_fail_a_safe_plan(planned):
    result = planned("--allow Queue9")
    assert (result.exit_code, "--allow Queue9" in result.stderr) == (0, True)


def test_a_loss_that_passes_is_still_listed_and_counted(planned):
    lines = planned(f"{SHRINK} {RESIZE} --allow Queue2 --fail-on certain").stdout.splitlines()
    assert "  - Queue2 (AWS::SQS::Queue, holds data): removed (allowed)" in lines
    assert "  - Queue3 (AWS::SQS::Queue, holds data): removed" in lines
    assert "  ? Web (AWS::EC2::Instance, holds data): may be replaced (ignored)" in lines
    assert lines[-2:] == [
        "Plan: 0 added, 0 changed, 1 may be replaced, 0 replaced, 2 removed, 1 unchanged.",
        "Losses: 1 not allowed, 1 allowed, 1 ignored as not certain.",
    ]


@pytest.mark.parametrize(
    ("body", "loss"),
    [
        ("Type: AWS::SQS::Queue, Properties: {QueueName: a}", "ignored"),
        ("Type: AWS::SQS::Queue, Properties: {QueueName: b}", "fails"),
        ("Type: AWS::SNS::Topic", "fails"),
    ],
)
def test_a_resource_that_is_either_removed_or_replaced_is_a_certain_loss(planned, body, loss):
    head = "Parameters: {P: {Type: String}}\nConditions: {C: !Equals [!Ref P, x]}\nResources:\n"
    old = head + "  Jobs: {Type: AWS::SQS::Queue, Properties: {QueueName: a}}"
    result = planned("--fail-on certain --format json", head + f"  Jobs: {{Condition: C, {body}}}", old)
    assert losses(result) == {"Jobs": loss}


def test_allowing_the_removal_of_a_sam_resource_allows_what_sam_made_for_it(planned):
    result = planned("--from-parameter N=3 -p N=1 --allow Fn2 --format json", FUNCTIONS)
    assert losses(result) == {"Fn2": "allowed", "Fn2Role": "allowed", "Fn3": "fails", "Fn3Role": "fails"}


@pytest.mark.parametrize(("pattern", "table"), [("Shard2", "fails"), ("Shard2*", "allowed")])
def test_allowing_a_nested_stack_does_not_allow_the_data_in_it(tmp_path, pattern, table):
    write(tmp_path, "shard.yaml", "Resources: {Table: {Type: AWS::DynamoDB::Table}}")
    path = write(tmp_path, "t.yaml", SHARDS)
    result = invoke(
        "plan", path, "--from", path, *f"--from-parameter N=2 -p N=1 --allow {pattern} --format json".split()
    )
    assert losses(result) == {"Shard2": "allowed", "Shard2/Table": table}
