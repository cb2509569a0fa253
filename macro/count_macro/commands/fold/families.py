"""Finds the entries whose names differ only in a key or two, such as `MailQueue` and `ScanQueue`."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TypeAlias

from ...core.diagnostics import Path
from .members import Member, T, grouped, words_of

Words: TypeAlias = tuple[str, ...]
Row: TypeAlias = tuple[int, ...]  # A copy's position on each level.
Pattern: TypeAlias = tuple[str | int, ...]  # The words of a name, with a level's number in place of its key.

_NAME = re.compile(r"[A-Za-z0-9]{1,255}")
_MOST_KEY_WORDS = 4
_FIRST_KEYS = {"2": "1", "B": "A", "b": "a"}  # Beside `Web2`, a plain `Web` may be the copy with the key 1.
_KEY = ""  # Among the words of a name, where the key of its family stands.


@dataclass(frozen=True, eq=False)
class Family:
    """Entries that could be the copies of one loop. `keys` has each level's keys as the names spell them."""

    pattern: Pattern
    keys: tuple[Words, ...]
    rows: dict[Row, Member]
    loop_name: str = ""  # Set once the family is chosen.

    @cached_property
    def members(self) -> list[Member]:
        """In the file's order."""
        return sorted(self.rows.values(), key=lambda member: member.span.start)

    @property
    def section(self) -> str:
        return self.members[0].section

    @property
    def stem(self) -> str:
        """What all the names share."""
        return "".join(part for part in self.pattern if isinstance(part, str))

    @property
    def name(self) -> str:
        return self.loop_name or self.stem

    @property
    def path(self) -> Path:
        return self.section, self.name

    @cached_property
    def kept(self) -> dict[Row, str]:
        """The names that are off the pattern, and so need `Keep`."""
        return {row: member.name for row, member in self.rows.items() if member.name != self._name_at(row)}

    @cached_property
    def key_sets(self) -> frozenset[frozenset[str]]:
        return frozenset(map(frozenset, self.keys))

    def arranged(self, keys: tuple[Words, ...]) -> "Family":
        """The same family with its levels and keys in another order."""
        order = list(range(len(keys)))
        if set(keys[0]) != set(self.keys[0]):
            order.reverse()  # There are at most two levels.
        rows = {}
        for row, member in self.rows.items():
            rows[tuple(keys[new].index(self.keys[old][row[old]]) for new, old in enumerate(order))] = member
        pattern = tuple(part if isinstance(part, str) else order.index(part) for part in self.pattern)
        return replace(self, pattern=pattern, keys=keys, rows=dict(sorted(rows.items())))

    def _name_at(self, row: Row) -> str:
        return "".join(part if isinstance(part, str) else self.keys[part][row[part]] for part in self.pattern)


def find_families(members: list[Member]) -> list[Family]:
    """Every family among members of one kind. Families overlap, and most will not make a good loop."""
    simple = _distinct(_one_level(members))
    return _distinct(_two_levels(simple)) + simple


def _distinct(families: Iterable[Family]) -> list[Family]:
    return [same[0] for same in grouped(families, lambda family: frozenset(family.members)).values()]


def _one_level(members: list[Member]) -> Iterator[Family]:
    by_name = {member.name: member for member in members}
    for (before, after), keys in _by_affixes(_split_names(members)).items():
        subsets = list(_subsets(keys, lambda member, _: member.shape, _likeness))
        subsets += [{key[0]: member} for member, key in keys.items() if len(key) == 1 and key[0] in _FIRST_KEYS]
        unnumbered = by_name.get("".join(before + after))
        for subset in subsets:
            if len(subset) > 1:
                yield _family((*before, 0, *after), subset)
            first_key = _FIRST_KEYS.get(_in_order(subset)[0])
            if unnumbered and first_key and len(set(map(_sort_of, subset))) == 1:
                yield _family((*before, 0, *after), {first_key: unnumbered} | subset)


def _family(pattern: Pattern, by_key: dict[str, Member]) -> Family:
    keys = _in_order(by_key)
    return Family(pattern, (keys,), {(place,): by_key[key] for place, key in enumerate(keys)})


