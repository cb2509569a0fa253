"""Finds the runs of list items that one looped item can replace."""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from ...core.diagnostics import Path
from ...core.limits import MOST_OPERANDS
from ...core.templates import FOREIGN_LOOP
from ...core.values import encode
from ...engine.syntax.loops import is_inner_loop
from .bodies import Body, Setting
from .editing.spans import Span
from .formulas import DraftLevel
from .loops import Loop, LoopMaker
from .members import Member
from .naming import item_variable
from .outline import Column, Outline, Unexplained
from .references import Targets

_LEAST_ITEMS = 3
_DIGITS = re.compile(r"[0-9]+")
_LATEST_START = 3  # Ports 8080 to 8082 are a list, not a count.


def list_loops(maker: LoopMaker, entry: Member) -> list[Loop]:
    """A list within a looped item waits for the next round."""
    loops: list[Loop] = []
    for items, path, in_loop in open_lists(entry):
        if len(items) >= _LEAST_ITEMS and path[-1] != "DependsOn" and not lies_within(items[0], loops):
            for run in _runs(items, lambda item: item.shape):
                loops += _fold_run(maker, run, path, in_loop)
    return loops


def open_lists(entry: Member) -> Iterator[tuple[list[Member], Path, bool]]:
    """Each list that can take a loop, outer ones first: its items, its path, and whether it is in a loop."""

    def within(span: Span, path: Path, in_loop: bool) -> Iterator[tuple[list[Member], Path, bool]]:
        if isinstance(span.value, list) and _takes_loop(span, path):
            items = [Member(entry.section, f"item {int(index) + 1}", item) for index, item in span.children.items()]
            yield items, path, in_loop
        in_loop = in_loop or is_inner_loop(span.value, path[-1])
        for step, child in span.children.items():
            is_open = step not in ("ForEach", "Count") and not str(step).startswith(FOREIGN_LOOP)
            if is_open and isinstance(child.value, dict | list):
                yield from within(child, (*path, step), in_loop)

    return within(entry.span, (entry.section, entry.name), entry.is_looped)


def lies_within(item: Member, loops: list[Loop]) -> bool:
    return any(loop.members[0].span.start <= item.span.start < loop.members[-1].span.end for loop in loops)


def list_name(path: Path) -> str:
    return ".".join(str(step) for step in path[1:] if step != "Properties")


def _takes_loop(span: Span, path: Path) -> bool:
    """A function's own arguments take no loop, apart from those of `Fn::And` and `Fn::Or`."""
    if not (span.children and span.can_lose_entries):
        return False
    if path[-1] in ("Fn::And", "Fn::Or"):
        return len(span.value) <= MOST_OPERANDS
    return not str(path[-1]).startswith("Fn::") and path[-2] != "Fn::Select"  # The macro would do the selecting.


def _runs(items: list[Member], likeness: Callable[[Member], Hashable]) -> list[list[Member]]:
    runs = [list(run) for _, run in groupby(items, likeness)]
    return [run for run in runs if len(run) >= _LEAST_ITEMS and all(map(_can_be_body, run))]


def _can_be_body(item: Member) -> bool:
    return not (isinstance(item.value, list) or item.holds_loop)


def _fold_run(maker: LoopMaker, run: list[Member], path: Path, in_loop: bool) -> list[Loop]:
    """The whole run, or all but one at its start or end, or else its parts that differ only in numbers."""
    for items in (run, run[1:], run[:-1]):
        if len(items) >= _LEAST_ITEMS and (loop := _loop(maker, items, path, in_loop)):
            return [loop]
    parts = _runs(run, lambda item: _DIGITS.sub("", encode(item.value)))
    loops = [_loop(maker, part, path, in_loop) for part in parts if len(part) < len(run) - 1]
    return [loop for loop in loops if loop]


def _loop(maker: LoopMaker, items: list[Member], path: Path, in_loop: bool) -> Loop | None:
    """Inside a loop, the items are escaped already."""
    copies: Column = {(place,): item.value if in_loop else maker.escaped(item) for place, item in enumerate(items)}
    try:
        outline = Outline(copies, (*path, 0))
    except Unexplained:
        return None
    for level in _possible_levels(items) if outline.holes else ():
        most_fields = 0 if level.has_keys else min(maker.limits.fields - 1, maker.limits.most_fields(len(items)))
        setting = Setting(Targets(maker.taken), maker.parameters, most_fields)
        with suppress(Unexplained):
            trial = Body(outline, (level,), setting).written()
            level = replace(level, variable=item_variable(trial.levels[0], maker.taken, in_loop=in_loop))
            if len(trial.fields) > 1 or any(field.is_optional for field in trial.fields):
                level = replace(level, key_field="Item")
            body = Body(outline, (level,), setting).written()
            return maker.finished(Loop(list_name(path), path, items), body)
    return None


def _possible_levels(items: list[Member]) -> Iterator[DraftLevel]:
    """A count, if a number goes up by one from item to item. Otherwise the items are just the values that differ."""
    for column in zip(*(_DIGITS.findall(encode(item.value)) for item in items), strict=False):
        level = DraftLevel.of(column)
        if level.is_count and int(level.keys[0]) <= _LATEST_START:
            yield level
            break
    yield DraftLevel(tuple(range(len(items))), has_keys=False)
