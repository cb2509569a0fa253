"""What `plan --from` concludes about each resource."""

import pytest

from tests.support.command_line import actions, plan

HEAD = """
Parameters:
  Env: {Type: String, Default: prod}
  Zones: {Type: CommaDelimitedList, Default: "a, b"}
  Open: {Type: String}
Mappings:
  Sizes: {prod: {Name: big}}
Conditions:
  IsProd: !Equals [!Ref Env, prod]
  IsTest: !Not [!Condition IsProd]
  IsOpen: !Equals [!Ref Open, x]
  IsShut: !Equals [!Ref Open, y]
  Either: !Or [!Condition IsOpen, !Condition IsProd]
  Both: !And [!Condition IsOpen, !Condition IsProd]
Resources:
  Topic: {Type: AWS::SNS::Topic}
  Other: {Type: AWS::SNS::Topic}
"""
MAY = "may be replaced"


def one(kind, properties, attributes=""):
    return f"{HEAD}  It: {{Type: '{kind}', {attributes} Properties: {{{properties}}}}}\n"


def queue(name):
    return one("AWS::SQS::Queue", f"QueueName: {name}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1", '"1"'),
        ("true", '"true"'),
        ("jobs-prod", '!Sub "jobs-${Env}"'),
        ("jobs-prod", '!Join ["-", [jobs, !Ref Env, !Ref AWS::NoValue]]'),
        ("big", "!FindInMap [Sizes, !Ref Env, Name]"),
        ("small", "!FindInMap [Sizes, test, Name, {DefaultValue: small}]"),
        ("b", "!Select [1, !Ref Zones]"),
        ("b", '!Select ["1", !Split ["-", a-b]]'),
        ("prod", "{Fn::Sub: [!Join ['', ['${', 'Env}']], {}]}"),
        ("a", "!If [Either, a, b]"),
        ("a", "!If [IsOpen, a, a]"),
        ("!If [IsOpen, a, b]", "!If [Both, a, b]"),
        ("10.0.1.0/24", "!Select [1, !Cidr [10.0.0.0/16, 2, 8]]"),
        ('"${x}"', '!Sub "${!x}"'),
        ("aws-eu-west-1", '!Sub "${AWS::Partition}-${AWS::Region}"'),
        ("!Select [0, !GetAZs '']", "!Select [0, !GetAZs eu-west-1]"),
        ("!GetAtt Topic.TopicName", "!GetAtt [Topic, TopicName]"),
        ("!GetAtt Topic.TopicName", '{"Fn::GetAtt": Topic.TopicName}'),
        ("!GetAtt Topic.TopicName", '!Sub "${Topic.TopicName}"'),
        ('!Sub "${Topic}-${Open}-prod"', '!Join ["-", [!Ref Topic, !Sub ["${A}-${Env}", {A: !Ref Open}]]]'),
    ],
)
def test_two_spellings_of_one_value_are_no_change(tmp_path, old, new):
    assert actions(plan(tmp_path, queue(old), queue(new), "--region", "eu-west-1")) == {}


@pytest.mark.parametrize(
    ("old", "new", "action"),
    [
        ("a", "b", "replaced"),
        ("a", "!Ref AWS::NoValue", "replaced"),
        ("!Ref Topic", "!Ref Other", "replaced"),
        ('!Sub "${Open}-a"', '!Sub "${Open}-b"', "replaced"),
        ("a", "!Ref Open", MAY),
        ("a", "!Ref AWS::Region", MAY),
        ("!Select [1, [!Ref AWS::NoValue, a, c]]", "!Select [1, [!Ref AWS::NoValue, b, d]]", "replaced"),
        ("s3://bucket/hash", "src/", MAY),
        ("!ImportValue a", "!ImportValue b", MAY),
        ("a", "'{{resolve:ssm:name:1}}'", MAY),
        ("!If [IsOpen, a, b]", "!If [IsShut, a, b]", MAY),
        ("!If [IsOpen, a, b]", "!If [IsOpen, a, c]", MAY),
    ],
)
def test_a_create_only_property_replaces_if_it_differs(tmp_path, old, new, action):
    assert actions(plan(tmp_path, queue(old), queue(new))) == {"It": action}


