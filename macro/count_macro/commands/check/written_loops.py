"""The loops of a source template as they are written: their variables, their data, and which entries read that."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...core.diagnostics import Path
from ...core.templates import descend, section, strings, walk
from ...core.values import Json
from ...engine.syntax.loops import (
    CYCLE,
    DEFAULT_VARIABLE,
    KEYWORDS,
    LETS,
    LOOPS,
    SHARED,
    long_form,
    shared_block,
    written_levels,
    written_loops,
)

_FIELDS = re.compile(r"\b(\w+)((?:\.[\w-]+)+)")
_QUOTED_FIELD = re.compile(r"\|\s*(?:has|get)\s+'([^']*)'")


class WrittenLevel(NamedTuple):
    """One level of a loop in the source. `variables` are those of its items: several, if it is `Like` several."""

    options: dict[str, Json]
    variables: tuple[str, ...]
    lets: tuple[str, ...]


class Data(NamedTuple):
    """A part of the source that may hold a loop's items, or the JSON in a parameter's value."""

    place: Path
    tree: Json


def entry_of(place: Path) -> Path:
    """The resource, output or other entry that a place lies in. Each of the template's `Let` and `Loops` is one."""
    return place[:4] if place[:2] == SHARED else place[:2]


class WrittenLoops:
    """The loops in one source, by the *place* of the node that each repeats, or of its entry in `Loops`.

    `options` holds what follows each loop's keyword. `lets` is the template's own `Let`.
    """

    def __init__(self, tree: Json, macros: list[str]) -> None:
        self._tree = tree
        shared = shared_block(tree)
        self.lets = section(shared, "Let")
        self.options: dict[Path, Data] = {}
        for name, node in section(shared, "Loops").items():
            self.options[(*LOOPS, name)] = Data((*LOOPS, name), node)
        for macro in macros:
            for keyword, node in written_loops(tree, macro):
                is_in_properties = keyword[0] == "Resources" and keyword[2:-1] == ("Properties",)
                if keyword[:2] != SHARED:
                    self.options[keyword[:2] if is_in_properties else keyword[:-1]] = Data(keyword, node)

    def __iter__(self) -> Iterator[Path]:
        return iter(self.options)

    def outermost(self) -> Iterator[tuple[Path, Json]]:
        """The place and the source of each loop that stands in no other."""
        for place in self.options:
            if not any(place[:end] in self.options for end in range(len(place))):
                yield place, descend(self._tree, place)[0]

    def named(self, name: Json) -> Path:
        """The place of the loop that `Like` means by this name."""
        shared = (*LOOPS, str(name))
        return shared if shared in self.options else ("Resources", str(name))

    def levels(self, place: Path, followed: tuple[Path, ...] = ()) -> list[WrittenLevel]:
        """The levels of the loop at this place, if there is one."""
        if place not in self.options or place in followed:  # A cycle of Like can stand in a branch that is not taken.
            return []
        path, node = self.options[place]
        keyword = "ForEach" if path[:2] == SHARED else str(path[-1])
        levels = []
        for options in written_levels(long_form(keyword, node)) if keyword in KEYWORDS else ():
            model = self.levels(self.named(options["Like"]), (*followed, place)) if "Like" in options else []
            variables = tuple(name for level in model for name in level.variables) or (DEFAULT_VARIABLE,)
            lets = (*(name for level in model for name in level.lets), *section(options, "Let"))
            levels.append(WrittenLevel(options, (str(options["As"]),) if "As" in options else variables, lets))
        return levels

    def in_scope(self, path: Path) -> list[WrittenLevel]:
        """The levels of all loops around a place in the source, from the outermost."""
        return [level for end in range(2, len(path) + 1) for level in self.levels(path[:end])]

    def variables(self, path: Path) -> list[str]:
        return [name for level in self.in_scope(path) for name in (*level.variables, *level.lets)]

    @cached_property
    def data(self) -> list[Data]:
        """The options of each loop, the template's `Let`, the lists of `Each::Cycle`, and the mappings they name."""
        data = [*self.options.values(), *(Data((*LETS, name), node) for name, node in self.lets.items())]
        for place, tree in self.outermost():
            data += [Data(path, node) for path, node in walk(tree, place) if str(path[-1]).endswith(CYCLE)]
        named = {text for each in data for text in strings(each.tree)}
        mappings = section(self._tree, "Mappings")
        return data + [Data(("Mappings", name), mappings[name]) for name in mappings if name in named]

    def readers(self, place: Path) -> list[Path]:
        """The entries that may read the data at this place: its own, and each that names one of these.

        A loop passes its data on only to those that are `Like` it.
        """
        readers = [entry_of(place)]
        for reader in readers:  # It grows as it is read.
            is_loop = reader[0] == "Resources" or reader[:3] == LOOPS
            readers += [entry for entry in self._naming.get((is_loop, str(reader[-1])), ()) if entry not in readers]
        return readers

    @cached_property
    def _naming(self) -> dict[tuple[bool, str], dict[Path, None]]:
        """By whether a word follows `Like`, and the word: the entries that have it."""
        entries: dict[tuple[bool, str], dict[Path, None]] = defaultdict(dict)
        for path, node in walk(self._tree):
            if isinstance(node, str) and path[0] not in ("Parameters", "Mappings", "Description"):
                for word in re.findall(r"\w+", node):
                    entries[path[-1] == "Like", word][entry_of(path)] = None
        return entries

    def fields_read(self, tree: Json) -> set[str]:
        """The fields, at any depth, that a part of the source names after a variable or in `Fn::FindInMap`."""
        texts = list(strings(tree))
        fields = set()
        for _, node in walk(tree):
            match node:
                case {"Fn::GetAtt": [str(name), str(attribute)]}:
                    texts.append(f"{name}.{attribute}")
                case {"Fn::FindInMap": [_, _, str(key), *_]}:
                    fields.add(key)
        for text in texts:
            fields.update(_QUOTED_FIELD.findall(text))
            for name, steps in _FIELDS.findall(text):
                if name in self._all_variables:
                    fields.update(steps.split(".")[1:])
        return fields

    @cached_property
    def _all_variables(self) -> set[str]:
        return {*self.lets, *(name for place in self.options for name in self.variables(place))}
