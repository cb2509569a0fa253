"""Which item of a loop each change belongs to. A resource in a nested stack also belongs to that stack's item."""

from collections.abc import Iterator
from dataclasses import replace

from ...engine.expansion import Origin
from .changes import Action, Change
from .replacement.both_sides import Sides
from .replacement.side import Side, stack_of


def with_items(changes: list[Change], sides: Sides) -> list[Change]:
    """Fills in `all_keys` and `item`."""
    old_keys, new_keys = _keys_in(sides.old), _keys_in(sides.new)
    filled = []
    for change in changes:
        # What a loss takes away was made for the old side's item, even if Keep has given its name to another.
        is_new = change.action is Action.ADD
        origins = list(_origins(change.name, sides.new if is_new else sides.old, sides))
        keys = tuple(key for origin in origins for key in origin.keys)
        items = (key for origin in origins if not origin.counts for key in origin.keys)
        item = ""
        if is_new or change.action.removes:
            others = old_keys if is_new else new_keys
            item = next((key for key in items if key not in others), "")
        filled.append(replace(change, all_keys=keys, item=item))
    return filled


def _origins(name: str, side: Side, sides: Sides) -> Iterator[Origin]:
    """The loops that made the stacks around a resource, and then its own. A key that may be secret is left out."""
    stack = stack_of(name)
    if stack:
        yield from _origins(stack, side, sides)
    origin = side.resources[name].origin if name in side.resources else None
    if origin and (origin.counts or not sides.loops_over_secrets(stack)):
        yield origin


def _keys_in(side: Side) -> set[str]:
    origins = (entry.origin for entry in side.resources.values())
    return {key for origin in origins if origin and not origin.counts for key in origin.keys}
