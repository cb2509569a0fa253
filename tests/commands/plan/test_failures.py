"""An update that CloudFormation would refuse stops the pipeline, whatever losses are allowed."""

import json

import pytest

from tests.support.command_line import invoke, write

FAILS, MAY_FAIL = True, False


def planned(folder, old, new, *options):
    paths = write(folder, "new/t.yaml", new), "--from", write(folder, "old/t.yaml", old)
    result = invoke("plan", *paths, "--allow", "*", "--format", "json", *options)
    assert result.exit_code in (0, 3), result.stderr
    data = json.loads(result.stdout)
    assert result.exit_code == (3 if data["failures"] else 0)
    return data | {"stderr": result.stderr}


def failures(folder, old, new, *options):
    return {each["resource"]: each["certain"] for each in planned(folder, old, new, *options)["failures"]}


def template(head="", **resources):
    """Each resource is a type without `AWS::`, its properties, and perhaps its attributes."""
    lines = [
        f"  {name}: {{Type: 'AWS::{kind}', Properties: {{{properties}}}, {', '.join(attributes)}}}"
        for name, (kind, properties, *attributes) in resources.items()
    ]
    return "\n".join([head, "Resources:", *lines, ""])


def rule(priority, *attributes):
    return "ElasticLoadBalancingV2::ListenerRule", f"ListenerArn: web, Priority: {priority}", *attributes


def subnet(block, zone="a"):
    return "EC2::Subnet", f"VpcId: !Ref Vpc, CidrBlock: {block}, AvailabilityZone: {zone}"


def vpc(block="10.0.0.0/16"):
    return "EC2::VPC", f"CidrBlock: {block}"


@pytest.mark.parametrize(
    ("kind", "old", "new", "expected"),
    [
        ("SQS::Queue", "QueueName: a", "QueueName: a, FifoQueue: true", FAILS),
        ("SQS::Queue", "QueueName: a", "QueueName: b, FifoQueue: true", None),
        ("SQS::Queue", "", "FifoQueue: true", None),
        ("SQS::Queue", "QueueName: a", "QueueName: a, DelaySeconds: 5", None),
        ("SQS::Queue", "QueueName: a", "QueueName: a, FifoQueue: !ImportValue fifo", MAY_FAIL),
        ("IAM::Role", "RoleName: !Sub '${AWS::StackName}-a'", "RoleName: !Sub '${AWS::StackName}-a', Path: /a/", FAILS),
        (
            "AutoScaling::LaunchConfiguration",
            "LaunchConfigurationName: a",
            "LaunchConfigurationName: a, ImageId: b",
            FAILS,
        ),
        ("ECS::TaskDefinition", "Family: a, Cpu: 256", "Family: a, Cpu: 512", None),
        ("EC2::Subnet", "VpcId: v, CidrBlock: 10.0.0.0/24", "VpcId: v, CidrBlock: 10.0.0.0/23", FAILS),
        ("EC2::Subnet", "VpcId: v, CidrBlock: 10.0.0.0/24", "VpcId: v, CidrBlock: 10.0.1.0/24", None),
        ("EC2::SubnetRouteTableAssociation", "SubnetId: s, RouteTableId: a", "SubnetId: s, RouteTableId: b", None),
        ("EC2::Volume", "Size: 20", "Size: 10", FAILS),
        ("EC2::Volume", "Size: 20", "Size: !ImportValue size", MAY_FAIL),
        ("RDS::DBInstance", "DBName: a, AllocatedStorage: 20", "DBName: b, AllocatedStorage: 10", None),
    ],
)
def test_one_resource(tmp_path, kind, old, new, expected):
    found = failures(tmp_path, template(It=(kind, old)), template(It=(kind, new)))
    assert found == ({} if expected is None else {"It": expected})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"A": rule(1)}, {"B": rule(1)}, {"B": FAILS}),
        ({"A": rule(1)}, {"B": rule(2)}, {}),
        ({"A": rule(1)}, {"A": rule(1), "B": rule(1)}, {"B": FAILS}),
        ({"A": rule(1)}, {"A": rule(1), "B": rule(2), "C": rule(2)}, {"C": FAILS}),
        ({"A": rule(1), "B": rule(2)}, {"A": rule(2), "B": rule(1)}, {"A": FAILS, "B": FAILS}),
        ({"A": rule(1), "B": rule(2)}, {"A": rule(2)}, {"A": FAILS}),
        ({"A": rule(1)}, {"A": rule(2), "B": rule(1)}, {"B": MAY_FAIL}),
        ({"A": rule(1)}, {"A": rule(2), "B": rule(1, "DependsOn: A")}, {}),
        ({"A": ("S3::Bucket", "BucketName: a")}, {"B": ("S3::Bucket", "BucketName: a")}, {"B": FAILS}),
        ({"A": ("SQS::Queue", "QueueName: a")}, {"B": ("SNS::Topic", "TopicName: a")}, {}),
        ({"A": ("SQS::Queue", "")}, {"A": ("SNS::Topic", "")}, {"A": FAILS}),
        ({"A": ("SQS::QueuePolicy", "Queues: [q]")}, {"B": ("SQS::QueuePolicy", "Queues: [q]")}, {"B": MAY_FAIL}),
        ({"Vpc": vpc(), "A": subnet("10.0.0.0/24")}, {"Vpc": vpc(), "B": subnet("10.0.0.128/25")}, {"B": FAILS}),
        ({"Vpc": vpc(), "A": subnet("10.0.0.0/24")}, {"Vpc": vpc(), "A": subnet("10.0.0.0/24", "b")}, {"A": FAILS}),
        ({"Vpc": vpc(), "A": subnet("10.0.0.0/24")}, {"Vpc": vpc("10.0.0.0/17"), "A": subnet("10.0.0.0/24")}, {}),
        ({"Vpc": vpc(), "A": subnet("10.0.0.0/24")}, {"Vpc": vpc("!ImportValue b"), "A": subnet("10.0.0.0/24")}, {}),
        (
            {"Vpc": vpc(), "A": subnet("!Select [0, !Cidr [!GetAtt Vpc.CidrBlock, 2, 8]]")},
            {"Vpc": vpc(), "A": subnet("!Select [0, !Cidr [!GetAtt Vpc.CidrBlock, 2, 9]]")},
            {"A": FAILS},
        ),
    ],
)
def test_an_update_creates_first_and_deletes_last(tmp_path, old, new, expected):
    assert failures(tmp_path, template(**old), template(**new)) == expected


