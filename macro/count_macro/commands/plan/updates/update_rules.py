"""The rows of update_rules.toml, and whether an update meets a row's condition.

Every answer here is True, False, or None where it rests on a value that is not known.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from ....analysis.differences import Differ, part_at
from ....analysis.schemas import Pointer
from ....analysis.symbols import Symbol, choice_of, paired_cases
from ....core.values import Json
from ....documents.toml import read_beside
from .stack_sets import loses_stack


@dataclass(frozen=True)
class Rule:
    """One row: a change to one of the `properties` has the `effect` if the condition holds. Paths have dots.

    `effect` is "replaces", "may replace", "discards", "may discard", "fails" or "in place". To discard is to delete
    a part of a resource that stays. The condition is all of the following, in which a value may be a glob pattern:

    - `when`: the change is of one of these kinds, which `Update._is` lists. For the kinds about a list's items,
      `key` names an item, and `fields` are the only ones whose edit counts. A value has "crossed" if it enters
      or leaves the `group`.
    - `was`: the property had one of these values.
    - `only_if`: each path has one of its values, before and after. "" stands for a value that is not set.
    - `unless`: no path has one of its values afterwards. A path may lead into `UpdatePolicy`.

    `defaults` gives the value of a property that is not set. `settles` says that the condition is all there is
    behind the schema's "sometimes replaces", so that any other change to the property is made in place.
    """

    types: Sequence[str]
    properties: Sequence[str]
    effect: str
    reason: str
    sources: Sequence[str]
    when: Sequence[str] = ("changed",)
    key: str = ""
    fields: Sequence[str] = ()
    group: Sequence[str] = ()
    was: Sequence[str] = ()
    only_if: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unless: Mapping[str, Sequence[str]] = field(default_factory=dict)
    defaults: Mapping[str, str] = field(default_factory=dict)
    settles: bool = False


@cache
def all_rules() -> list[Rule]:
    table = read_beside(__file__, "update_rules.toml")
    return [Rule(**row) for row in table["rule"]]


@cache
def rules_of(kind: str) -> list[Rule]:
    return [rule for rule in all_rules() if kind in rule.types]


def pointer_to(path: str) -> Pointer:
    return tuple(path.split("."))


class _Items(NamedTuple):
    """How a list of named items changes."""

    added: int
    removed: int
    edited: bool | None


@dataclass(frozen=True)
class Update:
    """A resource's resolved properties before and after, and its new `UpdatePolicy`."""

    old: Json
    new: Json
    policy: Json
    differ: Differ

    def meets(self, rule: Rule, path: str) -> bool | None:
        old, new = self._values(rule, path)
        if not self.differ(old, new):
            return False
        tests = [_any(self._is(kind, rule, old, new) for kind in rule.when)]
        if rule.was:
            tests.append(_among(old, rule.was))
        for other, values in rule.only_if.items():
            tests += [_among(value, values) for value in self._values(rule, other)]
        for other, values in rule.unless.items():
            side = {"UpdatePolicy": self.policy} if other.startswith("UpdatePolicy.") else self.new
            tests.append(_not(_among(part_at(side, pointer_to(other)), values)))
        return _all(tests)

    def _values(self, rule: Rule, path: str) -> list[Json]:
        parts = (part_at(side, pointer_to(path)) for side in (self.old, self.new))
        return [rule.defaults.get(path) if part is None else part for part in parts]

    def _is(self, kind: str, rule: Rule, old: Json, new: Json) -> bool | None:
        if cases := paired_cases(old, new):
            return _agreed(bool(self.differ(*pair)) and self._is(kind, rule, *pair) for pair in cases)
        match kind:
            case "changed":
                return self._changed(old, new)
            case "added":
                return _all([_not(_is_set(old)), _is_set(new)])
            case "removed":
                return _all([_is_set(old), _not(_is_set(new))])
            case "edited":
                return _all([_is_set(old), _is_set(new), self._changed(old, new)])
            case "lowered":
                return _lowered(old, new)
            case "crossed":
                inside = {_among(old, rule.group), _among(new, rule.group)}
                return None if None in inside else len(inside) > 1
            case "stack removed":
                return loses_stack(old, new, self.differ)
            case "item unnamed":
                return _by_name(new, rule.key) is None
            case "several items":  # Added or removed, in all of the rule's properties together.
                lists = [self._items(rule, *self._values(rule, path)) for path in rule.properties]
                if None in lists:
                    return None
                return sum(items.added + items.removed for items in lists if items) > 1
        items = self._items(rule, old, new)
        if items is None:
            return None
        return {"item added": items.added > 0, "item removed": items.removed > 0, "item edited": items.edited}[kind]

    def _changed(self, old: Json, new: Json) -> bool | None:
        return _any(found.sure or None for found in self.differ(old, new))

    def _items(self, rule: Rule, old: Json, new: Json) -> _Items | None:
        """None if it cannot be told which item became which."""
        if not self.differ(old, new):
            return _Items(0, 0, False)
        before, after = _by_name(old, rule.key), _by_name(new, rule.key)
        if before is None or after is None:
            return None
        added = after.keys() - before
        removed = before.keys() - after
        kept = list(before.keys() & after)
        if added and removed and not all(map(_is_known, added | removed)):
            return None  # An unknown name may be the same as another.
        if self.differ(kept, kept):
            return None  # A name changes with a resource that it reads.
        pointers: list[Pointer] = [(name,) for name in rule.fields] or [()]
        edits = (self._changed(part_at(before[name], at), part_at(after[name], at)) for name in kept for at in pointers)
        return _Items(len(added), len(removed), _any(edits))


def _by_name(items: Json, key: str) -> dict[Json, Json] | None:
    """None unless this is a list in which each item has a name of its own."""
    if not isinstance(items, list):
        return {} if items is None else None
    named = {item[key]: item for item in items if isinstance(item, dict) and isinstance(item.get(key), str | Symbol)}
    return named if len(named) == len(items) else None


def _lowered(old: Json, new: Json) -> bool | None:
    """Compares sizes and versions, as far as both go: `8.0` is no lower than `8.0.35`."""
    if old is None or new is None:
        return False
    if not (_is_known(old) and _is_known(new)):
        return None
    if old.startswith("OpenSearch") != new.startswith("OpenSearch"):  # It follows Elasticsearch, and starts at 1.
        return bool(old.startswith("OpenSearch"))
    before, after = ([int(number) for number in re.findall("[0-9]{1,18}", text)] for text in (old, new))
    return after[: len(before)] < before[: len(after)]


def _among(value: Json, choices: Sequence[str]) -> bool | None:
    if choice := choice_of(value):
        return _agreed(_among(case, choices) for case in choice.cases.values())
    is_set = _is_set(value)
    if is_set is False:
        return "" in choices
    if _is_known(value):
        return any(fnmatchcase(value.lower(), choice.lower()) for choice in choices)
    if any(choices):
        return None
    return _not(is_set)


def _is_known(value: Json) -> bool:
    return isinstance(value, str) and "{{resolve:" not in value


def _is_set(value: Json) -> bool | None:
    """An unknown `Fn::If` may give `AWS::NoValue`; a reference, or text that is partly known, cannot."""
    if isinstance(value, Symbol):
        return bool(value.exact or value.parts) or None
    return bool(value)


def _not(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def _agreed(answers: Iterable[bool | None]) -> bool | None:
    """The answer that every case of a choice gives, if they agree."""
    found = set(answers)
    return found.pop() if len(found) == 1 else None


def _any(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    if True in found:
        return True
    return None if None in found else False


def _all(answers: Iterable[bool | None]) -> bool | None:
    return _not(_any(map(_not, answers)))
