"""The SAM CLI's `parameter_overrides`, read as it reads them, and its TOML and YAML files.

Where it would drop or alter what was written, the result is what it would send, with a warning. Any text may be a
secret, so a finding names only parameters that the template declares.
"""

import functools
import re
import warnings
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.diagnostics import shorten
from ..documents.document import Source
from ..documents.files import Files
from ..documents.parsing import Malformed, refuse_excess
from ..documents.reader import SURROGATE
from ..documents.toml import read_toml
from ..reporting.findings import Finding, InputError
from .parameter_files import MOST_GIVEN, Given, too_many

_NAME = r"""([A-Za-z0-9"']+)"""
_VALUE = r"""("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|(?:\\.|[^ "\\])++)"""
# In a text that has a long pair, short ones are not read. Only a space separates short pairs.
_LONG_PAIR = re.compile(f"ParameterKey={_NAME},ParameterValue={_VALUE}")
_SHORT_PAIR = re.compile(f" {_NAME}={_VALUE}")
_START_OF_PAIR = re.compile(r"""(?<![^\s,;"'])(?:ParameterKey=([A-Za-z0-9]+)|([A-Za-z0-9]+)\s?=)""")
_HOW = 'Write the pairs in one form, with a space between them: Name=value Other="two words" Blank="".'
_MOST_INCLUDES = 100


def read_sam_file(path: str, files: Files) -> Any:
    """A tree whose scalars turn into the very text that the SAM CLI sends."""
    if not path.lower().endswith((".yaml", ".yml", ".json")):
        return read_toml(path, files, _toml_float)
    from ruamel.yaml import YAML  # It is slow to import, and many runs have no such file.

    source = Source(files.name(path), re.sub("\r\n?", "\n", files.read_text(path)))
    source.is_quotable = False
    try:
        refuse_excess(source, is_settings=True)  # ruamel.yaml is slow, and would expand any alias.
        with warnings.catch_warnings(action="ignore"):  # They quote the file.
            return YAML().load(source.text)
    except Malformed as fault:
        raise InputError(source.finding(fault.at, fault.cause, fault.fix)) from None
    except Exception as error:  # A bad date, tag or directive raises whatever its converter does.
        mark = getattr(error, "problem_mark", None)
        line, column = (mark.line + 1, mark.column + 1) if mark else (0, 0)
        fix = "Quote text that looks like a date, and give each key once."
        raise InputError(Finding(source.name, "This is not valid YAML.", fix, line, column)) from None


class _Respelled(float):
    """A number in TOML that Python spells otherwise than it was written."""


def _toml_float(text: str) -> float:
    return float(text) if str(float(text)) == text else _Respelled(text)


