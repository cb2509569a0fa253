"""The loops that are already chosen, and how a later one shares their items and picks their copies."""

from dataclasses import dataclass
from typing import NamedTuple

from ...core.diagnostics import Path
from .families import Family, Row, Words
from .formulas import DraftLevel, Formulas
from .outline import Column, is_constant


@dataclass(eq=False)
class Table:
    """The items of one level. They are written once, at `home`, and every other loop over them is `Like` that."""

    keys: Words  # As the names of the copies spell them.
    level: DraftLevel
    home: Path
    is_resource_loop: bool  # Whether its home is a resource with no other level, which `Like` can name.


class Target(NamedTuple):
    """A loop of resources, with a table for each level."""

    family: Family
    tables: tuple[Table, ...]


class Targets:
    """The loops that are chosen so far. `taken` has the names that a variable or a bare key must avoid."""

    def __init__(self, taken: frozenset[str]) -> None:
        self.taken = taken
        self.copies: dict[str, tuple[Target, Row]] = {}
        self._by_words: dict[frozenset[str], Table] = {}

    def add(self, family: Family, tables: tuple[Table, ...]) -> None:
        if family.section == "Resources":
            target = Target(family, tables)
            self.copies |= {member.name: (target, row) for row, member in family.rows.items()}
        for table in tables:
            if not table.level.is_numbered:
                self._by_words.setdefault(frozenset(table.keys), table)

    def tables_for(self, family: Family) -> list[Table | None]:
        """For each level, a table with the same keys. Numbers agree by chance, so they need a reference as well."""
        names = [name for name in family.members[-1].references if name in self.copies]
        referred = [table for name in names for table in self.copies[name][0].tables]
        found: list[Table | None] = []
        for keys in map(frozenset, family.keys):
            alike = [table for table in (*referred, self._by_words.get(keys)) if table and set(table.keys) == keys]
            found.append(next((table for table in alike if table not in found), None))
        return found

    def select(self, names: Column, formulas: Formulas, own: tuple[Table, ...]) -> str | None:
        """`Web` or `Web(Each)`, if the names are copies of one loop. `own` are the tables of the loop that asks."""
        targets = {self.copies[name][0] for name in names.values()}
        if len(targets) > 1:
            return None
        family, tables = targets.pop()
        places = {row: self.copies[name][1] for row, name in names.items()}
        if set(tables) <= set(own):
            paired = {row: tuple(row[own.index(table)] for table in tables) for row in names}
            if paired == places:
                return family.name
        text = family.name
        for index, table in enumerate(tables):
            selector = self._selector({row: table.level.keys[place[index]] for row, place in places.items()}, formulas)
            if selector is None:
                return None
            text += f"({selector})"
        return text

    def written_key(self, key: str | int) -> str:
        """A key as a selector."""
        return f"'{key}'" if key in self.taken else str(key)

    def _selector(self, keys: Column, formulas: Formulas) -> str | None:
        first = next(iter(keys.values()))
        if is_constant(keys):
            is_variable = any(first == level.variable for level in formulas.levels)
            return f"'{first}'" if is_variable else self.written_key(first)
        if formula := formulas.word({row: str(key) for row, key in keys.items()}):
            return formula.expression
        return formulas.number(keys, by_position=False) if isinstance(first, int) else None
