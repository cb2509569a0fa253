"""The real SAM CLI deploys examples through the deployed macro, and the services' own APIs show the result."""

import base64
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from botocore.exceptions import ClientError
from cfnlint.api import lint
from cfnlint.template import Template
from cfnlint.template.transforms._language_extensions import language_extension

from tests.support.rules import PIN


def assert_pinned(stack, **other):
    """The processed template carries a valid rule, which outlives AWS::LanguageExtensions and refuses the values."""
    processed, before = stack.processed(), stack.ids()
    assert [match for match in lint(json.dumps(processed)) if match.rule.severity == "error"] == []
    extended = Template("", processed | {"Transform": "AWS::LanguageExtensions"}, [stack.emulator.region])
    matches, unrolled = language_extension(extended)
    assert (matches, unrolled["Rules"][PIN]) == ([], processed["Rules"][PIN])
    with pytest.raises(ClientError, match=f"another value of {next(iter(other))}. Send the source template again"):
        stack.reuse_template(**other)
    assert stack.ids() == before


def instances(emulator, ids):
    reservations = emulator.client("ec2").describe_instances(InstanceIds=list(ids))["Reservations"]
    return {found["InstanceId"]: found for reservation in reservations for found in reservation["Instances"]}


def running(emulator, ids):
    return {key for key, found in instances(emulator, ids).items() if found["State"]["Name"] == "running"}


def test_instances_go_from_3_to_5_to_2_and_the_survivors_keep_their_ids(example, emulator):
    stack, seen = example("instances"), {}
    ec2 = emulator.client("ec2")
    for count in (3, 5, 2):
        stack.deploy(InstanceCount=count)
        assert_pinned(stack, InstanceCount=count + 1)
        current = stack.ids("Web")
        assert list(current) == [f"Web{n}" for n in range(1, count + 1)]
        seen = current | seen
        assert current.items() <= seen.items()
        assert running(emulator, seen.values()) == set(current.values())
        assert stack.outputs()["InstanceIds"] == ",".join(current.values())
        addresses = ec2.describe_addresses(PublicIps=stack.outputs()["PublicIps"].split(","))["Addresses"]
        assert sorted(address["InstanceId"] for address in addresses) == sorted(current.values())
    script = ec2.describe_instance_attribute(InstanceId=seen["Web2"], Attribute="userData")["UserData"]["Value"]
    assert f"cfn-signal -e $? --stack {stack.name} --resource Web2 " in base64.b64decode(script).decode()
    stack.reuse_template(InstanceType="t3.small")  # No loop reads this one, so the console may change it.
    # moto cannot update an instance and drops it from the stack, so the template has to show the copies.
    assert [name for name in stack.processed()["Resources"] if name.startswith("Web")] == ["Web1", "Web2"]


def test_a_bad_count_shows_the_macros_message(example):
    output = example("instances", "bad-count").deploy(status=1, InstanceCount=2.5)
    message = output.partition("Transform 123456789012::CountMacro failed with:")[2]
    assert "Resources.Web.Count" in message
    assert "2.5" in message


def test_the_auto_scaling_api_shows_the_overrides_as_they_grow_and_shrink(example, emulator):
    stack, types = example("overrides"), ["m5.large", "m5d.large", "m5a.large", "c5.large", "c5a.large", "r5.large"]
    for count in (3, 6, 2):
        stack.deploy(InstanceTypes=", ".join(types[:count]))
        assert_pinned(stack, InstanceTypes=types[0])
        described = emulator.client("autoscaling").describe_auto_scaling_groups(
            AutoScalingGroupNames=[stack.outputs()["GroupName"]]
        )
        overrides = described["AutoScalingGroups"][0]["MixedInstancesPolicy"]["LaunchTemplate"]["Overrides"]
        assert [override["InstanceType"] for override in overrides] == types[:count]


