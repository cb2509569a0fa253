"""Whether an update changes the value that a `Ref` or `Fn::GetAtt` gives.

Schemas do not say which attributes an update in place can move, so little passes but what names a resource or is
fixed at its creation.
"""

import re
from collections.abc import Mapping

from ....analysis.differences import part_at
from ....analysis.schemas import NESTED_STACK, Pointer, Schema, schema_of
from ....analysis.symbols import Reference, Symbol, joined, parts_of
from ....core.values import Json
from ..changes import Action, Change
from ..replacement.side import Entry, Side
from .replacements import ATTRIBUTES
from .stored_values import SECRET_KEY, secret_value

_IDENTITY = re.compile(r"(Arn|ARN|Id|ID|Name|Url|URL|Uri|Endpoint|Address|Port|PrivateIp)$")
_MOVING = re.compile(r"Version|Revision|Latest|Current|Stream|Public|Secret|Task|Definition|Outputs")
_COUNTS_UPDATES = re.compile(r"Version|Revision|Tag|Time|Date|Updated|Modified")
_LATEST_VERSION = ("AWS::EC2::LaunchTemplate", "LatestVersionNumber")
# The only properties whose update can change an attribute, where its name does not tell.
_MOVED_BY: dict[tuple[str, str], tuple[str, ...]] = {
    ("AWS::DynamoDB::GlobalTable", "StreamArn"): ("StreamSpecification", "Replicas"),
    ("AWS::DynamoDB::Table", "StreamArn"): ("StreamSpecification",),
    ("AWS::EC2::EIP", "PublicIp"): (),
    ("AWS::EC2::VPC", "DefaultNetworkAcl"): (),
    ("AWS::EC2::VPC", "DefaultSecurityGroup"): (),
    ("AWS::SSM::Parameter", "Value"): ("Value", "Type", "DataType"),
}


class Movement:
    """Answers for the references of the new side, by the `changes` that have been found so far."""

    def __init__(self, old: Side, new: Side, changes: Mapping[str, Change], region: str | None) -> None:
        self._old = old
        self._new = new
        self._changes = changes
        self._region = region

    def moves(self, target: Reference) -> bool | None:
        """None if it may."""
        change = self._changes.get(target.resource)
        if change is None or change.action is Action.ADD:
            return False
        old, new = self._old.resources[target.resource], change.entry
        if target.attribute.startswith(SECRET_KEY):
            return _secret_moves(change, old, target.attribute.removeprefix(SECRET_KEY))
        schema = schema_of(new.type, self._region)
        if change.is_remade is not False:
            return self._moves_with_resource(change, schema, target)
        if new.revision != old.revision:
            return True
        edits = [edit.difference for edit in change.edits if edit.difference.path]
        edited = {str(found.path[0]) for found in edits}.difference(ATTRIBUTES)
        if not edited:
            return False
        if (new.type, target.attribute) == _LATEST_VERSION:
            return any(found.sure and found.path[0] == "LaunchTemplateData" for found in edits) or None
        if new.revision or not _outlasts(new.type, schema, target.attribute, edited):
            return None
        return False

    def common_text(self, old: Json, new: Json) -> Json:
        """What two texts both come to once each reference to a custom name is that name. None if they differ."""
        if not any(isinstance(value, Symbol) and value.references for value in (old, new)):
            return None
        if not all(isinstance(value, str | Symbol) for value in (old, new)):
            return None
        text = self._spelt(new, self._new)
        return text if text == self._spelt(old, self._old) else None

    def _moves_with_resource(self, change: Change, schema: Schema, target: Reference) -> bool | None:
        """For a resource that is, or may be, made anew."""
        if change.entry.type == NESTED_STACK and not target.attribute and not change.is_remade:
            return False
        name = self._custom_name(target, self._new)
        is_name_edited = any(edit.difference.path[:1] == _echoed(target, schema) for edit in change.edits)
        if name and name == self._custom_name(target, self._old) and not is_name_edited:
            return False
        if change.is_remade and target.attribute in ("", "Arn", *schema.identifiers):
            return True
        return None

    def _spelt(self, text: Json, side: Side) -> Json:
        pieces = []
        for part in parts_of(text):
            is_reference = isinstance(part, Symbol) and part.exact and len(part.references) == 1
            name = self._custom_name(next(iter(part.references)), side) if is_reference else None
            pieces.append(name or part)
        return joined(pieces)

    def _custom_name(self, target: Reference, side: Side) -> Json:
        """The value of the property that a reference hands back, if it is surely set."""
        entry = side.resources.get(target.resource)
        pointer = _echoed(target, schema_of(entry.type, self._region)) if entry else None
        if entry is None or pointer is None or not isinstance(entry.properties, dict):
            return None
        name = part_at(entry.properties, pointer)
        is_set = isinstance(name, str) or (isinstance(name, Symbol) and not name.optional)
        return name if is_set else None


def _echoed(target: Reference, schema: Schema) -> Pointer | None:
    """The fixed property that a reference hands back: the identifier for a `Ref`, or the one of an attribute's name."""
    pointer = (target.attribute,) if target.attribute else tuple(schema.identifiers)
    return pointer if len(pointer) == 1 and pointer in schema.create_only else None


def _secret_moves(change: Change, old: Entry, key: str) -> bool | None:
    """Never sure, since CloudFormation reads a secret only when it updates the resource that refers to it."""
    if change.is_remade is not False:
        return None
    if not any(edit.difference.path[:1] in (("SecretString",), ("GenerateSecretString",)) for edit in change.edits):
        return False
    before, after = secret_value(old.properties, key), secret_value(change.entry.properties, key)
    return False if isinstance(after, str) and before == after else None


def _outlasts(kind: str, schema: Schema, attribute: str, edited: set[str]) -> bool:
    """Whether an attribute, or with none the `Ref`, surely keeps its value when `edited` are updated in place."""
    only_tags = edited == {schema.tags}
    if not attribute and kind == "AWS::Batch::JobDefinition":  # Its Ref ends in a revision.
        return only_tags
    if not attribute:
        return edited.isdisjoint(schema.identifiers)
    if (kind, attribute) in _MOVED_BY:
        return edited.isdisjoint(_MOVED_BY[kind, attribute])
    if not edited.isdisjoint(attribute.split(".")):
        return False
    if attribute.endswith("Arn") and not edited.isdisjoint({"Path", *schema.identifiers}):  # They are part of it.
        return False
    if only_tags and not _COUNTS_UPDATES.search(attribute):
        return True
    if (attribute,) in schema.create_only:
        return True
    return bool(_IDENTITY.search(attribute)) and not _MOVING.search(attribute)
