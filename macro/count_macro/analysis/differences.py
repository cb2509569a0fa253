"""Where two resolved values differ, and whether that is sure."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from ipaddress import IPv6Network
from itertools import chain
from typing import NamedTuple

from ..aws.question_marks import could_be
from ..core.diagnostics import Path
from ..core.templates import rewrite
from ..core.values import Json
from .schemas import Pointer
from .symbols import Reference, Symbol, choice_of, chosen, joined, paired_cases, parts_of, unknown

# True if the update changes a reference's value, False if it does not, None if it may.
Moves = Callable[[Reference], bool | None]
# The secrets and Parameter Store values that a text reads through dynamic references.
Reads = Callable[[Json], Iterable[Reference]]

_LATEST_SSM = re.compile(r"\{\{resolve:ssm:(?![^}]*:[0-9]+\}\})")


class Difference(NamedTuple):
    """A place where a value changes or, unless `sure`, may change.

    Where the two values are written alike, `through` names the resources whose change causes it.
    `in_some_cases` says that it is sure for some values of an unknown condition or key, and not for others.
    """

    path: Path
    old: Json
    new: Json
    sure: bool
    through: tuple[str, ...] = ()
    in_some_cases: bool = False


Differ = Callable[[Json, Json], list[Difference]]


def _nothing(_: Json) -> Iterable[Reference]:
    return ()


def differences(
    old: Json, new: Json, moves: Moves, live: bool, path: Path = (), *, reads: Reads = _nothing
) -> Iterator[Difference]:
    """`live` says that `old` was deployed some time ago, so that Parameter Store may have moved on."""

    def within(before: Json, after: Json, *steps: str | int) -> Iterator[Difference]:
        return differences(before, after, moves, live, (*path, *steps), reads=reads)

    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from within(old.get(key), new.get(key), key)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (old_item, new_item) in enumerate(zip(old, new, strict=True)):
            yield from within(old_item, new_item, index)
    elif cases := paired_cases(old, new):
        yield from _in_any_case([list(within(*pair)) for pair in cases])
    elif old == new or _is_same_text(old, new):
        yield from _indirect_difference(new, moves, live, path, reads)
    else:
        yield Difference(path, old, new, _surely_differ(old, new))


def _in_any_case(by_case: list[list[Difference]]) -> Iterator[Difference]:
    """A difference is sure only if every case of a choice has one at that place."""
    sure_paths = set.intersection(*({found.path for found in case if found.sure} for case in by_case))
    by_path: dict[Path, list[Difference]] = defaultdict(list)
    for found in chain(*by_case):
        by_path[found.path].append(found)
    for path, group in by_path.items():
        old, new = _one_of([found.old for found in group]), _one_of([found.new for found in group])
        through = tuple(sorted({name for found in group for name in found.through}))
        sure = path in sure_paths
        in_some_cases = not sure and any(found.sure or found.in_some_cases for found in group)
        yield Difference(path, old, new, sure, through, in_some_cases)


def _one_of(values: list[Json]) -> Json:
    return values[0] if all(value == values[0] for value in values) else unknown(values)


def _is_same_text(old: Json, new: Json) -> bool:
    """Whether two texts differ only in cases that the new one's choices have gained."""
    before, after = parts_of(old), parts_of(new)
    return len(before) == len(after) > 1 and not _differing(list(before), list(after))


def _differing(old: Json, new: Json) -> list[Difference]:
    """Where two values are not written alike."""
    return list(differences(old, new, lambda _: False, live=False))


def _indirect_difference(value: Json, moves: Moves, live: bool, path: Path, reads: Reads) -> Iterator[Difference]:
    """A value that is written alike on both sides still changes with what it reads."""
    references = value.references if isinstance(value, Symbol) else frozenset()
    moved = [found for found in references if moves(found) is not False]
    if moved:
        sure = value.exact and any(map(moves, moved)) and "{{resolve:" not in _literal(value)
        yield Difference(path, value, value, sure, _resources(moved))
        return
    rewritten = [found for found in reads(value) if moves(found) is not False]
    if rewritten or (live and reads_latest_ssm(value)):
        yield Difference(path, value, value, False, _resources(rewritten))


def _resources(references: list[Reference]) -> tuple[str, ...]:
    return tuple(sorted({found.resource for found in references}))


