"""The text replacement of AWS's Count and Explode samples: `%d`, `%s` and `!Explode Field`.

Live stacks depend on what the samples did, so where their result was garbled this is an error, never a better guess.
"""

import json
import re
from collections.abc import Callable
from itertools import pairwise

from .diagnostics import Fault, shorten, show, show_all
from .limits import Budget
from .values import Json, scalar_text, whole_number

_FIELD = re.compile(r"!Explode (\w+)", re.IGNORECASE)
_MOST_ROUNDS = 1000


def count_items(value: Json, budget: Budget) -> list[tuple[str, str | None]]:
    """What the Count sample puts for `%d` and `%s` in each copy."""
    if not isinstance(value, list):
        text = value if isinstance(value, str) else str(_scalar(value))
        if text.isnumeric():
            count = whole_number(text, "Count")
            budget.visit(count)
            return [(str(number), None) for number in range(1, count + 1)]
        value = _json_list(text) if "[" in text else [text]
    budget.visit(len(value))
    return [(str(index), str(_scalar(item))) for index, item in enumerate(value)]


def _scalar(value: Json) -> Json:
    scalar_text(value)
    return value


def _json_list(text: str) -> list[Json]:
    for attempt in (text.replace("'", '"'), text):
        try:
            if isinstance(items := json.loads(attempt), list):
                return items
        except (ValueError, RecursionError):
            continue
    raise Fault(f"Count has a [, but {show(text)} is no JSON list.", 'Write one such as ["a", "b"].')


def count_replacer(number: str, item: str | None, budget: Budget) -> Callable[[str], Json]:
    def replace(text: str) -> str:
        text = _replaced(text, "%d", number, budget)
        return text if item is None else _replaced(text, "%s", item, budget)

    return replace


def explode_replacer(fields: dict[str, Json], budget: Budget) -> Callable[[str], Json]:
    def replace(text: str) -> Json:
        for _ in range(_MOST_ROUNDS):
            match = _FIELD.search(text)
            if match is None:
                return text
            budget.spend(len(text))
            value = _field(match[1], text, fields)
            if isinstance(value, str):
                text = _replaced(text, match[0], value, budget)
            elif match[0] == text:
                budget.spend_on(value)
                return value
            else:
                raise Fault(f"The field {shorten(match[1])} is {show(value)}, inside longer text.", "Quote it as text.")
        raise Fault("The fields of !Explode refer to each other without end.", "Remove the cycle from the mapping.")

    return replace


def _field(name: str, text: str, fields: dict[str, Json]) -> Json:
    for first, second in pairwise(sorted(set(_FIELD.findall(text)))):
        if second.startswith(first):
            cause = f"The field name {shorten(first)} starts {shorten(second)}, and the Explode sample garbles that."
            raise Fault(cause, "Rename one of them.")
    if name not in fields:
        raise Fault(f"The mapping has no field {shorten(name)} here.", f"It has: {show_all(fields)}.", (name, fields))
    return fields[name]


def _replaced(text: str, old: str, new: str, budget: Budget) -> str:
    if old not in text:
        return text
    budget.spend(text.count(old) * len(json.dumps(new)))
    return text.replace(old, new)