class OverridesReader:
    """Turns one `parameter_overrides` into values, and gathers `warnings`. `declared` are the template's parameters."""

    def __init__(self, declared: Collection[str], files: Files) -> None:
        self._declared, self._files = declared, files
        self._tree_of = functools.cache(lambda path: read_sam_file(path, files))
        self._includes = 0
        self.warnings: list[Finding] = []

    def read(self, value: Any, file: str, folders: Collection[Path]) -> list[Given]:
        """A `file://` path starts from the first of the `folders` that has it.

        Quotes come off here, so a value from an included file loses one pair more for each level.
        """
        pairs = [] if value == "" else list(islice(self._pairs(value, file, folders), MOST_GIVEN + 1))
        if len(pairs) > MOST_GIVEN:
            raise too_many(file)
        if any(SURROGATE.search(f"{given.name}{given.text}") for given in pairs):
            raise InputError(Finding(file, "An escape here stands for no character.", "Write the character itself."))
        last = {given.name: given for given in pairs}.values()
        unquoted = (given._replace(name=_unquoted(given.name), text=_unquoted(given.text or "")) for given in last)
        return list({given.name: given for given in unquoted}.values())

    def _pairs(self, value: Any, file: str, folders: Collection[Path]) -> Iterator[Given]:
        if isinstance(value, list):
            for part in value:
                yield from self._pairs(part, file, folders)
        elif isinstance(value, dict):
            for name, part in value.items():
                if name == "$include" and part is not None:
                    yield from self.read(part, file, folders)
                else:
                    yield Given(str(name), self._spelled(str(name), part, file), file)
        elif isinstance(value, str) and value.startswith("file://"):
            yield from self._included(value.removeprefix("file://"), file, folders)
        elif isinstance(value, str):
            yield from self._split(" " + value.strip(), file)
        elif value is not None:
            raise _unreadable(file)

    def _included(self, name: str, file: str, folders: Collection[Path]) -> list[Given]:
        self._includes += 1
        if self._includes > _MOST_INCLUDES:
            raise InputError(Finding(file, "The parameter files include each other without end.", "Remove the cycle."))
        paths = [folder / name for folder in folders]
        path = next((path for path in paths if self._files.is_file(str(path))), None)
        if not path:
            cause = f"parameter_overrides includes {shorten(str(paths[0]), 200)}, which is no file."
            raise InputError(Finding(file, cause, "Check the path."))
        return self.read(self._tree_of(str(path)), self._files.name(str(path)), [path.parent])

    def _spelled(self, name: str, value: Any, file: str) -> str:
        """The SAM CLI sends Python's spelling of whatever is not text."""
        parts = [part for part in (value if isinstance(value, list) else [value]) if part not in (None, "")]
        if any(map(_is_respelled, parts)):
            cause = f"The SAM CLI does not send the value of {self._called(name)} as it is written"
            self._warn(file, f"{cause}: true becomes True, 1.10 becomes 1.1 and 010 becomes 10.", "Quote it.")
        if any(isinstance(part, dict | list) for part in parts):
            cause = f"The value of {self._called(name)} is a mapping or a list of lists"
            self._warn(file, f"{cause}, and the SAM CLI sends Python's spelling of it.", "Write it as quoted text.")
        return ",".join(str(part).strip() if isinstance(value, list) else str(part) for part in parts)

    def _split(self, text: str, file: str) -> Iterator[Given]:
        pairs = list(_LONG_PAIR.finditer(text)) or list(_SHORT_PAIR.finditer(text))
        if not pairs:
            raise _unreadable(file)
        self._check_skipped(text[: pairs[0].start()], "at the start of parameter_overrides", file)
        follows = ""
        ends = [*(following.start() for following in pairs[1:]), len(text)]
        for pair, end in zip(pairs, ends, strict=True):
            name = _unquoted(pair[1])
            is_bare = not _is_quoted(pair[2])
            if is_bare:
                self._check_bare(pair[2], self._called(name), file, is_last=pair is pairs[-1])
            self._check_skipped(text[pair.end() : end], f"after the value of {self._called(name)}", file)
            yield Given(pair[1], pair[2], file, follows=follows)
            if name in self._declared:
                follows = name if is_bare else ""

    def _check_bare(self, value: str, called: str, file: str, is_last: bool) -> None:
        """A value without quotes runs on to the next space."""
        if swallowed := self._named_in(value, start=1):
            self._warn(file, f"The SAM CLI takes the pair for {swallowed} as part of the value of {called}.", _HOW)
        elif re.search(r"[^\S ]", value) or (value.endswith((",", ";")) and not is_last):
            self._warn(file, f"The SAM CLI keeps a line break, tab or separator in the value of {called}.", _HOW)

    def _check_skipped(self, text: str, where: str, file: str) -> None:
        if re.search(r"[^\s,;]", text):
            dropped = self._named_in(text)
            what = f"the pair for {dropped}" if dropped else "text"
            self._warn(file, f"The SAM CLI ignores {what} {where}.", _HOW)

    def _named_in(self, text: str, start: int = 0) -> str:
        names = (pair[1] or pair[2] for pair in _START_OF_PAIR.finditer(text, start))
        return ", ".join(dict.fromkeys(shorten(name) for name in names if name in self._declared))

    def _called(self, name: str) -> str:
        return shorten(name) if name in self._declared else "a parameter that the template lacks"

    def _warn(self, file: str, cause: str, fix: str) -> None:
        self.warnings.append(Finding(file, cause, fix, severity="warning"))


def _is_respelled(value: Any) -> bool:
    if isinstance(value, bool | _Respelled):
        return True
    if not isinstance(value, int | float) or type(value) in (int, float):
        return False
    from ruamel.yaml import YAML  # Its numbers remember how they were written.

    return bool(YAML().representer.represent_data(value).value != str(value))


def _unreadable(file: str) -> InputError:
    return InputError(Finding(file, "parameter_overrides cannot be read, and the SAM CLI refuses it too.", _HOW))


def _is_quoted(text: str) -> bool:
    return text.startswith(('"', "'")) and text[0] == text[-1]


def _unquoted(text: str) -> str:
    if _is_quoted(text):
        text = text[1:-1]
    return re.sub(r"""\\([ "'])""", r"\1", text)
