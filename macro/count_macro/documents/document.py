"""A file's text and its tree, in which every path leads back to a line."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..core.diagnostics import ExpansionError, Path
from ..core.templates import section
from ..core.values import Json
from ..reporting.findings import Finding, InputError, Severity
from ..reporting.secrets import MASK, Secrets

_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_BEFORE, _AFTER = 80, 80  # How much of a long line is quoted around the column.


class Position(NamedTuple):
    """Both count from 0."""

    line: int
    column: int


class Source:
    """Lines before `quotable_from` are never quoted, and the `secret_spans` are masked in the others."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.quotable_from = 0
        self.secret_spans: set[tuple[Position, Position]] = set()
        self.secrets = Secrets()

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_BREAK.finditer(self.text))]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset) - 1
        return Position(line, offset - self._line_starts[line])

    def offset(self, at: Position) -> int:
        return self._line_starts[at.line] + at.column

    def between(self, start: Position, end: Position) -> str:
        return self.text[self.offset(start) : self.offset(end)]

    def finding(self, at: Position, cause: str, fix: str) -> Finding:
        excerpt, caret = self._quote(at) if self.quotable_from <= at.line < len(self._line_starts) else ("", 0)
        cause, fix = self.secrets.masked(cause), self.secrets.masked(fix)
        return Finding(self.name, cause, fix, at.line + 1, at.column + 1, excerpt, caret)

    def _quote(self, at: Position) -> tuple[str, int]:
        first = self._line_starts[at.line]
        line_break = _LINE_BREAK.search(self.text, first)
        line, caret = self.text[first : line_break.start() if line_break else None], at.column
        for start, end in sorted(self.secret_spans, reverse=True):
            if start <= (at.line, len(line)) and end > (at.line, 0):
                left = start.column if start.line == at.line else 0
                right = end.column if end.line == at.line else len(line)
                line = line[:left] + MASK + line[right:]
                caret = caret if caret <= left else max(left, caret - (right - left) + len(MASK))
        line, caret = self.secrets.masked(line), len(self.secrets.masked(line[:caret]))
        left, right = max(0, caret - _BEFORE), caret + _AFTER
        before = "..." if left else ""
        excerpt = before + line[left:right] + ("..." if len(line) > right else "")
        return "".join(char if char.isprintable() else " " for char in excerpt).rstrip(), caret - left + len(before)


class Node(NamedTuple):
    """A value with its extent. `children` holds, for each key or index, where that entry starts and its node."""

    value: Json
    start: Position
    end: Position
    children: "dict[str | int, tuple[Position, Node]]"
    height: int = 0


@dataclass(frozen=True)
class Document:
    """`tree` is plain JSON data. An alias shares its anchor's subtree, so never change it in place."""

    source: Source
    root: Node
    warnings: tuple[Finding, ...]
    aliases: tuple[Position, ...] = ()

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def tree(self) -> Json:
        return self.root.value

    @property
    def is_json(self) -> bool:
        return self.source.text.lstrip().startswith("{")

    def section(self, name: str) -> dict[str, Json]:
        return section(self.tree, name)

    def locate(self, path: Path) -> tuple[Path, Position, Node]:
        """The longest prefix of `path` that the file has, where its entry starts, and its node."""
        at, node, depth = self.root.start, self.root, 0
        while depth < len(path) and path[depth] in node.children:
            at, node = node.children[path[depth]]
            depth += 1
        return path[:depth], at, node

    def finding(
        self, path: Path, cause: str, fix: str, *, severity: Severity = "error", rule: str = "", copy: str = ""
    ) -> Finding:
        """A finding at the longest prefix of `path` that the file has."""
        path, at, _ = self.locate(path)
        found = self.source.finding(at, cause, fix)
        return found._replace(severity=severity, rule=rule, path=path, copy=self.source.secrets.masked(copy))

    def refusal(self, error: ExpansionError, stack: str = "") -> InputError:
        """The macro's errors at their lines. `stack` names the nested stack that the file was expanded for."""
        return InputError(
            *(
                self.finding(each.path, each.cause, each.fix, copy=", ".join(filter(None, (stack, each.copy))))
                for each in error.diagnostics
            )
        )

    def warning(self, cause: str, fix: str = "") -> Finding:
        """A warning on the file as a whole."""
        return Finding(self.name, self.source.secrets.masked(cause), fix, severity="warning")
