"""JSON that arrives as text, as a parameter's value does."""

import json
import math
import re
from typing import NoReturn

from .diagnostics import AboutValue, Fault, show
from .limits import Limits, admit, too_deep
from .templates import children_of, walk
from .values import CONTAINERS, MOST_DIGITS, Json, Pieces, Spelled, byte_length

# A quoted first item, or brackets that commas would cut apart: `[a, b]`, but not `[::1],[::2]`.
_LIST_LIKE = re.compile(r"""\[\s*["'].*\]|\{\s*["'].*\}|\[[^\[\]]*,[^\[\]]*\]|\{[^{}:]*:[^{},]*,[^{}]*\}""", re.DOTALL)


def read_json(text: str, limits: Limits) -> Json:
    """The value, within the limits on a template. A fault gives a position, and never the text."""
    try:
        return _read(text, limits)
    except Fault as fault:
        fault.is_about_value = True
        raise


def forget_spellings(tree: Json) -> None:
    """Turns each `Spelled` of a finished result into a float. In place, as only the macro's parts hold one."""
    for _, node in walk(tree):
        for step, child in children_of(node):
            if isinstance(child, Spelled):
                node[step] = float(child)


def refuse_json(text: str) -> None:
    """For text that is about to be taken as it is, or cut at its commas."""
    text = text.strip()
    if text.startswith(("[", "{")) and (_LIST_LIKE.fullmatch(text) or _is_container(text)):
        raise AboutValue(
            "This text is written like a JSON list or mapping, and would be cut at its commas.",
            "Read JSON from a String parameter with | json, as in !Ref Name | json, or leave out the brackets.",
        )


def refuse_cut_json(pieces: Pieces) -> None:
    """Several pieces that are each whole, as in `["a"],["b"]`, were not cut."""
    if pieces.delimiter.strip() == "," and not (len(pieces) > 1 and all(map(_is_container, pieces))):
        refuse_json(",".join(pieces))


def _is_container(text: str) -> bool:
    try:
        return isinstance(json.loads(text, parse_int=str), CONTAINERS)
    except RecursionError:
        return True
    except ValueError:
        return False


def _read(text: str, limits: Limits) -> Json:
    if byte_length(text) > limits.template_bytes:
        raise Fault(f"The JSON text is over the limit of {limits.template_bytes:,} bytes.", "Shorten it.")
    try:
        value = json.loads(
            text, object_pairs_hook=_mapping, parse_int=_whole, parse_float=_fraction, parse_constant=_refuse_number
        )
    except json.JSONDecodeError as error:
        fix = 'JSON takes double quotes, as in ["a", "b"].' if text.strip() else "For no items, give it []."
        cause = f"The text is not JSON at line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}."
        raise Fault(cause, fix) from None
    except RecursionError:
        raise too_deep(limits.depth) from None
    admit(value, limits)
    return value


def _mapping(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    mapping: dict[str, Json] = {}
    for key, value in pairs:
        if key in mapping:
            raise Fault(f"The JSON has the key {show(key)} twice in one mapping.", "Remove one.")
        mapping[key] = value
    return mapping


def _whole(text: str) -> int:
    return int(text) if len(text.lstrip("-")) <= MOST_DIGITS else _refuse_number(text)


def _fraction(text: str) -> float:
    number = Spelled(text)
    number.spelling = text
    return number if math.isfinite(number) else _refuse_number(text)


def _refuse_number(_: str) -> NoReturn:
    raise Fault(f"The JSON holds a number that is not finite or has over {MOST_DIGITS} digits.", "Put it in quotes.")
