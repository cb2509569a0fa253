"""Ways into a tree of any shape."""

from collections.abc import Iterator

from ..engine.diagnostics import Path
from ..engine.values import Json, with_text_keys


def section(template: Json, name: str) -> dict[str, Json]:
    found = template.get(name) if isinstance(template, dict) else None
    return with_text_keys(found) if isinstance(found, dict) else {}


def walk(node: Json, path: Path = ()) -> Iterator[tuple[Path, Json]]:
    """Every node with its path, parents first."""
    yield path, node
    if isinstance(node, dict | list):
        for step, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from walk(child, (*path, step))
