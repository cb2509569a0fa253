"""What cfn-lint's schemas say about a resource type."""

from functools import cache
from typing import NamedTuple

from ..core.values import Json
from ..documents.toml import read_beside

Pointer = tuple[str, ...]

NESTED_STACK = "AWS::CloudFormation::Stack"


class Schema(NamedTuple):
    """How a type is updated: which properties always replace it, which sometimes do, and which identify it.

    `doubt` says why no change to the type can be judged. It is empty if the other fields can be trusted.
    `deletes_first` says that a replacement deletes the old resource before it makes the new one.
    """

    doubt: str = ""
    properties: frozenset[str] = frozenset()
    create_only: tuple[Pointer, ...] = ()
    conditional: tuple[Pointer, ...] = ()
    identifiers: frozenset[str] = frozenset()
    tags: str = "Tags"
    deletes_first: bool = False


def provider_schema(kind: str, region: str | None = None) -> Json:
    """A type's schema as AWS publishes it, or None if cfn-lint has none. cfn-lint is slow to import."""
    from cfnlint.helpers import REGIONS
    from cfnlint.schema import PROVIDER_SCHEMA_MANAGER, ResourceNotFoundError

    try:
        return PROVIDER_SCHEMA_MANAGER.get_resource_schema(region if region in REGIONS else "us-east-1", kind).schema
    except ResourceNotFoundError:
        return None


@cache
def schema_of(kind: str, region: str | None) -> Schema:
    if kind.startswith("Custom::") or kind == "AWS::CloudFormation::CustomResource":
        return Schema("the custom resource's provider decides")
    if kind == NESTED_STACK:
        return Schema("the resources inside a nested stack are not compared")
    found = provider_schema(kind, region)
    if found is None:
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
    deletes_first = found.get("replacementStrategy") == "delete_then_create"
    return Schema("", properties, create_only, conditional, identifiers, tags, deletes_first)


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
    by_service = read_beside(__file__, "types_with_data.toml")
    more = [f"AWS::{service}::{name}" for service, names in by_service.items() for name in names]
    return frozenset([*stateful, *more])
