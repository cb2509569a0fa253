"""Copies that share what only one resource can have."""

import pytest

from count_macro.analysis.exclusives import EXCLUSIVES, NAMES
from count_macro.analysis.schemas import schema_of

HEAD = """\
Parameters: {Given: {Type: String}, Blank: {Type: String, Default: ""}}
Conditions:
  Maybe: !Equals [!Ref Given, a]
  Never: !Equals [!Ref Blank, a]
  In: {ForEach: {Count: 2}, Yield: !Equals [!Ref Given, !Ref Each]}
Resources:
  Disk: {Type: AWS::EC2::Volume}
  Multi: {Type: AWS::EC2::Volume, Properties: {MultiAttachEnabled: true}}
  Net: {Type: AWS::EC2::Subnet, Count: 2}
"""
SURE, MAY = ["shared-value"], ["contested-value"]
RULE = "ElasticLoadBalancingV2::ListenerRule"


def looped(kind, properties, name="It", loop="Count: 2,"):
    return f"  {name}: {{Type: 'AWS::{kind}', {loop} Properties: {{{properties}}}}}\n"


@pytest.mark.parametrize(
    ("kind", "properties", "rules"),
    [
        ("EC2::Instance", "NetworkInterfaces: [{NetworkInterfaceId: !Ref Given}]", SURE),
        ("EC2::Instance", "NetworkInterfaces: [{NetworkInterfaceId: 'eni-${Each}'}]", []),
        ("EC2::Instance", "SubnetId: !Ref Given, PrivateIpAddress: 10.0.0.9", SURE),
        ("EC2::Instance", "SubnetId: !Ref Net, PrivateIpAddress: 10.0.0.9", []),
        ("EC2::Instance", "SubnetId: a, PrivateIpAddress: '10.0.0.${Each}'", []),
        ("EC2::Instance", "SubnetId: a, PrivateIpAddress: !Ref Blank", []),
        ("EC2::Instance", "SubnetId: a, PrivateIpAddress: !Ref AWS::NoValue", []),
        ("EC2::Instance", "SubnetId: a, PrivateIpAddress: !If [Never, 10.0.0.9, !Ref AWS::NoValue]", []),
        ("EC2::Instance", "SubnetId: a, PrivateIpAddress: !If [Maybe, 10.0.0.9, !Ref AWS::NoValue]", MAY),
        ("EC2::Instance", "SubnetId: a, PrivateIpAddress: !If [In, 10.0.0.9, !Ref AWS::NoValue]", []),
        ("EC2::Instance", "PrivateIpAddress: 10.0.0.9", MAY),
        ("EC2::Instance", "NetworkInterfaces: [{SubnetId: a, PrivateIpAddresses: [{PrivateIpAddress: b}]}]", SURE),
        ("EC2::Instance", "NetworkInterfaces: [{SubnetId: !Ref Net, PrivateIpAddress: b}]", []),
        ("EC2::Instance", "Volumes: [{VolumeId: !Ref Disk}]", SURE),
        ("EC2::Instance", "Volumes: [{VolumeId: !Ref Multi}]", []),
        ("EC2::Instance", "Volumes: [{VolumeId: !Ref Given}]", MAY),
        ("EC2::NatGateway", "AllocationId: a", SURE),
        ("EC2::EIP", "InstanceId: a", MAY),
        ("EC2::EIPAssociation", "AllocationId: a, InstanceId: 'i-${Each}'", MAY),
        ("EC2::Subnet", "VpcId: a, CidrBlock: !Select [0, !Cidr [!Ref Given, 2, 8]]", SURE),
        ("EC2::Route", "RouteTableId: a, DestinationCidrBlock: 0.0.0.0/0", SURE),
        ("EC2::Route", "RouteTableId: 'a${Each}', DestinationCidrBlock: 0.0.0.0/0", []),
        ("EC2::NetworkAclEntry", "NetworkAclId: a, RuleNumber: 100", SURE),
        ("EC2::NetworkAclEntry", "NetworkAclId: a, RuleNumber: 100, Egress: !Ref Each == 1", []),
        (RULE, "ListenerArn: a, Priority: 1", SURE),
        (RULE, "ListenerArn: a, Priority: !Ref Each", []),
        ("CloudFront::Distribution", "DistributionConfig: {Aliases: ['${Each}.example.com', example.com]}", SURE),
        ("EC2::TransitGatewayAttachment", "TransitGatewayId: a, VpcId: b", SURE),
        ("EC2::SecurityGroupIngress", "GroupId: a, IpProtocol: tcp, FromPort: 1, CidrIp: b", MAY),
        ("EC2::SecurityGroupIngress", "GroupId: a, IpProtocol: tcp, FromPort: !Ref Each, CidrIp: b", []),
        ("EC2::SecurityGroupEgress", "GroupId: a, IpProtocol: tcp, DestinationSecurityGroupId: 'g${Each}'", []),
        ("Route53::RecordSetGroup", "HostedZoneId: a, RecordSets: [{Name: b, Type: A}]", MAY),
        ("Route53::RecordSetGroup", "HostedZoneId: a, RecordSets: [{Name: b, Type: A, SetIdentifier: !Ref Each}]", []),
        ("Serverless::Function", "Events: {Get: {Type: Api, Properties: {Path: /a, Method: get}}}", SURE),
        ("Serverless::Function", "Events: {Get: {Type: Api, Properties: {Path: '/${Each}', Method: get}}}", []),
        (
            "Serverless::Function",
            "Events: {Get: {Type: Api, Properties: {Path: /a, Method: get, RestApiId: !Ref Net}}}",
            [],
        ),
        ("EC2::Subnet", "VpcId: a, CidrBlock: !Select [0, !Cidr [10.0.0.0/16, 2, !Ref Each + 7]]", SURE),
        ("EC2::Subnet", "VpcId: a, CidrBlock: !Select [!Ref Each, !Cidr [10.0.0.0/16, 3, 8]]", []),
        ("EC2::Subnet", "VpcId: 'a${Each}', CidrBlock: '10.0.0.0/2${Each}'", []),
        ("EC2::Subnet", "VpcId: a, Ipv6CidrBlock: '2600:1f18::/5${Each}'", SURE),
        ("S3::BucketPolicy", "Bucket: a", SURE),
        ("SecretsManager::RotationSchedule", "SecretId: a", MAY),
        ("SQS::Queue", "QueueName: a", ["shared-name"]),
        ("Athena::WorkGroup", "Name: a", ["shared-name"]),
        ("Cases::Domain", "Name: a", MAY),
        ("EMR::Cluster", "Name: a", []),
        ("StepFunctions::StateMachineAlias", "Name: a", []),
        ("Glue::Schema", "Name: a, Registry: {Name: 'r${Each}'}", []),
        ("ServiceDiscovery::Service", "Name: a, DnsConfig: {NamespaceId: 'n${Each}'}", []),
        ("ServiceDiscovery::Service", "Name: a, DnsConfig: {NamespaceId: n}", ["shared-name"]),
        ("SQS::QueuePolicy", "Queues: [a]", MAY),
        ("IAM::Policy", "PolicyName: a, Roles: [b]", MAY),
    ],
)
def test_what_copies_share_is_an_error_only_if_it_must_fail(findings, kind, properties, rules):
    found = findings(HEAD + looped(kind, properties))
    assert [(each.rule, each.line) for each in found] == [(rule, 10) for rule in rules]


