"""The loops that are already chosen, and how a later one follows them and picks their copies."""

from dataclasses import dataclass
from math import prod

from .families import Family, Row
from .formulas import DraftLevel, Formulas
from .outline import Column, is_constant

_TELLING_KEYS = 3  # Loops that share this many keys, other than numbers, do not share them by chance.


@dataclass(frozen=True, eq=False)
class Target:
    """A loop of resources. `leader` is the one that it is `Like`."""

    family: Family
    levels: tuple[DraftLevel, ...]
    leader: "Target | None"

    @property
    def group(self) -> "Target":
        """Loops of one group pair with each other."""
        return self.leader.group if self.leader else self


class Targets:
    """The loops of resources that are chosen so far. `taken` has the names that a variable or a bare key must avoid."""

    def __init__(self, taken: frozenset[str]) -> None:
        self.taken = taken
        self.variables: dict[frozenset[str], str] = {}  # What the keys were called before.
        self._copies: dict[str, tuple[Target, Row]] = {}
        self._by_keys: dict[object, Target] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._copies

    def add(self, target: Target) -> None:
        self._copies |= {member.name: (target, row) for row, member in target.family.rows.items()}
        self._by_keys.setdefault(target.family.key_sets, target)
        for keys, level in zip(target.family.keys, target.levels, strict=True):
            self.variables.setdefault(frozenset(keys), level.variable)

    def leader_for(self, family: Family) -> Target | None:
        """A loop with the same keys: one that the family refers to, or any if the keys are too many to be chance."""
        leaders = [self._copies[name][0] for name in family.members[-1].references if name in self._copies]
        is_telling = prod(len(keys) for keys in family.keys if not keys[0].isdigit()) >= _TELLING_KEYS
        if is_telling and family.key_sets in self._by_keys:
            leaders.append(self._by_keys[family.key_sets])
        alike = (each for each in leaders if len(each.levels) == len(family.keys))
        return next((each for each in alike if each.family.key_sets == family.key_sets), None)

    def select(self, names: Column, formulas: Formulas, leader: Target | None) -> str | None:
        """`Web` or `Web(Each)`, if the names are copies of one loop and their keys can be explained."""
        loops = {self._copies[name][0] for name in names.values()}
        if len(loops) > 1:
            return None
        target = loops.pop()
        places = {row: self._copies[name][1] for row, name in names.items()}
        if leader and target.group is leader.group and all(row == place for row, place in places.items()):
            return target.family.name
        text = target.family.name
        for index, level in enumerate(target.levels):
            selector = self._selector({row: level.keys[place[index]] for row, place in places.items()}, formulas)
            if selector is None:
                return None
            text += f"({selector})"
        return text

    def _selector(self, keys: Column, formulas: Formulas) -> str | None:
        first = next(iter(keys.values()))
        if is_constant(keys):
            is_ambiguous = first in self.taken or any(first == level.variable for level in formulas.levels)
            return f"'{first}'" if is_ambiguous else str(first)
        if formula := formulas.word({row: str(key) for row, key in keys.items()}):
            return formula.expression
        return formulas.number(keys, by_position=False) if isinstance(first, int) else None
