"""Everyday changes to common types get the verdict that CloudFormation's behaviour calls for."""

import pytest

from tests.support.command_line import actions, invoke, plan

CHANGED, MAY, REPLACED = "changed", "may be replaced", "replaced"
PART, MAY_PART = "partly deleted", "may be partly deleted"
DISK = "BlockDeviceMappings: [{DeviceName: a, Ebs: {VolumeSize: %d, DeleteOnTermination: %s}}]"


def resources(**bodies):
    lines = [f"  {name}: {{Type: 'AWS::{kind}', Properties: {{{text}}}}}" for name, (kind, text) in bodies.items()]
    return "\n".join(["Resources:", *lines, ""])


def stacks(*groups):
    items = [f"{{DeploymentTargets: {{{targets}}}, Regions: {regions}}}" for targets, regions in groups]
    return f"StackInstancesGroup: [{', '.join(items)}]"


@pytest.mark.parametrize(
    ("kind", "old", "new", "expected"),
    [
        ("EC2::Instance", "InstanceType: t3.small", "InstanceType: m6i.large", CHANGED),
        ("EC2::Instance", "InstanceType: t3.small", "InstanceType: t4g.small", MAY),
        ("EC2::Instance", "InstanceType: t2.small", "InstanceType: t3.small", MAY),
        ("EC2::Instance", "InstanceType: m3.large", "InstanceType: m3.xlarge", MAY),
        ("EC2::Instance", "InstanceType: t3.small, UserData: a", "InstanceType: t3.small, UserData: b", CHANGED),
        ("EC2::Instance", "InstanceType: m1.small, UserData: a", "InstanceType: m1.small, UserData: b", MAY),
        ("EC2::Instance", "UserData: a", "UserData: b", MAY),
        ("EC2::Instance", "SecurityGroupIds: [a]", "SecurityGroupIds: [a, b]", CHANGED),
        ("EC2::Instance", DISK % (8, "true"), DISK % (8, "false"), CHANGED),
        ("EC2::Instance", DISK % (8, "true"), DISK % (9, "true"), REPLACED),
        ("EC2::Instance", "", DISK % (8, "true"), REPLACED),
        ("EC2::VPC", "InstanceTenancy: dedicated", "InstanceTenancy: default", CHANGED),
        ("EC2::VPC", "", "InstanceTenancy: default", CHANGED),
        ("EC2::VPC", "", "InstanceTenancy: dedicated", REPLACED),
        ("EC2::Subnet", "", "Ipv6CidrBlock: '2600::/64'", CHANGED),
        ("AutoScaling::AutoScalingGroup", "VPCZoneIdentifier: [a]", "VPCZoneIdentifier: [a, b]", CHANGED),
        ("Events::Rule", "", "EventBusName: default", CHANGED),
        ("Events::Rule", "", "EventBusName: shop", REPLACED),
        ("Route53::RecordSet", "Name: a.example.com", "Name: b.example.com", REPLACED),
        ("SecretsManager::Secret", "GenerateSecretString: {}", "SecretString: a", PART),
        ("SecretsManager::Secret", "SecretString: a", "SecretString: b", CHANGED),
        ("DynamoDB::GlobalTable", "Replicas: [{Region: a}, {Region: b}]", "Replicas: [{Region: a}]", PART),
        ("DynamoDB::GlobalTable", "Replicas: [{Region: a}]", "Replicas: [{Region: b}, {Region: a}]", CHANGED),
        ("CloudFormation::StackSet", "TemplateURL: a", "TemplateURL: b", MAY_PART),
        ("ECS::TaskDefinition", "Cpu: 256", "Cpu: 512", CHANGED),
        ("Lambda::LayerVersion", "Content: {S3Key: a}", "Content: {S3Key: b}", CHANGED),
        ("AutoScaling::LaunchConfiguration", "ImageId: a", "ImageId: !ImportValue b", CHANGED),
    ],
)
def test_one_change(tmp_path, kind, old, new, expected):
    assert actions(plan(tmp_path, resources(It=(kind, old)), resources(It=(kind, new)))) == {"It": expected}


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (stacks(("Accounts: [a, b, c]", "[x, y, z]")), CHANGED),
        (stacks(("Accounts: [b]", "[y, x]"), ("Accounts: [a]", "[x, y]")), CHANGED),
        (stacks(("Accounts: [a, b]", "[x]")), PART),
        (stacks(("Accounts: [a]", "[x, y]"), ("Accounts: [b]", "[x]")), PART),
        (stacks(("Accounts: [a, !ImportValue b]", "[x, y]")), MAY_PART),
        (stacks(("Accounts: [a, b], AccountFilterType: DIFFERENCE", "[x, y]")), MAY_PART),
        ("", PART),
    ],
)
def test_a_stack_set_loses_a_stack_with_each_account_and_region(tmp_path, new, expected):
    old, new = (
        resources(It=("CloudFormation::StackSet", text)) for text in (stacks(("Accounts: [a, b]", "[x, y]")), new)
    )
    assert actions(plan(tmp_path, old, new)) == {"It": expected}


