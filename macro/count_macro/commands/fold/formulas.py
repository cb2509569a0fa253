"""Explains the values that the copies have at one place by an expression over the loop's variables."""

# ruff: noqa: RUF071  `commonprefix` is given texts here, not paths.

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from os.path import commonprefix
from typing import NamedTuple

from ...core.values import Json, encode
from ...engine.compiler.filters import kebab, snake
from ...engine.logical_ids import pascal
from ...engine.syntax.loops import DEFAULT_VARIABLE
from .families import Row, Words
from .outline import Column

# What the macro's filters do to text. Keys may be written in one of the spellings, since `pascal` can undo those.
SPELLINGS: dict[str, Callable[[str], str]] = {"lower": str.lower, "kebab": kebab, "snake": snake}
_FILTERS = SPELLINGS | {"pascal": pascal, "upper": str.upper}
_NUMBER = re.compile(r"[0-9]{1,15}(?![0-9])")
_ADDRESS = re.compile(r"\.[0-9]+/[0-9]{1,2}\b|\b[0-9]+\.[0-9]+\.[0-9]+\.[0-9]")


@dataclass(frozen=True)
class DraftLevel:
    """One level of a loop that is being written. With a `key_field`, its items are records that hold their key."""

    keys: tuple[str | int, ...]
    variable: str = DEFAULT_VARIABLE
    key_field: str = ""
    fields: dict[str, tuple[Json, ...]] = field(default_factory=dict)
    has_keys: bool = True  # A list's items may be nothing but their fields.

    @classmethod
    def of(cls, keys: Words, variable: str = DEFAULT_VARIABLE) -> "DraftLevel":
        is_numbered = all(_NUMBER.fullmatch(key) for key in keys) and len(set(map(int, keys))) == len(keys)
        return cls(tuple(map(int, keys)) if is_numbered else keys, variable)

    @property
    def is_numbered(self) -> bool:
        return self.has_keys and isinstance(self.keys[0], int)

    @cached_property
    def is_series(self) -> bool:
        """Whether the keys are 1, 2, 3 or A, B, C, so that their order means something."""
        if not self.has_keys or any(isinstance(key, str) and len(key) > 1 for key in self.keys):
            return False
        numbers = [ord(key) if isinstance(key, str) else key for key in self.keys]
        return all(second - first == 1 for first, second in pairwise(numbers))

    @property
    def is_count(self) -> bool:
        return self.is_numbered and self.is_series and not self.key_field

    @property
    def key(self) -> str:
        """The expression for the current key."""
        return f"{self.variable}.{self.key_field}" if self.key_field else self.variable

    def field_of(self, name: str) -> str:
        return f"{self.variable}.{name}" if self.has_keys or self.key_field else self.variable

    def number_at(self, place: int) -> int:
        """What arithmetic starts from: the key if it is a number, and otherwise the position."""
        return int(self.keys[place]) if self.is_numbered else place


class Formula(NamedTuple):
    """An expression, and its value for each key of a level."""

    expression: str
    level: int
    values: tuple[Json, ...]
    filter: str = ""

    def at(self, row: Row) -> Json:
        return self.values[row[self.level]]


class _Cut(NamedTuple):
    """A placeholder's expression, where it starts in some texts, and what follows it in each."""

    start: int
    expression: str
    rest: Column