def _two_levels(families: list[Family]) -> Iterator[Family]:
    """Joins families that have the same keys, and whose patterns differ in a second key."""
    for alike in grouped(families, lambda family: family.key_sets).values():
        patterns = {each: tuple(_KEY if part == 0 else str(part) for part in each.pattern) for each in alike}
        for (before, after), second_keys in _by_affixes(patterns).items():
            parts: Pattern = (*before, 1, *after)
            pattern = tuple(0 if part == _KEY else part for part in parts)
            for subset in _subsets(second_keys, lambda family, _: family.members[-1].shape, _family_likeness):
                product = _product(pattern, subset)
                if len(set(product.members)) == len(product.rows):
                    # The key that stands first in the name is the outer level.
                    yield product.arranged(product.keys if _KEY in before else product.keys[::-1])


def _product(pattern: Pattern, by_second_key: dict[str, Family]) -> Family:
    (first_keys,) = next(iter(by_second_key.values())).keys
    second_keys = _in_order(by_second_key)
    rows: dict[Row, Member] = {}
    for second, key in enumerate(second_keys):
        for (first,), member in by_second_key[key].arranged((first_keys,)).rows.items():
            rows[first, second] = member
    return Family(pattern, (first_keys, second_keys), rows)


def _likeness(member: Member, *keys: str) -> Hashable:
    """Equal for members that have the same shape and words, apart from their keys."""
    own = {word.lower() for key in keys for word in (key, *words_of(key))}
    return member.shape, tuple(word for word in member.words if word not in own)


def _family_likeness(family: Family, key: str) -> Hashable:
    return frozenset(_likeness(member, key, family.keys[0][row[0]]) for row, member in family.rows.items())


def _split_names(members: list[Member]) -> dict[Member, Words]:
    """The words of each name. `NATA` is one word, unless there is a `NATB` too."""
    split = {member: words_of(member.name) for member in members if _NAME.fullmatch(member.name)}
    known = set(split.values())

    def parted(words: Words) -> Iterator[str]:
        for index, word in enumerate(words):
            series = {(*words[:index], word[:-1] + letter, *words[index + 1 :]) for letter in "AB"}
            if len(word) > 1 and word.isupper() and series <= known:
                yield from (word[:-1], word[-1])
            else:
                yield word

    return {member: tuple(parted(words)) for member, words in split.items()}


def _by_affixes(names: dict[T, Words]) -> dict[tuple[Words, Words], dict[T, Words]]:
    """For each prefix and suffix that names share, the key that stands between them in each."""
    groups: dict[tuple[Words, Words], dict[T, Words]] = defaultdict(dict)
    for thing, words in names.items():
        for start, end in combinations(range(len(words) + 1), 2):
            before = words[:start]
            key = words[start:end]
            after = words[end:]
            if len(key) <= _MOST_KEY_WORDS and _KEY not in key and any(before + after):
                groups[before, after][thing] = key
    return groups


def _subsets(keys: dict[T, Words], *measures: Callable[[T, str], Hashable]) -> Iterator[dict[str, T]]:
    """What is worth a try, by key: all, those with one sort of key, and of both those that a measure finds equal."""
    if len(keys) < 2:
        return
    texts = {thing: "".join(words) for thing, words in keys.items()}

    def parts(things: list[T], measure: Callable[[T, str], Hashable]) -> list[list[T]]:
        groups = grouped(things, lambda thing: measure(thing, texts[thing]))
        return [group for group in groups.values() if 1 < len(group) < len(things)]

    for group in [list(keys), *parts(list(keys), lambda _, key: _sort_of(key))]:
        for subset in [group, *(part for measure in measures for part in parts(group, measure))]:
            # Where all keys share a first or last word, the longer prefix or suffix has the same subset.
            if all(len({keys[thing][end] for thing in subset}) > 1 for end in (0, -1)):
                yield {texts[thing]: thing for thing in subset}


def _sort_of(key: str) -> str:
    if key.isdigit():
        return "number"
    if len(key) == 1:
        return "letter"
    return "word" if len(words_of(key)) == 1 else "words"


def _in_order(keys: Iterable[str]) -> Words:
    """Numbers and letters are sorted. Words stay in the file's order."""
    keys = tuple(keys)
    if all(key.isdigit() for key in keys):
        return tuple(sorted(keys, key=int))
    return tuple(sorted(keys)) if all(len(key) == 1 for key in keys) else keys
