"""Reads a deployed stack."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..documents.document import Document
from ..documents.reader import parse_template
from ..reporting.findings import InputError
from ..reporting.secrets import MASK
from .client import Aws, AwsError
from .question_marks import parse_returned

_NEVER_CREATED = ("REVIEW_IN_PROGRESS", "ROLLBACK_COMPLETE")
_GONE = ("DELETE_COMPLETE", "DELETE_SKIPPED")
_MOST_EVENTS = 2000


class Resource(NamedTuple):
    """A resource as a stack lists it. Its `physical_id` is empty until it has one."""

    type: str
    physical_id: str
    status: str


@dataclass(frozen=True)
class Stack:
    """A deployed stack.

    In `parameters`, a NoEcho value is None. `resolved` holds what SSM-typed ones were when it was deployed.
    `exports` gives each export's name by that of its output.
    """

    id: str
    name: str
    status: str
    parameters: dict[str, str | None]
    resolved: dict[str, str | None]
    exports: dict[str, str]
    resources: dict[str, Resource]
    processed: Document
    original: Document | None

    @property
    def account_id(self) -> str:
        return self.id.split(":")[4]

    @property
    def is_empty(self) -> bool:
        """Whether it is only a name, as before its first change set is run, or after its creation has failed."""
        return self.status in _NEVER_CREATED

    @property
    def values(self) -> dict[str, str | None]:
        """What the template's `Ref`s came to."""
        return self.parameters | self.resolved

    @property
    def marked(self) -> list[str]:
        """The parameters whose value has a `?`, which may stand for a character outside ASCII."""
        return [name for name, text in self.parameters.items() if text and "?" in text]

    @property
    def previous_values(self) -> dict[str, str | None]:
        """What an update keeps unless it is given another value. None is a value that cannot be read."""
        return self.parameters | dict.fromkeys(self.marked)


def find_stack(aws: Aws, name: str, label: str = "") -> Stack | None:
    """None if there is no such stack. `label` stands for the name in findings."""
    found = describe_stack(aws, name)
    if found is None:
        return None
    stack_id = found["StackId"]
    status = found["StackStatus"]
    label = label or name
    if status in _NEVER_CREATED:
        return Stack(stack_id, found["StackName"], status, {}, {}, {}, {}, parse_template("{}", label), None)
    listed = aws.pages("cloudformation", "list_stack_resources", "StackResourceSummaries", StackName=stack_id)
    resources = {each["LogicalResourceId"]: _resource(each) for each in listed if each["ResourceStatus"] not in _GONE}
    processed = read_stage(aws, label, "Processed", StackName=stack_id)
    original = None
    with suppress(InputError):  # It only refines the comparison.
        original = read_stage(aws, label, "Original", StackName=stack_id)
    exports = {each["OutputKey"]: each["ExportName"] for each in found.get("Outputs", []) if each.get("ExportName")}
    parameters, resolved = _values(found, "ParameterValue"), _values(found, "ResolvedValue")
    return Stack(stack_id, found["StackName"], status, parameters, resolved, exports, resources, processed, original)


def read_stage(aws: Aws, label: str, stage: str, **owner: str) -> Document:
    from botocore.handlers import json_decode_template_body

    # botocore would parse a body that is JSON, and lose one of two keys that have come back as the same `??`.
    events = aws.client("cloudformation").meta.events
    events.unregister("after-call.cloudformation.GetTemplate", json_decode_template_body)
    body = aws.call("cloudformation", "get_template", TemplateStage=stage, **owner).get("TemplateBody", "")
    return parse_returned(body, f"<stack {label}>")


def importers(aws: Aws, export: str) -> list[str]:
    """The names of the stacks that import an export."""
    try:
        return aws.pages("cloudformation", "list_imports", "Imports", ExportName=export)
    except AwsError as error:
        if error.code == "ValidationError" and "not imported" in error.message:
            return []
        raise


def retained(aws: Aws, stack: Stack) -> dict[str, Resource]:
    """The resources that the stack's latest events show to have left it without being deleted, by logical ID."""
    request = {"StackName": stack.id, "PaginationConfig": {"MaxItems": _MOST_EVENTS}}
    events = aws.pages("cloudformation", "describe_stack_events", "StackEvents", **request)
    skipped = (each for each in reversed(events) if each.get("ResourceStatus") == "DELETE_SKIPPED")
    return {each["LogicalResourceId"]: _resource(each) for each in skipped}


def previous_values(aws: Aws, name: str) -> dict[str, str | None]:
    """Like `Stack.previous_values`, for one who may only describe the stack. A new stack has none."""
    found = describe_stack(aws, name)
    if found is None or found["StackStatus"] in _NEVER_CREATED:
        return {}
    return {key: None if text and "?" in text else text for key, text in _values(found, "ParameterValue").items()}


def describe_stack(aws: Aws, name: str) -> Any:
    """None if there is no such stack. Any other failure is an `AwsError`."""
    try:
        (found,) = aws.pages("cloudformation", "describe_stacks", "Stacks", StackName=name)
    except AwsError as error:
        if error.code == "ValidationError" and "does not exist" in error.message:
            return None
        raise
    return None if found["StackStatus"] == "DELETE_COMPLETE" else found


def _resource(entry: dict[str, str]) -> Resource:
    return Resource(entry["ResourceType"], entry.get("PhysicalResourceId", ""), entry["ResourceStatus"])


def _values(description: Any, key: str) -> dict[str, str | None]:
    """A blank value may be left out of the reply, but only SSM-typed parameters have a ResolvedValue."""
    entries = [each for each in description.get("Parameters", []) if key in each or key == "ParameterValue"]
    texts = {each["ParameterKey"]: each.get(key, "") for each in entries}
    return {name: None if text == MASK else text for name, text in texts.items()}
