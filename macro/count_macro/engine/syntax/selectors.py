"""Parses references such as `Subnet(*)(public).CidrBlock`."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ...core.diagnostics import Fault, shorten
from ...core.values import Json

# Stands for a placeholder while a computed name is parsed, so that its value is never read as syntax.
HOLE = "\0"
_HEAD = re.compile(r"[^.(\[]*")
_QUOTED = re.compile(r"\s*'([^']*)'\s*")
_BRACKETS = {"(": r"[()]", "[": r"[\[\]]"}


class Form(Enum):
    """How a reference is written."""

    REF = auto()
    GET_ATT = auto()
    SUB = auto()
    DEPENDENCY = auto()
    CONDITION = auto()
    LOGICAL_ID = auto()  # As plain text.

    def build(self, name: str, rest: str) -> Json:
        if self in (Form.DEPENDENCY, Form.CONDITION, Form.LOGICAL_ID):
            return name + rest
        if self is Form.REF or not rest:
            return {"Ref": name + rest}
        return {"Fn::GetAtt": [name, rest[1:]]}


class Selector(NamedTuple):
    """What stands in one pair of brackets. `exact` text is a key and nothing else: it was quoted or computed."""

    text: str
    exact: bool

    @property
    def is_all(self) -> bool:
        return self.text == "*" and not self.exact


class Reference(NamedTuple):
    """A name, its selectors, and the `rest`, which is empty or starts with a dot unless the reference is malformed."""

    name: str
    selectors: tuple[Selector, ...]
    rest: str

    def check(self) -> None:
        name = shorten(self.name)
        if self.rest.lstrip().startswith("|"):
            raise Fault(
                f"A filter takes a variable or a parameter, and {name} is a loop.",
                f"To count its copies, write Fn::Length: !Ref {name}(*).",
            )
        if self.rest and not self.rest.startswith("."):
            raise Fault(
                f"The reference to {name} has an unclosed or misplaced bracket.",
                f"Write it as {name}(key) or {name}(key).Attribute.",
            )

    def filled(self, values: Iterator[str]) -> "Reference":
        name = fill(self.name, values)
        selectors = tuple(Selector(fill(text, values), exact or HOLE in text) for text, exact in self.selectors)
        return Reference(name, selectors, fill(self.rest, values))


def fill(skeleton: str, values: Iterator[str]) -> str:
    first, *others = skeleton.split(HOLE)
    return first + "".join(next(values, "") + other for other in others)


def parse_reference(text: str) -> Reference:
    position = len(_HEAD.findall(text)[0])
    name = text[:position]
    selectors = []
    while (bracket := text[position : position + 1]) in _BRACKETS:
        # A lone apostrophe, as in Team(O'Brien), quotes nothing.
        end = _closing(text, position, f"'[^']*'|{_BRACKETS[bracket]}") or _closing(text, position, _BRACKETS[bracket])
        if not end:
            break
        inside = text[position + 1 : end - 1]
        quoted = _QUOTED.fullmatch(inside)
        selectors.append(Selector(quoted[1], True) if quoted else Selector(inside.strip(), False))
        position = end
    return Reference(name, tuple(selectors), text[position:])


def _closing(text: str, start: int, brackets: str) -> int | None:
    depth = 0
    for match in re.compile(brackets).finditer(text, start):
        if match[0] in "([":
            depth += 1
        elif match[0] in ")]":
            depth -= 1
        if not depth:
            return match.end()
    return None
