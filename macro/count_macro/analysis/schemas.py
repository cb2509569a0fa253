"""What cfn-lint's schemas say about a resource type."""

import re
import tomllib
from collections.abc import Set
from functools import cache
from importlib.resources import files
from typing import NamedTuple

Pointer = tuple[str, ...]

NESTED_STACK = "AWS::CloudFormation::Stack"
_IDENTITY = re.compile(r"(Arn|ARN|Id|ID|Name|Url|URL|Uri|Endpoint|Address|Port|PrivateIp)$")
_MOVING = re.compile(r"Version|Revision|Latest|Current|Stream|Public|Secret|Task|Definition|Outputs")
# The only properties whose update can change an attribute, where its name does not tell.
_MOVED_BY: dict[tuple[str, str], tuple[str, ...]] = {
    ("AWS::DynamoDB::GlobalTable", "StreamArn"): ("StreamSpecification", "Replicas"),
    ("AWS::DynamoDB::Table", "StreamArn"): ("StreamSpecification",),
    ("AWS::EC2::EIP", "PublicIp"): (),
    ("AWS::EC2::VPC", "DefaultNetworkAcl"): (),
    ("AWS::EC2::VPC", "DefaultSecurityGroup"): (),
    ("AWS::SSM::Parameter", "Value"): ("Value", "Type", "DataType"),
}
_COUNTS_UPDATES = re.compile(r"Version|Revision|Tag|Time|Date|Updated|Modified")


class Schema(NamedTuple):
    """How a type is updated: which properties always replace it, which sometimes do, and which identify it.

    `doubt` says why no change to the type can be judged. It is empty if the other fields can be trusted.
    """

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

    if kind.startswith("Custom::") or kind == "AWS::CloudFormation::CustomResource":
        return Schema("the custom resource's provider decides")
    if kind == NESTED_STACK:
        return Schema("the resources inside a nested stack are not compared")
    if region not in REGIONS:
        region = "us-east-1"
    try:
        found = PROVIDER_SCHEMA_MANAGER.get_resource_schema(region, kind).schema
    except ResourceNotFoundError:
        return Schema("cfn-lint has no schema for this type")
    properties = frozenset(found.get("properties", ()))
    create_only = _pointers(found.get("createOnlyProperties", []))
    conditional = _pointers(found.get("conditionalCreateOnlyProperties", []))
    if "handlers" not in found and not create_only:
        return Schema("the schema does not say how this type is updated")
    if "handlers" in found and "update" not in found["handlers"]:
        conditional = tuple((name,) for name in properties)
    identifiers = frozenset(pointer[0] for pointer in _pointers(found.get("primaryIdentifier", [])))
    tags = found.get("tagging", {}).get("tagProperty", "Tags").removeprefix("/properties/")
    return Schema("", properties, create_only, conditional, identifiers, tags)


def _pointers(written: list[str]) -> tuple[Pointer, ...]:
    """`/properties/Disks/*/Size` becomes `("Disks", "Size")`."""
    return tuple(tuple(step for step in text.split("/")[2:] if step != "*") for text in written)


def holds_data(kind: str) -> bool:
    return kind in _types_with_data()


@cache
def _types_with_data() -> frozenset[str]:
    from cfnlint.data import AdditionalSpecs
    from cfnlint.helpers import load_resource

    stateful = load_resource(AdditionalSpecs, "StatefulResources.json")["ResourceTypes"]
    by_service = tomllib.loads(files(__package__).joinpath("types_with_data.toml").read_text("utf-8"))
    more = [f"AWS::{service}::{name}" for service, names in by_service.items() for name in names]
    return frozenset([*stateful, *more])


def outlasts_update(kind: str, schema: Schema, attribute: str, edited: Set[str]) -> bool:
    """Whether an attribute, or with none the `Ref`, surely keeps its value when `edited` are updated in place.

    Schemas do not say, so little passes but what names the resource or is fixed at its creation.
    """
    if not edited:
        return True
    only_tags = edited == {schema.tags}
    if not attribute and kind == "AWS::Batch::JobDefinition":  # Its Ref ends in a revision.
        return only_tags
    if not attribute:
        return edited.isdisjoint(schema.identifiers)
    if (kind, attribute) in _MOVED_BY:
        return edited.isdisjoint(_MOVED_BY[kind, attribute])
    if not edited.isdisjoint(attribute.split(".")):
        return False
    if only_tags and not _COUNTS_UPDATES.search(attribute):
        return True
    if (attribute,) in schema.create_only:
        return True
    return bool(_IDENTITY.search(attribute)) and not _MOVING.search(attribute)
