"""Reads a deployed stack."""

from contextlib import suppress
from dataclasses import dataclass

from ..documents.document import Document
from ..reporting.findings import InputError
from ..reporting.secrets import MASK
from .client import Aws, AwsError
from .question_marks import parse_returned

_EMPTY = ("REVIEW_IN_PROGRESS", "ROLLBACK_COMPLETE", "DELETE_COMPLETE")


@dataclass(frozen=True)
class Stack:
    """A deployed stack.

    In `parameters`, a NoEcho value is None. `resolved` holds what SSM-typed ones were when it was deployed.
    `resources` gives the physical ID, if there is one yet, by logical ID.
    """

    id: str
    name: str
    status: str
    parameters: dict[str, str | None]
    resolved: dict[str, str | None]
    account_id: str
    resources: dict[str, str]
    processed: Document
    original: Document | None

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


def read_stack(aws: Aws, name: str, label: str = "") -> Stack:
    """`label` stands for the name in findings."""
    try:
        (found,) = aws.pages("cloudformation", "describe_stacks", "Stacks", StackName=name)
    except AwsError as error:
        if error.code == "ValidationError" and "does not exist" in error.message:
            raise AwsError(
                f"There is no stack {name} in {aws.region}. Check the name, --region and --profile."
            ) from None
        raise
    if found["StackStatus"] in _EMPTY:
        raise AwsError(f"The stack {name} is {found['StackStatus']}, so it has no resources to compare with.")
    stack_id, parameters = found["StackId"], found.get("Parameters", [])
    summaries = aws.pages("cloudformation", "list_stack_resources", "StackResourceSummaries", StackName=stack_id)
    processed, original = read_stage(aws, label or name, "Processed", StackName=stack_id), None
    with suppress(InputError):  # It only refines the comparison.
        original = read_stage(aws, label or name, "Original", StackName=stack_id)
    return Stack(
        stack_id,
        found["StackName"],
        found["StackStatus"],
        {entry["ParameterKey"]: _unmasked(entry.get("ParameterValue", "")) for entry in parameters},
        {entry["ParameterKey"]: _unmasked(entry["ResolvedValue"]) for entry in parameters if "ResolvedValue" in entry},
        stack_id.split(":")[4],
        {
            entry["LogicalResourceId"]: entry.get("PhysicalResourceId", "")
            for entry in summaries
            if entry["ResourceStatus"] != "DELETE_COMPLETE"
        },
        processed,
        original,
    )


def read_stage(aws: Aws, label: str, stage: str, **owner: str) -> Document:
    from botocore.handlers import json_decode_template_body

    # botocore would parse a body that is JSON, and lose one of two keys that have come back as the same `??`.
    events = aws.client("cloudformation").meta.events
    events.unregister("after-call.cloudformation.GetTemplate", json_decode_template_body)
    body = aws.call("cloudformation", "get_template", TemplateStage=stage, **owner).get("TemplateBody", "")
    return parse_returned(body, f"<stack {label}>")


def _unmasked(value: str) -> str | None:
    return None if value == MASK else value
