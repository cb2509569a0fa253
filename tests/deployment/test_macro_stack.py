"""The macro's own stack, built and deployed by the real SAM CLI."""

import json

import pytest

from count_macro.version import VERSION
from tests.support.emulator.sam import Sam, copy_macro_project
from tests.support.stacks import Stack

QUEUE = {"Type": "AWS::SQS::Queue"}


@pytest.fixture
def sam(deployed_macro, tmp_path):
    return Sam(copy_macro_project(tmp_path), deployed_macro.env)


def processed(client, stack):
    return client.get_template(StackName=stack, TemplateStage="Processed")["TemplateBody"]["Resources"]


def test_sam_validate_passes(sam):
    assert "is a valid SAM Template" in sam.run("validate", "--lint")


def test_the_default_stack_is_an_arm_function_that_can_only_write_its_log(sam, emulator):
    ids = Stack("count-macro", "template.yaml", sam, emulator).ids()
    assert set(ids) == {"LogGroup", "Role", "Function", "Macro"}
    assert ids["Macro"] == "CountMacro"
    assert Stack("count-macro", "template.yaml", sam, emulator).outputs()["Version"] == VERSION

    # moto does not keep these two properties of a function.
    function = processed(emulator.client("cloudformation"), "count-macro")["Function"]["Properties"]
    assert (function["Architectures"], function["LoggingConfig"]) == (["arm64"], {"LogGroup": {"Ref": "LogGroup"}})
    assert emulator.client("lambda").get_function(FunctionName=ids["Function"])["Configuration"]["CodeSize"] < 4_000_000

    [group] = emulator.client("logs").describe_log_groups(logGroupNamePrefix=ids["LogGroup"])["logGroups"]
    assert group["retentionInDays"] == 30
    role = processed(emulator.client("cloudformation"), "count-macro")["Role"]["Properties"]
    assert set(role) == {"AssumeRolePolicyDocument", "Policies"}
    assert [policy["PolicyDocument"]["Statement"] for policy in role["Policies"]] == [
        [
            {
                "Effect": "Allow",
                "Action": ["logs:CreateLogStream", "logs:PutLogEvents"],
                "Resource": {"Fn::GetAtt": ["LogGroup", "Arn"]},
            }
        ]
    ]


def test_the_deployed_function_logs_a_line_and_metrics_but_no_template(deployed_macro):
    template = {
        "Transform": "CountMacro",
        "Parameters": {"Label": {"Type": "String", "Default": "private-value"}},
        "Resources": {"PrivateName": {**QUEUE, "Count": 2}},
    }
    deployed_macro.client("cloudformation").create_stack(StackName="logged", TemplateBody=json.dumps(template))
    log = deployed_macro.logs[-1]
    lines = [json.loads(line) for line in log.splitlines()]
    assert [(line["outcome"], line["loops"], line["copies"]) for line in lines if "outcome" in line] == [
        ("success", 1, 2)
    ]
    assert sum("_aws" in line for line in lines) == 1
    assert "private" not in log.lower()


def test_every_option_takes_effect(sam, emulator):
    region = "eu-west-1"
    options = {"MacroName": "Loops", "LogRetentionDays": 7, "Metrics": "false", "OrganizationId": "o-a1b2c3d4e5"}
    options |= {"RegisterSampleNames": "true", "PinParameters": "false", "FunctionName": "shared-loops"}
    sam.count_macro("install", "--region", region, *(f"-p{name}={value}" for name, value in options.items()))

    client = emulator.client("cloudformation", region)
    exploded = {"Mappings": {"Sizes": {"Big": {"Delay": 1}}}, "Resources": {"Queue": {**QUEUE, "ExplodeMap": "Sizes"}}}
    for name, template, expected in [
        ("Loops", {"Resources": {"Queue": {**QUEUE, "ForEach": ["a"]}}}, ["QueueA"]),
        ("Count", {"Resources": {"Queue": {**QUEUE, "Count": ["a", "b"]}}}, ["Queue0", "Queue1"]),
        ("Explode", exploded, ["QueueBig"]),
    ]:
        client.create_stack(StackName=name, TemplateBody=json.dumps({"Transform": name, **template}))
        assert list(processed(client, name)) == expected
        assert '"_aws"' not in emulator.logs[-1]

    sized = {"Parameters": {"N": {"Type": "Number", "Default": 2}}, "Resources": {"Q": QUEUE | {"Count": {"Ref": "N"}}}}
    client.create_stack(StackName="unpinned", TemplateBody=json.dumps({"Transform": "Loops", **sized}))
    body = client.get_template(StackName="unpinned", TemplateStage="Processed")["TemplateBody"]
    assert (list(body["Resources"]), "Rules" in body) == (["Q1", "Q2"], False)

    [group] = emulator.client("logs", region).describe_log_groups()["logGroups"]
    assert group["retentionInDays"] == 7
    functions = emulator.client("lambda", region)
    [function] = functions.list_functions()["Functions"]
    assert function["FunctionName"] == "shared-loops"
    [statement] = json.loads(functions.get_policy(FunctionName=function["FunctionName"])["Policy"])["Statement"]
    assert statement["Action"] == "lambda:InvokeFunction"
    assert "o-a1b2c3d4e5" in json.dumps(statement["Condition"])
