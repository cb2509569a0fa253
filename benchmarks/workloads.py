"""The templates that are timed, and what each must expand to."""

from collections.abc import Callable
from typing import Any

Json = Any
_SCRIPT = """#!/bin/bash
set -euo pipefail
timedatectl set-timezone UTC
dnf install -y amazon-cloudwatch-agent nginx
mkdir -p /srv/app /var/log/app
aws s3 cp s3://${ArtifactBucket}/releases/current.tar.gz /tmp/app.tar.gz --region ${AWS::Region}
tar -xzf /tmp/app.tar.gz -C /srv/app
echo "NODE_ID=NUMBER" >> /etc/app.env
echo "STACK=${AWS::StackName}" >> /etc/app.env
systemctl enable --now nginx amazon-cloudwatch-agent
curl --fail --silent --retry 10 --retry-connrefused http://localhost/health
/opt/aws/bin/cfn-signal -e $? --stack ${AWS::StackName} --resource WebNUMBER --region ${AWS::Region}
"""
_PARAMETERS = {name: {"Type": "String"} for name in ("ImageId", "SubnetId", "GroupId", "Profile", "ArtifactBucket")}


def instance(number: str) -> dict[str, Json]:
    """About 1.5 KB, with `number` in four places, two of them in the UserData."""
    disks = [
        {"DeviceName": device, "Ebs": {"VolumeSize": size, "VolumeType": "gp3", "Encrypted": True}}
        for device, size in (("/dev/xvda", 20), ("/dev/xvdb", 100))
    ]
    tags = {
        "Name": f"web-{number}",
        "Node": f"node-{number}",
        "Team": "platform",
        "Stage": "production",
        "Backup": "daily",
    }
    return {
        "Type": "AWS::EC2::Instance",
        "CreationPolicy": {"ResourceSignal": {"Count": 1, "Timeout": "PT15M"}},
        "Properties": {
            "ImageId": {"Ref": "ImageId"},
            "InstanceType": "m7g.large",
            "SubnetId": {"Ref": "SubnetId"},
            "SecurityGroupIds": [{"Ref": "GroupId"}],
            "IamInstanceProfile": {"Ref": "Profile"},
            "Monitoring": True,
            "EbsOptimized": True,
            "MetadataOptions": {"HttpTokens": "required", "HttpPutResponseHopLimit": 1},
            "BlockDeviceMappings": disks,
            "Tags": [{"Key": key, "Value": value} for key, value in tags.items()],
            "UserData": {"Fn::Base64": {"Fn::Sub": _SCRIPT.replace("NUMBER", number)}},
        },
    }


def _template(resources: dict[str, Json]) -> dict[str, Json]:
    return {"Parameters": _PARAMETERS, "Resources": resources}


def _plain(count: int) -> dict[str, Json]:
    return {f"Plain{number}": instance(str(number)) for number in range(count)}


def looped(copies: int, plain: int = 0) -> dict[str, Json]:
    return _template(_plain(plain) | {"Web": {"Count": copies, **instance("${Each}")}})


def with_fn_for_each(copies: int, plain: int = 0) -> dict[str, Json]:
    loop = ["N", [str(number) for number in range(1, copies + 1)], {"Web${N}": instance("${N}")}]
    for tag in loop[2]["Web${N}"]["Properties"]["Tags"][:2]:  # type: ignore[index]
        tag["Value"] = {"Fn::Sub": tag["Value"]}
    return {"Transform": "AWS::LanguageExtensions", **_template(_plain(plain) | {"Fn::ForEach::Web": loop})}


def expanded(copies: int, plain: int = 0) -> dict[str, Json]:
    return _template(_plain(plain) | {f"Web{number}": instance(str(number)) for number in range(1, copies + 1)})


def event(template: dict[str, Json]) -> dict[str, Json]:
    return {
        "accountId": "123456789012",
        "region": "us-east-1",
        "requestId": "benchmark",
        "transformId": "123456789012::CountMacro",
        "params": {},
        "templateParameterValues": dict.fromkeys(_PARAMETERS, "value"),
        "fragment": template,
    }


def _with(size: int, **resources: Json) -> dict[str, Json]:
    return _template(looped(size)["Resources"] | resources)


def _address(loop: dict[str, Json], target: Json) -> dict[str, Json]:
    return {"Type": "AWS::EC2::EIP", **loop, "Properties": {"InstanceId": target}}


def _group(source: Json) -> dict[str, Json]:
    targets = [{"ForEach": source, "Id": {"Ref": "Each"}}]
    return {"Type": "AWS::ElasticLoadBalancingV2::TargetGroup", "Properties": {"Targets": targets}}


# For each kind of growth: the template for a size, and how the last resource of its result must end.
GROWTH: dict[str, tuple[Callable[[int], dict[str, Json]], str]] = {
    "copies": (looped, "NODE_ID={size}"),
    "list items": (lambda size: _template({"Group": _group({"Count": size})}), '"Id": {size}}}'),
    "pairing": (lambda size: _with(size, Ip=_address({"Count": size}, {"Ref": "Web"})), '"Web{size}"'),
    "Like": (lambda size: _with(size, Ip=_address({"ForEach": {"Like": "Web"}}, {"Ref": "Web"})), '"Web{size}"'),
    "Web(*)": (lambda size: _with(size, Group=_group({"Ref": "Web(*)"})), '"Web{size}"'),
    "Select of Web(*)": (
        lambda size: _with(
            size, Ip=_address({"Count": size}, {"Fn::Select": [{"Ref": "Each::Index"}, {"Ref": "Web(*)"}]})
        ),
        '"Web{size}"',
    ),
}


def _topic(tags: Json) -> dict[str, Json]:
    return _template({"Topic": {"Type": "AWS::SNS::Topic", "Properties": {"Tags": tags}}})


# The templates that come closest to a limit: the most resources, the most items, the most to compile.
LARGEST: dict[str, Callable[[], dict[str, Json]]] = {
    "memory: 500 copies": lambda: looped(500),
    "memory: 100,000 list items": lambda: _topic([{"ForEach": {"Count": 100_000}, "Yield": "n${Each}"}]),
    "memory: 1 MB of placeholders in one body": lambda: _topic(
        [{"ForEach": {"Count": 1}, "Yield": [f"${{Each}}{n}" for n in range(65_000)]}]
    ),
}