def test_a_mapping_read_with_an_unknown_key_changes_with_its_only_entry(tmp_path):
    old = queue("!FindInMap [Sizes, !Ref Open, Name]")
    assert actions(plan(tmp_path, old, old.replace("big", "huge"))) == {"It": "replaced"}


REPLICATION = "ReplicationInfoList: [{SourceKafkaClusterArn: a, Other: 1}"


@pytest.mark.parametrize(
    ("kind", "old", "new", "action"),
    [
        ("AWS::SQS::Queue", "DelaySeconds: 1", "DelaySeconds: 2", "changed"),
        ("AWS::SQS::Queue", "", "Invented: 2", MAY),
        ("AWS::SQS::Queue", "Fn::Transform: {Name: A}", "Fn::Transform: {Name: B}", MAY),
        ("AWS::EC2::Instance", "InstanceType: m1.small", "InstanceType: m1.large", MAY),
        ("AWS::OpenSearchService::Domain", "EncryptionAtRestOptions: {KmsKeyId: a}", "", MAY),
        ("AWS::OpenSearchService::Domain", "", "AdvancedSecurityOptions: {AnonymousAuthEnabled: true}", "changed"),
        ("AWS::OpenSearchService::Domain", "", "AdvancedSecurityOptions: !If [IsOpen, {Enabled: true}, {}]", MAY),
        ("AWS::MSK::Replicator", f"{REPLICATION}]", f"{REPLICATION.replace('1', '2')}]", "changed"),
        ("AWS::MSK::Replicator", f"{REPLICATION}]", f"{REPLICATION.replace(': a', ': b')}]", "replaced"),
        ("AWS::MSK::Replicator", f"{REPLICATION}]", f"{REPLICATION}, {{SourceKafkaClusterArn: b}}]", "replaced"),
        ("AWS::EC2::Instance", "CpuOptions: {CoreCount: 1}", "CpuOptions: {CoreCount: 2}", "replaced"),
        ("Custom::Thing", "Size: 1", "Size: 2", MAY),
        ("Acme::Some::Thing", "Size: 1", "Size: 2", MAY),
        ("AWS::CloudFormation::Stack", "Parameters: {Size: 2}", "Parameters: {Size: 1}", MAY),
    ],
)
def test_the_schema_decides(tmp_path, kind, old, new, action):
    assert actions(plan(tmp_path, one(kind, old), one(kind, new))) == {"It": action}


def test_a_new_type_is_a_replacement(tmp_path):
    (found,) = plan(tmp_path, one("AWS::SQS::Queue", ""), one("AWS::SNS::Topic", ""))["resources"]
    assert (found["action"], found["holds_data"]) == ("replaced", True)
    assert "AWS::SQS::Queue" in found["reason"]


def test_replacement_spreads_to_dependants(tmp_path):
    old = """
Resources:
  Alarm: {Type: AWS::SSM::Parameter, Properties: {Value: !GetAtt Web.PrivateIp}}
  Disk: {Type: AWS::EC2::VolumeAttachment, Properties: {InstanceId: !Sub "${Web}"}}
  Web: {Type: AWS::EC2::Instance, Properties: {SubnetId: !Ref Subnet}}
  Zoned: {Type: AWS::EC2::Instance, Properties: {AvailabilityZone: !GetAtt Subnet.AvailabilityZone}}
  Subnet: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Vpc}}
  Waits: {Type: AWS::SQS::Queue, DependsOn: Vpc}
  Vpc: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.0.0.0/16}}
Outputs:
  Id: {Value: !Ref Web}
"""
    data = plan(tmp_path, old, old.replace("10.0", "10.1"))
    replaced = dict.fromkeys(["Vpc", "Subnet", "Web", "Disk"], "replaced")
    assert actions(data) == {**replaced, "Zoned": MAY, "Alarm": "changed"}
    assert {each["name"] for each in data["resources"] if each["holds_data"]} == {"Web", "Zoned"}
    assert data["outputs"] == [{"name": "Id", "action": "changed"}]


