"""Parses references such as `Subnet(*)(public).CidrBlock`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .diagnostics import Fault, shorten

# Stands for a placeholder while a computed name is parsed, so that its value is never read as syntax.
HOLE = "\0"
_HEAD = re.compile(r"[^.(\[]*")
_QUOTED = re.compile(r"\s*'([^']*)'\s*")
_BRACKETS = {"(": re.compile(r"'[^']*'|[()]"), "[": re.compile(r"'[^']*'|[\[\]]")}
_BARE_BRACKETS = {"(": re.compile(r"[()]"), "[": re.compile(r"[\[\]]")}


class Selector(NamedTuple):
    """`exact` text is a key and nothing else: it was quoted or computed."""

    text: str
    exact: bool

    @property
    def is_all(self) -> bool:
        return self.text == "*" and not self.exact


class Reference(NamedTuple):
    """`rest` is what follows the selectors. It is empty or starts with a dot, unless the reference is malformed."""

    name: str
    selectors: tuple[Selector, ...]
    rest: str

    def check(self) -> None:
        if self.rest and not self.rest.startswith("."):
            name = shorten(self.name)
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
    position = len(_HEAD.findall(text)[0]) if "(" in text or "[" in text else len(text.partition(".")[0])
    name, selectors = text[:position], []
    while (bracket := text[position : position + 1]) in _BRACKETS:
        # A lone apostrophe, as in Team(O'Brien), quotes nothing.
        end = _closing(text, position, _BRACKETS[bracket]) or _closing(text, position, _BARE_BRACKETS[bracket])
        if not end:
            break
        inside = text[position + 1 : end - 1]
        quoted = _QUOTED.fullmatch(inside)
        selectors.append(Selector(quoted[1], True) if quoted else Selector(inside.strip(), False))
        position = end
    return Reference(name, tuple(selectors), text[position:])


def _closing(text: str, start: int, brackets: re.Pattern[str]) -> int | None:
    depth = 0
    for match in brackets.finditer(text, start):
        depth += (match[0] in "([") - (match[0] in ")]")
        if not depth:
            return match.end()
    return None
