"""Every example does its job, and its expansion passes cfn-lint: moto would accept a dangling reference."""

import json
from pathlib import Path

import pytest
from cfnlint.api import ManualArgs, lint

from tests.support.command_line import invoke

EXAMPLES = Path(__file__).parents[2] / "examples"
FAMILIES = ("m5", "m5a", "m6i", "m6a", "c5", "c5a", "c6i", "c6a", "r5", "r6i")
TYPES = [f"{family}.{size}" for family in FAMILIES for size in ("large", "xlarge", "2xlarge", "4xlarge")]
TENANTS = [f"tenant-{number}" for number in range(200)]
VARIANTS = {
    "database": [{"DatabaseCount": 1}, {"DatabaseCount": 5}],
    "functions": [{"QueueNames": "one"}, {"QueueNames": "order-events, audit_log,v2"}],
    "instances": [{"InstanceCount": 0}, {"InstanceCount": 1}, {"InstanceCount": 12}],
    "listener-rules": [{"Services": "api", "ServerCount": 1}, {"Services": "a,b,c,user-files", "ServerCount": 5}],
    "overrides": [{"InstanceTypes": ",".join(TYPES[:size])} for size in (1, 6, 40)],
    "peering": [{"EnablePeering": "false"}, {"PeerCidrs": "172.16.0.0/20", "ZoneCount": 3}],
    "peering-zone": [{"EnablePeering": "false"}, {"PeerCidrs": "172.16.0.0/20"}],
    "queues": [{"Stage": "test"}],
    "subnets": [{"BrokerSubnets": "subnet-0000000a:us-east-1a", "WorkerCount": 7}, {"WorkerCount": 0}],
    "tenants": [{"Tenants": "acme"}, {"Tenants": ",".join(TENANTS)}],
    "tenants-shard": [{"Tenants": "acme,globex"}],
    "vpc": [{"ZoneCount": 1}, {"ZoneCount": 2}],
}


def expand(example, **parameters):
    values = [f"-p{name}={value}" for name, value in parameters.items()]
    result = invoke("expand", EXAMPLES / f"{example}.yaml", "--format=json", *values)
    assert (result.exit_code, result.stderr) == (0, "")
    return json.loads(result.stdout)


def properties(example, **parameters):
    return {name: resource.get("Properties") for name, resource in expand(example, **parameters)["Resources"].items()}


@pytest.mark.parametrize(
    ("example", "parameters"),
    [(path.stem, variant) for path in sorted(EXAMPLES.glob("*.yaml")) for variant in [{}, *VARIANTS[path.stem]]],
)
def test_the_expansion_passes_cfn_lint(example, parameters):
    assert lint(json.dumps(expand(example, **parameters)), config=ManualArgs(regions=["us-east-1"])) == []


def test_each_instance_initialises_and_signals_itself():
    resources = properties("instances", InstanceCount=3)
    for n in (1, 2, 3):
        assert resources[f"Web{n}"]["UserData"]["Fn::Base64"]["Fn::Sub"].count(f"--resource Web{n} ") == 2
        assert resources[f"Address{n}"]["InstanceId"] == {"Ref": f"Web{n}"}


@pytest.mark.parametrize("size", [1, 3, 6, 40])
def test_overrides_follow_the_parameter(size):
    policy = properties("overrides", InstanceTypes=",".join(TYPES[:size]))["Group"]["MixedInstancesPolicy"]
    assert policy["LaunchTemplate"]["Overrides"] == [{"InstanceType": name} for name in TYPES[:size]]


def test_removing_a_subnet_touches_no_other_instance():
    before = properties("subnets")
    del before["BrokerSubnet0000000b"]
    assert properties("subnets", BrokerSubnets="subnet-0000000a:us-east-1a,subnet-0000000c:us-east-1c") == before


def test_the_vpc_routes_each_zone_through_its_own_gateway_in_under_120_lines():
    resources = properties("vpc")
    for zone in (1, 2, 3):
        assert resources[f"Nat{zone}"]["SubnetId"] == {"Ref": f"Subnet{zone}Public"}
        assert resources[f"PrivateRoute{zone}"]["RouteTableId"] == {"Ref": f"RouteTable{zone}Private"}
        assert resources[f"PrivateRoute{zone}"]["NatGatewayId"] == {"Ref": f"Nat{zone}"}
        assert resources[f"Subnet{zone}Private"]["CidrBlock"] == f"10.0.{112 + 16 * zone}.0/20"
        assert resources[f"Subnet{zone}Private"]["MapPublicIpOnLaunch"] is False
    assert len((EXAMPLES / "vpc.yaml").read_text().splitlines()) < 120


def test_each_record_gets_its_queues_and_alarm():
    resources = properties("queues", Stage="test")
    kinds = ("Alarm", "DeadLetters", "Queue")
    assert set(resources) == {"Alerts", *(kind + key for kind in kinds for key in ("Emails", "Orders"))}
    assert resources["QueueEmails"]["RedrivePolicy"] == {
        "deadLetterTargetArn": {"Fn::GetAtt": ["DeadLettersEmails", "Arn"]},
        "maxReceiveCount": 5,
    }


def test_rules_get_priorities_and_groups_get_every_server():
    resources = properties("listener-rules")
    assert [resources[f"Rule{name}"]["Priority"] for name in ("Api", "Admin", "Search")] == [10, 20, 30]
    assert resources["TargetGroupAdmin"]["Targets"] == [{"Id": {"Ref": "Server1"}}, {"Id": {"Ref": "Server2"}}]


def test_the_live_database_keeps_its_name():
    assert list(properties("database", DatabaseCount=3)) == ["Database", "Database2", "Database3"]


def test_200_tenants_fit_their_shards_and_a_new_one_moves_no_other():
    def shares(tenants):
        shards = properties("tenants", Tenants=",".join(tenants))
        return {name: shard["Parameters"]["Tenants"]["Fn::Join"][1] for name, shard in shards.items()}

    before, after = shares(TENANTS), shares(["new", *TENANTS])
    assert sorted(tenant for share in before.values() for tenant in share) == sorted(TENANTS)
    assert {name: [tenant for tenant in share if tenant != "new"] for name, share in after.items()} == before
    largest = max(before.values(), key=len)
    assert len(properties("tenants-shard", Tenants=",".join(largest))) == 4 * len(largest)