def test_a_name_that_moves_to_another_nested_stack_is_still_taken(tmp_path):
    root = template(**{name: ("CloudFormation::Stack", f"TemplateURL: {name}.yaml") for name in ("One", "Two")})
    plain = template(Topic=("SNS::Topic", ""))
    named = template(Topic=("SNS::Topic", ""), Table=("DynamoDB::Table", "TableName: orders"))
    for path, text in {"old/One": named, "old/Two": plain, "new/One": plain, "new/Two": named}.items():
        write(tmp_path, f"{path}.yaml", text)
    [found] = planned(tmp_path, root, root)["failures"]
    assert (found["resource"], found["certain"]) == ("Two/Table", FAILS)
    assert 'the TableName "orders" while' in found["reason"] and "One/Table" in found["reason"]


@pytest.mark.parametrize(("name", "expected"), [("feed", {"New/Outputs.Arn": FAILS}), ("!Ref AWS::StackName", {})])
def test_a_renamed_nested_stack_meets_the_export_of_the_old_one(tmp_path, name, expected):
    child = template(Topic=("SNS::Topic", "")) + f"Outputs: {{Arn: {{Value: !Ref Topic, Export: {{Name: {name}}}}}}}"
    for side in ("old", "new"):
        write(tmp_path, f"{side}/child.yaml", child)
    stack = "CloudFormation::Stack", "TemplateURL: child.yaml"
    assert failures(tmp_path, template(Old=stack), template(New=stack)) == expected


def test_a_secret_name_is_not_shown(tmp_path):
    head = "Parameters: {Name: {Type: String, NoEcho: true}}"
    old, new = (template(head, **{name: ("SQS::Queue", "QueueName: !Ref Name")}) for name in "AB")
    data = planned(tmp_path, old, new, "-p", "Name=hunter2")
    assert data["failures"] and "hunter2" not in json.dumps(data)


SWITCH = "Parameters: {Env: {Type: String}}\nConditions: {No: !Equals [a, b], Open: !Equals [!Ref Env, a]}"
SWITCH = SWITCH.replace("No:", "Never:")


