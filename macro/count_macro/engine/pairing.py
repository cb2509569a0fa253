"""Decides which copy a bare name means. It looks only at how the loops are written, never at today's values."""

from typing import TYPE_CHECKING

from .site import Level, Site
from .values import Json

if TYPE_CHECKING:
    from .planning import NamedLoop


def paired_slots(loop: "NamedLoop", site: Site, *, only_like: bool) -> list[int] | None:
    """For each level of the loop, the slot of the item in scope that has its key."""
    if site.loop is loop and len(site.levels) >= len(loop.levels):
        return [level.slot for level in loop.levels]
    slots = []
    for level in loop.levels:
        matches = [other for other in site.levels if _matches(level, other, only_like)]
        if len(matches) > 1:
            matches = [other for other in matches if other.variable == level.variable]
        if len(matches) != 1 or matches[0].slot in slots:
            return None
        slots.append(matches[0].slot)
    return slots


def _matches(level: Level, other: Level, only_like: bool) -> bool:
    if level.source is other.source:
        return True
    return not only_like and _as_written(level.source.written) == _as_written(other.source.written)


def _as_written(node: Json) -> Json:
    if isinstance(node, dict):
        return {_as_written(key): _as_written(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_as_written(item) for item in node]
    return str(node).lower() if isinstance(node, bool) else str(node)
