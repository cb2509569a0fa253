"""Remembers where the parts of a result were written, so that a finding in it can be shown in the source."""

from typing import Any

from ..core.diagnostics import Path
from ..core.templates import walk
from ..core.values import CONTAINERS, Json, spliced


class Trace:
    """The source paths of a result's containers and of the children that moved.

    Keys are the identities of containers, which `_alive` keeps from being used again.
    """

    def __init__(self, source: Json) -> None:
        self._containers: dict[int, Path] = {}
        self._children: dict[tuple[int, Any], Path] = {}
        self._alive: list[Json] = [source]
        for path, node in walk(source):
            if isinstance(node, CONTAINERS):
                self._containers.setdefault(id(node), path)

    def note(self, container: Json, step: Any, path: Path) -> None:
        self._alive.append(container)
        self._children[id(container), step] = path

    def note_items(self, items: list[Json], rendered: list[Json], path: Path) -> None:
        """`items` is what splicing made of `rendered`, which has one value for each item of the source."""
        sources = (source for source, value in enumerate(rendered) for _ in spliced([value]))
        for index, source in enumerate(sources):
            self.note(items, index, (*path, source))

    def note_made(self, value: Json, path: Path) -> Json:
        if isinstance(value, CONTAINERS):
            self._alive.append(value)
            self._containers.setdefault(id(value), path)
        return value

    def source_path(self, result: Json, path: Path) -> Path:
        node, found = result, Path()
        for position, step in enumerate(path):
            try:
                child = node[step]
            except (LookupError, TypeError):
                return found + path[position:]
            found = self._children.get((id(node), step), (*found, step))
            node = child
            written = self._containers.get(id(node))
            # An alias shares a container between places; then the place that was walked to is the better answer.
            if written is not None and not self._holds(found, node):
                found = written
        return found

    def _holds(self, path: Path, wanted: Json) -> bool:
        node = self._alive[0]
        try:
            for step in path:
                node = node[step]
        except (LookupError, TypeError):
            return False
        return node is wanted
