"""The values that a template holds, and the few that exist only while it is expanded."""

import json
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from operator import is_
from typing import Any, Final, TypeAlias

from .diagnostics import Fault, Unknown, show

Json: TypeAlias = Any

NO_VALUE: Final = "AWS::NoValue"
CONTAINERS: Final = (dict, list)
MOST_DIGITS: Final = 30
_WHOLE = re.compile(r"\s*(-?[0-9]+)(?:\.0+)?\s*")
NUMBER: Final = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,3})?")
_INDEX = re.compile(r"-?[0-9]{1,18}")
_RESOLVED_LATER = ("{{resolve:", "{{IntrinsicFunction:")

encode = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False, default=str).encode


class Spread(list[Json]):
    """A list that the macro made. It is spliced where it lands in another list."""


class Pieces(Spread):
    """A list parameter or split text, in which blanks are not items."""

    def __init__(self, pieces: Iterable[str] = (), delimiter: str = ",") -> None:
        super().__init__(pieces)
        self.delimiter = delimiter


class Spelled(float):
    """A fraction read from JSON text. It goes into text as it was written, so `3.10` does not become `3.1`."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


class Omitted:
    """Rendered in place of a key or list item that is to be left out."""

    def __repr__(self) -> str:
        return NO_VALUE


OMITTED: Final = Omitted()
UNFINISHED: Final = frozenset((Spread, Pieces, Omitted))  # What a container must deal with; never in a result.


def no_value() -> Json:
    return {"Ref": NO_VALUE}


def function_name(node: Json) -> str | None:
    """`Ref` or `Fn::...` if the node is an intrinsic."""
    if isinstance(node, dict) and len(node) == 1:
        (key,) = node
        if isinstance(key, str) and (key == "Ref" or key.startswith("Fn::")):
            return key
    return None


def is_record(node: Json) -> bool:
    return isinstance(node, dict) and not function_name(node)


def ref_name(node: Json) -> str | None:
    """The name in a plain `Ref`."""
    name = node.get("Ref") if isinstance(node, dict) and len(node) == 1 else None
    return name if isinstance(name, str) else None


def as_list(node: Json) -> list[Json]:
    """For a place that takes one value or a list of them."""
    return node if isinstance(node, list) else [node]


def placed(value: Json) -> Json:
    """A value as it renders when it is put into the template."""
    if isinstance(value, list):
        return value if isinstance(value, Spread) else Spread(value)
    return OMITTED if ref_name(value) == NO_VALUE else value


def standalone(rendered: Json) -> Json:
    """The reverse of `placed`, for where nothing can be spliced or left out."""
    if type(rendered) not in UNFINISHED:
        return rendered
    return no_value() if rendered is OMITTED else list(rendered)


def spliced(rendered: Iterable[Json]) -> Spread:
    items = Spread()
    for value in rendered:
        if type(value) not in UNFINISHED:
            items.append(value)
        elif value is not OMITTED:
            items += value
    return items


def scalar_text(value: Json) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, CONTAINERS):
        raise Fault(f"Text is needed here, not {show(value)}.", "Pick one part of it, or join a list with Fn::Join.")
    if value is None or value is OMITTED:
        raise Fault(f"Text is needed here, not {'null' if value is None else NO_VALUE}.", 'For no text, write "".')
    if type(value) is float and "e-" in repr(value):
        return format(Decimal(repr(value)), "f")
    return str(value)


def known_text(value: Json) -> str:
    text = scalar_text(value)
    if "{{" in text:
        for marker in _RESOLVED_LATER:
            if marker in text:
                raise Unknown(
                    f"Text holding {marker} is filled in only after the macro has run.",
                    "Pass the value itself as a parameter.",
                )
    return text


def whole_number(value: Json, what: str) -> int:
    """The value as an integer; `what` names it in the error."""
    match = _WHOLE.fullmatch(value) if isinstance(value, str) else None
    if match:
        number = int(match[1]) if len(match[1]) <= MOST_DIGITS + 1 else 10**MOST_DIGITS
    elif (isinstance(value, int) and not isinstance(value, bool)) or (isinstance(value, float) and value.is_integer()):
        number = int(value)
    else:
        raise Fault(f"{what} must be a whole number, not {show(value)}.", "Give one such as 3.")
    if abs(number) >= 10**MOST_DIGITS:
        raise Fault(f"{what} is over the limit of {MOST_DIGITS} digits.", "Use a smaller number.")
    return number


def without_trailing_blanks(items: list[Json]) -> list[Json]:
    end = len(items)
    while end and is_blank(items[end - 1]):
        end -= 1
    return items[:end]


def is_blank(item: Json) -> bool:
    return isinstance(item, str) and not item.strip()


def with_text_keys(mapping: dict[Any, Json]) -> dict[str, Json]:
    """YAML libraries turn an unquoted `80:` into a number; CloudFormation's keys are text."""
    return {key if isinstance(key, str) else scalar_text(key): value for key, value in mapping.items()}


def step_to(holder: Json, name: str) -> Any:
    """The key or index under which a mapping or list has the field or element of this name; None if it has none."""
    number = int(name) if _INDEX.fullmatch(name) else None
    if isinstance(holder, list):
        return number if number is not None and -len(holder) <= number < len(holder) else None
    if not isinstance(holder, dict):
        return None
    if name in holder:
        return name
    retyped = {"true": True, "false": False}.get(name, number)  # As YAML libraries read an unquoted key.
    return retyped if retyped is not None and retyped in holder and scalar_text(retyped) == name else None


def is_nothing(value: Json) -> bool:
    """Whether a value is null or `AWS::NoValue`."""
    return value is None or value is OMITTED or ref_name(value) == NO_VALUE


def as_builtin(value: Json) -> Json:
    """The value in Python's own types, which are all that the engine knows. What is plain already is shared."""
    if isinstance(value, Mapping):
        pairs = {as_builtin(key): as_builtin(child) for key, child in value.items()}
        is_same = type(value) is dict and all(map(is_, [*pairs, *pairs.values()], [*value, *value.values()]))
        return value if is_same else pairs
    if isinstance(value, list | tuple):
        items = [as_builtin(item) for item in value]
        return value if type(value) is list and all(map(is_, items, value)) else items
    if type(value) in (str, int, float, bool):
        return value
    if isinstance(value, str):
        return "".join(value)  # An enum's `str` would be its name.
    if isinstance(value, int):
        return int(value)
    return float(value) if isinstance(value, float) else value


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="backslashreplace"))


def json_size(value: Json) -> int:
    return byte_length(encode(value))
