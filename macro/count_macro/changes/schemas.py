"""What cfn-lint's schemas say about a resource type."""

import re
from collections.abc import Set
from functools import cache
from typing import NamedTuple

from .serverless import deployed_type

Pointer = tuple[str, ...]

NESTED_STACK = "AWS::CloudFormation::Stack"
_MORE_WITH_DATA = frozenset(
    f"AWS::{name}"
    for name in (
        "Cassandra::Table",
        "CodeCommit::Repository",
        "DocDBElastic::Cluster",
        "DSQL::Cluster",
        "EC2::Instance",
        "ECR::Repository",
        "ElastiCache::ServerlessCache",
        "FSx::Volume",
        "Lightsail::Database",
        "Lightsail::Instance",
        "MemoryDB::Cluster",
        "MSK::Cluster",
        "OpenSearchServerless::Collection",
        "RedshiftServerless::Namespace",
        "S3Express::DirectoryBucket",
        "S3Tables::Table",
        "Timestream::Table",
    )
)
_IDENTITY = re.compile(r"(Arn|ARN|Id|ID|Name|Url|URL|Uri|Endpoint|Address|Port|PrivateIp)$")
_MOVING = re.compile(r"Version|Revision|Latest|Current|Stream|Public|Secret|Task|Definition|Outputs")
# The only properties whose update can change an attribute, where its name does not tell.
_MOVED_BY: dict[tuple[str, str], tuple[str, ...]] = {
    ("AWS::DynamoDB::GlobalTable", "StreamArn"): ("StreamSpecification", "Replicas"),
    ("AWS::DynamoDB::Table", "StreamArn"): ("StreamSpecification",),
    ("AWS::EC2::EIP", "PublicIp"): (),
    ("AWS::EC2::VPC", "DefaultNetworkAcl"): (),
    ("AWS::EC2::VPC", "DefaultSecurityGroup"): (),
    ("AWS::Serverless::Function", "Alias"): ("AutoPublishAlias",),
    ("AWS::SSM::Parameter", "Value"): ("Value", "Type", "DataType"),
}
_COUNTS_UPDATES = re.compile(r"Version|Revision|Tag|Time|Date|Updated|Modified")


class Schema(NamedTuple):
    """`doubt` says why no change to the type can be judged; it is empty if the other fields can be trusted."""

    doubt: str = ""
    properties: frozenset[str] = frozenset()
    create_only: tuple[Pointer, ...] = ()
    conditional: tuple[Pointer, ...] = ()
    identifiers: frozenset[str] = frozenset()
    tags: str = "Tags"


@cache
def schema_of(kind: str, region: str | None) -> Schema:
    from cfnlint.helpers import REGIONS
    from cfnlint.schema import PROVIDER_SCHEMA_MANAGER, ResourceNotFoundError

    kind = deployed_type(kind)
    if kind.startswith("Custom::") or kind == "AWS::CloudFormation::CustomResource":
        return Schema("the custom resource's provider decides")
    if kind == NESTED_STACK:
        return Schema("the resources inside a nested stack are not compared")
    try:
        found = PROVIDER_SCHEMA_MANAGER.get_resource_schema(region if region in REGIONS else "us-east-1", kind).schema
    except ResourceNotFoundError:
        return Schema("cfn-lint has no schema for this type")
    create_only, conditional, identifiers = (
        tuple(tuple(step for step in pointer.split("/")[2:] if step != "*") for pointer in found.get(key, ()))
        for key in ("createOnlyProperties", "conditionalCreateOnlyProperties", "primaryIdentifier")
    )
    properties = frozenset(found.get("properties", ()))
    if "handlers" not in found and not create_only:
        return Schema("the schema does not say how this type is updated")
    if "handlers" in found and "update" not in found["handlers"]:
        conditional = tuple((name,) for name in properties)
    tags = found.get("tagging", {}).get("tagProperty", "Tags").removeprefix("/properties/")
    return Schema("", properties, create_only, conditional, frozenset(pointer[0] for pointer in identifiers), tags)


def holds_data(kind: str) -> bool:
    return deployed_type(kind) in _types_with_data()


@cache
def _types_with_data() -> frozenset[str]:
    from cfnlint.data import AdditionalSpecs
    from cfnlint.helpers import load_resource

    return _MORE_WITH_DATA.union(load_resource(AdditionalSpecs, "StatefulResources.json")["ResourceTypes"])


def outlasts_update(kind: str, schema: Schema, attribute: str, edited: Set[str]) -> bool:
    """Whether an attribute, or with none the `Ref`, surely keeps its value when `edited` are updated in place.

    Schemas do not say, so little passes but what names the resource or is fixed at its creation.
    """
    if not edited:
        return True
    if not attribute:
        return not edited & schema.identifiers and (kind != "AWS::Batch::JobDefinition" or edited == {schema.tags})
    if (kind, attribute) in _MOVED_BY:
        return edited.isdisjoint(_MOVED_BY[kind, attribute])
    if not edited.isdisjoint(attribute.split(".")):
        return False
    if edited == {schema.tags} and not _COUNTS_UPDATES.search(attribute):
        return True
    return (attribute,) in schema.create_only or bool(_IDENTITY.search(attribute) and not _MOVING.search(attribute))