def test_an_attribute_that_an_update_moves_spreads_too(tmp_path):
    old = """
Resources:
  Launch: {Type: AWS::EC2::LaunchTemplate, Properties: {LaunchTemplateData: {ImageId: ami-1}}}
  Latest: {Type: AWS::EC2::Instance, Properties: {LaunchTemplate: {Version: !GetAtt Launch.LatestVersionNumber}}}
  Pinned: {Type: AWS::EC2::Instance, Properties: {LaunchTemplate: {LaunchTemplateId: !Ref Launch}}}
  Setting: {Type: AWS::SSM::Parameter, Properties: {Value: ami-1}}
  Reader: {Type: AWS::EC2::Instance, Properties: {ImageId: !GetAtt Setting.Value}}
  Named: {Type: AWS::SQS::Queue, Properties: {QueueName: !GetAtt Setting.Arn}}
"""
    expected = {"Launch": "changed", "Latest": "replaced", "Setting": "changed", "Reader": MAY}
    assert actions(plan(tmp_path, old, old.replace("ami-1", "ami-2"))) == expected


def test_a_dynamic_reference_may_change_with_the_parameter_that_the_template_writes(tmp_path):
    old = """
Resources:
  Setting: {Type: AWS::SSM::Parameter, Properties: {Value: first, Description: one}}
  Reader: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "{{resolve:ssm:${Setting}}}"}}
"""
    assert actions(plan(tmp_path, old, old.replace("first", "second"))) == {"Setting": "changed", "Reader": MAY}
    assert actions(plan(tmp_path, old, old.replace("one", "two"))) == {"Setting": "changed"}


def test_cycles_end(tmp_path):
    old = """
Conditions: {A: !Not [!Condition B], B: !Not [!Condition A]}
Resources:
  One: {Type: AWS::SQS::Queue, Condition: A, Properties: {QueueName: !Sub "${Two}-1"}}
  Two: {Type: AWS::SQS::Queue, Properties: {QueueName: !Ref One}}
"""
    assert actions(plan(tmp_path, old, old.replace("-1", "-2"))) == {"One": "replaced", "Two": "replaced"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("IsProd", "IsTest", {"It": "removed"}),
        ("IsTest", "IsProd", {"It": "added"}),
        ("IsTest", "IsTest", {}),
        ("IsProd", "Either", {}),
        ("IsOpen", "Both", {}),
        ("IsProd", "IsOpen", {"It": "may be removed"}),
        ("IsOpen", "IsShut", {"It": "may be removed"}),
        ("IsOpen", "IsTest", {"It": "removed"}),
        ("IsOpen", "IsProd", {"It": "changed"}),
    ],
)
def test_conditions(tmp_path, old, new, expected):
    templates = (one("AWS::SQS::Queue", "", f"Condition: {name},") for name in (old, new))
    assert actions(plan(tmp_path, *templates)) == expected


def test_deleting_a_resource_is_a_certain_loss_even_if_its_condition_is_not_known(tmp_path):
    old = one("AWS::SQS::Queue", "QueueName: jobs", "Condition: IsOpen,")
    new = one("AWS::SQS::Queue", "QueueName: jobs").replace("It:", "Renamed:")
    data = plan(tmp_path, old, new, "--fail-on", "certain")
    assert (actions(data), data["destructive"]) == ({"Renamed": "added", "It": "removed"}, True)
    assert [failure["certain"] for failure in data["failures"]] == [False]


def test_each_template_has_its_own_parameters(tmp_path):
    template = one("AWS::SQS::Queue", "", "Condition: IsProd,")
    assert actions(plan(tmp_path, template, template, "-p", "Env=test")) == {}
    assert actions(plan(tmp_path, template, template, "--from-parameter", "Env=test")) == {"It": "added"}
    assert actions(plan(tmp_path, template, template.replace("Default: prod", "Default: x"))) == {"It": "removed"}