@pytest.mark.parametrize(
    ("will_replace", "expected"), [("true", REPLACED), ("false", CHANGED), ("!ImportValue a", MAY)]
)
def test_a_new_launch_template_version_replaces_a_group_only_with_will_replace(tmp_path, will_replace, expected):
    old = f"""
Resources:
  Launch: {{Type: AWS::EC2::LaunchTemplate, Properties: {{LaunchTemplateData: {{ImageId: before}}}}}}
  Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    UpdatePolicy: {{AutoScalingReplacingUpdate: {{WillReplace: {will_replace}}}}}
    Properties: {{LaunchTemplate: {{LaunchTemplateId: !Ref Launch, Version: !GetAtt Launch.LatestVersionNumber}}}}
"""
    assert actions(plan(tmp_path, old, old.replace("before", "after"))) == {"Launch": CHANGED, "Group": expected}


def test_a_new_revision_reaches_what_refers_to_it(tmp_path):
    old = resources(Task=("ECS::TaskDefinition", "Cpu: 256"), Reader=("SQS::Queue", "QueueName: !Ref Task"))
    assert actions(plan(tmp_path, old, old.replace("256", "512"))) == {"Task": CHANGED, "Reader": REPLACED}


@pytest.mark.parametrize(("api", "expected"), [("shop", CHANGED), ("blog", "removed")])
def test_a_deployment_with_a_successor_is_no_loss_and_gets_no_hint(tmp_path, api, expected):
    old = resources(First=("ApiGateway::Deployment", "RestApiId: shop"))
    data = plan(tmp_path, old, resources(Second=("ApiGateway::Deployment", f"RestApiId: {api}")))
    assert actions(data) == {"First": expected, "Second": "added"}
    assert expected == "removed" or not data["hints"] + data["beyond_keep"]


def test_a_policy_does_not_save_a_replica(tmp_path):
    old = resources(It=("DynamoDB::GlobalTable", "Replicas: [{Region: a}, {Region: b}]"))
    old = old.replace("Properties", "UpdateReplacePolicy: Retain, DeletionPolicy: Retain, Properties")
    assert plan(tmp_path, old, old.replace(", {Region: b}", ""))["resources"][0]["fate"] is None
    assert invoke("plan", tmp_path / "new.yaml", "--from", tmp_path / "old.yaml", "--fail-on", "certain").exit_code == 3


