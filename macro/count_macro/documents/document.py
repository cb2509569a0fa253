"""A file's text and its tree, in which every path leads back to a line."""

import re
from array import array
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..core.diagnostics import ExpansionError, Path
from ..core.templates import section
from ..core.values import Json
from ..reporting.findings import Finding, InputError, Severity
from ..reporting.secrets import MASK, Secrets
from .files import DISK, Files

_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_BEFORE, _AFTER = 80, 80  # How much of a long line is quoted around the column.


class Position(NamedTuple):
    """A place in a text. Both numbers count from 0."""

    line: int
    column: int


class Source:
    """A file's text, from which findings quote.

    Unless it `is_quotable` no line is shown, and the `secret_spans` are masked in those that are. `spellings` holds
    the scalars that were read as something else than was written, such as `012` and `no`.
    """

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.is_quotable = True
        self.secret_spans: set[tuple[Position, Position]] = set()
        self.secrets = Secrets()
        self.spellings: dict[Position, str] = {}

    @cached_property
    def _line_starts(self) -> "array[int]":
        starts = array("I", [0])  # A list would take ten times the memory.
        starts.extend(match.end() for match in _LINE_BREAK.finditer(self.text))
        return starts

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset) - 1
        return Position(line, offset - self._line_starts[line])

    def offset(self, at: Position) -> int:
        return self._line_starts[at.line] + at.column

    def finding(self, at: Position, cause: str, fix: str) -> Finding:
        is_quotable = self.is_quotable and at.line < len(self._line_starts)
        excerpt, caret = self._quote(at) if is_quotable else ("", 0)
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
        left = max(0, caret - _BEFORE)
        right = caret + _AFTER
        before = "..." if left else ""
        excerpt = before + line[left:right] + ("..." if len(line) > right else "")
        return "".join(char if char.isprintable() else " " for char in excerpt).rstrip(), caret - left + len(before)


class Node(NamedTuple):
    """A value with its extent. `children` holds, for each key or index, where that entry starts and its node.

    `source` is set where an included file's entry joins the tree: its places, and those below it, are in that file.
    """

    value: Json
    start: Position
    end: Position
    children: "dict[str | int, tuple[Position, Node]]"
    height: int = 0
    source: Source | None = None


class Include(NamedTuple):
    """An `AWS::Include` whose `file` was read.

    `call` is its name and parameters, as written in the mapping at `holder`. `values_used` are the parameters from
    which its `Location` was computed.
    """

    holder: Path
    call: Json
    file: "Document"
    values_used: dict[str, Json]


@dataclass(frozen=True)
class Document:
    """A file that has been read.

    `tree` is plain JSON data. An alias shares its anchor's subtree, so never change it in place. `name` is for
    messages. `path` says where among the `files` it lies, and is empty for a text that came from elsewhere.

    Once its `includes` have been read, their entries are part of the tree, and `written` is the document without them.
    `unread` has a warning for each include that stays as it was written, to show where that matters.
    """

    source: Source
    root: Node
    warnings: tuple[Finding, ...]
    aliases: tuple[Position, ...] = ()
    short_tags: tuple[Position, ...] = ()
    path: str = ""
    files: Files = DISK
    includes: tuple[Include, ...] = ()
    included_warnings: tuple[Finding, ...] = ()
    unread: tuple[Finding, ...] = ()
    _written: "Document | None" = None
    # The files that it includes, by name, so that each is read once. None stands for one that has a fault.
    data_files: "dict[str, Document | None]" = field(default_factory=dict, compare=False, repr=False)

    @property
    def written(self) -> "Document":
        return self._written or self

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def tree(self) -> Json:
        return self.root.value

    def section(self, name: str) -> dict[str, Json]:
        return section(self.tree, name)

    def locate(self, path: Path) -> tuple[Path, Position, Node]:
        """The longest prefix of `path` that the file has, where its entry starts, and its node."""
        at = self.root.start
        node = self.root
        depth = 0
        while depth < len(path) and path[depth] in node.children:
            at, node = node.children[path[depth]]
            depth += 1
        return path[:depth], at, node

    def source_at(self, path: Path) -> Source:
        """The file in which the place that `locate` finds was written."""
        source, node = self.source, self.root
        for step in self.locate(path)[0]:
            node = node.children[step][1]
            source = node.source or source
        return source

    def spelling(self, path: Path) -> str | None:
        """How the scalar at `path` was written, if it was read as something with another text."""
        found, _, node = self.locate(path)
        return self.source_at(path).spellings.get(node.start) if found == path and not node.children else None

    def key_spelling(self, path: Path) -> str | None:
        """Like `spelling`, for the last key of `path`."""
        found, at, _ = self.locate(path)
        return self.source_at(path).spellings.get(at) if found == path and isinstance(path[-1], str) else None

    def finding(
        self, path: Path, cause: str, fix: str, *, severity: Severity = "error", rule: str = "", copy: str = ""
    ) -> Finding:
        """A finding at the longest prefix of `path` that the file has."""
        path, at, _ = self.locate(path)
        found = self.source_at(path).finding(at, cause, fix)
        return found._replace(severity=severity, rule=rule, path=path, copy=self.source.secrets.masked(copy))

    def refusal(self, error: ExpansionError, stack: str = "") -> InputError:
        """The macro's errors at their lines, or at the record that causes them.

        `stack` names the nested stack that the file was expanded for. An include that was not read may be the
        cause, so its warning comes with them.
        """
        found = []
        for fault in error.diagnostics:
            copy = ", ".join(filter(None, (stack, fault.copy)))
            at_row = self.finding(fault.row or fault.path, fault.cause, fault.fix, copy=copy)
            found.append(at_row._replace(path=self.locate(fault.path)[0]))
        return InputError(*found, *self.unread)

    def warning(self, cause: str, fix: str = "") -> Finding:
        """A warning on the file as a whole."""
        return Finding(self.name, self.source.secrets.masked(cause), fix, severity="warning")