def test_instances_land_in_their_subnets_and_removing_one_spares_the_rest(example, emulator):
    subnets = emulator.client("ec2").describe_subnets(Filters=[{"Name": "default-for-az", "Values": ["true"]}])
    zones = {subnet["SubnetId"]: subnet["AvailabilityZone"] for subnet in subnets["Subnets"][:3]}
    first, second, third = zones

    def deploy(*brokers):
        pairs = ",".join(f"{subnet}:{zones[subnet]}" for subnet in brokers)
        stack.deploy(BrokerSubnets=pairs, WorkerSubnets=f"{first},{second}", WorkerCount=3)
        return stack.ids()

    stack = example("subnets")
    before = deploy(first, second, third)
    found = instances(emulator, before.values())
    assert [found[key]["SubnetId"] for key in before.values()] == [first, second, third, first, second, first]
    assert all(each["Placement"]["AvailabilityZone"] == zones[each["SubnetId"]] for each in found.values())
    after = deploy(first, third)
    assert list(after.items()) == [entry for position, entry in enumerate(before.items()) if position != 1]
    assert running(emulator, before.values()) == set(after.values())


@pytest.mark.parametrize(("enabled", "peers"), [("true", ["10.1.0.0/16", "10.2.0.0/16"]), ("false", [])])
def test_peering_deploys_both_ways(example, emulator, enabled, peers):
    stack = example("peering", f"peering-{enabled}")
    stack.deploy(EnablePeering=enabled)
    outputs = stack.outputs()
    subnets = outputs.pop("SubnetIds").split(",")
    assert (len(subnets), len(outputs)) == (2, len(peers))
    for subnet, nested in zip(subnets, stack.ids("Zone").values(), strict=True):
        ids = replace(stack, name=nested).ids()
        assert ids["Subnet"] == subnet
        [table] = emulator.client("ec2").describe_route_tables(RouteTableIds=[ids["RouteTable"]])["RouteTables"]
        routes = [route for route in table["Routes"] if "VpcPeeringConnectionId" in route]
        found = {route["DestinationCidrBlock"]: route["VpcPeeringConnectionId"] for route in routes}
        assert found == dict(zip(peers, outputs.values(), strict=True))


def test_each_of_200_tenants_gets_its_table_in_a_nested_stack(example, emulator):
    stack, tenants = example("tenants"), [f"tenant-{number}" for number in range(200)]
    stack.deploy(Tenants=",".join(tenants))
    shards = [replace(stack, name=nested).ids("Table") for nested in stack.ids("Shard").values()]
    tables = {name: table for shard in shards for name, table in shard.items()}
    assert len(shards) == 4
    for number in range(200):
        found = emulator.client("ssm").get_parameter(Name=f"/tenants/tenant-{number}/table")
        assert found["Parameter"]["Value"] == tables[f"TableTenant{number}"]


def test_a_sam_function_per_queue_builds_and_reads_its_own_queue(example, emulator):
    stack = example("functions")
    stack.sam.run("build", "--template-file", stack.template)
    stack.template = ".aws-sam/build/template.yaml"
    stack.deploy(QueueNames="orders, emails")
    assert_pinned(stack, QueueNames="emails")  # SAM's translator has passed the rule on.
    ids = stack.ids()
    for key in ("Orders", "Emails"):
        mappings = emulator.client("lambda").list_event_source_mappings(FunctionName=ids[f"Reader{key}"])
        [mapping] = mappings["EventSourceMappings"]
        assert f"-Queue{key}-" in mapping["EventSourceArn"]


def test_a_stack_can_leave_the_macro_without_losing_an_instance(example):
    stack = example("instances", "leaving")
    stack.deploy(InstanceCount=3)
    before = stack.ids()
    command = [Path(sys.executable).with_name("count-macro"), "expand", stack.template, "-p", "InstanceCount=3"]
    subprocess.run([*command, "-o", "expanded.yaml"], cwd=stack.sam.folder, check=True)
    invocations = len(stack.emulator.logs)
    replace(stack, template="expanded.yaml").deploy()
    assert (stack.ids(), len(stack.emulator.logs)) == (before, invocations)