class Formulas:
    """What can be said with the variables of some levels. It notes which filters and positions it gave out."""

    def __init__(self, levels: tuple[DraftLevel, ...], names: Words = ()) -> None:
        """`names` are the copies' logical IDs, if the keys of the only level cannot spell them all."""
        self.levels = list(levels)
        self.filters: Counter[tuple[int, str]] = Counter()
        self.uses_position = False
        self._values: list[Formula] = []
        self._texts = [Formula(f"{levels[0].variable}::LogicalId", 0, names)] if names else []
        for index, level in enumerate(levels):
            if level.has_keys:
                self._learn(Formula(level.key, index, level.keys))
            for name, values in level.fields.items():
                self._learn(Formula(level.field_of(name), index, values))

    def is_key(self, formula: Formula) -> bool:
        return formula.expression.partition(" ")[0] == self.levels[formula.level].key

    def level_of(self, column: Column) -> int | None:
        """The one level on which the values depend."""
        for index in range(len(self.levels)):
            pairs = {(row[index], encode(value)) for row, value in column.items()}
            if len(pairs) == len({row[index] for row in column}):
                return index
        return None

    def key_texts(self, index: int) -> list[Formula]:
        """The key of a level as text, plain and through each filter that changes it."""
        return [formula for formula in self._texts if formula.level == index and self.is_key(formula)]

    def add_field(self, index: int, name: str, column: Column) -> str:
        """Gives the items of a level one more field, and returns the expression for it."""
        by_place = {row[index]: value for row, value in column.items()}
        values = tuple(by_place[place] for place in sorted(by_place))
        level = self.levels[index]
        self.levels[index] = replace(level, fields=level.fields | {name: values})
        self._learn(Formula(level.field_of(name), index, values))
        return level.field_of(name)

    def value(self, column: Column) -> Formula | None:
        """The key or field that has these very values."""
        for formula in self._values:
            if all(encode(formula.at(row)) == encode(value) for row, value in column.items()):
                return self._used(formula)
        return None

    def word(self, column: Column) -> Formula | None:
        """The key or field, filtered if need be, that gives these texts."""
        for formula in self._texts:
            if all(formula.at(row) == text for row, text in column.items()):
                return self._used(formula)
        return None

    def number(self, column: Column, *, by_position: bool) -> str | None:
        """Arithmetic on numbered keys or on positions. Words have a position only if `by_position` allows it."""
        terms = []
        offsets = dict(column)  # What is left of each number without the terms.
        for index, level in enumerate(self.levels):
            if slope := _slope(column, index, level):
                if not (level.is_numbered or level.is_series or (by_position and level.has_keys)):
                    return None
                terms.append((slope, level))
                offsets = {row: rest - slope * level.number_at(row[index]) for row, rest in offsets.items()}
        offset, *others = set(offsets.values())
        if others or not terms:
            return None
        slope, level = terms[0]
        is_plainest = slope == 1 and (offset in (0, 1) or (offset == -1 and level.is_numbered))
        if len(set(column.values())) == 2 and not is_plainest:
            return None  # Any two points make a line.
        self.uses_position |= not all(level.is_numbered for _, level in terms)
        return _arithmetic(terms, offset)

    def text(self, column: Column, *, by_position: bool = False) -> str | None:
        """The texts as one, with a placeholder wherever they differ."""
        written, rest = self.matched(column, by_position=by_position)
        return None if any(rest.values()) else written

    def matched(self, column: Column, *, by_position: bool = False) -> tuple[str, Column]:
        """As much of the texts as can be explained, from the left, and what is left of each."""
        written = ""
        rest = column
        by_position = by_position or all(_ADDRESS.search(text) for text in column.values())
        while len(set(rest.values())) > 1:
            shared = commonprefix(list(rest.values()))
            before_digits = len(shared.rstrip("0123456789"))
            cut = self._word_at(rest, len(shared)) or self._number_at(rest, before_digits, by_position)
            if cut is None:
                return written, rest
            written += f"{shared[: cut.start]}${{{cut.expression}}}"
            rest = cut.rest
        return written + next(iter(rest.values())), dict.fromkeys(rest, "")

    def _word_at(self, column: Column, parting: int) -> _Cut | None:
        """The longest key or field that covers the place where the texts part."""
        for formula in sorted(self._texts, key=lambda each: -len(each.values[0])):
            words = {row: formula.at(row) for row in column}
            start = parting - len(commonprefix(list(words.values())))
            if len(set(words.values())) > 1 and all(_stands_at(words[row], column[row], start) for row in column):
                return _Cut(start, self._used(formula).expression, after(column, start, words))
        return None

    def _number_at(self, column: Column, start: int, by_position: bool) -> _Cut | None:
        digits = matches_at(_NUMBER, column, start)
        if not digits:
            return None
        is_padded = any(text != str(int(text)) for text in digits.values())
        width = min(map(len, digits.values())) if is_padded else 0
        if any(str(int(text)).zfill(width) != text for text in digits.values()):
            return None
        expression = self.number({row: int(text) for row, text in digits.items()}, by_position=by_position)
        if expression is None:
            return None
        return _Cut(start, f"{expression} | pad {width}" if is_padded else expression, after(column, start, digits))

    def _learn(self, formula: Formula) -> None:
        self._values.append(formula)
        if not all(map(_fits_in_text, formula.values)):
            return
        texts = tuple(map(str, formula.values))
        variants = [formula._replace(values=texts)]
        for name, apply in _FILTERS.items():
            variants.append(Formula(f"{formula.expression} | {name}", formula.level, tuple(map(apply, texts)), name))
        for variant in variants:
            if not any((known.level, known.values) == (variant.level, variant.values) for known in self._texts):
                self._texts.append(variant)

    def _used(self, formula: Formula) -> Formula:
        if self.is_key(formula):
            self.filters[formula.level, formula.filter] += 1
        return formula


def matches_at(pattern: re.Pattern[str], texts: Column, start: int) -> Column:
    """What the pattern matches in each text. Empty unless it matches in all."""
    matches = {row: pattern.match(text, start) for row, text in texts.items()}
    found = {row: match[0] for row, match in matches.items() if match}
    return found if len(found) == len(texts) else {}


def after(texts: Column, start: int, pieces: Column) -> Column:
    """What follows each text's piece."""
    return {row: text[start + len(pieces[row]) :] for row, text in texts.items()}


def _slope(column: Column, index: int, level: DraftLevel) -> int:
    """How much the numbers rise for each step along one level."""
    origin, *others = column
    for row in others:
        if row[:index] + row[index + 1 :] == origin[:index] + origin[index + 1 :]:
            rise: int = column[row] - column[origin]
            return rise // (level.number_at(row[index]) - level.number_at(origin[index]))
    return 0


def _arithmetic(terms: list[tuple[int, DraftLevel]], offset: int) -> str:
    """The sum of each level's number times its slope, and of the offset, as a person would write it."""
    added: list[str] = []
    subtracted: list[str] = []
    for slope, level in terms:
        operand = level.key if level.is_numbered else f"{level.variable}::Index"
        if len(terms) == 1 and not level.is_numbered and offset == slope:
            operand = f"{level.variable}::Number"
            offset = 0
        elif len(terms) == 1 and level.is_numbered and offset == -slope and slope > 1:
            operand = f"({operand} - 1)"
            offset = 0
        side = added if slope > 0 else subtracted
        side.append(operand if abs(slope) == 1 else f"{operand} * {abs(slope)}")
    if offset:
        side = added if offset > 0 else subtracted
        side.append(str(abs(offset)))
    return " - ".join([" + ".join(added) or "0", *subtracted])


def _fits_in_text(value: Json) -> bool:
    """`{{resolve:` is filled in after the macro has run, so a value that holds it cannot go into a string."""
    return type(value) is int or (isinstance(value, str) and value != "" and "{" not in value)


def _stands_at(word: str, text: str, start: int) -> bool:
    """Whether the word is at this place in the text, and cuts no number there."""
    if start < 0 or not word or not text.startswith(word, start):
        return False
    return not any(0 < edge < len(text) and text[edge - 1 : edge + 1].isdigit() for edge in (start, start + len(word)))
