"""The text of a file, and quotations from it that give away no NoEcho value."""

import json
import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from .errors import Finding, InputError

MASK = "****"
STDIN = "<stdin>"
MOST_BYTES = 10_000_000
SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_BEFORE, _AFTER = 80, 80  # How much of a long line is quoted around the column.


class Position(NamedTuple):
    """Both count from 0."""

    line: int
    column: int


def read_text(path: str) -> str:
    """The text of a file, or of standard input for `-`."""
    name = display_name(path)
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
            data = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(Finding(name, f"The file cannot be read: {error.strerror}.", "Check the path.")) from None
    if len(data) > MOST_BYTES:
        raise InputError(Finding(name, f"The file is over the limit of {MOST_BYTES:,} bytes.", "Split it."))
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        line, column = Source(name, before).position(len(before))
        cause = "The file is not UTF-8 or UTF-16 text."
        raise InputError(Finding(name, cause, "Save it as UTF-8.", line + 1, column + 1)) from None


def display_name(path: str) -> str:
    return STDIN if path == "-" else path


class Source:
    """Lines before `quotable_from` are never quoted, and the `secret_spans` are masked in the others."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.quotable_from = 0
        self.secret_spans: set[tuple[Position, Position]] = set()
        self._secrets: set[str] = set()

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_BREAK.finditer(self.text))]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset) - 1
        return Position(line, offset - self._line_starts[line])

    def between(self, start: Position, end: Position) -> str:
        return self.text[self._line_starts[start.line] + start.column : self._line_starts[end.line] + end.column]

    def conceal(self, secret: str) -> None:
        """Masks this text wherever a finding would show it."""
        if secret := secret.strip():
            self._secrets |= {secret, repr(secret)[1:-1], json.dumps(secret)[1:-1]}

    def masked(self, text: str) -> str:
        for secret in sorted((secret for secret in self._secrets if secret in text), key=len, reverse=True):
            # Masking "a" inside every word would garble the text, and show what the secret is.
            text = re.sub(re.escape(secret) if len(secret) > 3 else rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, text)
        return text

    def finding(self, at: Position, cause: str, fix: str) -> Finding:
        excerpt, caret = self._quote(at) if self.quotable_from <= at.line < len(self._line_starts) else ("", 0)
        return Finding(self.name, self.masked(cause), self.masked(fix), at.line + 1, at.column + 1, excerpt, caret)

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
        line, caret = self.masked(line), len(self.masked(line[:caret]))
        left, right = max(0, caret - _BEFORE), caret + _AFTER
        before = "..." if left else ""
        excerpt = before + line[left:right] + ("..." if len(line) > right else "")
        return "".join(char if char.isprintable() else " " for char in excerpt).rstrip(), caret - left + len(before)
