"""The walk that the checks share."""

from collections.abc import Iterator

from ...engine.diagnostics import Path
from ...engine.values import Json


def walk(node: Json, path: Path = ()) -> Iterator[tuple[Path, Json]]:
    """Every node with its path, parents first."""
    yield path, node
    if isinstance(node, dict | list):
        for step, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from walk(child, (*path, step))
