"""Recognises what was written for AWS's Count and Explode samples."""

import re

from .diagnostics import Fault, Path
from .values import Json

MACRO_NAME, COUNT, EXPLODE = "CountMacro", "Count", "Explode"
_SCRIPT_KEYS = frozenset(("Fn::Base64", "UserData", "AWS::CloudFormation::Init"))
_NO_FORMAT = re.compile(r"(?:%d(?![a-z{])|[\w .:/${}-])*+")


def sample_keyword(macro_name: str, section: str, entry: Json) -> str | None:
    """The key that makes this entry a loop of one of the samples."""
    keyword = "Count" if macro_name == COUNT else "ExplodeMap"
    is_expanded = isinstance(entry, dict) and keyword in entry and (macro_name != COUNT or section == "Resources")
    return keyword if is_expanded else None


def check_percent(text: str, path: Path) -> None:
    """Under CountMacro, `%d` is the copy's number only where it cannot be part of a format."""
    if not (_NO_FORMAT.fullmatch(text) and _SCRIPT_KEYS.isdisjoint(path[2:])):
        raise Fault(
            "This %d could be the copy's number or part of a format.",
            "Write ${Each} to replace it, or ForEach: {Count: ...} in place of Count to keep it.",
        )
