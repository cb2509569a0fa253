"""Keeps a template's text from acting on a terminal, a CI log or a Markdown page.

The escapes are those of a double-quoted YAML string, and all but `\\U` are JSON's too, so that quoted text still reads
back as what it was.
"""

import json
import re
from itertools import groupby

from ..core.values import Json

# GitHub Actions obeys a line that starts with `::`. It, Azure Pipelines and TeamCity obey `##name[` anywhere.
_LOG_COMMAND = re.compile(r"^ *::|##(?=\w*\[)")
# What neither Markdown nor GitHub reads anything into. Seven hexadecimal letters may be a commit, and GH-1 an issue.
_HARMLESS_WORD = re.compile(r"\(?(?![A-Fa-f]{7})(?:[A-Za-z]+(?:['-][a-z]+)*\)?[,.:;]?|[0-9]{1,6}[,;]?)")


def printable(text: str) -> str:
    """The text as one line that only shows: no control, invisible or bidirectional character, and no log command."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else _escape(char) for char in text)
    return _without_commands(text)


def json_text(data: Json) -> str:
    """Indented JSON in ASCII, which reads back as the data and holds no log command."""
    return _without_commands(json.dumps(data, indent=2))


def code(text: str) -> str:
    """A Markdown code span, in which GitHub makes no link, mention or emoji. For a table, pass it on to `cell`."""
    text = printable(text) or " "
    fence = _fence(text, 1)
    pad = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def prose(text: str) -> str:
    """A sentence that may quote a template, as Markdown: whatever is more than a word goes into a code span."""
    runs = groupby(printable(text).split(), key=lambda word: bool(_HARMLESS_WORD.fullmatch(word)))
    return " ".join(" ".join(words) if harmless else _quoted(" ".join(words)) for harmless, words in runs)


def cell(markdown: str) -> str:
    """Markdown from `code` and `prose` as a table's cell. Renderers disagree on a bar that follows a backslash."""
    return markdown.replace("\\|", "\\" + _escape("|")).replace("|", "\\|")


def block(text: str, language: str = "") -> str:
    """A fenced block that none of its lines can end."""
    fence = _fence(text, 3)
    return "\n".join([fence + language, *map(printable, text.splitlines()), fence])


def _quoted(words: str) -> str:
    """The sentence's own punctuation stays outside the span."""
    end = words[-1] if len(words) > 1 and words[-1] in ",.:;" else ""
    return code(words.removesuffix(end)) + end


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _without_commands(text: str) -> str:
    return _LOG_COMMAND.sub(lambda found: found[0][:-1] + _escape(found[0][-1]), text)


def _escape(char: str) -> str:
    if char in "\n\r\t":
        return json.dumps(char).strip('"')
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"
