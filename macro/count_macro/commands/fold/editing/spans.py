"""Where each part of a document stands in its text, and how it is written there."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ....core.diagnostics import Path
from ....core.values import CONTAINERS, Json
from ....documents.document import Document, Node, Source

_PROPERTIES = re.compile(r"(?:[!&][^\s,\[\]{}]*+(?:\s|#[^\r\n]*+)*+)*+")  # A node's tag and anchor.
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_NEXT_COMMENT = re.compile(r"(?:\r\n|[\r\n])([ \t]*)#[^\r\n]*")
_COMMENT_OR_KEY = re.compile(r"""(?<!\S)(#[^\r\n]*)|"(?:[^"\\\r\n]|\\.)*"|(?<!\w)'[^'\r\n]*'""")
_KEY_OF_LINE = re.compile(r"""[-\s]*["']?(\w[\w:]*?)["']?:\s""")


class Comment(NamedTuple):
    """A comment in an entry. `place` is the key on its line, "" for the entry as a whole, and None between lines."""

    text: str
    start: int
    place: str | None


class Span:
    """A node as text. All offsets count characters, and an entry is a key with its value or a dash with its item:

        # above      top
        Key: !Sub x  # beside
        ^    ^    ^^         ^
        head start content, end   bottom

    The argument of a short form, `x` here, is the only child of the function, and starts after the tag.
    """

    def __init__(self, source: Source, node: Node, at: int, parent: "Span | None" = None) -> None:
        """`at` is where the parser starts the entry."""
        self.source, self.parent, self._node, self._at = source, parent, node, at
        self.text = source.text
        self.value: Json = node.value
        self.start: int = parent.content if parent and parent.is_short_form else source.offset(node.start)
        self.in_flow: bool = parent is not None and (parent.in_flow or parent.is_flow)

    @classmethod
    def of(cls, document: Document) -> "Span":
        return cls(document.source, document.root, document.source.offset(document.root.start))

    def __getitem__(self, step: str | int) -> "Span":
        return self.children[step]

    def at(self, path: Path) -> "Span":
        return self[path[0]].at(path[1:]) if path else self

    @cached_property
    def children(self) -> "dict[str | int, Span]":
        """Without those that an alias or `<<` brings in from elsewhere."""
        return {
            step: Span(self.source, node, self.source.offset(at), self)
            for step, (at, node) in self._node.children.items()
            if self._node.start <= at <= node.start
        }

    @cached_property
    def is_short_form(self) -> bool:
        children = self._node.children
        return isinstance(self.value, dict) and any(node.start == self._node.start for _, node in children.values())

    @cached_property
    def content(self) -> int:
        properties = _PROPERTIES.match(self.text, self.start)
        return min(properties.end() if properties else self.start, self._limit)

    @property
    def written(self) -> str:
        return self.text[self.content : self.end]

    @property
    def is_scalar(self) -> bool:
        """As written: the argument of `!GetAtt A.B` is a scalar, though its value is a list."""
        return not (self._node.children or (isinstance(self.value, CONTAINERS) and not self.value))

    @cached_property
    def is_flow(self) -> bool:
        return not (self.is_scalar or self.is_short_form) and self.text.startswith(("{", "["), self.content)

    @property
    def style(self) -> str:
        """A scalar's quote, `|` or `>`. Empty if it is plain."""
        first = self.text[self.content : min(self.content + 1, self._limit)]
        return first if first in ("'", '"', "|", ">") else ""

    @cached_property
    def uses_anchors(self) -> bool:
        """Whether an anchor, an alias or `<<` is written here or below."""
        return (
            "&" in self.text[self.start : self.content]
            or len(self.children) < len(self._node.children)
            or any(child.uses_anchors for child in self.children.values())
        )

    @property
    def can_lose_entries(self) -> bool:
        """An alias would lose them too, and between brackets a comment belongs to no one entry."""
        is_anchored = "&" in self.text[self.start : self.content]
        return not is_anchored and not (self.is_flow and self.lines > 1 and self.comments)

    @cached_property
    def end(self) -> int:
        """The parser ends a block after the blank lines and comments that follow it; this ends at its last leaf."""
        if self.children and not self.is_flow:
            return next(reversed(self.children.values())).end
        if self.is_scalar and self.style in ("|", ">"):
            return self.line_end(self.content + len(self.text[self.content : self._limit].rstrip()))
        return self._limit

    @cached_property
    def _limit(self) -> int:
        """Where the parser ends the node. In a file without a final line break, it adds a line to end on."""
        return self.source.offset(min(self._node.end, self.source.position(len(self.text))))

    @cached_property
    def head(self) -> int:
        if self.in_flow or not (self.parent and isinstance(self.parent.value, list)):
            return self._at
        first, start = self.parent.content, self.line_start(self._at)
        column = self.column(first)
        while start > first and self.text[start : start + column + 1].lstrip(" ") != "-":
            start = self.line_start(start - 1)
        return max(first, start + column)

    @cached_property
    def top(self) -> int:
        """A comment directly above an entry and in line with it belongs to it."""
        top, column = self.head, self.column(self.head)
        while not self.in_flow and self.indent(top) is not None and self.line_start(top):
            start = self.line_start(self.line_start(top) - 1)
            if not self.text.startswith(" " * column + "#", start):
                break
            top = start + column
        return top

    @cached_property
    def bottom(self) -> int:
        """The comments directly below an entry belong to it if they are indented further."""
        if self.in_flow:
            return self.end
        bottom = self.line_end(self.end)
        column = self.column(self.head)
        while (below := _NEXT_COMMENT.match(self.text, bottom)) and len(below[1]) > column:
            bottom = below.end()
        return bottom

    @property
    def lines(self) -> int:
        return self.source.position(self.end).line - self.source.position(self.head).line + 1

    @cached_property
    def comments(self) -> list[Comment]:
        """Those of the entry, or for the root those of the file."""
        top, bottom = (self.top, self.bottom) if self.parent else (0, len(self.text))
        if self.text.find("#", top, bottom) < 0:
            return []
        gaps = []
        for leaf in self.leaves():
            gaps.append((top, self.line_end(leaf.content) if leaf.style in ("|", ">") else leaf.content))
            top = leaf.end
        matches = (match for gap in (*gaps, (top, bottom)) for match in _COMMENT_OR_KEY.finditer(self.text, *gap))
        return [Comment(match[1].rstrip(), match.start(), self._place(match.start())) for match in matches if match[1]]

    def _place(self, comment: int) -> str | None:
        if self.line_start(comment) <= self.head:
            return ""
        key = _KEY_OF_LINE.match(self.text, self.line_start(comment), comment)
        return key[1] if key else None

    def leaves(self) -> "Iterator[Span]":
        if self.is_scalar:
            yield self
        for child in self.children.values():
            yield from child.leaves()

    def column(self, offset: int) -> int:
        return self.source.position(offset).column

    def line_start(self, offset: int) -> int:
        return offset - self.column(offset)

    def line_end(self, offset: int) -> int:
        rest = _REST_OF_LINE.match(self.text, offset)
        return rest.end() if rest else offset

    def indent(self, offset: int) -> str | None:
        """The white space before an offset on its line, or None if anything else stands there."""
        before = self.text[self.line_start(offset) : offset]
        return None if before.strip() else before