@pytest.mark.parametrize(("condition", "rules"), [("Never", []), ("Maybe", MAY), ("In", [])])
def test_copies_clash_only_if_their_conditions_can_hold_together(findings, condition, rules):
    template = HEAD + looped(RULE, "ListenerArn: a, Priority: 1", loop=f"Count: 2, Condition: {condition},")
    assert [found.rule for found in findings(template)] == rules


def test_a_copy_clashes_with_another_loop_and_with_a_plain_resource(findings):
    first = looped(RULE, "ListenerArn: a, Priority: !Ref Each")
    for other in ("Count: 2,", "Priority: !Ref Each * 2"), ("", "Priority: '2'"):
        (found,) = findings(HEAD + first + looped(RULE, f"ListenerArn: a, {other[1]}", "Other", other[0]))
        assert found.cause.startswith("It2, Other")
        assert (found.severity, found.path[-1]) == ("error", "Priority")


def test_a_vpcs_id_is_the_same_as_its_ref(findings):
    copy = looped("EC2::Subnet", "VpcId: !Ref Vpc, CidrBlock: 10.0.0.0/24", loop="Count: 1,")
    plain = looped("EC2::Subnet", "VpcId: !GetAtt Vpc.VpcId, CidrBlock: 10.0.0.0/20", "Other", "")
    assert [found.rule for found in findings(HEAD + looped("EC2::VPC", "", "Vpc", "") + copy + plain)] == SURE


