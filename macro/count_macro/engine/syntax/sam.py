"""What the macro must know of SAM: where it takes a logical ID as plain text, and how to tell that it ran first."""

from ...core.diagnostics import Fault, Path
from ...core.values import Json

SAM_TRANSFORM = "AWS::Serverless-2016-10-31"
_MARKS = ("lambda:createdBy", "stateMachine:createdBy", "httpapi:createdBy")
ID_KEYS = ("Id", "RestApiId", "ApiId")


def takes_logical_id(resource_type: str, path: Path) -> bool:
    """`path` leads from the resource to a value, perhaps through lists, loops and `Fn::If`."""
    match [step for step in path if isinstance(step, str) and step not in ("Yield", "Fn::If")]:
        case ["Connectors", _, "Properties", "Destination", "Id"]:
            return True
        case ["Properties", "Source" | "Destination", "Id"]:
            return resource_type == "AWS::Serverless::Connector"
        case ["Properties", "Events", _, "Properties", "RestApiId" | "ApiId"]:
            return resource_type in ("AWS::Serverless::Function", "AWS::Serverless::StateMachine")
    return False


def made_by_sam(resource: Json) -> bool:
    """Whether a resource has one of the tags that SAM's transform puts on what it makes."""
    properties = resource.get("Properties") if isinstance(resource, dict) else None
    tags = properties.get("Tags") if isinstance(properties, dict) else None
    if isinstance(tags, list):
        return any(isinstance(tag, dict) and tag.get("Key") in _MARKS and tag.get("Value") == "SAM" for tag in tags)
    return isinstance(tags, dict) and any(tags.get(mark) == "SAM" for mark in _MARKS)


def wrong_order(cause: str, macro_name: str, also: str = "") -> Fault:
    return Fault(
        f"{cause} SAM drops the loops on its own resources without a word.",
        f"List the macro first: Transform: [{macro_name}, {SAM_TRANSFORM}].{also}",
    )
