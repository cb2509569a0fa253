"""The one reader of `${...}` and of `Fn::Sub`."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias, TypeVar

from .limits import DEFAULT_LIMITS, too_deep
from .values import Json

T = TypeVar("T")
_BRACE = re.compile(r"\$\{|\}")
# The two sides of a `}` that stands in an expression's quoted text, as in `${Each | replace '}' ''}`.
_BEFORE_QUOTED_BRACE = re.compile(r"(?=[^']*(?:\||[=!]=| if ))(?:[^'\n]*'[^'\n]*')*[^'\n]*[ (=]'[^'\n]*")
_AFTER_QUOTED_BRACE = re.compile(r"[^'\n]*'(?:[^'{}\n]|'[^'\n]*'|\$\{[^{}]*\})*\}")
_REACH = 300


class Placeholder(NamedTuple):
    """One `${...}`. `text` is all between the braces, and `tokens` is that text split in its turn."""

    text: str
    tokens: "list[Token]"

    @property
    def escaped(self) -> bool:
        return self.text.startswith("!")


Token: TypeAlias = str | Placeholder


class _Span(NamedTuple):
    """A placeholder with its place in the text, and the depth to which placeholders nest in it."""

    start: int
    end: int
    placeholder: Placeholder
    depth: int


def tokenize(text: str, most_depth: int = DEFAULT_LIMITS.depth) -> list[Token]:
    """Splits text into literal runs and placeholders. A `${` that is never closed is literal."""
    if "${" not in text:
        return [text]
    opened: list[int] = []
    closed: list[_Span] = []  # Those that no other closed placeholder holds.
    for brace in _BRACE.finditer(text):
        if brace[0] != "}":
            opened.append(brace.start())
        elif opened and not _is_quoted(text, opened[-1] + 2, brace.start()):
            start = opened.pop()
            inner = []
            while closed and closed[-1].start > start:
                inner.append(closed.pop())
            depth = 1 + max(span.depth for span in inner) if inner else 1
            if depth > most_depth:
                raise too_deep(most_depth)
            tokens = _between(text, start + 2, brace.start(), inner[::-1])
            closed.append(_Span(start, brace.end(), Placeholder(text[start + 2 : brace.start()], tokens), depth))
    return _between(text, 0, len(text), closed)


def _is_quoted(text: str, start: int, brace: int) -> bool:
    """Whether the `}` at `brace` is quoted text of the placeholder whose own text begins at `start`."""
    if brace - start > _REACH or text.find("'", start, brace) < 0:
        return False
    is_open = _BEFORE_QUOTED_BRACE.fullmatch(text, start, brace)
    return bool(is_open and _AFTER_QUOTED_BRACE.match(text, brace, brace + _REACH))


def placeholders(tokens: list[Token]) -> Iterator[Placeholder]:
    """Those that are not escaped, at any depth, outer ones first."""
    for token in tokens:
        if isinstance(token, Placeholder):
            if not token.escaped:
                yield token
            yield from placeholders(token.tokens)


def sub_arguments(argument: Json) -> tuple[Json, dict[str, Json] | None]:
    """The text and the variables of an `Fn::Sub`. With a malformed argument, the text is that argument."""
    if isinstance(argument, list) and len(argument) == 2 and isinstance(argument[1], dict):
        return argument[0], argument[1]
    return argument, None


def sub_names(argument: Json) -> list[str]:
    """What an `Fn::Sub` refers to between braces, apart from its own variables: `Name` or `Name.Attribute`."""
    text, variables = sub_arguments(argument)
    names: list[str] = []
    if isinstance(text, str):
        read_sub(text, names.append)
    return [name for name in names if name not in (variables or ())]


def read_sub(text: str, variable: Callable[[str], T]) -> list[str | T]:
    """The pieces that an `Fn::Sub` deploys as. `variable` gives the value of a name."""
    pieces: list[str | T] = []
    for token in tokenize(text):
        if isinstance(token, str):
            pieces.append(token.replace("${!", "${"))
        elif token.escaped:
            pieces.append(("${" + token.text + "}").replace("${!", "${"))
        else:
            pieces.append(variable(token.text.strip()))
    return pieces


def _between(text: str, position: int, stop: int, spans: list[_Span]) -> list[Token]:
    tokens: list[Token] = []
    for start, end, placeholder, _ in spans:
        if start > position:
            tokens.append(text[position:start])
        tokens.append(placeholder)
        position = end
    if stop > position:
        tokens.append(text[position:stop])
    return tokens
