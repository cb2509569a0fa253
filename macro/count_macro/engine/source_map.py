"""Remembers where the parts of a result were written, so that a finding in it can be shown in the source."""

from typing import Any

from ..core.diagnostics import Path
from ..core.templates import children_of, descend, walk
from ..core.values import CONTAINERS, Json, Spread, as_builtin, spliced


class _FromRecord:
    """A scalar on its way into a traced result, with the path of the record's field that it came from."""

    origin: Path


_MARKED: dict[type, type] = {kind: type("Marked", (kind, _FromRecord), {}) for kind in (str, int, float)}


class Trace:
    """The source paths of a result's containers and of the children that moved.

    Keys are the identities of containers, which `_alive` keeps from being used again.
    """

    def __init__(self, source: Json) -> None:
        self._containers: dict[int, Path] = {}
        self._children: dict[tuple[int, Any], Path] = {}
        self._records: dict[tuple[int, Any], Path] = {}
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

    def note_merged(self, merged: dict[str, Json], first: dict[str, Json], second: dict[str, Json]) -> None:
        for key in merged:
            if path := self.path_of(second if key in second else first, key):
                self.note(merged, key, path)

    def note_made(self, value: Json, path: Path) -> Json:
        if isinstance(value, CONTAINERS):
            self._alive.append(value)
            self._containers.setdefault(id(value), path)
        return value

    def path_of(self, container: Json, *step: Any) -> Path:
        """Where a container, or one of its children, was written. Empty if that is not known."""
        if step and (id(container), step[0]) in self._children:
            return self._children[id(container), step[0]]
        return (*self._containers[id(container)], *step) if id(container) in self._containers else ()

    def from_field(self, value: Json, holder: Json, step: Any) -> Json:
        """A scalar has no identity to be found by, so it carries its origin until `take_marks`. So do a list's."""
        origin = self.path_of(holder, step)
        if origin and type(value) is Spread and value == holder[step]:
            return Spread(self._marked(member, (*origin, index)) for index, member in enumerate(value))
        return self._marked(value, origin)

    def _marked(self, value: Json, origin: Path) -> Json:
        if not origin or type(value) not in _MARKED:
            return value
        marked = _MARKED[type(value)](value)
        marked.origin = origin
        return marked

    def take_marks(self, result: Json) -> None:
        """Notes each origin, and puts the plain value back. Only containers that the macro made hold a mark."""
        for _, node in walk(result):
            for step, child in children_of(node):
                if isinstance(child, _FromRecord):
                    self._records[id(node), step] = child.origin
                    node[step] = as_builtin(child)

    def record_path(self, result: Json, path: Path) -> Path | None:
        holder, left = descend(result, path[:-1])
        return self._records.get((id(holder), path[-1])) if path and not left else None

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
        node, missing = descend(self._alive[0], path)
        return not missing and node is wanted
