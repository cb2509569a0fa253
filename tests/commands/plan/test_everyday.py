"""Harmless changes must pass, or nobody heeds the exit code; and changes outside Resources must not slip through."""

import pytest

from tests.support.command_line import actions, plan, run, write

MAY = "may be replaced"
TAG = "Tags: [{Key: team, Value: before}]"


def edited(tmp_path, kind, properties, reader="a"):
    """`Reader` is replaced by any change to the value that it reads."""
    old = f"""
Resources:
  It: {{Type: "AWS::{kind}", Properties: {{{properties}}}}}
  Reader: {{Type: AWS::SQS::Queue, Properties: {{QueueName: {reader}}}}}
"""
    return actions(plan(tmp_path, old, old.replace("before", "after")))


@pytest.mark.parametrize(
    ("kind", "properties", "attribute", "moves"),
    [
        ("EC2::VPC", TAG, "CidrBlock", False),
        ("EC2::VPC", "EnableDnsHostnames: before", "CidrBlock", False),
        ("EC2::VPC", "EnableDnsHostnames: before", "DefaultSecurityGroup", False),
        ("EC2::Subnet", "MapPublicIpOnLaunch: before", "AvailabilityZone", False),
        ("EC2::Instance", TAG, "PublicIp", False),
        ("EC2::Instance", "Monitoring: before", "PublicIp", True),
        ("EC2::EIP", "InstanceId: before", "PublicIp", False),
        ("Route53::HostedZone", f"HostedZone{TAG}", "NameServers", False),
        ("DynamoDB::Table", "BillingMode: before", "StreamArn", False),
        ("DynamoDB::Table", "StreamSpecification: {StreamViewType: before}", "StreamArn", True),
        ("RDS::DBInstance", "DBInstanceClass: before", "Endpoint.Port", False),
        ("Redshift::Cluster", "Port: before", "Endpoint.Port", True),
        ("SSM::Parameter", "Description: before", "Value", False),
        ("CloudFormation::Stack", TAG, "Outputs.Name", False),
    ],
)
def test_an_update_in_place_reaches_only_the_attributes_that_it_can_move(tmp_path, kind, properties, attribute, moves):
    expected = {"It": "changed", "Reader": MAY} if moves else {"It": "changed"}
    assert edited(tmp_path, kind, properties, f"!GetAtt It.{attribute}") == expected


@pytest.mark.parametrize("no_echo", ["false", "true"])
@pytest.mark.parametrize(("name", "code"), [("/images/first", 0), ("/images/second", 3)])
def test_an_ssm_name_from_a_configuration_counts(tmp_path, no_echo, name, code):
    template = f"""
Parameters: {{Image: {{Type: "AWS::SSM::Parameter::Value<String>", NoEcho: {no_echo}}}}}
Resources: {{Web: {{Type: AWS::EC2::Instance, Properties: {{ImageId: !Ref Image}}}}}}
"""
    for folder, value in {tmp_path / "old": "/images/first", tmp_path / "new": name}.items():
        folder.mkdir()
        write(folder, "t.yaml", template)
        write(folder, "samconfig.toml", f'[default.deploy.parameters]\nparameter_overrides = "Image={value}"')
    result = run("plan", "new/t.yaml", "--from", "old/t.yaml", cwd=tmp_path)
    assert result.returncode == code
    assert "/images" not in result.stdout + result.stderr


TABLES = """\
Transform: [CountMacro, AWS::Serverless-2016-10-31]
Parameters: {Size: {Type: Number, Default: 2}}
Resources:
  Table: {Type: AWS::Serverless::SimpleTable, Count: !Ref Size}
"""


@pytest.mark.parametrize(
    ("transform", "code", "words"),
    [
        ("[AWS::Serverless-2016-10-31, CountMacro]", 1, "Transform"),
        ("AWS::Serverless-2016-10-31", 1, "[missing-transform]"),
        ("[]", 3, "The update fails. The template has loops"),
    ],
)
def test_a_transform_that_would_not_run_the_loops_is_reported(tmp_path, transform, code, words):
    new = write(tmp_path, "new.yaml", TABLES.replace("[CountMacro, AWS::Serverless-2016-10-31]", transform))
    result = run("plan", new, "--from", write(tmp_path, "old.yaml", TABLES))
    assert result.returncode == code
    assert words in result.stdout + result.stderr


def test_a_mistyped_old_parameter_gets_the_nearest_name(tmp_path):
    template = write(tmp_path, "t.yaml", TABLES)
    assert "Did you mean Size?" in run("plan", template, "--from", template, "--from-parameter", "Sise=1").stderr


def test_a_fault_is_shown_at_its_loop(tmp_path):
    new = write(tmp_path, "new.yaml", TABLES + "  Queue: {Type: 5, Count: 2}\n")
    result = run("plan", new, "--from", write(tmp_path, "old.yaml", TABLES))
    assert result.returncode == 1
    assert "new.yaml:5:" in result.stderr


def test_a_local_path_may_hold_what_was_packaged(tmp_path):
    layer = "Resources: {Layer: {Type: AWS::Lambda::LayerVersion, Properties: {Content: %s}}}"
    [row] = plan(tmp_path, layer % "{S3Bucket: b, S3Key: k}", layer % "lib/")["resources"]
    assert row["reason"] == "a new revision may take its place"
