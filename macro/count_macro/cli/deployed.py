"""Reads a deployed stack. Every call here is read-only."""

import json
from contextlib import suppress
from dataclasses import dataclass

from ..engine.values import Json
from ..files.errors import InputError
from ..files.source import MASK
from ..files.templates import Document, parse_template
from .aws import Aws, AwsError

_EMPTY = ("REVIEW_IN_PROGRESS", "ROLLBACK_COMPLETE", "DELETE_COMPLETE")


@dataclass(frozen=True)
class Stack:
    """In `parameters`, a NoEcho value is None. `resolved` holds what SSM-typed ones were when it was deployed."""

    status: str
    parameters: dict[str, str | None]
    resolved: dict[str, str | None]
    account_id: str
    resources: frozenset[str]
    processed: Document
    original: Document | None

    def value(self, name: str) -> str | None:
        return self.resolved[name] if name in self.resolved else self.parameters.get(name)


def read_stack(aws: Aws, name: str) -> Stack:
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
    processed, original = read_stage(aws, name, "Processed", StackName=stack_id), None
    with suppress(InputError):  # It only refines the comparison.
        original = read_stage(aws, name, "Original", StackName=stack_id)
    return Stack(
        found["StackStatus"],
        {entry["ParameterKey"]: _unmasked(entry.get("ParameterValue", "")) for entry in parameters},
        {entry["ParameterKey"]: _unmasked(entry["ResolvedValue"]) for entry in parameters if "ResolvedValue" in entry},
        stack_id.split(":")[4],
        frozenset(entry["LogicalResourceId"] for entry in summaries if entry["ResourceStatus"] != "DELETE_COMPLETE"),
        processed,
        original,
    )


def read_stage(aws: Aws, label: str, stage: str, **owner: str) -> Document:
    """botocore's model says that TemplateBody is text, but it parses one that is JSON."""
    body: Json = aws.call("cloudformation", "get_template", TemplateStage=stage, **owner).get("TemplateBody", "")
    return parse_template(body if isinstance(body, str) else json.dumps(body, indent=1), f"<stack {label}>")


def _unmasked(value: str) -> str | None:
    return None if value == MASK else value