@pytest.mark.parametrize(
    "reader",
    [
        "!Sub '{{resolve:secretsmanager:${Login}:SecretString:user}}'",
        "!Sub '{{resolve:secretsmanager:${Attached}:SecretString:user::}}'",
        "'{{resolve:secretsmanager:shop/login:SecretString:user}}'",
        "'{{resolve:secretsmanager:arn:aws:secretsmanager:us-east-1:1:secret:shop/login-a1B2c3:SecretString:user}}'",
    ],
)
@pytest.mark.parametrize(("edited", "expected"), [("alice", {"Db": MAY}), ("hunter", {})])
def test_a_secret_reaches_the_readers_of_the_key_that_changes(tmp_path, reader, edited, expected):
    old = resources(
        Db=("RDS::DBInstance", f"MasterUsername: {reader}"),
        Login=("SecretsManager::Secret", """Name: shop/login, SecretString: '{"user": "alice", "pass": "hunter"}'"""),
        Attached=("SecretsManager::SecretTargetAttachment", "SecretId: !Ref Login"),
    )
    assert actions(plan(tmp_path, old, old.replace(edited, "other"))) == {"Login": CHANGED} | expected


def test_a_parameter_that_is_read_by_its_name_reaches_its_reader(tmp_path):
    old = resources(
        Queue=("SQS::Queue", "QueueName: '{{resolve:ssm:/a}}'"), P=("SSM::Parameter", "Name: /a, Value: x1")
    )
    assert actions(plan(tmp_path, old, old.replace("x1", "x2"))) == {"P": CHANGED, "Queue": MAY}


def test_an_arn_moves_with_the_path(tmp_path):
    old = resources(User=("IAM::User", "Path: /a/"), Grant=("Lambda::Permission", "Principal: !GetAtt User.Arn"))
    assert actions(plan(tmp_path, old, old.replace("/a/", "/b/"))) == {"User": CHANGED, "Grant": MAY}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("/shop/app", "!Ref Group", None),
        ("!Sub '${Group}-a'", "/shop/app-a", None),
        ("jobs", "!GetAtt Jobs.QueueName", None),
        ("jobs", "!Ref Jobs", MAY),
        ("feed", "!Sub 'feed-${AWS::StackName}'", REPLACED),
        ("feed-prod", "!Sub 'feed-${AWS::StackName}'", MAY),
        ("feed-prod", "!Sub '${AWS::StackName}-news'", REPLACED),
        ("!Sub 'feed-${AWS::AccountId}'", "!Sub 'news-${AWS::StackName}'", REPLACED),
        ("!Sub 'feed-${AWS::AccountId}'", "!Sub '${AWS::StackName}-news'", MAY),
        ("/shop/web", "!Ref Group", MAY),
        ("!Select [1, !Cidr [!ImportValue a, 2, 8]]", "!Select [1, !Cidr [!ImportValue a, 3, 8]]", None),
        ("!Select [1, !Cidr [!ImportValue a, 2, 8]]", "!Select [1, !Cidr [!ImportValue a, 2, 9]]", MAY),
        ("!Select [1, !Cidr [!GetAtt Vpc.CidrBlock, 2, 8]]", "10.0.1.0/24", None),
        ("!Select [1, !Cidr ['2600:1f18:aa:bb00::/56', 2, 64]]", "'2600:1f18:aa:bb01:0:0:0:0/64'", None),
        ("!Select [1, !Cidr ['2600:1f18:aa:bb00::/56', 2, 64]]", "'2600:1f18:aa:bb01::/64'", MAY),
        ("!Select [1, [!Ref AWS::NoValue, a, b]]", "b", None),
        ("!Select [1, [!If [Open, a, !Ref AWS::NoValue], b, c]]", "b", MAY),
    ],
)
def test_two_spellings_of_one_value(tmp_path, old, new, expected):
    def template(value):
        head = "Conditions: {Open: !Equals [!Ref AWS::AccountId, a]}\n"
        return head + resources(
            Group=("Logs::LogGroup", "LogGroupName: /shop/app"),
            Jobs=("SQS::Queue", "QueueName: jobs"),
            Vpc=("EC2::VPC", "CidrBlock: 10.0.0.0/16"),
            It=("SNS::Topic", f"TopicName: {value}"),
        )

    assert actions(plan(tmp_path, template(old), template(new))) == ({"It": expected} if expected else {})


