"""Each row of the rules' table names real properties and has its effect, and everyday changes stay harmless."""

import re
import tomllib
from fnmatch import fnmatchcase
from importlib.resources import files
from pathlib import Path

import pytest
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from count_macro.analysis import schemas
from count_macro.analysis.differences import differences
from count_macro.analysis.resolver import TRUE, Resolver
from count_macro.commands.plan.changes import Action, gravity
from count_macro.commands.plan.replacement.side import Entry
from count_macro.commands.plan.updates.replacements import judge_update
from count_macro.commands.plan.updates.update_rules import all_rules, rules_of

ROWS = [
    pytest.param(rule, kind, path, id=f"{kind}-{path}-{rule.when[0]}")
    for rule in all_rules()
    for kind in rule.types
    for path in rule.properties
]
SURE, MAY, IN_PLACE = Action.REPLACE, Action.MAY_REPLACE, Action.CHANGE
FAILS, MAY_FAIL = "fails", "may fail"
EFFECTS = {
    "replaces": SURE,
    "may replace": MAY,
    "discards": Action.LOSE_PART,
    "may discard": Action.MAY_LOSE_PART,
    "in place": IN_PLACE,
}
PAGE = (Path(__file__).parents[3] / "docs" / "contributing" / "update-rules.md").read_text("utf-8")
COMMON_TYPES = [f"AWS::{name}" for name in re.findall(r"`(\w+::\w+)`", PAGE.split("## The commonest types")[1])]
UNKNOWN = {"Fn::ImportValue": "x"}


def verdicts(kind, old, new, policy=None):
    def entry(properties):
        resolved = Resolver({}, lambda name: None, ()).value
        return Entry(kind, resolved(properties), {"UpdatePolicy": resolved(policy)}, TRUE, secret=False, origin=None)

    found = judge_update(entry(old), entry(new), lambda *sides: list(differences(*sides, lambda _: False, False)), None)
    assert found
    return found


def outcome(kind, old, new, policy=None):
    edits = verdicts(f"AWS::{kind}", old, new, policy)
    action = max((edit.action for edit in edits), key=gravity)
    if action is IN_PLACE and any(edit.refusal for edit in edits):
        return FAILS if any(edit.refused for edit in edits) else MAY_FAIL
    return action


def names_under(schema, node):
    """The properties of an object, or of a list's items."""
    if "$ref" in node:
        return names_under(schema, schema["definitions"][node["$ref"].split("/")[-1]])
    found = dict(node.get("properties", {}))
    for part in [*node.get("oneOf", ()), *node.get("anyOf", ()), *filter(None, [node.get("items")])]:
        found = names_under(schema, part) | found
    return found


def put(properties, path, value):
    *above, last = path.split(".")
    for step in above:
        properties = properties.setdefault(step, {})
    if value:
        properties[last] = value


def matching(patterns):
    return next(
        text for text in ("t4g.nano", "t2.nano", *patterns) if any(fnmatchcase(text, each) for each in patterns)
    )


def example(rule, kind_of_change):
    """An old and a new value that make this kind of change."""
    a, b = {rule.key: "a"}, {rule.key: "b"}
    field = rule.fields[0] if rule.fields else "Other"
    return {
        "changed": (matching(rule.was) if rule.was else "1", "2"),
        "crossed": (matching(rule.group) if rule.group else "", "other"),
        "stack removed": ([{"DeploymentTargets": {"Accounts": ["1"]}, "Regions": ["a"]}], None),
        "added": (None, "1"),
        "removed": ("1", None),
        "edited": ("1", "2"),
        "lowered": ("10", "9"),
        "item unnamed": ([{"Other": "1"}], [{"Other": "2"}]),
        "item added": ([a], [a, b]),
        "item removed": ([a, b], [a]),
        "item edited": ([a | {field: "1"}], [a | {field: "2"}]),
        "several items": ([a], [a, b, {rule.key: "c"}]),
    }[kind_of_change]


