"""The parameter values that an update of a stack keeps."""

from ..reporting.secrets import MASK
from .client import Aws, AwsError


def previous_values(aws: Aws, name: str) -> dict[str, str | None]:
    """Empty for a stack that the SAM CLI takes for a new one. Raises `AwsError` if the stack cannot be read.

    None is a value that cannot be read: a NoEcho one, or one whose `?` may stand for a character outside ASCII.
    """
    try:
        (stack,) = aws.pages("cloudformation", "describe_stacks", "Stacks", StackName=name)
    except AwsError as error:
        if error.code == "ValidationError" and "does not exist" in error.message:
            return {}
        raise AwsError(f"The stack {name} cannot be read, and its values decide the copies. {error.message}") from None
    if stack["StackStatus"] == "REVIEW_IN_PROGRESS":
        return {}
    texts = {entry["ParameterKey"]: entry.get("ParameterValue", "") for entry in stack.get("Parameters", [])}
    return {key: None if text == MASK or "?" in text else text for key, text in texts.items()}