def test_a_switch_that_is_off_is_the_same_as_none(findings):
    entry = "NetworkAclId: a, RuleNumber: 1"
    copy = looped("EC2::NetworkAclEntry", f"{entry}, Egress: false", loop="Count: 1,")
    assert [found.rule for found in findings(HEAD + copy + looped("EC2::NetworkAclEntry", entry, "Other", ""))] == SURE


LATEST = "LaunchTemplate: {LaunchTemplateId: !Ref Launch, Version: !GetAtt Launch.LatestVersionNumber}"


def launch_template(interface, loop=""):
    data = f"LaunchTemplateName: web, LaunchTemplateData: {{NetworkInterfaces: [{{{interface}}}]}}"
    return looped("EC2::LaunchTemplate", data.replace("LaunchTemplateName: web,", "") if loop else data, "Launch", loop)


@pytest.mark.parametrize(
    ("interface", "kind", "properties", "rules"),
    [
        ("NetworkInterfaceId: a", "EC2::Instance", LATEST, SURE),
        ("NetworkInterfaceId: a", "EC2::Instance", LATEST.replace("Id: !Ref Launch", "Name: web"), SURE),
        ("NetworkInterfaceId: a", "EC2::Instance", "LaunchTemplate: {LaunchTemplateId: !Ref Launch, Version: 1}", MAY),
        ("NetworkInterfaceId: a", "EC2::Instance", f"{LATEST}, NetworkInterfaces: [{{SubnetId: a}}]", []),
        ("NetworkInterfaceId: a", "EC2::Instance", "LaunchTemplate: {LaunchTemplateId: !Ref Given}", []),
        ("NetworkInterfaceId: a", "AutoScaling::AutoScalingGroup", LATEST, MAY),
        ("SubnetId: a, PrivateIpAddress: b", "EC2::Instance", LATEST, SURE),
        ("PrivateIpAddresses: [{PrivateIpAddress: b}]", "EC2::Instance", f"{LATEST}, SubnetId: a", SURE),
        ("SubnetId: a, PrivateIpAddress: b", "EC2::Instance", f"{LATEST}, SubnetId: !Ref Net", []),
        ("SubnetId: a", "EC2::Instance", LATEST, []),
    ],
)
def test_copies_share_what_their_one_launch_template_names(findings, interface, kind, properties, rules):
    found = findings(HEAD + launch_template(interface) + looped(kind, properties))
    assert [(each.rule, each.line) for each in found] == [(rule, 10) for rule in rules]


def test_the_fix_for_a_shared_launch_template_works(findings):
    instances = looped("EC2::Instance", LATEST)
    (found,) = findings(HEAD + launch_template("NetworkInterfaceId: a") + instances)
    like = found.fix.split("`")[1] + ","
    assert [each.rule for each in findings(HEAD + launch_template("NetworkInterfaceId: a", like) + instances)] == SURE
    assert findings(HEAD + launch_template("NetworkInterfaceId: 'a${Each}'", like) + instances) == []


def test_launch_templates_that_launch_nothing_share_nothing(findings):
    assert findings(HEAD + launch_template("NetworkInterfaceId: a", "Count: 2,")) == []


def test_plain_resources_are_left_to_cfn_lint(findings):
    rules = [looped(RULE, "ListenerArn: a, Priority: 1", name, "") for name in ("One", "Two")]
    assert findings(HEAD + "".join(rules)) == []


def test_every_listed_property_is_in_its_types_schema():
    for exclusive in EXCLUSIVES:
        for kind, places in exclusive.places.items():
            properties = schema_of(f"AWS::{kind}", "us-east-1").properties
            properties |= {"Events"} if kind == "Serverless::Function" else set()  # SAM's types have no such schema.
            assert {place.partition(".")[0] for place in places} <= properties, kind
    for kind, fields in NAMES.items():
        if not kind.startswith("Serverless::"):
            assert {field.partition(".")[0] for field in fields} <= schema_of(f"AWS::{kind}", None).properties, kind


@pytest.mark.parametrize(("count", "rules"), [(3, ["E3002", "shared-value"]), (300, ["shared-value"])])
def test_a_clash_among_any_number_of_subnets_is_one_finding(cli, count, rules):
    properties = "Colour: red, VpcId: vpc-12345678, CidrBlock: 10.0.0.0/24"
    cli.write("Transform: CountMacro\nResources:\n" + looped("EC2::Subnet", properties, loop=f"Count: {count},"))
    found = cli.check("t.yaml", code=1)
    assert [each["rule"] for each in found] == rules
    assert ("cfn-lint has not run" in found[-1]["fix"]) == (count == 300)
