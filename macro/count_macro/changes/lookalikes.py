"""Pairs each removed resource with the added one that it seems to have become."""

from typing import NamedTuple

from ..engine.naming import pascal
from ..resolution.symbols import Symbol
from ..resolution.trees import walk
from .comparison import Action, Change, Plan
from .schemas import schema_of

_ALIKE, _ALIKE_IF_NAMED_ALIKE = 0.6, 0.3
_ROUNDS = 5


class _Features(NamedTuple):
    """`fixed` are those of the properties that cannot change in place."""

    all: frozenset[object]
    fixed: frozenset[object]


def lookalikes(plan: Plan, taken: set[str], region: str | None) -> dict[str, str]:
    """From an added resource's name to the old name that it should have. Names in `taken` are not free."""
    gone = [c for c in plan.changes if c.action in (Action.REMOVE, Action.MAY_REMOVE) and c.name not in taken]
    added = [change for change in plan.changes if change.action is Action.ADD]
    before = [(change, _features(change, {}, region)) for change in gone]
    pairs: dict[str, str] = {}
    for _ in range(_ROUNDS if gone else 0):  # Each round reads references by the last one's pairs.
        after = [(change, _features(change, pairs, region)) for change in added]
        ranked = [
            (rank, new.name, old.name)
            for old, old_features in before
            for new, new_features in after
            if old.entry.type == new.entry.type and (rank := _rank(old, new, old_features, new_features))
        ]
        previous, pairs = pairs, {}
        paired = set()
        for _, new_name, old_name in sorted(ranked, key=lambda candidate: candidate[0], reverse=True):
            if new_name not in pairs and old_name not in paired:
                pairs[new_name] = old_name
                paired.add(old_name)
        if pairs == previous:
            break
    return pairs


def _features(change: Change, renamed: dict[str, str], region: str | None) -> _Features:
    create_only = {pointer[:1] for pointer in schema_of(change.entry.type, region).create_only}
    every: set[object] = set()
    fixed: set[object] = set()
    for path, leaf in walk(change.entry.properties):
        if isinstance(leaf, dict | list):
            continue
        if isinstance(leaf, Symbol) and leaf.references:
            targets = frozenset((renamed.get(name, name), attribute) for name, attribute in leaf.references)
            leaf = (targets, *(part for part in leaf.parts if isinstance(part, str)))
        every |= {path, (path, leaf)}
        if path[:1] in create_only:
            fixed.add((path, leaf))
    return _Features(frozenset(every), frozenset(fixed))


def _rank(old: Change, new: Change, before: _Features, after: _Features) -> tuple[float, ...] | None:
    """Higher is better, and None is no likeness."""
    old_loop, new_loop = (change.entry.origin.loop if change.entry.origin else change.name for change in (old, new))
    size = len(before.all) + len(after.all)
    likeness = 2 * len(before.all & after.all) / size if size else 1.0
    survives = before.fixed == after.fixed
    if old.entry.origin and new.entry.origin and old_loop == new_loop and not survives:
        return None  # One item took another's place, and a kept name would save nothing.
    named_alike = old_loop.startswith(new_loop) or new_loop.startswith(old_loop)
    if old_loop != new_loop and likeness < (_ALIKE_IF_NAMED_ALIKE if named_alike else _ALIKE):
        return None
    keys = new.entry.origin.keys if new.entry.origin else ()
    return survives, old_loop == new_loop, likeness, named_alike, sum(pascal(key) in old.name for key in keys)
