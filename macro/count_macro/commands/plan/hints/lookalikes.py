"""Pairs each removed resource with the added one that it seems to have become."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....analysis.schemas import schema_of
from ....analysis.symbols import Symbol
from ....core.diagnostics import Path
from ....core.templates import walk
from ....engine.logical_ids import pascal
from ..changes import Change

_ALIKE, _ALIKE_IF_NAMED_ALIKE = 0.6, 0.3
_ROUNDS = 5


class Pair(NamedTuple):
    """A removed resource and an added one. `fixed` names the properties that differ and cannot change in place."""

    old: Change
    new: Change
    fixed: tuple[str, ...]

    @property
    def in_one_loop(self) -> bool:
        return bool(self.old.loop) and self.old.loop == self.new.loop

    @property
    def is_another_item(self) -> bool:
        """One item took another's place, and a kept name would save nothing."""
        return self.in_one_loop and bool(self.fixed) and self.old.keys != self.new.keys

    @property
    def guess(self) -> tuple[str, str] | None:
        """What must have been renamed for the two to be one resource, unless they plainly stand for the same item."""
        old, new = self.old.keys, self.new.keys
        names = self.old.logical_id, self.new.logical_id
        if not self.new.is_item and (not old or not new or old == new):  # A number tells nothing of the item.
            return None if loop_of(self.old) == loop_of(self.new) else names
        if old:
            left, came = [key for key in old if key not in new], [key for key in new if key not in old]
            if left and came:
                return ", ".join(left), ", ".join(came)
            return (", ".join(old), ", ".join(new)) if len(old) == len(new) and old != new else None
        words = {leaf for _, leaf in walk(self.old.entry.properties) if isinstance(leaf, str)}
        is_named = all(key in words or re.search(f"{pascal(key)}(?![a-z0-9])", names[0]) for key in new)
        return None if is_named or names[0].lower() == names[1].lower() else names


class _Features(NamedTuple):
    """What a resource is known by: its paths and values. `fixed` are those that cannot change in place."""

    all: frozenset[object]
    fixed: frozenset[tuple[Path, object]]


def loop_of(change: Change) -> str:
    return change.loop or change.logical_id


def lookalikes(gone: list[Change], added: list[Change], region: str | None) -> list[Pair]:
    """Pairs of one type within one stack, in the order of `added`."""
    before = defaultdict(list)
    for old in gone:
        before[old.stack, old.entry.type].append((old, _features(old, {}, region)))
    added = [new for new in added if (new.stack, new.entry.type) in before]
    pairs: dict[str, Pair] = {}
    after: list[tuple[Change, _Features]] = []
    for _ in range(_ROUNDS):  # Each round reads references by the last one's pairs.
        renamed = {name: pair.old.name for name, pair in pairs.items() if not pair.is_another_item}
        previous, after = after, [(new, _features(new, renamed, region)) for new in added]
        if after == previous:
            break
        pairs = _best(
            found for new, features in after for found in _alike(before[new.stack, new.entry.type], new, features)
        )
    return [pairs[new.name] for new in added if new.name in pairs]


def _features(change: Change, renamed: dict[str, str], region: str | None) -> _Features:
    create_only = schema_of(change.entry.type, region).create_only
    every: set[object] = set()
    fixed: set[tuple[Path, object]] = set()
    for path, leaf in walk(change.entry.properties):
        if isinstance(leaf, dict | list):
            continue
        if isinstance(leaf, Symbol) and leaf.references:
            targets = frozenset((renamed.get(name, name), attribute) for name, attribute in leaf.references)
            leaf = (targets, *(part for part in leaf.parts if isinstance(part, str)))
        every |= {path, (path, leaf)}
        steps = tuple(step for step in path if isinstance(step, str))
        if any(steps[: len(pointer)] == pointer for pointer in create_only):
            fixed.add((path, leaf))
    return _Features(frozenset(every), frozenset(fixed))


def _alike(olds: list[tuple[Change, _Features]], new: Change, after: _Features) -> Iterator[tuple[Pair, float]]:
    """The pairs that are possible, each with its likeness from 0 to 1."""
    for old, before in olds:
        size = len(before.all) + len(after.all)
        likeness = 2 * len(before.all & after.all) / size if size else 1.0
        needed = _ALIKE_IF_NAMED_ALIKE if _named_alike(old, new) else _ALIKE
        if loop_of(old) == loop_of(new) or likeness >= needed:
            fixed = {str(path[0]) for path, _ in before.fixed ^ after.fixed}
            yield Pair(old, new, tuple(sorted(fixed))), likeness


def _named_alike(old: Change, new: Change) -> bool:
    return loop_of(old).startswith(loop_of(new)) or loop_of(new).startswith(loop_of(old))


def _best(possible: Iterable[tuple[Pair, float]]) -> dict[str, Pair]:
    """By the added resource's name. No resource is in two pairs."""
    candidates = list(possible)
    support: dict[object, float] = defaultdict(float)  # So that all loops over the same items agree on a rename.
    for pair, likeness in candidates:
        if pair.in_one_loop:
            support[pair.new.stack, pair.old.keys, pair.new.keys] += likeness if pair.fixed else likeness + 1

    def rank(candidate: tuple[Pair, float]) -> tuple[float, ...]:
        pair, likeness = candidate
        old, new = pair.old, pair.new
        return (  # From the strongest sign to the weakest.
            not pair.is_another_item,
            new.is_item and old.keys == new.keys,
            not pair.fixed,
            loop_of(old) == loop_of(new),
            support[new.stack, old.keys, new.keys] if pair.in_one_loop else 0,
            likeness,
            _named_alike(old, new),
            old.keys == new.keys,
            len([key for key in new.keys if pascal(key) in old.logical_id]),
        )

    pairs: dict[str, Pair] = {}
    paired = set()
    for pair, _ in sorted(candidates, key=rank, reverse=True):
        if pair.new.name not in pairs and pair.old.name not in paired:
            pairs[pair.new.name] = pair
            paired.add(pair.old.name)
    return pairs