@pytest.mark.parametrize(("rule", "kind", "path"), ROWS)
def test_a_rule_names_what_the_schema_has(rule, kind, path):
    schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema("us-east-1", kind).schema
    inside = [f"{path}.{name}" for name in (rule.key, *rule.fields) if name]
    conditions = [other for other in (*rule.only_if, *rule.unless) if not other.startswith("UpdatePolicy.")]
    for dotted in (path, *inside, *conditions, *rule.defaults):
        node = schema
        for step in dotted.split("."):
            node = names_under(schema, node)[step]


@pytest.mark.parametrize(("rule", "kind", "path"), ROWS)
def test_a_rule_has_its_effect_and_gives_its_reason(rule, kind, path):
    for kind_of_change in rule.when:
        old, new = {}, {}
        for side, value in zip((old, new), example(rule, kind_of_change), strict=True):
            put(side, path, value)
            for other, values in rule.only_if.items():
                put(side, other, values[0])
            for other, values in rule.unless.items():
                if "" in values and other != path:
                    put(side, other, "set")
        policy = {"EnableVersionUpgrade": True, "UseOnlineResharding": True}
        if rule.effect == "replaces":
            policy = {"AutoScalingReplacingUpdate": {"WillReplace": True}}
        [edit] = verdicts(kind, old, new, policy)
        if rule.effect == "fails":
            assert edit.refusal == rule.reason
            assert edit.refused or edit.action is MAY
        else:
            assert edit.action is EFFECTS[rule.effect]
            assert edit.reason == ("" if edit.action is IN_PLACE else rule.reason)


@pytest.mark.parametrize("kind", COMMON_TYPES)
def test_each_conditional_property_of_a_common_type_has_a_rule(kind):
    written = PROVIDER_SCHEMA_MANAGER.get_resource_schema("us-east-1", kind).schema
    schema = schemas.schema_of(kind, None)
    ruled = {path.split(".")[0] for rule in rules_of(kind) for path in rule.properties}
    read_only = {pointer.split("/")[2] for pointer in written.get("readOnlyProperties", ())}
    assert {pointer[0] for pointer in set(schema.conditional) - set(schema.create_only)} - read_only <= ruled


def test_each_setting_of_an_instances_disk_has_a_rule():
    schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema("us-east-1", "AWS::EC2::Instance").schema
    ruled = {path for rule in rules_of("AWS::EC2::Instance") for path in rule.properties}
    assert {f"BlockDeviceMappings.Ebs.{name}" for name in schema["definitions"]["Ebs"]["properties"]} <= ruled


def test_the_docs_list_forty_common_types():
    assert len(set(COMMON_TYPES)) >= 40


def test_the_docs_name_every_source():
    assert all(rule.sources for rule in all_rules())
    assert {name for rule in all_rules() for name in rule.sources} == set(re.findall(r"(?m)^\| `([a-z0-9]+)` \|", PAGE))


def test_every_type_that_holds_data_exists():
    by_service = tomllib.loads(files("count_macro.analysis").joinpath("types_with_data.toml").read_text("utf-8"))
    types = {f"AWS::{service}::{name}" for service, names in by_service.items() for name in names}
    assert all(map(schemas.holds_data, types))
    regions = ("us-east-1", "us-west-2")
    assert not types.difference(*(PROVIDER_SCHEMA_MANAGER.get_resource_types(region) for region in regions))


def attributes(**types):
    return {"AttributeDefinitions": [{"AttributeName": name, "AttributeType": kind} for name, kind in types.items()]}


def index(name, projection="ALL", reads=1):
    return {"IndexName": name, "Projection": {"ProjectionType": projection}, "ProvisionedThroughput": {"Read": reads}}


def indexes(*items):
    return {"GlobalSecondaryIndexes": list(items)}


