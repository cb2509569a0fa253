"""Changes a document by replacing spans of its text, so that every other byte stays as it is."""

# ruff: noqa: RUF071  `commonprefix` is given texts here, not paths.

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os.path import commonprefix
from typing import NamedTuple

from ....core.values import Json, function_name, is_record
from ....documents.document import Document
from ....documents.reader import parse_document
from ....reporting.findings import InputError
from .dialect import BREAK, Dialect
from .spans import Comment, Span

_WORD = re.compile(r"\S+")
_BEFORE_TEXT = re.compile(r"(?<=[\r\n])(?=[^\r\n])")
_KEY = re.compile(r"""(["']?)(.*?)\1[ \t]*:""")


class Edit(NamedTuple):
    """New text for the characters between two offsets."""

    start: int
    end: int
    text: str


class Editor:
    """Describes edits to a document. `applied` makes them, all at once, so that no offset goes stale."""

    def __init__(self, document: Document) -> None:
        self.document, self.text = document, document.source.text
        self.root = Span.of(document)
        self.dialect = Dialect(self.root)

    def applied(self, edits: Iterable[Edit]) -> str:
        text = self.excerpt(0, len(self.text), edits)
        # Removing the last entry of a file that has no final line break takes the break of the line before it.
        # A block scalar that ends there needs it.
        if not self.text.endswith(("\r", "\n")) and not _ends_in_block(self.document):
            with suppress(InputError):
                if _ends_in_block(parse_document(text, self.document.name)):
                    return text + self.dialect.newline
        return text

    def excerpt(self, start: int, end: int, edits: Iterable[Edit]) -> str:
        """The text between two offsets, edited. Insertions at one place keep their order."""
        pieces = []
        for edit in sorted(edits, key=lambda edit: edit[:2]):
            pieces += [self.text[start : edit.start], edit.text]
            start = edit.end
        return "".join((*pieces, self.text[start:end]))

    def lines_saved(self, edits: Iterable[Edit]) -> int:
        return sum(len(BREAK.findall(self.text, start, end)) - len(BREAK.findall(text)) for start, end, text in edits)

    def rewrite(self, span: Span, value: Json) -> Iterator[Edit]:
        """The smallest edits that give a node this value. A value must differ in more than its type to be written."""
        old = span.value
        if value == old:
            return
        is_argument = span.parent is not None and span.parent.is_short_form
        if span.is_scalar and isinstance(old, list):  # `!GetAtt A.B`
            old, value = ".".join(old), ".".join(value)
        if _has_same_parts(span, value):
            for step, child in span.children.items():
                yield from self.rewrite(child, value[step])
            if isinstance(value, dict):
                yield from self._new_entries(span, value)
        elif isinstance(old, str) and isinstance(value, str):
            yield from self._retext(span, old, value, is_argument)
        elif span.is_scalar and span.style in ("|", ">") and function_name(value) == "Fn::Sub":
            yield Edit(span.start, span.content, "!Sub ")
            yield from self._retext(span, old, value["Fn::Sub"], True)
        elif self.dialect.is_json or span.is_scalar or span.is_short_form or span.is_flow:
            yield self._replaced(span, span.start, self.dialect.inline(value, in_flow=span.in_flow))
        else:  # A long form in a block, such as `Ref: Name` on a line of its own.
            yield self._replaced(span, span.start, self._block_line(value))

    def rename(self, entry: Span, key: str) -> Edit:
        written = _KEY.match(self.text, entry.head)
        return Edit(*written.span(2), key) if written else Edit(entry.head, entry.head, "")

    def add_entry(self, mapping: Span, key: str, value: Json, after: str | None = None) -> Edit:
        """A new key, after the given one if the mapping has it, and otherwise first."""
        sibling = mapping.children.get(after or "") or next(iter(mapping.children.values()))
        indent, newline = sibling.indent(sibling.head), self.dialect.newline
        if mapping.is_flow and indent is None:
            text = f"{self.dialect.key(key)} {self.dialect.inline(value, in_flow=True)}"
            gap = ", "
        else:
            indent = " " * sibling.column(sibling.head) if indent is None else indent
            text = self.dialect.entry(key, value, indent, in_flow=mapping.is_flow)
            gap = f",{newline}{indent}" if mapping.is_flow else newline + indent
        if after in mapping.children:
            return Edit(sibling.bottom, sibling.bottom, gap + text)
        return Edit(sibling.head, sibling.head, text + gap)

    def add_first_item(self, items: Span, value: Json) -> Edit:
        first = items[0]
        text = self.dialect.inline(value, in_flow=items.is_flow)
        indent = first.indent(first.head)
        gap = " " if indent is None else self.dialect.newline + indent
        return Edit(first.top, first.top, f"{text},{gap}" if items.is_flow else f"- {text}{gap}")

    def nest(self, entry: Span, edits: Iterable[Edit], header: tuple[str, Json], key: str) -> Edit:
        """Turns a value, edited, into a mapping of `header` and of that value under `key`."""
        dialect, is_item = self.dialect, entry.parent is not None and isinstance(entry.parent.value, list)
        if entry.in_flow:
            return self._nest_in_flow(entry, edits, header, key)
        written_key = None if is_item else _KEY.match(self.text, entry.head)
        start = written_key.end() if written_key else entry.head + 1
        step = "  " if is_item else dialect.step
        indent = " " * entry.column(entry.head) + step
        body = self.excerpt(start, entry.end, edits)
        is_block = entry.children and not (entry.is_flow or entry.is_short_form)
        if is_item and is_block and not body.startswith(("\r", "\n")):
            body = f"{dialect.newline}{indent[:-1]}{body}"  # A block mapping cannot start on its key's line.
        opening = " " if is_item else dialect.newline + indent
        first = opening + dialect.entry(*header, indent, in_flow=False)
        second = indent + dialect.key(key) + _BEFORE_TEXT.sub(step, body)
        return Edit(start, entry.end, first + dialect.newline + second)

    def add_comment(self, entry: Span, comment: str) -> Edit:
        return Edit(entry.head, entry.head, comment + self.dialect.newline + " " * entry.column(entry.head))

    def remove_comment(self, entry: Span, comment: Comment) -> Edit:
        end = entry.line_end(comment.start)
        if comment.start < entry.head:
            return Edit(comment.start, len(self.text) - len(self.text[end:].lstrip()), "")
        return Edit(self._after_text(comment.start), end, "")

    def remove(self, entry: Span) -> Edit:
        """Takes an entry out with its comments and the blank lines or comma before it. It must not be the first."""
        start = self._after_text(entry.top)
        return Edit(self._after_text(start - 1) if entry.in_flow else entry.line_end(start), entry.bottom, "")

    def _new_entries(self, mapping: Span, value: dict[str, Json]) -> Iterator[Edit]:
        """Each key that the mapping lacks goes after the last one before it that the mapping has."""
        previous = None
        for key in value:
            if key in mapping.children:
                previous = key
            else:
                yield self.add_entry(mapping, key, value[key], after=previous)

    def _after_text(self, offset: int) -> int:
        while offset and self.text[offset - 1].isspace():
            offset -= 1
        return offset

    def _nest_in_flow(self, entry: Span, edits: Iterable[Edit], header: tuple[str, Json], key: str) -> Edit:
        dialect, body = self.dialect, self.excerpt(entry.start, entry.end, edits)
        outer = entry.indent(entry.head)
        if outer is None or not BREAK.search(body):
            first = f"{dialect.key(header[0])} {dialect.inline(header[1], in_flow=True)}"
            return Edit(entry.start, entry.end, f"{{{first}, {dialect.key(key)} {body}}}")
        inner = outer + dialect.step
        lines = (
            "{",
            f"{inner}{dialect.entry(*header, inner, in_flow=True)},",
            f"{inner}{dialect.key(key)} {_BEFORE_TEXT.sub(dialect.step, body)}",
            outer + "}",
        )
        return Edit(entry.start, entry.end, dialect.newline.join(lines))

    def _block_line(self, value: Json) -> str:
        if name := function_name(value):
            return f"{self.dialect.key(name)} {self.dialect.inline(value[name], in_flow=False)}"
        return self.dialect.inline(value, in_flow=False)

    def _replaced(self, span: Span, start: int, text: str) -> Edit:
        is_blank = start == span.end and not self.text[start - 1].isspace()  # As after `Key:` or `!GetAZs`.
        return Edit(start, span.end, f" {text}" if is_blank else text)

    def _retext(self, span: Span, old: str, new: str, is_argument: bool) -> list[Edit]:
        if BREAK.search(self.text, span.content, span.end) and (edits := self._retext_lines(span, old, new)):
            return edits
        style = span.style if span.style in ("'", '"') else ""
        text = self.dialect.scalar(new, in_flow=span.in_flow, style=style, is_argument=is_argument)
        return [self._replaced(span, span.content, text)]

    def _retext_lines(self, span: Span, old: str, new: str) -> list[Edit]:
        """Edits the words that differ in a scalar of several lines. Nothing if they cannot all be found."""
        old_lines, new_lines = old.split("\n"), new.split("\n")
        if len(old_lines) != len(new_lines) or (span.in_flow and not span.style):
            return []
        edits = []
        cursor = span.line_end(span.content) if span.style in ("|", ">") else span.content
        for old_line, new_line in zip(old_lines, new_lines, strict=True):
            places = []
            for word in old_line.split():
                written = _escaped(word, span.style)
                start = self.text.find(written, cursor, span.end)
                if start < 0:
                    return []
                cursor = start + len(written)
                places.append((start, cursor))
            if old_line != new_line:
                if not (places and new_line.split()):
                    return []
                first, last, text = _changed_words(old_line, new_line)
                edits.append(Edit(places[first][0], places[last][1], _escaped(text, span.style)))
        return edits


