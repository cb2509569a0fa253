"""Writes new values into an existing file the way that file writes its own."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from ....core.values import CONTAINERS, Json, as_list, function_name, is_record
from ....documents.reader import WRITTEN_TAGS, function_for
from ....documents.writer import to_yaml
from .spans import Span

BREAK = re.compile(r"\r\n|[\r\n]")
BLANK_LINE = re.compile(r"(\r\n|\r|\n)[ \t]*\1")
_WIDTH = 120
_PLAIN = re.compile(r"(?:[\w$(/.]|-\S)(?:[^:#]|:(?=\S)|(?<=\S)#)*+(?<!\s)")
_TAGS = {function_for(tag): tag for tag in WRITTEN_TAGS}
_FLOW_SIGNS = re.compile(r"[,?\[\]{}]")
_INDENTLESS_LIST = re.compile(r"^( *)[^\s#-].*:[ \t]*\r?\n\1- ", re.MULTILINE)


class Block(dict[str, Json]):
    """A mapping that gets a line for each key, however short it is."""


class Rows(list[Json]):
    """A list whose items can have comments above them. `notes` holds those by position."""

    def __init__(self, items: Iterable[Json], notes: dict[int, list[str]] | None) -> None:
        super().__init__(items)
        self.notes = notes or {}


class Dialect:
    """How a file ends its lines, indents, quotes and spells functions."""

    def __init__(self, root: Span) -> None:
        text = root.text
        self.is_json = root.is_flow and text[root.content + 1 :].lstrip().startswith('"')
        self.newline = max(("\n", "\r\n", "\r"), key=BREAK.findall(text).count)
        self.step = _step(root)
        self._quote = "'" if text.count(" '") > text.count(' "') else '"'
        self._dash = "- " if _INDENTLESS_LIST.search(text) else f"{self.step}- "
        self._has_short_forms = not self.is_json and ("!Ref" in text or not re.search(r"\bRef['\"]?:", text))

    def scalar(self, text: str, *, in_flow: bool, style: str = "", is_argument: bool = False) -> str:
        """Text in the style wanted, or quoted where it must be. A tag's argument is text whatever it looks like."""
        if self.is_json or not text.isprintable():
            return json.dumps(text, ensure_ascii=not text.isprintable())
        is_plain = _PLAIN.fullmatch(text) and not (in_flow and _FLOW_SIGNS.search(text))
        if not style and is_plain and (is_argument or _reads_as_text(text)):
            return text
        if (style or self._quote) == "'":
            return "'" + text.replace("'", "''") + "'"
        return json.dumps(text, ensure_ascii=False)

    def inline(self, value: Json, *, in_flow: bool) -> str:
        """A value on one line."""
        if isinstance(value, str):
            return self.scalar(value, in_flow=in_flow)
        if isinstance(value, list):
            return "[" + ", ".join(self.inline(item, in_flow=True) for item in value) + "]"
        if not isinstance(value, dict):
            return json.dumps(value)
        name = function_name(value)
        if self._has_short_forms and name in _TAGS:
            argument = value[name]
            if name == "Fn::GetAtt":
                argument = dotted(argument) or argument
            if isinstance(argument, str):
                return f"!{_TAGS[name]} {self.scalar(argument, in_flow=in_flow, is_argument=True)}"
            if isinstance(argument, list):
                return f"!{_TAGS[name]} {self.inline(argument, in_flow=True)}"
        pairs = (f"{self.key(key)} {self.inline(part, in_flow=True)}" for key, part in value.items())
        return "{" + ", ".join(pairs) + "}"

    def key(self, key: str) -> str:
        return self.scalar(key, in_flow=True) + ":"

    def entry(self, key: str, value: Json, indent: str, *, in_flow: bool) -> str:
        """A key and its value, over several lines if it is long or holds a table. The first line has no indent."""
        line = f"{self.key(key)} {self.inline(value, in_flow=in_flow)}"
        is_container = isinstance(value, CONTAINERS) and not function_name(value)
        if not is_container or (len(indent + line) <= _WIDTH and not _needs_lines(value)):
            return line
        inner = indent + self.step
        if isinstance(value, dict):
            parts = [inner + self.entry(name, part, inner, in_flow=in_flow) for name, part in value.items()]
        else:
            start = inner if in_flow else indent + self._dash
            notes = value.notes if isinstance(value, Rows) else {}
            parts = []
            for place, item in enumerate(value):
                parts += [start.removesuffix("- ") + note for note in notes.get(place, ())]
                parts.append(start + self.inline(item, in_flow=in_flow))
        if not in_flow:
            return self.newline.join((self.key(key), *parts))
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        return self.newline.join((f"{self.key(key)} {opening}", f",{self.newline}".join(parts), indent + closing))


def dotted(argument: Json) -> str | None:
    """The argument of a `Ref` or `Fn::GetAtt` as `Name.Attribute`, if it is all text."""
    parts = as_list(argument)
    return ".".join(parts) if all(isinstance(text, str) for text in parts) else None


def _step(root: Span) -> str:
    """One level of indentation, as the entries of the first section that shows it have."""
    for section in root.children.values():
        outer = section.indent(section.head)
        for entry in section.children.values() if is_record(section.value) else ():
            inner = entry.indent(entry.head)
            if outer is not None and inner and len(inner) > len(outer):
                return inner[len(outer) :]
    return "  "


@lru_cache(maxsize=1024)
def _reads_as_text(text: str) -> bool:
    """Whether no reader takes it for a number or a boolean, which the writer knows."""
    return "${" in text or to_yaml({"Key": text}) == f"Key: {text}\n"


def _needs_lines(value: Json) -> bool:
    if isinstance(value, Block) or (isinstance(value, Rows) and value.notes):
        return True
    if isinstance(value, list):
        return any(map(is_record, value))
    return is_record(value) and any(map(_needs_lines, value.values()))
