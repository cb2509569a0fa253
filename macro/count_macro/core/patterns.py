"""Matches an `AllowedPattern` without backtracking, so that no pattern can hang the macro.

`re` parses the pattern and tests single characters. Matching goes from one set of positions to the next, so it
tries each part of the pattern once at each position, and reports its work as it goes.
"""

import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import Any

from .diagnostics import Fault, shorten

# Python has no public way to a pattern's parts. A test holds these two against `re` itself.
_PARSER: Any = import_module("re._parser")
_COMPILER: Any = import_module("re._compiler")
_CHARACTERS = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_CHARACTERS_PER_STEP = 20

_Work = Callable[[int], None]
# From the positions in a text at which a part of the pattern may start, to those at which it then ends.
_Part = Callable[[str, set[int], _Work], set[int]]


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Callable[[str, _Work], bool]:
    """Gives the test of whether a whole text matches. It tells its second argument how many steps it takes."""
    try:
        with warnings.catch_warnings(action="error"):  # Python warns of what Java, and so AWS, reads differently.
            parsed = _PARSER.parse(pattern, re.ASCII)
            whole = _sequence(parsed, parsed.state.flags)
    except (re.error, Warning, ValueError, OverflowError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else shorten(str(error))
        fix = "Use characters, classes, groups, |, repeats, anchors and lookarounds."
        raise Fault(f"This pattern cannot be read: {reason}.", fix) from None
    return lambda text, work: len(text) in whole(text, {0}, work)


def _sequence(nodes: Any, flags: int) -> _Part:
    parts = [_part(node, flags) for node in nodes]

    def match(text: str, positions: set[int], work: _Work) -> set[int]:
        for part in parts:
            if not positions:
                break
            work(len(positions))
            positions = part(text, positions, work)
        return positions

    return match


def _part(node: Any, flags: int) -> _Part:
    kind = str(node[0])
    argument = node[1]
    if kind in (*_CHARACTERS, "AT"):
        return _single(_native(node, flags))
    if kind == "SUBPATTERN":
        _, added, removed, inner = argument
        return _sequence(inner, (flags | added) & ~removed)
    if kind == "BRANCH":
        return _either([_sequence(branch, flags) for branch in argument[1]])
    if kind in ("MAX_REPEAT", "MIN_REPEAT"):
        least, most, inner = argument
        if len(inner) == 1 and str(inner[0][0]) in _CHARACTERS:
            return _run(_native((_PARSER.MAX_REPEAT, (0, most, inner)), flags), least)
        return _repeat(_sequence(inner, flags), least, most)
    if kind in ("ASSERT", "ASSERT_NOT") and argument[0] > 0:
        ahead = _sequence(argument[1], flags)
        is_wanted = kind == "ASSERT"
        return lambda text, starts, work: {start for start in starts if bool(ahead(text, {start}, work)) == is_wanted}
    if kind in ("ASSERT", "ASSERT_NOT"):
        return _behind(_sequence(argument[1], flags), argument[1].getwidth(), kind == "ASSERT")
    raise ValueError("it has a back reference, or an atomic or possessive part")


def _native(node: Any, flags: int) -> re.Pattern[str]:
    """A part that `re` matches in one pass: a character, an anchor, or a run of one class."""
    state = _PARSER.State()
    state.flags = flags
    pattern: re.Pattern[str] = _COMPILER.compile(_PARSER.SubPattern(state, [node]))
    return pattern


def _single(pattern: re.Pattern[str]) -> _Part:
    """One character, or an anchor."""

    def match(text: str, starts: set[int], _: _Work) -> set[int]:
        matches = (pattern.match(text, start) for start in starts)
        return {found.end() for found in matches if found}

    return match


def _either(branches: list[_Part]) -> _Part:
    def match(text: str, starts: set[int], work: _Work) -> set[int]:
        work(len(branches))
        return {end for branch in branches for end in branch(text, starts, work)}

    return match


def _run(longest: re.Pattern[str], least: int) -> _Part:
    """A repeat of one character, as in `[a-z]{3,63}`."""

    def match(text: str, starts: set[int], work: _Work) -> set[int]:
        ends: set[int] = set()
        for start in starts:
            found = longest.match(text, start)
            end = found.end() if found else start
            work((end - start) // _CHARACTERS_PER_STEP)
            ends.update(range(start + least, end + 1))
        return ends

    return match


def _repeat(inner: _Part, least: int, most: int) -> _Part:
    def match(text: str, positions: set[int], work: _Work) -> set[int]:
        for _ in range(min(least, len(text) + 1)):  # Any further round would match only empty text.
            work(1)
            positions = inner(text, positions, work)
        reached = set(positions)
        for _ in range(most - least):
            positions = inner(text, positions, work) - reached
            if not positions:
                break
            reached |= positions
        return reached

    return match


def _behind(inner: _Part, widths: tuple[int, int], is_wanted: bool) -> _Part:
    shortest, longest = widths

    def match(text: str, starts: set[int], work: _Work) -> set[int]:
        kept = set()
        for start in starts:
            earlier = set(range(max(0, start - longest), start - shortest + 1))
            if (start in inner(text, earlier, work)) == is_wanted:
                kept.add(start)
        return kept

    return match