def ttl(name, enabled):
    return {"TimeToLiveSpecification": {"AttributeName": name, "Enabled": enabled}}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (attributes(id="S"), attributes(mail="S", id="S") | indexes(index("a")), IN_PLACE),
        (attributes(id="S", n="N") | indexes(index("a")), attributes(id="S"), IN_PLACE),
        (attributes(id="S", n="N"), attributes(n="N", id="S"), IN_PLACE),
        (attributes(id="S"), attributes(mail="S", id="N"), SURE),
        (attributes(id="S"), attributes(id=UNKNOWN), MAY),
        (attributes(id="S"), {"AttributeDefinitions": UNKNOWN}, MAY),
        (attributes(id="S"), {"AttributeDefinitions": [{"AttributeName": UNKNOWN, "AttributeType": "N"}]}, MAY),
        (indexes(index("a"), index("b", "KEYS_ONLY")), indexes(index("b", "KEYS_ONLY"), index("a")), IN_PLACE),
        (indexes(index(UNKNOWN)), indexes(index(UNKNOWN), index("b")), IN_PLACE),
        (indexes(index("a")), indexes(index("a", reads=2)), IN_PLACE),
        (indexes(index("a")), indexes(index("a", "KEYS_ONLY")), FAILS),
        (indexes(index("a")), indexes(index("b")), FAILS),
        ({}, indexes(index("a")) | {"VectorIndexes": [{"IndexName": "v"}]}, FAILS),
        ({}, {"LocalSecondaryIndexes": [index("a")]}, FAILS),
        (ttl("a", False), ttl("b", True), IN_PLACE),
        (ttl("a", True), ttl("b", True), FAILS),
    ],
)
def test_a_table(old, new, expected):
    assert outcome("DynamoDB::Table", old, new) == expected


@pytest.mark.parametrize(
    ("kind", "name", "old", "new", "policy"),
    [
        ("OpenSearchService::Domain", "EngineVersion", "OpenSearch_2.9", "OpenSearch_2.11", "EnableVersionUpgrade"),
        ("OpenSearchService::Domain", "EngineVersion", "Elasticsearch_7.10", "OpenSearch_1.3", "EnableVersionUpgrade"),
        ("Elasticsearch::Domain", "ElasticsearchVersion", "7.9", "7.10", "EnableVersionUpgrade"),
        ("ElastiCache::ReplicationGroup", "NumNodeGroups", 3, 2, "UseOnlineResharding"),
        (
            "ElastiCache::ReplicationGroup",
            "NodeGroupConfiguration",
            [{"NodeGroupId": "1"}],
            [{"NodeGroupId": "1"}, {"NodeGroupId": "2"}],
            "UseOnlineResharding",
        ),
    ],
)
@pytest.mark.parametrize(("setting", "expected"), [(True, IN_PLACE), ("True", IN_PLACE), (False, SURE), (UNKNOWN, MAY)])
def test_an_update_policy_decides(kind, name, old, new, policy, setting, expected):
    assert outcome(kind, {name: old}, {name: new}, {policy: setting}) == expected


