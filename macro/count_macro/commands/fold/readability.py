"""Whether the owner of a template would want a loop. Shorter is not enough."""

import re
from collections import Counter
from typing import NamedTuple

from ...core.values import Json, encode, function_name, no_value
from .bodies import Body
from .families import Family
from .members import Member, words_of

_LEAST_LINES_SAVED = 5
_LEAST_LINES_SAVED_BY_FOLLOWER = 2
_LEAST_SHARE_SAVED = 0.25
_LONGEST_SHORT_VALUE = 30
_SHARE_OF_ONE_SHORT_FIELD = 0.25
_MOST_TESTED_KEYS = 2  # Properties that an `Fn::If` on the key switches off.
_COST_OF_FIELD = 0.08
_EMPTY_WORDS = frozenset(("Condition", "Cond", "Output", "Has", "Is", "Use", "Enable", "Enabled", "Create", "My"))
_DIGITS = re.compile(r"[0-9]+")


class TableLimits(NamedTuple):
    """How large a loop's table of fields may be. `share` is its part of the copies' text."""

    fields: int
    optional_keys: int
    share: float
    value_length: int

    def most_fields(self, copies: int) -> int:
        """Any two things make a table, so a pair gets none."""
        return min(self.fields, copies - 2)

    def allow(self, members: list[Member], body: Body) -> bool:
        optional = Counter(field.level for field in body.fields if field.is_optional and field.values)
        if len([field for field in body.fields if field.is_optional and not field.values]) > _MOST_TESTED_KEYS:
            return False
        table = [field.values for field in body.fields if field.values and field.label != "Condition"]
        sizes = [_size(value) for values in table for value in values]
        longest = max(sizes, default=0)
        if longest > self.value_length or max(optional.values(), default=0) > self.optional_keys:
            return False
        share = self.share
        if len(table) == 1 and longest <= _LONGEST_SHORT_VALUE and not any(map(_is_reference, table[0])):
            share = max(share, _SHARE_OF_ONE_SHORT_FIELD)
        return sum(sizes) <= share * sum(_size(member.value) for member in members)


SMALL_TABLES = TableLimits(fields=3, optional_keys=1, share=0.10, value_length=60)
LARGE_TABLES = TableLimits(fields=5, optional_keys=2, share=0.40, value_length=140)


def is_worthwhile(members: list[Member], body: Body, saved: int) -> bool:
    if all(member.span.lines == 1 for member in members) and not all(level.is_numbered for level in body.levels):
        return False
    if len(members) == 2 and members[0].section != "Resources" and not (body.follows or body.levels[0].is_series):
        return False  # With no type to go by, any two outputs or conditions look alike.
    if body.follows and not body.fields:
        return saved >= _LEAST_LINES_SAVED_BY_FOLLOWER
    return saved >= max(_LEAST_LINES_SAVED, _LEAST_SHARE_SAVED * sum(member.span.lines for member in members))


def are_kin(family: Family) -> bool:
    """Whether the names say that the members are several of one thing."""
    is_series = all(key.isdigit() or len(key) == 1 for keys in family.keys for key in keys)
    if not family.stem[:1].isalpha() or (_EMPTY_WORDS.issuperset(words_of(family.stem)) and not is_series):
        return False
    for keys in family.keys:  # Dns1, Dns2 and Key are a numbered family and a stranger.
        numbered = [_DIGITS.sub("", key) for key in keys if _DIGITS.search(key)]
        if len(set(numbered)) < len(numbered) and any(_DIGITS.sub("", key) not in numbered for key in keys):
            return False
    return True


def worth(body: Body, saved: int) -> float:
    """Of two loops that want the same entries, the one that is worth more gets them."""
    return saved * (1 - _COST_OF_FIELD * len(body.fields))


def _is_reference(value: Json) -> bool:
    """A table of these takes from the body what it is for."""
    return function_name(value) is not None and value != no_value()


def _size(value: Json) -> int:
    """In characters, whether the file is YAML or JSON."""
    if value == no_value():
        return 0
    return len(value) if isinstance(value, str) else len(encode(value).replace('"', ""))
