"""The rules beyond cfn-lint's schemas reach the plan, its exit code and the resources that depend on a loss."""

import pytest

from tests.support.command_line import actions, invoke, plan, write

CACHE = """
Transform: CountMacro
Resources:
  Cache:
    Type: AWS::ElastiCache::ReplicationGroup
    Count: 2
    UpdatePolicy: {UseOnlineResharding: false}
    Properties: {NumNodeGroups: 3}
  Reader: {Type: AWS::SQS::Queue, Properties: {QueueName: !Ref Cache(1)}}
"""


def test_a_rules_replacement_spreads_and_names_the_policy_that_avoids_it(tmp_path):
    new = CACHE.replace("Groups: 3", "Groups: 4")
    assert actions(plan(tmp_path, CACHE, new)) == dict.fromkeys(["Cache1", "Cache2", "Reader"], "replaced")
    assert "UseOnlineResharding" in invoke("plan", tmp_path / "new.yaml", "--from", tmp_path / "old.yaml").stdout


def test_the_policy_may_come_with_the_change(tmp_path):
    new = CACHE.replace("Groups: 3", "Groups: 4").replace("false", "true")
    assert actions(plan(tmp_path, CACHE, new)) == {"Cache1": "changed", "Cache2": "changed"}


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("EC2::Volume", "AvailabilityZone: eu-west-1a", "AvailabilityZone: eu-west-1b"),
        ("KMS::Key", "KeySpec: RSA_2048", "KeySpec: RSA_4096"),
        ("Cognito::UserPool", "UsernameAttributes: [email]", "UsernameAttributes: [phone_number]"),
    ],
)
def test_an_update_that_would_fail_stops_the_pipeline(tmp_path, kind, old, new):
    old, new = (f"Resources: {{It: {{Type: 'AWS::{kind}', Properties: {{{text}}}}}}}" for text in (old, new))
    result = invoke(
        "plan", write(tmp_path, "new.yaml", new), "--from", write(tmp_path, "old.yaml", old), "--allow", "It"
    )
    assert result.exit_code == 3
    assert "is refused: " in result.stdout and "data is deleted" not in result.stdout


def test_a_rule_sees_a_value_that_changes_through_another_resource(tmp_path):
    old = """
Resources:
  Net: {Type: AWS::EC2::Subnet, Properties: {CidrBlock: 10.0.1.0/24}}
  Files: {Type: AWS::FSx::FileSystem, Properties: {OntapConfiguration: {PreferredSubnetId: !Ref Net}}}
"""
    assert actions(plan(tmp_path, old, old.replace("10.0.1", "10.0.2"))) == {"Net": "replaced", "Files": "replaced"}


def test_each_checkout_goes_by_the_samconfig_at_its_own_root(tmp_path):
    template = """
Transform: CountMacro
Parameters: {Size: {Type: Number}}
Resources: {Queue: {Type: AWS::SQS::Queue, Count: !Ref Size}}
"""
    for folder, size in (("old", 2), ("new", 1)):
        settings = f'template_file = "infra/t.yaml"\nparameter_overrides = "Size={size}"'
        write(tmp_path / folder, "samconfig.toml", f"[default.deploy.parameters]\n{settings}")
        write(tmp_path / folder, "infra/t.yaml", template)
    result = invoke("plan", tmp_path / "new/infra/t.yaml", "--from", tmp_path / "old/infra/t.yaml")
    assert result.exit_code == 3 and "Queue2" in result.stdout