@pytest.mark.parametrize(
    ("kind", "attributes", "outcome"),
    [
        ("AWS::S3::Bucket", "", "deleted"),
        ("AWS::S3::Bucket", "UpdateReplacePolicy: Retain,", "deleted"),
        ("AWS::S3::Bucket", "DeletionPolicy: Retain,", "retained"),
        ("AWS::S3::Bucket", "DeletionPolicy: RetainExceptOnCreate,", "retained"),
        ("AWS::S3::Bucket", "DeletionPolicy: !If [IsTest, Retain, Delete],", "deleted"),
        ("AWS::S3::Bucket", "DeletionPolicy: !Ref Open,", "unknown"),
        ("AWS::EC2::Volume", "DeletionPolicy: Snapshot,", "snapshot"),
        ("AWS::RDS::DBInstance", "", "snapshot"),
    ],
)
def test_a_removal_follows_the_old_deletion_policy(tmp_path, kind, attributes, outcome):
    (found,) = plan(tmp_path, one(kind, "", attributes), HEAD)["resources"]
    assert (found["action"], found["holds_data"], found["fate"]["outcome"]) == ("removed", True, outcome)


@pytest.mark.parametrize(
    ("old", "new", "outcome", "too_late"),
    [
        ("UpdateReplacePolicy: Retain,", "UpdateReplacePolicy: Retain,", "retained", False),
        ("UpdateReplacePolicy: Retain,", "", "deleted", False),
        ("", "UpdateReplacePolicy: Retain,", "deleted", True),
        ("DeletionPolicy: Retain,", "DeletionPolicy: Retain,", "deleted", False),
    ],
)
def test_a_replacement_is_saved_only_by_a_policy_in_both_templates(tmp_path, old, new, outcome, too_late):
    templates = one("AWS::S3::Bucket", "BucketName: a", old), one("AWS::S3::Bucket", "BucketName: b", new)
    (found,) = plan(tmp_path, *templates)["resources"]
    assert found["fate"] == {"outcome": outcome, "policy": "UpdateReplacePolicy", "too_late": too_late}


def test_attributes_change_in_place_and_depends_on_has_no_order(tmp_path):
    old = one("Custom::Thing", "", "DependsOn: [Topic, Other],")
    assert actions(plan(tmp_path, old, old.replace("Topic, Other", "Other, Topic"))) == {}
    assert actions(plan(tmp_path, old, old.replace("DependsOn: [Topic, Other]", "DeletionPolicy: Retain"))) == {
        "It": "changed"
    }


FOR_EACH = """
Transform: AWS::LanguageExtensions
Parameters: {Names: {Type: CommaDelimitedList, Default: "A,B"}}
Resources:
  Fn::ForEach::Queues:
    - Name
    - !Ref Names
    - Queue${Name}: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "q-${Name}", Tags: [{Key: !Ref Name}]}}
"""


def test_fn_for_each_is_unrolled(tmp_path):
    ours = """
Transform: CountMacro
Resources:
  Queue: {Type: AWS::SQS::Queue, ForEach: [A, B], Properties: {QueueName: "q-${Each}", Tags: [{Key: !Ref Each}]}}
"""
    assert actions(plan(tmp_path, FOR_EACH, ours)) == {}
    assert actions(plan(tmp_path, FOR_EACH, FOR_EACH.replace("A,B", "A"))) == {"QueueB": "removed"}


def test_another_macro_is_an_assumption_and_adding_one_is_a_doubt(tmp_path):
    with_macro = f"Transform: Theirs\n{HEAD}"
    assert "same input: Theirs" in str(plan(tmp_path, with_macro, with_macro)["assumptions"])
    assert actions(plan(tmp_path, HEAD, with_macro)) == {"Topic": MAY, "Other": MAY}


def test_an_unknown_parameter_is_taken_to_stay_unless_its_ssm_name_changes(tmp_path):
    old = """
Parameters: {Image: {Type: "AWS::SSM::Parameter::Value<String>", Default: /first}}
Resources: {Web: {Type: AWS::EC2::Instance, Properties: {ImageId: !Ref Image}}}
"""
    same = plan(tmp_path, old, old)
    assert actions(same) == {}
    assert "stay the same: Image" in str(same["assumptions"])
    assert actions(plan(tmp_path, old, old.replace("first", "second"))) == {"Web": MAY}