@pytest.mark.parametrize(
    ("user", "target", "expected"),
    [
        (("SNS::Topic", "DisplayName: !Ref Queue"), None, FAILS),
        (("SNS::Topic", "DisplayName: !Sub 'a-${Queue.Arn}'"), None, FAILS),
        (("SNS::Topic", "", "DependsOn: Queue"), None, FAILS),
        (("SNS::Topic", "DisplayName: !Ref Queue"), "Condition: Never", FAILS),
        (("SNS::Topic", "DisplayName: !If [Open, !Ref Queue, a]"), "Condition: Never", MAY_FAIL),
        (("SNS::Topic", "DisplayName: !If [Never, !Ref Queue, a]"), "Condition: Never", None),
        (("SNS::Topic", "DisplayName: !Ref Queue", "Condition: Never"), "Condition: Never", None),
    ],
)
def test_a_reference_to_what_is_no_longer_made(tmp_path, user, target, expected):
    old = template(SWITCH, User=user, Queue=("SQS::Queue", ""), Other=("SQS::Queue", ""))
    kept = {"Queue": ("SQS::Queue", "", target)} if target else {}
    new = template(SWITCH, User=user, Other=("SQS::Queue", ""), **kept)
    assert failures(tmp_path, old, new) == ({} if expected is None else {"User": expected})


def test_a_reference_to_an_output_that_a_child_no_longer_makes(tmp_path):
    child = """
Transform: CountMacro
Parameters: {N: {Type: Number}}
Resources: {Queue: {Type: AWS::SQS::Queue, Count: !Ref N}}
Outputs: {Arn: {Count: !Ref N, Value: !GetAtt Queue.Arn}}
"""
    for side in ("old", "new"):
        write(tmp_path, f"{side}/child.yaml", child)
    old = template(
        Child=("CloudFormation::Stack", "TemplateURL: child.yaml, Parameters: {N: 3}"),
        Topic=("SNS::Topic", "DisplayName: !GetAtt Child.Outputs.Arn3"),
    )
    old += "Outputs: {Last: {Value: !GetAtt Child.Outputs.Arn3}}"
    found = planned(tmp_path, old, old.replace("N: 3", "N: 2"))["failures"]
    assert [each["resource"] for each in found] == ["Topic", "Outputs.Last"]
    assert "the output Arn3 of Child" in found[0]["reason"]


@pytest.mark.parametrize(("deployment", "is_served"), [("First", False), ("Second", True)])
def test_a_new_method_needs_a_new_deployment(tmp_path, deployment, is_served):
    release = ("ApiGateway::Deployment", "RestApiId: shop")
    new = template(Put=("ApiGateway::Method", "RestApiId: shop, HttpMethod: PUT"), **{deployment: release})
    data = planned(tmp_path, template(First=release), new)
    assert ("will not be served" in data["stderr"]) is not is_served


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("{Size: {Type: Number}, More: {Type: String, Default: ''}}", {}),
        ("{Count: {Type: Number, Default: 1}}", {"Child": FAILS}),
        ("{Size: {Type: Number}, More: {Type: String}}", {"Child": FAILS}),
        ("{Size: {Type: Number, MaxValue: 2}}", {"Child": FAILS}),
    ],
)
def test_a_nested_template_must_take_what_its_parent_passes(tmp_path, declared, expected):
    for side, parameters in (("old", "{Size: {Type: Number}}"), ("new", declared)):
        write(tmp_path, f"{side}/child.yaml", template(f"Parameters: {parameters}", Topic=("SNS::Topic", "")))
    parent = template(Child=("CloudFormation::Stack", "TemplateURL: child.yaml, Parameters: {Size: 3}"))
    assert failures(tmp_path, parent, parent) == expected


def test_resources_cannot_wait_for_each_other(tmp_path):
    second = "SNS::Topic", "DisplayName: !Ref A"
    old, new = template(A=("SNS::Topic", ""), B=second), template(A=("SNS::Topic", "", "DependsOn: B"), B=second)
    assert failures(tmp_path, old, new) == {"A": FAILS}
    assert failures(tmp_path, new, new) == {}


def test_two_outputs_cannot_export_one_name(tmp_path):
    old = template(A=("SNS::Topic", "")) + "Outputs:\n  One: {Value: x, Export: {Name: feed}}\n"
    assert failures(tmp_path, old, old + "  Two: {Value: x, Export: {Name: feed}}\n") == {"Outputs.Two": FAILS}
