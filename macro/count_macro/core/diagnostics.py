"""What went wrong, where, and how to mend it."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

Path = tuple[str | int, ...]

# `show` sets these around a value, so that a report which must not quote values can find them all.
_OPEN, _CLOSE = "\x02", "\x03"
_SHOWN = re.compile(f"{_OPEN}[^{_CLOSE}]*{_CLOSE}")
_HIDDEN = "(hidden)"
_LISTED = 10
_MOST_SIGHTINGS = 5000
_MOST_SUGGESTIONS = 50  # Finding a near name or a record's row is slow, and nobody reads further than this.


class Diagnostic(NamedTuple):
    """One error in a template. `copy` is empty unless the error depends on the copy.

    `row` is where the record or field is written whose value caused it, if that is known.
    """

    path: Path
    cause: str
    fix: str
    copy: str = ""
    row: Path = ()

    @property
    def place(self) -> str:
        return place_name(self.path) or "The template"

    def __str__(self) -> str:
        copy = f" ({self.copy})" if self.copy else ""
        return f"{shorten(self.place, 300)}{copy}: {self.cause} {self.fix}"


class ExpansionError(Exception):
    """The template cannot be expanded. `diagnostics` holds every reason that was found."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Fault(Exception):
    """An error that has no place yet: whoever catches it knows the path.

    `near` is a mistyped word and the words that it could have been.
    """

    parameters: tuple[str, ...] = ()
    find_row: Callable[[], Path] | None = None  # Finds `Diagnostic.row`, which is slow.
    is_about_value = False  # See `AboutValue`.
    is_sensitive = False  # The message may hold a value that did not go through `show`.

    def __init__(self, cause: str, fix: str, near: tuple[str, Iterable[object]] | None = None) -> None:
        self.cause, self.fix, self.near = cause, fix, near


class AboutValue(Fault):
    """A fault that quotes no value, but should still say which parameters the value came from."""

    is_about_value = True


class Unknown(Fault):
    """A value is not known while the macro runs. Callers that can do without it catch this."""


class Overrun(Fault):
    """A limit on the whole expansion is spent, so nothing more is tried."""


class Reported(Fault):
    """Abandons work that depends on a fault which is in the report already."""

    def __init__(self) -> None:
        super().__init__("", "")


class Report:
    """Collects the first fault at each path.

    A report that is given `may_quote` is discreet: it hides every value but those that this lets through.
    """

    def __init__(self, may_quote: Callable[[str], bool] | None = None) -> None:
        self._may_quote = may_quote
        self._found: dict[Path, Diagnostic] = {}
        self._sightings = 0

    @property
    def is_saturated(self) -> bool:
        """Whether so many copies have failed that a loop should stop at its next failure and not look for more."""
        return self._sightings > _MOST_SIGHTINGS

    def add(self, fault: Fault, path: Path, copy: str = "", parameters: tuple[str, ...] = ()) -> Reported:
        """`parameters` are where the copy's items came from, in case the fault names none."""
        if not isinstance(fault, Reported) and path not in self._found:
            self._found[path] = self._diagnose(fault, path, copy, parameters)
        self._sightings += 1
        if isinstance(fault, Overrun):
            self.close()
        return Reported()

    @property
    def has_faults(self) -> bool:
        return bool(self._found)

    def close(self) -> None:
        if self._found:
            raise ExpansionError(self._found.values()) from None

    def _diagnose(self, fault: Fault, path: Path, copy: str, parameters: tuple[str, ...]) -> Diagnostic:
        if self._may_quote and fault.is_sensitive and not isinstance(fault, Overrun):
            return Diagnostic(path, "A computed name here means nothing.", "Run `count-macro expand` to see which.")
        cause, fix = fault.cause, fault.fix
        sources = fault.parameters or parameters
        if sources and (_OPEN in cause or fault.is_about_value):
            cause = f"{cause.removesuffix('.')} (from parameter {', '.join(map(shorten, sources[:3]))})."
        may_suggest = len(self._found) < _MOST_SUGGESTIONS and _HIDDEN not in self._finish(cause + fix)
        word = nearest(*fault.near) if fault.near and may_suggest else None
        if word:
            is_listing = ":" in fix
            fix = f"Did you mean {shorten(word)}? " + (fix if is_listing else f"If not, {fix[0].lower()}{fix[1:]}")
        label = "" if self._may_quote else self._finish(copy)
        row = fault.find_row() if fault.find_row and len(self._found) < _MOST_SUGGESTIONS else ()
        return Diagnostic(path, self._finish(cause), self._finish(fix), label, row)

    def _finish(self, text: str) -> str:
        if self._may_quote:
            text = _SHOWN.sub(self._quoted_or_hidden, text)
        return text.replace(_OPEN, "").replace(_CLOSE, "").encode(errors="backslashreplace").decode()

    def _quoted_or_hidden(self, shown: re.Match[str]) -> str:
        value = shown[0][1:-1].strip('"')
        is_allowed = self._may_quote and len(self._found) < _MOST_SUGGESTIONS and self._may_quote(value)
        return shown[0] if is_allowed else _HIDDEN


def shorten(text: str, most: int = 80) -> str:
    """The text on one line, without its middle if it is long. For text from the template, not for values."""
    if len(text) > most:
        text = f"{text[: most * 2 // 3]}...{text[-(most // 3 - 3) :]}"
    return text if text.isprintable() else repr(text)[1:-1]


def place_name(path: Path) -> str:
    return ".".join(shorten(str(step), 255) for step in path)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def abridged(names: Sequence[str], most: int) -> str:
    """As in `A, B and 3 more`."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def show(value: object) -> str:
    """A value for a message. Whatever could come from a parameter must go through here."""
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list):
        return "a list"
    if isinstance(value, str):
        return f'{_OPEN}"{shorten(value)}"{_CLOSE}'
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    return f"{_OPEN}{json.dumps(value, default=str)}{_CLOSE}"


def unquoted(text: str) -> str:
    """Like `show`, for a name that may have been computed from a parameter."""
    return f"{_OPEN}{shorten(text)}{_CLOSE}"


def show_all(values: Collection[object]) -> str:
    more = f" and {len(values) - _LISTED} more" if len(values) > _LISTED else ""
    shown = ", ".join(shorten(str(value), 40) for value in islice(values, _LISTED))
    return f"{_OPEN}{shown}{more}{_CLOSE}" if values else "none"


def nearest(word: str, choices: Iterable[object], likeness: float = 0.65) -> str | None:
    """The choice that is spelled most like the word, if any is near. This is the project's one test of likeness."""
    by_case = {str(choice)[:255].lower(): str(choice) for choice in islice(choices, 1000) if choice != word}
    matches = get_close_matches(word[:255].lower(), by_case, 1, likeness)
    return by_case[matches[0]] if matches else None


def did_you_mean(word: str, choices: Iterable[object]) -> str:
    """The question, as a fix. It is empty if no choice is near."""
    near = nearest(word, choices)
    return f"Did you mean {shorten(near)}?" if near else ""