def _changed_words(old_line: str, new_line: str) -> tuple[int, int, str]:
    """The first word that differs, the last as counted from the end, and the new text from one to the other."""
    old, new = old_line.split(), new_line.split()
    most_unchanged = min(len(old), len(new)) - 1
    first = min(most_unchanged, len(commonprefix([old, new])))
    last = -1 - min(most_unchanged - first, len(commonprefix([old[::-1], new[::-1]])))
    words = list(_WORD.finditer(new_line))
    return first, last, new_line[words[first].start() : words[last].end()]


def _escaped(text: str, style: str) -> str:
    if style == '"':
        return json.dumps(text, ensure_ascii=False)[1:-1]
    return text.replace("'", "''") if style == "'" else text


def _has_same_parts(span: Span, value: Json) -> bool:
    """Whether a container can get this value by edits to its children alone."""
    if type(value) is not type(span.value) or span.is_scalar:
        return False
    steps = list(value) if isinstance(value, dict) else list(range(len(value)))
    if is_record(span.value) and is_record(value):
        return bool(span.children) and set(span.children) <= set(steps)
    if steps != list(span.children):
        return False
    # A node has one tag, so a short form's argument cannot become a function in place.
    return not span.is_short_form or function_name(value[steps[0]]) in (None, function_name(span.value[steps[0]]))


def _ends_in_block(document: Document) -> bool:
    span = Span.of(document)
    while span.children:
        span = next(reversed(span.children.values()))
    return span.style in ("|", ">") and span.end == len(span.text)
