"""Finds the record that a value in the result came from, so that a finding on the value can be shown at that row."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from ...core.diagnostics import Path
from ...core.templates import descend, section, strings, walk
from ...core.values import CONTAINERS, Json, function_name, is_record
from .written_loops import WrittenLoops, entry_of


class _Cell(NamedTuple):
    """A value in a record. `labels` are the keys above it and the texts beside those, one of which is a copy's key."""

    place: Path
    value: Json
    labels: frozenset[str]
    readers: frozenset[Path]


class Rows:
    """The values in the records of one source, by the name of their field."""

    def __init__(self, tree: Json, loops: WrittenLoops) -> None:
        self._tree, self._loops = tree, loops

    def origin(self, place: Path, value: Json, keys: tuple[str, ...]) -> Path | None:
        """Where a record holds the value that the source's `place` gave to the copy with these keys.

        The place names the field. The value and the keys tell the record, and if they leave a doubt there is none.
        """
        written, beyond = descend(self._tree, place)
        if written == value or (isinstance(written, CONTAINERS) and not function_name(written)):
            return None
        fields = self._loops.fields_read(self._with_lets(written, place))
        fields.update(step for step in place[len(place) - beyond :] if isinstance(step, str))
        cells = [cell for field in sorted(fields) for cell in self._cells[field] if entry_of(place) in cell.readers]
        equal = [cell for cell in cells if cell.value == value] or [cell for cell in cells if _is_in(cell.value, value)]
        for candidates in (equal, [] if equal else cells):
            best = max((len(cell.labels.intersection(keys)) for cell in candidates), default=0)
            own = [cell for cell in candidates if len(cell.labels.intersection(keys)) == best]
            if best and (equal or len(own) == 1):
                return max(own, key=lambda cell: len(str(cell.value))).place
        # A default belongs to no record, and the records of an inner loop have none of the copy's keys.
        equal = [cell for cell in equal if "Defaults" in cell.place] or equal
        return equal[0].place if len(equal) == 1 else None

    def _with_lets(self, written: Json, place: Path) -> list[Json]:
        """The node, and the definition of each `Let` that it uses."""
        lets = dict(self._loops.lets)
        for level in self._loops.in_scope(place):
            model = self._loops.levels(self._loops.named(level.options.get("Like")))
            for each in (*model, level):
                lets |= section(each.options, "Let")
        nodes = [written]
        for node in nodes:  # It grows as it is read.
            words = {word for text in strings(node) for word in re.findall(r"\w+", text)}
            nodes += [lets.pop(name) for name in words & lets.keys()]
        return nodes

    @cached_property
    def _cells(self) -> dict[str, list[_Cell]]:
        cells = defaultdict(list)
        for data in self._loops.data:
            readers = frozenset(self._loops.readers(data.place))
            labels: dict[Path, frozenset[str]] = {data.place[:-1]: frozenset()}
            for path, node in walk(data.tree, data.place, into=lambda node: not function_name(node)):
                beside = [each for each in node.values() if isinstance(each, str | int)] if is_record(node) else []
                field = next(step for step in reversed(path) if isinstance(step, str))
                labels[path] = labels[path[:-1]].union([field], map(str, beside))
                if len(path) > len(data.place) and "Fields" not in path:
                    cells[field].append(_Cell(path, node, labels[path[:-1]], readers))
        return cells


def _is_in(part: Json, text: Json) -> bool:
    return isinstance(part, str | int) and isinstance(text, str) and str(part) != "" and str(part) in text
