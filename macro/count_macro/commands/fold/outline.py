"""Lays the copies over each other, and marks each place where they differ."""

from dataclasses import dataclass
from typing import TypeAlias

from ...core.diagnostics import Path
from ...core.values import CONTAINERS, Json, function_name, is_record, no_value
from ...documents.reader import KNOWN_TAGS, function_for
from .families import Row

Column: TypeAlias = dict[Row, Json]  # What each copy has at one place.

REFERENCES = ("Ref", "Fn::GetAtt")
_FUNCTIONS = frozenset(map(function_for, KNOWN_TAGS))
_TEXT_FUNCTIONS = ("Fn::Join", "Fn::FindInMap", "Fn::Sub")  # In these, the macro turns a number into text.
_LABELS = ("Key", "Name", "OptionName", "ParameterKey")  # Beside a `Value`, these say what it is.


class Unexplained(Exception):
    """The copies differ in a way that no body of ours can give."""


@dataclass(frozen=True, eq=False)
class Hole:
    """A scalar or intrinsic that differs. `label` is its property or tag. `column` lacks the copies without it."""

    column: Column
    path: Path
    label: str

    @property
    def is_argument(self) -> bool:
        """A function's only argument, which in a short form cannot turn from text into a function."""
        return str(self.path[-1]).startswith("Fn::") or (self.path[-1] == "Condition" and self.path[0] == "Conditions")

    @property
    def is_dependency(self) -> bool:
        return self.path[2:3] == ("DependsOn",)

    @property
    def is_name(self) -> bool:
        return self.path[-1] == "Condition" or self.is_dependency or self.is_first_of("Fn::If")

    @property
    def takes_variable(self) -> bool:
        """Whether the macro would put each of the values here unchanged, if a variable held it."""
        values = self.column.values()
        if any(isinstance(value, list) or is_record(value) or value in (None, no_value()) for value in values):
            return False
        kinds = set(map(type, values))
        if self.is_argument and kinds not in ({str}, {dict}):
            return False
        functions = [step for step in self.path if str(step).startswith("Fn::") and step != "Fn::If"]
        makes_text = functions[-1] in _TEXT_FUNCTIONS if functions else self.path[0] == "Outputs"
        return not makes_text or kinds <= {str, dict}

    def is_first_of(self, function: str) -> bool:
        return self.path[-2:] == (function, 0)


class Outline:
    """The tree of one copy, with a `Hole` wherever another copy differs from it. Raises `Unexplained`.

    That copy is the `model`, the first that has the most keys. `path` is the place of a copy in the template.
    """

    def __init__(self, copies: Column, path: Path) -> None:
        self.rows = tuple(copies)
        self.model = max(copies, key=lambda row: _key_count(copies[row]))
        self.holes: list[Hole] = []
        label = next(step for step in reversed(path) if isinstance(step, str))
        self.tree = self._overlaid(Hole(copies, path, label))

    def _overlaid(self, place: Hole) -> Json:
        model = place.column.get(self.model)
        is_in_all = len(place.column) == len(self.rows)
        if is_in_all and is_constant(place.column):
            return model
        function = function_name(model)
        if is_in_all and isinstance(model, CONTAINERS) and function not in REFERENCES and not is_short_sub(model):
            holes_before = len(self.holes)
            try:
                return self._overlaid_parts(place, model)
            except Unexplained:
                if not function:
                    raise
                del self.holes[holes_before:]  # The function as a whole is the hole.
        if not place.takes_variable:
            raise Unexplained
        self.holes.append(place)
        return place

    def _overlaid_parts(self, place: Hole, model: Json) -> Json:
        def child(step: str | int, label: str) -> Json:
            return self._overlaid(Hole(part(place.column, step), (*place.path, step), label))

        if not all(_fits(value, model) for value in place.column.values()):
            raise Unexplained
        if isinstance(model, list):
            return [child(index, place.label) for index in range(len(model))]
        if function := function_name(model):
            if function not in _FUNCTIONS:
                raise Unexplained  # Another tool's function may read its argument before the macro runs.
            return {function: child(function, place.label)}
        tags = [
            model[key] for key in _LABELS if isinstance(model.get(key), str) and is_constant(part(place.column, key))
        ]
        keys = _all_keys([model, *(value for value in place.column.values() if value.keys() - model.keys())])
        return {key: child(key, tags[0] if tags and key.endswith("Value") else key) for key in keys}


def part(column: Column, step: str | int) -> Column:
    return {row: value[step] for row, value in column.items() if isinstance(step, int) or step in value}


def is_constant(column: Column) -> bool:
    first = next(iter(column.values()))
    return all(_is_same(first, value) for value in column.values())


def is_short_sub(node: Json) -> bool:
    return function_name(node) == "Fn::Sub" and isinstance(node["Fn::Sub"], str)


def _fits(value: Json, model: Json) -> bool:
    """Whether two values can be compared part by part. Mappings may differ in their keys, but lists not in length."""
    if isinstance(model, list):
        return isinstance(value, list) and len(value) == len(model)
    return isinstance(value, dict) and function_name(value) == function_name(model)


def _all_keys(mappings: list[Json]) -> list[str]:
    """The keys of the first, with each key that only a later one has after the key that it follows there."""
    keys: list[str] = []
    for mapping in mappings:
        place = 0
        for key in mapping:
            if key not in keys:
                keys.insert(place, key)
            place = keys.index(key) + 1
    return keys


def _is_same(one: Json, other: Json) -> bool:
    """Python's `==` takes 1 for true and for 1.0."""
    if type(one) is not type(other) or one != other:
        return False
    if isinstance(one, dict):
        return all(_is_same(value, other[key]) for key, value in one.items())
    return not isinstance(one, list) or all(map(_is_same, one, other))


def _key_count(node: Json) -> int:
    if isinstance(node, list):
        return sum(map(_key_count, node))
    return len(node) + sum(map(_key_count, node.values())) if is_record(node) else 0
