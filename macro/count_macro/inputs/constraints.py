"""Holds a parameter's value against its declaration, as CloudFormation does before any macro runs."""

import json
import re
import warnings
from decimal import Decimal, InvalidOperation

from ..core.diagnostics import shorten
from ..core.parameters import is_secret, members, value_type
from ..core.values import Json, scalar_text

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def violation(name: str, declaration: Json, text: str) -> tuple[str, str] | None:
    """The cause and fix if the value is refused. Each member of a list is held against the constraints."""
    if not isinstance(declaration, dict):
        return None
    for member in members(declaration, text):
        if demand := _unmet(declaration, member):
            shown = "its NoEcho value" if is_secret(declaration) else json.dumps(shorten(member), ensure_ascii=False)
            description = declaration.get("ConstraintDescription")
            advice = f" {shorten(description.strip(), 300)}" if isinstance(description, str) else ""
            return f"Parameter {shorten(name)} does not allow {shown}.", f"It must {demand}.{advice}"
    return None


def _unmet(declaration: dict[str, Json], text: str) -> str | None:
    """The first demand that the text does not meet, as the words after "It must"."""
    numeric = value_type(declaration) in ("Number", "List<Number>")
    size = _number(text) if numeric else Decimal(len(text))
    if size is None:
        return "be a number"
    listed, pattern = declaration.get("AllowedValues"), declaration.get("AllowedPattern")
    is_hidden = is_secret(declaration)
    if isinstance(listed, list):
        allowed = [scalar_text(value) for value in listed if isinstance(value, str | int | float)]
        if text not in allowed and not (numeric and size in map(_number, allowed)):
            return "be one of its AllowedValues" if is_hidden else f"be one of {shorten(', '.join(allowed), 300)}"
    kind, unit = ("Value", "") if numeric else ("Length", " characters long")
    least, most = (_number(str(declaration.get(end + kind))) for end in ("Min", "Max"))
    if least is not None and size < least:
        return f"be at least {least}{unit}"
    if most is not None and size > most:
        return f"be at most {most}{unit}"
    if isinstance(pattern, str) and not numeric and _mismatch(pattern, text):
        return "match its AllowedPattern" if is_hidden else f"match {shorten(pattern, 300)}"
    return None


def _number(text: str) -> Decimal | None:
    try:
        return Decimal(text) if _NUMBER.fullmatch(text.strip()) else None
    except InvalidOperation:
        return None


def _mismatch(pattern: str, text: str) -> bool:
    """CloudFormation's patterns are Java's. One that Python cannot read alike, or not in a second, is left to it."""
    import regex  # Unlike `re`, it can give up.

    with warnings.catch_warnings(action="error"):
        try:
            re.compile(pattern, re.ASCII)
            return not regex.fullmatch(pattern, text, regex.ASCII, timeout=1)
        except (re.error, regex.error, Warning, ValueError, OverflowError, RecursionError, TimeoutError):
            return False
