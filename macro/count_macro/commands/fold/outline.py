"""Lays the copies over each other, and marks each place where they differ."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ...core.diagnostics import Path
from ...core.values import CONTAINERS, Json, function_name, is_record, no_value
from ...documents.reader import KNOWN_TAGS, function_for
from .families import Row

Column: TypeAlias = dict[Row, Json]  # What each copy has at one place.

REFERENCES = ("Ref", "Fn::GetAtt")
_FUNCTIONS = frozenset(map(function_for, KNOWN_TAGS))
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
    def takes_text(self) -> bool:
        """Whether the macro would turn a variable's number into text here."""
        functions = [step for step in self.path if str(step).startswith("Fn::") and step != "Fn::If"]
        return functions[-1] in ("Fn::Join", "Fn::FindInMap", "Fn::Sub") if functions else self.path[0] == "Outputs"

    def is_first_of(self, function: str) -> bool:
        return self.path[-2:] == (function, 0)


class Outline(NamedTuple):
    """`tree` is that of the copy at `model`, the first with all the keys, with the `holes` in it."""

    rows: tuple[Row, ...]
    model: Row
    tree: Json
    holes: list[Hole]


def outline(copies: Column, path: Path) -> Outline:
    """`path` is the place of a copy in the template. Raises `Unexplained`."""
    found = Outline(tuple(copies), max(copies, key=lambda row: _key_count(copies[row])), None, [])
    label = next(step for step in reversed(path) if isinstance(step, str))
    return found._replace(tree=_overlaid(Hole(copies, path, label), found))


def part(column: Column, step: str | int) -> Column:
    return {row: value[step] for row, value in column.items() if isinstance(step, int) or step in value}


def is_constant(column: Column) -> bool:
    first = next(iter(column.values()))
    return all(_is_same(first, value) for value in column.values())


def is_short_sub(node: Json) -> bool:
    return function_name(node) == "Fn::Sub" and isinstance(node["Fn::Sub"], str)


def _overlaid(place: Hole, found: Outline) -> Json:
    values, model = place.column.values(), place.column[found.model]
    is_whole, function, mark = len(values) == len(found.rows), function_name(model), len(found.holes)
    if is_whole and is_constant(place.column):
        return model
    if is_whole and isinstance(model, CONTAINERS) and function not in REFERENCES and not is_short_sub(model):
        try:
            return _overlaid_parts(place, found)
        except Unexplained:
            if not function:
                raise
            del found.holes[mark:]  # The function as a whole is the hole.
    if any(isinstance(value, list) or is_record(value) or value is None for value in values):
        raise Unexplained
    if no_value() in values:
        raise Unexplained  # From a variable, it would take its key away.
    kinds = set(map(type, values))
    if (place.takes_text and kinds - {str, dict}) or (place.is_argument and kinds not in ({str}, {dict})):
        raise Unexplained
    found.holes.append(place)
    return place


def _overlaid_parts(place: Hole, found: Outline) -> Json:
    column, model = place.column, place.column[found.model]

    def child(step: str | int, label: str) -> Json:
        return _overlaid(Hole(part(column, step), (*place.path, step), label), found)

    if isinstance(model, list):
        if not all(isinstance(value, list) and len(value) == len(model) for value in column.values()):
            raise Unexplained
        return [child(index, place.label) for index in range(len(model))]
    function = function_name(model)
    for value in column.values():
        if not (isinstance(value, dict) and function_name(value) == function and value.keys() <= model.keys()):
            raise Unexplained
    if function:
        if function not in _FUNCTIONS:
            raise Unexplained  # Another tool's function may read its argument before the macro runs.
        return {function: child(function, place.label)}
    tags = [model[key] for key in _LABELS if isinstance(model.get(key), str) and is_constant(part(column, key))]
    return {key: child(key, tags[0] if tags and key.endswith("Value") else key) for key in model}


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
