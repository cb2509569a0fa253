"""Makes a list that names every copy of a new loop follow that loop, and finds the places that cannot."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from ...core.diagnostics import Path, place_name
from ...core.templates import children_of, names_used, section, walk
from ...core.values import Json, function_name
from ...engine.syntax.loops import EXPANDED_SECTIONS
from .bodies import Body, Setting
from .editing.dialect import dotted
from .lists import lies_within, list_name, open_lists
from .loops import Loop, LoopMaker
from .members import Member
from .naming import first_free
from .outline import REFERENCES, Column, Outline, Unexplained
from .references import Target, Targets

_SELECTED = re.compile(r"(\w+)\((.*)\)")
_PLACEHOLDER = re.compile(r"\$\{[^{}]*\}")


class Stray(NamedTuple):
    """A place that names every copy of a loop, and will not name one that is added."""

    path: Path
    loop: str

    @property
    def place(self) -> str:
        return place_name(self.path)


class _Mention(NamedTuple):
    """A name of one copy: its loop, and its selector for each level."""

    target: Target
    selectors: tuple[str, ...]


class Followers:
    """Looks through the entries of an edited text for the copies of the loops that were written in it."""

    def __init__(self, maker: LoopMaker, loops: list[Loop]) -> None:
        self._maker = maker
        self._targets = Targets(maker.taken)
        for loop in loops:
            if loop.family:
                self._targets.add(loop.family, loop.tables)
        self._by_name = {target.family.name: target for target, _ in self._targets.copies.values()}

    def loops(self, entry: Member) -> list[Loop]:
        """One item in place of each run of items that name all the copies in order."""
        loops: list[Loop] = []
        for items, path, in_loop in open_lists(entry) if self._by_name else ():
            for start, item in enumerate(items):
                if not lies_within(item, loops):
                    loops += islice(self._loops_at(items[start:], path, entry, in_loop=in_loop), 1)
        return loops

    def strays(self, tree: Json) -> list[Stray]:
        found: list[Stray] = []

        def mentions_left(node: Json, path: Path) -> set[_Mention]:
            """Each stray is reported at the innermost place that holds all of its names."""
            mentions = {each for name in _names(node, path) for each in self._possible_mentions(name)}
            for step, child in children_of(node):
                mentions |= mentions_left(child, (*path, step))
            for target in sorted({each.target for each in mentions}, key=lambda target: target.family.name):
                if _covers_a_level(target, [each.selectors for each in mentions if each.target == target]):
                    found.append(Stray(path, target.family.name))
                    mentions = {each for each in mentions if each.target != target}
            return mentions

        for kind in EXPANDED_SECTIONS if self._by_name else ():
            for name, entry in section(tree, kind).items():
                mentions_left(entry, (kind, name))
        return found

    def _loops_at(self, items: list[Member], path: Path, entry: Member, *, in_loop: bool) -> Iterator[Loop]:
        """The loops that could replace the first items, by each copy that the very first one names."""
        names = [name for place, node in walk(items[0].value, (*path, 0)) for name in _names(node, place)]
        for mention in filter(None, map(self._mention, names)):
            firsts = [self._targets.written_key(table.level.keys[0]) for table in mention.target.tables]
            if set(firsts).isdisjoint(mention.selectors):
                continue
            loop = self._starred(mention, items, path, entry) or self._looped(mention, items, path, in_loop=in_loop)
            if loop:
                yield loop

    def _starred(self, first: _Mention, items: list[Member], path: Path, entry: Member) -> Loop | None:
        """`Queue(*)` for plain references. It would put each copy that has another `Condition` in an `Fn::If`."""
        family, value = first.target.family, items[0].value
        harmless = (None,) if path[-1] == "DependsOn" else (None, entry.value.get("Condition"))
        if any(member.value.get("Condition") not in harmless for member in family.members):
            return None
        form, _, attribute = _reference(value)
        for selectors, wanted in self._selections(first):
            run = items[: len(wanted)]
            references = [_reference(item.value) for item in run]
            written = [(function, self._mention(name), rest) for function, name, rest in references]
            if written == [(form, mention, attribute) for mention in wanted]:
                run = [replace(item, name=copy) for item, (_, copy, _) in zip(run, references, strict=True)]
                name = family.name + "".join(f"({selector})" for selector in selectors)
                if form == "Fn::GetAtt":
                    star: Json = {form: [name, attribute] if isinstance(value[form], list) else f"{name}.{attribute}"}
                else:
                    star = {form: name} if form else name
                return self._maker.in_place_of(Loop(list_name(path), path, run, like=(family.name,)), star)
        return None

    def _selections(self, first: _Mention) -> Iterator[tuple[list[str], list[_Mention]]]:
        """Selectors with a star, each with the copies that it gives: all of them, or those along one level."""
        keys = [list(map(self._targets.written_key, table.level.keys)) for table in first.target.tables]
        yield ["*"], [_Mention(first.target, each) for each in product(*keys)]
        for index, level in enumerate(keys):
            before, after = first.selectors[:index], first.selectors[index + 1 :]
            yield [*before, "*", *after], [_Mention(first.target, (*before, key, *after)) for key in level]

    def _looped(self, first: _Mention, items: list[Member], path: Path, *, in_loop: bool) -> Loop | None:
        """An item that is `Like` the loop, for items that are more than a reference."""
        maker, (family, tables) = self._maker, first.target
        run = items[: len(family.rows)]
        if len(tables) > 1 or len(run) < len(family.rows) or path[-1] == "DependsOn":
            return None
        if any(item.holds_loop or isinstance(item.value, list) for item in run):
            return None
        level, paired = tables[0].level, tables
        if in_loop:  # The outer loop may have the same variable, or pair with the same copies.
            level = replace(level, variable=first_free([], maker.taken))
            paired = ()
        copies: Column = {(place,): item.value if in_loop else maker.escaped(item) for place, item in enumerate(run)}
        with suppress(Unexplained):
            body = Body(Outline(copies, (*path, 0)), (level,), Setting(self._targets, maker.parameters, 0, paired))
            if body.written().follows:
                return maker.finished(Loop(list_name(path), path, run, tables=tables, like=(family.name,)), body)
        return None

    def _mention(self, name: str) -> _Mention | None:
        if name in self._targets.copies:
            target, row = self._targets.copies[name]
            keys = (table.level.keys[place] for table, place in zip(target.tables, row, strict=True))
            return _Mention(target, tuple(map(self._targets.written_key, keys)))
        selected = _SELECTED.fullmatch(name)
        if selected and selected[1] in self._by_name:
            return _Mention(self._by_name[selected[1]], tuple(selected[2].split(")(")))
        return None

    def _possible_mentions(self, name: str) -> list[_Mention]:
        """In a loop's body, a name such as `SubnetA${Tier}` can mean copies of several loops."""
        names = [name]
        if _PLACEHOLDER.search(name) and "(" not in name:
            pattern = re.compile(r"\w*".join(map(re.escape, _PLACEHOLDER.split(name))))
            names = list(filter(pattern.fullmatch, self._targets.copies))
        mentions = list(filter(None, map(self._mention, names)))
        counts = Counter(mention.target for mention in mentions)
        # A name that can mean several copies of one loop changes with their keys, and so follows that loop.
        return [mention for mention in mentions if counts[mention.target] == 1]


def _covers_a_level(target: Target, selections: list[tuple[str, ...]]) -> bool:
    for index, table in enumerate(target.tables):
        written = {selectors[index].strip("'") for selectors in selections if index < len(selectors)}
        if written.issuperset(map(str, table.level.keys)):
            return True
    return False


def _names(node: Json, path: Path) -> list[str]:
    """The resources that this very node names."""
    if isinstance(node, str) and path[2:3] == ("DependsOn",):
        return [node]
    return [name.partition(".")[0] for name in names_used(node)]


def _reference(item: Json) -> tuple[str | None, str, str]:
    """An item's function, name and attribute. Plain text, as in `DependsOn`, is a name without a function."""
    function = function_name(item)
    text = dotted(item[function] if function in REFERENCES else item) or ""
    name, _, attribute = text.partition(".")
    return function, name, attribute
