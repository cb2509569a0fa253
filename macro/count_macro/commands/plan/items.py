"""Which item of a loop each change belongs to. A resource in a nested stack also belongs to that stack's item."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from ...engine.expansion import Origin
from ...engine.logical_ids import pascal
from ...engine.syntax.loops import loop_keywords
from .changes import Action, Change
from .replacement.both_sides import Sides
from .replacement.side import Side, logical_id_of, stack_of


def with_items(changes: list[Change], sides: Sides, approved: Collection[str]) -> list[Change]:
    """Fills in `all_keys` and `item`. `approved` are the items that approvals name."""
    old_keys, new_keys = _keys_in(sides.old), _keys_in(sides.new)
    filled = []
    for change in changes:
        # What a loss takes away was made for the old side's item, even if Keep has given its name to another.
        is_new = change.action is Action.ADD
        origins = list(_origins(change.name, sides.new if is_new else sides.old, sides, approved))
        keys = tuple(key for origin in origins for key in origin.keys)
        items = (key for origin in origins if not origin.counts for key in origin.keys)
        item = ""
        if is_new or change.action.removes:
            others = old_keys if is_new else new_keys
            item = next((key for key in items if key not in others), "")
        filled.append(replace(change, all_keys=keys, item=item))
    return filled


def _origins(name: str, side: Side, sides: Sides, approved: Collection[str]) -> Iterator[Origin]:
    """The loops that made the stacks around a resource, and then its own. A key that may be secret is left out."""
    stack = stack_of(name)
    if stack:
        yield from _origins(stack, side, sides, approved)
    origin = side.resources[name].origin if name in side.resources else None
    if not origin and side is sides.old and sides.live:
        origin = _by_its_name(name, sides, approved)
    if origin and (origin.counts or not sides.loops_over_secrets(stack)):
        yield origin


def _by_its_name(name: str, sides: Sides, items: Collection[str]) -> Origin | None:
    """A stack that was deployed already expanded has no loops to ask.

    Its resource is an item's copy if it has the very name that a loop of the new template would give that.
    """
    stack = stack_of(name)
    entry = sides.old.resources[name]
    if sides.old.stacks[stack].origins or stack not in sides.new.stacks:
        return None
    logical_id = logical_id_of(entry.source or name)
    written = sides.new.stacks[stack].document.section("Resources")
    loop = max((each for each in written if logical_id.startswith(each)), key=len, default="")
    if not loop or not loop_keywords("Resources", written[loop]):
        return None
    return next((Origin(loop, (item,), False) for item in items if logical_id == loop + pascal(item)), None)


def _keys_in(side: Side) -> set[str]:
    origins = (entry.origin for entry in side.resources.values())
    return {key for origin in origins if origin and not origin.counts for key in origin.keys}
