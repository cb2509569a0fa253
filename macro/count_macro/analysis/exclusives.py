"""The things, other than names, that only one resource can have."""

from typing import NamedTuple


class Exclusive(NamedTuple):
    """A thing that only one resource can have, within the values of the properties `scope`.

    `places` gives, for each type, the dotted paths that name the thing, in which `*` is each item or entry. A
    property of `scope` is looked for beside the thing and then further out; one that ends in `?` may be left out.
    Unless `is_refused`, the last resource may simply take the thing from the others. `way_out` ends the fix.
    """

    thing: str
    scope: tuple[str, ...]
    places: dict[str, tuple[str, ...]]
    is_refused: bool = True
    way_out: str = ""


_ADDRESSES = ("PrivateIpAddress", "Ipv6Addresses.*.Ipv6Address", "PrivateIpAddresses.*.PrivateIpAddress")
_LAUNCHED = "LaunchTemplateData.NetworkInterfaces.*"
_RULE_FIELDS = ("IpProtocol", "FromPort?", "ToPort?", "CidrIp?", "CidrIpv6?")
_ONE_POLICY = "Or keep one policy, and put the loop on its statement."
_BALANCER = "ElasticLoadBalancingV2::LoadBalancer"
VOLUME = Exclusive(
    "volume",
    (),
    {"EC2::Instance": ("Volumes.*.VolumeId",), "EC2::VolumeAttachment": ("VolumeId",)},
    way_out="To share a volume, it needs MultiAttachEnabled.",
)
EXCLUSIVES = (
    Exclusive(
        "network interface",
        (),
        {
            "EC2::Instance": ("NetworkInterfaces.*.NetworkInterfaceId",),
            "EC2::LaunchTemplate": (f"{_LAUNCHED}.NetworkInterfaceId",),
            "EC2::NetworkInterfaceAttachment": ("NetworkInterfaceId",),
        },
    ),
    Exclusive("device index of an instance", ("InstanceId",), {"EC2::NetworkInterfaceAttachment": ("DeviceIndex",)}),
    Exclusive(
        "address in a subnet",
        ("SubnetId",),
        {
            "EC2::Instance": (*_ADDRESSES[:2], *(f"NetworkInterfaces.*.{place}" for place in _ADDRESSES)),
            "EC2::LaunchTemplate": tuple(f"{_LAUNCHED}.{place}" for place in _ADDRESSES),
            "EC2::NetworkInterface": _ADDRESSES,
            "EC2::NatGateway": ("PrivateIpAddress", "SecondaryPrivateIpAddresses.*"),
            "EFS::MountTarget": ("IpAddress", "Ipv6Address"),
            "Route53Resolver::ResolverEndpoint": ("IpAddresses.*.Ip",),
            _BALANCER: ("SubnetMappings.*.PrivateIPv4Address", "SubnetMappings.*.IPv6Address"),
        },
    ),
    VOLUME,
    Exclusive("device name of an instance", ("InstanceId",), {"EC2::VolumeAttachment": ("Device",)}),
    Exclusive("Elastic IP", (), {"EC2::NatGateway": ("AllocationId",), _BALANCER: ("SubnetMappings.*.AllocationId",)}),
    Exclusive("Elastic IP", (), {"EC2::EIPAssociation": ("AllocationId", "EIP")}, is_refused=False),
    Exclusive(
        "public address of an instance",
        ("PrivateIpAddress?",),
        {"EC2::EIP": ("InstanceId",), "EC2::EIPAssociation": ("InstanceId", "NetworkInterfaceId")},
        is_refused=False,
    ),
    Exclusive("block of a VPC", ("VpcId",), {"EC2::Subnet": ("CidrBlock", "Ipv6CidrBlock")}),
    Exclusive("added block of a VPC", ("VpcId",), {"EC2::VPCCidrBlock": ("CidrBlock",)}),
    Exclusive(
        "VPC of a transit gateway",
        ("TransitGatewayId",),
        {"EC2::TransitGatewayAttachment": ("VpcId",), "EC2::TransitGatewayVpcAttachment": ("VpcId",)},
    ),
    Exclusive("DHCP setting of a VPC", (), {"EC2::VPCDHCPOptionsAssociation": ("VpcId",)}, is_refused=False),
    *(
        Exclusive("rule of a security group", (*_RULE_FIELDS, *peers), {kind: ("GroupId",)}, is_refused=False)
        for kind, peers in (
            (
                "EC2::SecurityGroupIngress",
                ("SourceSecurityGroupId?", "SourceSecurityGroupName?", "SourcePrefixListId?"),
            ),
            ("EC2::SecurityGroupEgress", ("DestinationSecurityGroupId?", "DestinationPrefixListId?")),
        )
    ),
    Exclusive("gateway", (), {"EC2::VPCGatewayAttachment": ("InternetGatewayId", "VpnGatewayId")}),
    Exclusive(
        "destination in a route table",
        ("RouteTableId",),
        {"EC2::Route": ("DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId")},
    ),
    Exclusive("rule number of an ACL", ("NetworkAclId", "Egress?"), {"EC2::NetworkAclEntry": ("RuleNumber",)}),
    Exclusive("ACL of a subnet", (), {"EC2::SubnetNetworkAclAssociation": ("SubnetId",)}, is_refused=False),
    Exclusive("mount target in a subnet", ("FileSystemId",), {"EFS::MountTarget": ("SubnetId",)}),
    Exclusive("port of a load balancer", ("LoadBalancerArn",), {"ElasticLoadBalancingV2::Listener": ("Port",)}),
    Exclusive("priority of a listener", ("ListenerArn",), {"ElasticLoadBalancingV2::ListenerRule": ("Priority",)}),
    Exclusive(
        "priority of a listener", ("ListenerIdentifier", "ServiceIdentifier?"), {"VpcLattice::Rule": ("Priority",)}
    ),
    Exclusive("path of an API", ("RestApiId", "ParentId"), {"ApiGateway::Resource": ("PathPart",)}),
    Exclusive(
        "path and method of an API",
        ("Type", "Method", "RestApiId?", "ApiId?"),
        {"Serverless::Function": ("Events.*.Properties.Path",)},
    ),
    Exclusive("route of an API", ("ApiId",), {"ApiGatewayV2::Route": ("RouteKey",)}),
    Exclusive("domain name", (), {"CloudFront::Distribution": ("DistributionConfig.Aliases.*",)}),
    Exclusive("domain name", (), {"Cognito::UserPoolDomain": ("Domain",)}),
    Exclusive("path of a domain name", ("DomainName",), {"ApiGatewayV2::ApiMapping": ("ApiMappingKey",)}),
    Exclusive(
        "record of a zone",
        ("Type", "SetIdentifier?", "HostedZoneId?", "HostedZoneName?"),
        {"Route53::RecordSetGroup": ("RecordSets.*.Name",)},
        is_refused=False,
    ),
    Exclusive("web ACL of a resource", (), {"WAFv2::WebACLAssociation": ("ResourceArn",)}, is_refused=False),
    Exclusive("policy of a queue", (), {"SQS::QueuePolicy": ("Queues.*",)}, is_refused=False, way_out=_ONE_POLICY),
    Exclusive("policy of a topic", (), {"SNS::TopicPolicy": ("Topics.*",)}, is_refused=False, way_out=_ONE_POLICY),
    Exclusive("URL of a function", ("Qualifier?",), {"Lambda::Url": ("TargetFunctionArn",)}),
    Exclusive(
        "event source of a function",
        ("FunctionName", "Topics?", "Queues?"),
        {"Lambda::EventSourceMapping": ("EventSourceArn",)},
        is_refused=False,
    ),
    Exclusive(
        "inline policy of that PolicyName",
        ("PolicyName",),
        {"IAM::Policy": ("Roles.*", "Users.*", "Groups.*")},
        is_refused=False,
        way_out="Or put the loop's variable in the PolicyName.",
    ),
)
