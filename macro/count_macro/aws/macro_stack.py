"""The stack that holds the macro and its function."""

from typing import NamedTuple

from .client import Aws
from .stacks import describe_stack

DEFAULT_STACK_NAME = "count-macro"
_OUTPUTS = {"MacroName", "FunctionArn", "LogGroupName"}


class MacroStack(NamedTuple):
    """A stack that was looked up as the macro's. `is_ours` is false if it is some other stack of that name."""

    id: str
    status: str
    outputs: dict[str, str]
    is_ours: bool
    is_protected: bool


def find_macro_stack(aws: Aws, name: str) -> MacroStack | None:
    """None if there is no such stack, or only the empty one that comes with a first change set."""
    found = describe_stack(aws, name)
    if found is None or found["StackStatus"] == "REVIEW_IN_PROGRESS":
        return None
    outputs = {entry["OutputKey"]: entry["OutputValue"] for entry in found.get("Outputs", [])}
    # A stack whose creation failed has no outputs.
    is_ours = outputs.keys() >= _OUTPUTS or found.get("Description", "").startswith("CountMacro, a CloudFormation")
    is_protected = found.get("EnableTerminationProtection", False)
    return MacroStack(found["StackId"], found["StackStatus"], outputs, is_ours, is_protected)


def set_protection(aws: Aws, stack: MacroStack, is_on: bool) -> None:
    if stack.is_protected != is_on:
        aws.call(
            "cloudformation", "update_termination_protection", StackName=stack.id, EnableTerminationProtection=is_on
        )
