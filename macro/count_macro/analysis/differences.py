"""Where two resolved values differ, and whether that is sure."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ..aws.question_marks import could_be
from ..core.diagnostics import Path
from ..core.templates import rewrite
from ..core.values import Json
from .schemas import Pointer
from .symbols import Reference, Symbol, joined, references_in, unknown

# True if the update changes a reference's value, False if it does not, None if it may.
Moves = Callable[[Reference], bool | None]

_LATEST_SSM = re.compile(r"\{\{resolve:ssm:(?![^}]*:[0-9]+\}\})")


class Difference(NamedTuple):
    """`through` names the resources whose change causes it, where the two values are written alike."""

    path: Path
    old: Json
    new: Json
    sure: bool
    through: tuple[str, ...] = ()


def differences(old: Json, new: Json, moves: Moves, live: bool, path: Path = ()) -> Iterator[Difference]:
    """`live` says that `old` was deployed some time ago, so that Parameter Store may have moved on."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from differences(old.get(key), new.get(key), moves, live, (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (old_item, new_item) in enumerate(zip(old, new, strict=True)):
            yield from differences(old_item, new_item, moves, live, (*path, index))
    elif old != new:
        yield Difference(path, old, new, _surely_differ(old, new))
    elif isinstance(new, Symbol) and (moved := [found for found in new.references if moves(found) is not False]):
        sure = new.exact and any(map(moves, moved))
        yield Difference(path, old, new, sure, tuple(sorted({found.resource for found in moved})))
    elif reads_latest_ssm(new):
        names = sorted({found.resource for found in references_in(new)})
        written = tuple(name for name in names if moves(Reference(name, "Value")) is not False)
        if live or written:
            yield Difference(path, old, new, False, written)


def differing_paths(old: Json, new: Json) -> list[Path]:
    """Where two trees are not written alike. A whole number equals its text: CloudFormation may hand either back."""
    old, new = (rewrite(tree, lambda _, node: str(node) if type(node) is int else node) for tree in (old, new))
    return [found.path for found in differences(old, new, lambda _: False, live=False)]


def is_deployed_as(new: Json, old: Json, values: Mapping[Symbol, Json]) -> bool:
    """Whether `old`, from a stack, is `new` with `?` in it, or with the `values` that a transform has written in."""
    if isinstance(new, Symbol):
        spelt = values.get(new) or joined(
            values.get(part, part) if isinstance(part, Symbol) else part for part in new.parts or [new]
        )
        if spelt != new and is_deployed_as(spelt, old, {}):
            return True
        if isinstance(old, Symbol) and old.parts:
            return is_deployed_as(list(new.parts), list(old.parts), values)
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return all(is_deployed_as(*pair, values) for pair in zip(new, old, strict=True))
    return could_be(old, new) if isinstance(old, str) and isinstance(new, str) else bool(old == new)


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
        return [part for item in value if (part := part_at(item, pointer)) is not None] or None
    return None if value is None else unknown(value, list(pointer))


def _literal(value: Json) -> str:
    parts = value.parts if isinstance(value, Symbol) else [value]
    return "".join(part for part in parts if isinstance(part, str))


def _is_packaged(value: Json) -> bool:
    """Whether it has a form into which packaging turns a local path."""
    return _literal(value).startswith("s3://") or (isinstance(value, dict) and "S3Bucket" in value)


def _surely_differ(old: Json, new: Json) -> bool:
    if "{{resolve:" in _literal(old) + _literal(new):
        return old is None or new is None
    if _is_packaged(old) and isinstance(new, str) and "://" not in new:
        return False
    symbols = [value for value in (old, new) if isinstance(value, Symbol)]
    if len(symbols) < 2:
        return not symbols or (symbols[0].exact and (old is None or new is None))
    old_unknowns, new_unknowns = ([part for part in s.parts or [s] if isinstance(part, Symbol)] for s in symbols)
    if old_unknowns == new_unknowns:
        return True
    ids = all(not found.attribute for symbol in symbols for found in symbol.references)
    return ids and all(part.exact for part in old_unknowns + new_unknowns)