def differing_paths(old: Json, new: Json) -> list[Path]:
    """Where two trees are not written alike. A whole number equals its text: CloudFormation may hand either back."""
    old, new = (rewrite(tree, lambda _, node: str(node) if type(node) is int else node) for tree in (old, new))
    return [found.path for found in _differing(old, new)]


def is_deployed_as(new: Json, old: Json, values: Mapping[Json, Json]) -> bool:
    """Whether `old`, from a stack, is `new` with `?` in it, or with the `values` that a transform has written in."""
    if isinstance(new, Symbol):
        spelt = values.get(new) or joined(values.get(part, part) for part in parts_of(new))
        if spelt != new and is_deployed_as(spelt, old, {}):
            return True
        if isinstance(old, Symbol) and old.parts:
            return is_deployed_as(list(new.parts), list(old.parts), values)
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return all(is_deployed_as(*pair, values) for pair in zip(new, old, strict=True))
    if isinstance(old, str) and isinstance(new, str):
        return could_be(old, new)
    return bool(old == new)


def reads_latest_ssm(value: Json) -> bool:
    """CloudFormation reads an SSM reference that has no version afresh in each update."""
    return bool(_LATEST_SSM.search(_literal(value)))


def part_at(value: Json, pointer: Pointer) -> Json:
    """What a schema's pointer selects, from every item of the lists on the way."""
    if not pointer:
        return value
    if isinstance(value, dict):
        return part_at(value.get(pointer[0]), pointer[1:])
    if isinstance(value, list):
        parts = [part_at(item, pointer) for item in value]
        return [part for part in parts if part is not None] or None
    if choice := choice_of(value):
        return chosen(choice.selector, {label: part_at(case, pointer) for label, case in choice.cases.items()})
    return None if value is None else unknown(value, list(pointer))


def _literal(value: Json) -> str:
    return "".join(part for part in parts_of(value) if isinstance(part, str))


def _is_packaged(value: Json) -> bool:
    """Whether it has a form into which packaging turns a local path."""
    return _literal(value).startswith("s3://") or (isinstance(value, dict) and "S3Bucket" in value)


def _surely_differ(old: Json, new: Json) -> bool:
    """Whether two values that are not written alike cannot come to the same."""
    one_is_absent = old is None or new is None
    if "{{resolve:" in _literal(old) + _literal(new):
        return one_is_absent
    if _is_packaged(old) and isinstance(new, str) and "://" not in new:
        return False
    if _is_one_range(old, new):
        return False
    if _cannot_match(old, new):
        return True
    if isinstance(old, Symbol) and isinstance(new, Symbol):
        return _unknowns(old) == _unknowns(new) or (_has_only_refs(old) and _has_only_refs(new))
    symbol = old if isinstance(old, Symbol) else new
    return not isinstance(symbol, Symbol) or (symbol.exact and one_is_absent)


def _cannot_match(old: Json, new: Json) -> bool:
    """Whether the known parts of two texts tell them apart, whatever the unknown parts are."""
    if not all(isinstance(text, str | Symbol) for text in (old, new)) or "?" in _literal(old):
        return False  # In a deployed template, a ? may stand for any character.
    for text, other in ((old, new), (new, old)):
        if isinstance(text, str) and len(text) < len(_literal(other)):
            return True
    starts = [_literal(parts_of(text)[0]) for text in (old, new)]
    ends = [_literal(parts_of(text)[-1]) for text in (old, new)]
    same_start = starts[0].startswith(starts[1]) or starts[1].startswith(starts[0])
    same_end = ends[0].endswith(ends[1]) or ends[1].endswith(ends[0])
    return not (same_start and same_end)


def _is_one_range(old: Json, new: Json) -> bool:
    """Whether both spell one IPv6 range. It is not known whether a service takes that for a change."""
    try:
        return isinstance(old, str) and isinstance(new, str) and IPv6Network(old) == IPv6Network(new)
    except ValueError:
        return False


def _unknowns(text: Symbol) -> list[Symbol]:
    return [part for part in parts_of(text) if isinstance(part, Symbol)]


def _has_only_refs(text: Symbol) -> bool:
    """Whether all that is unknown in a text is the `Ref` of resources, which no two of them share."""
    return all(part.exact for part in _unknowns(text)) and not any(found.attribute for found in text.references)
