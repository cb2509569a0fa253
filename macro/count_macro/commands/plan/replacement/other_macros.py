"""The macros and includes that run beside this one. A plan cannot run them."""

from collections.abc import Collection

from ....analysis.aws_transforms import other_transforms
from ....core.templates import listed_transforms, walk
from ....core.values import Json

READ_BY_RESOURCES = ("Parameters", "Mappings", "Conditions", "Globals")
_ONLY_ADDS = "AWS::SecretsManager-"  # It adds a rotation function for each schedule that asks for one.


def is_trusted(macro: str, trusted: Collection[str]) -> bool:
    return macro in trusted or macro.startswith(_ONLY_ADDS)


def macros_over(template: Json, trusted: Collection[str]) -> list[str]:
    """Those that can change any resource of the template, but for the ones that are trusted not to."""
    names = (str(name) for name, _ in other_transforms(template, READ_BY_RESOURCES))
    return [name for name in dict.fromkeys(names) if not is_trusted(name, trusted)]


def macros_in(node: Json, trusted: Collection[str]) -> list[str]:
    """Those that an `Fn::Transform` calls at any depth, but for the trusted ones."""
    calls = (inner["Fn::Transform"] for _, inner in walk(node) if isinstance(inner, dict) and "Fn::Transform" in inner)
    names = (str(name) for call in calls for name in listed_transforms(call))
    return [name for name in dict.fromkeys(names) if not is_trusted(name, trusted)]