STAGES = """
Parameters: {Env: {Type: String}}
Conditions: {IsProd: !Equals [!Ref Env, prod]}
Mappings: {Stages: {dev: {Name: jobs-dev, Delay: 1}, prod: {Name: jobs-prod, Delay: 2}}}
Resources:
  Queue: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub ["a-${N}", {N: !FindInMap [Stages, !Ref Env, Name]}]}}
  Disk: {Type: AWS::EC2::Volume, Properties: {Size: !If [IsProd, 50, 10]}}
  Files:
    Type: AWS::FSx::FileSystem
    Properties: {WindowsConfiguration: !If [IsProd, {DeploymentType: MULTI, ThroughputCapacity: 32}, {}]}
"""


@pytest.mark.parametrize(
    ("before", "after", "expected", "failures"),
    [
        ("Delay: 2", "Delay: 3", {}, []),
        ("{dev:", "{test: {Name: jobs-test}, dev:", {}, []),
        ("jobs-prod", "work-prod", {"Queue": MAY}, []),
        ("dev: {Name: jobs-dev, Delay: 1}, ", "", {"Queue": MAY}, []),
        ("50, 10", "60, 10", {"Disk": CHANGED}, []),
        ("!If [IsProd, 50, 10]", "60", {"Disk": CHANGED}, []),
        ("!If [IsProd, 50, 10]", "20", {"Disk": CHANGED}, [False]),
        ("50, 10", "40, 10", {"Disk": CHANGED}, [False]),
        ("50, 10", "40, 5", {"Disk": CHANGED}, [True]),
        ("Capacity: 32", "Capacity: 64", {"Files": CHANGED}, []),
        ("MULTI", "SINGLE", {"Files": MAY}, []),
    ],
)
def test_what_an_unknown_stage_selects_is_compared_case_by_case(tmp_path, before, after, expected, failures):
    data = plan(tmp_path, STAGES, STAGES.replace(before, after))
    assert actions(data) == expected
    assert [each["certain"] for each in data["failures"]] == failures


def test_a_replacement_in_only_one_stage_says_what_would_settle_it(tmp_path):
    data = plan(tmp_path, STAGES, STAGES.replace("MULTI", "SINGLE"))
    assert "a parameter or region that is not given" in data["resources"][0]["properties"][0]["doubt"]


IMAGES = """\
Parameters: {Release: {Type: String}}
Mappings:
  Releases: {v1: {Map: First}, v2: {Map: Second}}
  First: {eu-west-1: {Image: ami-1}, us-east-1: {Image: ami-2}}
  Second: {eu-west-1: {Image: ami-3}, us-east-1: {Image: ami-4}}
Resources:
  Web:
    Type: AWS::EC2::Instance
    Properties: {ImageId: !FindInMap [!FindInMap [Releases, !Ref Release, Map], !Ref "AWS::Region", Image]}
"""


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Second}}", "Second}, v3: {Map: Third}}\n  Third: {eu-west-1: {Image: ami-5}}", {}),
        ("ami-3", "ami-5", {"Web": MAY}),
        ("v2: {Map: Second}", "v2: {Map: First}", {"Web": MAY}),
        (", v2: {Map: Second}", "", {"Web": MAY}),
        ("ami-", "ami-0", {"Web": REPLACED}),
    ],
)
def test_a_key_that_another_mapping_gives_is_compared_case_by_case(tmp_path, before, after, expected):
    assert actions(plan(tmp_path, IMAGES, IMAGES.replace(before, after))) == expected


def test_a_name_that_moves_in_one_case_moves_the_ref(tmp_path):
    old = "Conditions: {Open: !Equals [!Ref AWS::AccountId, a]}\n" + resources(
        Vpc=("EC2::VPC", "CidrBlock: 10.0.0.0/16"),
        Group=("Logs::LogGroup", "LogGroupName: !If [Open, !Ref Vpc, b]"),
        Stream=("Logs::LogStream", "LogGroupName: !Ref Group"),
    )
    assert actions(plan(tmp_path, old, old.replace("/16", "/17"))) == {"Vpc": REPLACED, "Group": MAY, "Stream": MAY}