@pytest.mark.parametrize(
    ("kind", "name", "old", "new", "expected"),
    [
        ("EC2::Volume", "Size", 90, 100, IN_PLACE),
        ("EC2::Volume", "Size", None, 100, IN_PLACE),
        ("EC2::Volume", "Size", 100, UNKNOWN, MAY_FAIL),
        ("EC2::Volume", "Size", 100, "{{resolve:ssm:size:200}}", MAY_FAIL),
        ("EC2::Volume", "VolumeType", "gp2", "gp3", IN_PLACE),
        ("RDS::DBInstance", "StorageType", "gp2", "gp3", IN_PLACE),
        ("RDS::DBInstance", "Port", 5432, 5433, IN_PLACE),
        ("OpenSearchServerless::Collection", "Tags", None, [{"Key": "a"}], IN_PLACE),
        ("RedshiftServerless::Namespace", "Tags", None, [{"Key": "a"}], IN_PLACE),
        ("SageMaker::Domain", "Tags", None, [{"Key": "a"}], IN_PLACE),
        ("MSK::ServerlessCluster", "Tags", None, {"a": "b"}, SURE),
        ("RDS::DBInstance", "MultiAZ", False, True, IN_PLACE),
        ("RDS::DBInstance", "BackupRetentionPeriod", 7, UNKNOWN, IN_PLACE),
        ("RDS::DBInstance", "DBSnapshotIdentifier", "a", None, MAY),
        ("RDS::DBInstance", "DBSnapshotIdentifier", "a", UNKNOWN, MAY),
        ("RDS::DBCluster", "Engine", "aurora", "aurora-mysql", MAY),
        ("RDS::DBInstance", "LicenseModel", "a", "b", IN_PLACE),
        ("RDS::DBInstance", "EngineVersion", "8.0.35", "8.0", IN_PLACE),
        ("RDS::DBCluster", "EngineVersion", "5.7.mysql_aurora.2.11.2", "8.0.mysql_aurora.3.04.0", IN_PLACE),
        ("RDS::DBCluster", "EngineVersion", "15.10", "15.9", FAILS),
        ("ElastiCache::CacheCluster", "CacheNodeType", "a", "b", IN_PLACE),
        ("ElastiCache::ReplicationGroup", "ClusterMode", "disabled", "compatible", IN_PLACE),
        ("KMS::Key", "KeySpec", None, "SYMMETRIC_DEFAULT", IN_PLACE),
        ("KMS::Key", "MultiRegion", False, None, IN_PLACE),
        ("KMS::Key", "MultiRegion", None, True, FAILS),
        ("Cognito::UserPool", "Schema", [{"Name": "a"}], [{"Name": "b"}, {"Name": "a"}], IN_PLACE),
        ("OpenSearchService::Domain", "EngineVersion", "OpenSearch_2.9", UNKNOWN, MAY),
        ("OpenSearchService::Domain", "VPCOptions", {"SubnetIds": ["a"]}, {"SubnetIds": ["b"]}, IN_PLACE),
        ("OpenSearchService::Domain", "VPCOptions", {"SubnetIds": ["a"]}, {"Ref": "AWS::NoValue"}, SURE),
        ("OpenSearchService::Domain", "VPCOptions", {"SubnetIds": ["a"]}, UNKNOWN, MAY),
        ("OpenSearchService::Domain", "EncryptionAtRestOptions", None, {"Enabled": True}, MAY),
        ("OpenSearchService::Domain", "EncryptionAtRestOptions", {"KmsKeyId": "a"}, {"KmsKeyId": "b"}, MAY),
        ("OpenSearchService::Domain", "IPAddressType", "ipv4", "dualstack", IN_PLACE),
        ("FSx::FileSystem", "WindowsConfiguration", {"ThroughputCapacity": 8}, {"ThroughputCapacity": 16}, IN_PLACE),
        ("FSx::FileSystem", "WindowsConfiguration", {"DeploymentType": "MULTI_AZ_1"}, UNKNOWN, MAY),
        ("Route53::HostedZone", "VPCs", [{"VPCId": "a"}], [{"VPCId": "a"}, {"VPCId": "b"}], IN_PLACE),
    ],
)
def test_a_condition_parts_everyday_changes_from_losses(kind, name, old, new, expected):
    assert outcome(kind, {name: old}, {name: new}) == expected


def test_a_failure_that_rests_on_an_unknown_value_is_not_called_sure():
    [found] = verdicts("AWS::EC2::Volume", {"Size": 100}, {"Size": UNKNOWN})
    assert (found.refusal, found.refused) == ("a volume cannot shrink", False)


def test_only_the_edit_that_a_rule_is_about_gets_its_verdict():
    found = verdicts("AWS::DynamoDB::Table", indexes(index("a")), indexes(index("a", "KEYS_ONLY", reads=2)))
    assert {each.difference.path[2]: each.refused for each in found} == {
        "Projection": True,
        "ProvisionedThroughput": False,
    }
