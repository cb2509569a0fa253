"""The parts of a template, and the ways through a tree of any shape."""

from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any

from .diagnostics import Path
from .placeholders import sub_names
from .values import CONTAINERS, Json, as_list, function_name, with_text_keys

FOREIGN_LOOP = "Fn::ForEach::"
INCLUDE = "AWS::Include"


def section(template: Json, name: str) -> dict[str, Json]:
    """A new mapping with the section's entries; empty if the section is missing or malformed."""
    found = template.get(name) if isinstance(template, dict) else None
    return with_text_keys(found) if isinstance(found, dict) else {}


def is_resource(node: Json) -> bool:
    return isinstance(node, dict) and isinstance(node.get("Type"), str) and "::" in node["Type"]


def is_sam(entry: Json) -> bool:
    return isinstance(entry, dict) and str(entry.get("Type")).startswith("AWS::Serverless::")


def listed_transforms(transforms: Json) -> list[Json]:
    """The name of each transform under a `Transform` or `Fn::Transform`, which holds one or a list of them."""
    return [transform.get("Name") if isinstance(transform, dict) else transform for transform in as_list(transforms)]


def transform_names(template: Json) -> list[str]:
    return [name for name in listed_transforms(template.get("Transform")) if isinstance(name, str)]


def walk(node: Json, path: Path = (), *, into: Callable[[Json], bool] = lambda _: True) -> Iterator[tuple[Path, Json]]:
    """Every node with its path, in the order written, parents first. It enters the containers that `into` accepts."""
    pending = [(path, node)]
    while pending:
        path, node = pending.pop()
        yield path, node
        if isinstance(node, CONTAINERS) and into(node):
            pending += reversed([((*path, step), child) for step, child in children_of(node)])


def rewrite(node: Json, change: Callable[[Path, Json], Json], path: Path = ()) -> Json:
    """The tree with every node put through `change`, children first. What stays the same is shared, not copied."""
    if isinstance(node, CONTAINERS):
        children = {step: rewrite(child, change, (*path, step)) for step, child in children_of(node)}
        if any(child is not node[step] for step, child in children.items()):
            node = children if isinstance(node, dict) else list(children.values())
    return change(path, node)


def descend(node: Json, path: Path) -> tuple[Json, int]:
    """The deepest node on a path, and the number of steps beyond it that lead nowhere."""
    for depth, step in enumerate(path):
        try:
            node = node[step]
        except (LookupError, TypeError):
            return node, len(path) - depth
    return node, 0


def with_value(tree: Json, keys: tuple[str, ...], value: Json) -> Json:
    """The tree with a value at that place, and with any mapping that is missing on the way."""
    if not keys:
        return value
    entries = with_text_keys(tree) if isinstance(tree, dict) else {}
    return entries | {keys[0]: with_value(entries.get(keys[0]), keys[1:], value)}


def overlap(one: Path, other: Path) -> bool:
    """Whether one place lies at or under the other."""
    return one[: len(other)] == other[: len(one)]


def strings(tree: Json) -> Iterator[str]:
    """Every value and key that is text."""
    return (text for path, node in walk(tree) for text in (node, *path[-1:]) if isinstance(text, str))


def holds_key(node: Json, key: str) -> bool:
    """Whether a mapping at any depth has the key."""
    return any(isinstance(part, dict) and key in part for _, part in walk(node))


def names_used(node: Json) -> list[str]:
    """What this very node refers to, as `Name` or `Name.Attribute`, if it is a `Ref`, `Fn::GetAtt` or `Fn::Sub`."""
    function = function_name(node)
    if function == "Fn::Sub":
        return sub_names(node[function])
    if function not in ("Ref", "Fn::GetAtt"):
        return []
    parts = [node["Ref"]] if function == "Ref" else as_list(node[function])
    written = list(takewhile(lambda part: isinstance(part, str), parts))
    return [".".join(written)] if written else []


def children_of(node: Json) -> Iterator[tuple[Any, Json]]:
    """Each key or index with its value. A scalar has none."""
    if isinstance(node, dict):
        return iter(node.items())
    return enumerate(node if isinstance(node, list) else ())
