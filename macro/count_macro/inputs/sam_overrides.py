"""The SAM CLI's `parameter_overrides`, read as it reads them, and its TOML and YAML files.

Where it would drop or alter what was written, the result is what it would send, with a warning. Any text may be a
secret, so a finding names only parameters that the template declares.
"""

import os
import re
import warnings
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.diagnostics import shorten
from ..documents.reader import SURROGATE, read_text
from ..reporting.findings import Finding, InputError
from .parameter_files import Given

_NAME = r"""([A-Za-z0-9"']+)"""
_VALUE = r"""("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|(?:\\.|[^ "\\])++)"""
# The first form that occurs in a text is the only one read there. Only a space separates short pairs.
_PAIR_FORMS = (re.compile(f"ParameterKey={_NAME},ParameterValue={_VALUE}"), re.compile(f" {_NAME}={_VALUE}"))
_START_OF_PAIR = re.compile(r"""(?<![^\s,;"'])(?:ParameterKey=([A-Za-z0-9]+)|([A-Za-z0-9]+)\s?=)""")
_HOW = 'Write the pairs in one form, with a space between them: Name=value Other="two words" Blank="".'
_MOST_INCLUDES = 100
_MOST_VALUES = 100_000


def read_sam_file(path: str) -> Any:
    """A tree from the SAM CLI's own libraries: their scalars turn into the very text that it sends."""
    text = re.sub("\r\n?", "\n", read_text(path))
    tree = _from_yaml(text, path) if path.lower().endswith((".yaml", ".yml", ".json")) else _from_toml(text, path)
    values = list(islice(_every_value(tree), _MOST_VALUES + 1))
    if len(values) > _MOST_VALUES:
        raise InputError(Finding(path, f"The file comes to over {_MOST_VALUES:,} values.", "Use fewer aliases."))
    if any(isinstance(value, str) and SURROGATE.search(value) for value in values):
        raise InputError(Finding(path, "An escape here stands for no character.", "Write the character itself."))
    return tree


def _from_toml(text: str, path: str) -> Any:
    import tomlkit  # Like ruamel.yaml, it is slow to import, and many runs have no such file.

    try:
        return tomlkit.loads(text)
    except (tomlkit.exceptions.TOMLKitError, ValueError, RecursionError) as error:
        line, column = getattr(error, "line", 0), getattr(error, "col", -1) + 1
        fix = "Check the quotes and brackets, avoid no-break spaces, and give each key and table once."
        raise InputError(Finding(path, "This is not valid TOML.", fix, line, column)) from None


def _from_yaml(text: str, path: str) -> Any:
    from ruamel.yaml import YAML

    try:
        with warnings.catch_warnings(action="ignore"):  # They quote the file.
            return YAML().load(text)
    except Exception as error:  # A bad date, tag or directive raises whatever its converter does.
        mark = getattr(error, "problem_mark", None)
        line, column = (mark.line + 1, mark.column + 1) if mark else (0, 0)
        fix = "Check the quotes and the indentation, avoid tabs and no-break spaces, and give each key once."
        raise InputError(Finding(path, "This is not valid YAML.", fix, line, column)) from None


def _every_value(tree: Any) -> Iterator[Any]:
    """Endless if an alias holds itself."""
    waiting = [iter([tree])]
    while waiting:
        for value in waiting.pop():
            yield value
            if isinstance(value, dict | list | tuple):
                waiting.append(iter(value.items() if isinstance(value, dict) else value))


class OverridesReader:
    """`declared` are the template's parameters. A `file://` path starts from the first of the `folders` that has it."""

    def __init__(self, declared: Collection[str], folders: Collection[Path]) -> None:
        self._declared, self._folders = declared, folders
        self._includes = 0
        self.warnings: list[Finding] = []

    def read(self, value: Any, file: str) -> list[Given]:
        try:
            return list(self._read(value, file, self._folders).values())
        except RecursionError:
            raise InputError(Finding(file, "parameter_overrides is nested too deeply.", "Flatten it.")) from None

    def _read(self, value: Any, file: str, folders: Collection[Path]) -> dict[str, Given]:
        """Quotes come off here, so a value from an included file loses one pair more for each level."""
        found = {} if value == "" else {given.name: given for given in self._pairs(value, file, folders)}
        unquoted = (old._replace(name=_unquoted(old.name), text=_unquoted(old.text or "")) for old in found.values())
        return {given.name: given for given in unquoted}

    def _pairs(self, value: Any, file: str, folders: Collection[Path]) -> Iterator[Given]:
        if isinstance(value, list):
            for part in value:
                yield from self._pairs(part, file, folders)
        elif isinstance(value, dict):
            for name, part in value.items():
                if name == "$include" and part is not None:
                    yield from self._read(part, file, folders).values()
                else:
                    yield Given(str(name), self._spelled(str(name), part, file), file)
        elif isinstance(value, str) and value.startswith("file://"):
            yield from self._included(value.removeprefix("file://"), file, folders).values()
        elif isinstance(value, str):
            yield from self._split(" " + value.strip(), file)
        elif value is not None:
            raise _unreadable(file)

    def _included(self, name: str, file: str, folders: Collection[Path]) -> dict[str, Given]:
        self._includes += 1
        if self._includes > _MOST_INCLUDES:
            raise InputError(Finding(file, "The parameter files include each other without end.", "Remove the cycle."))
        paths = [folder / name for folder in folders]
        if not (path := next(filter(os.path.isfile, paths), None)):
            cause = f"parameter_overrides includes {shorten(str(paths[0]), 200)}, which is no file."
            raise InputError(Finding(file, cause, "Check the path."))
        return self._read(read_sam_file(str(path)), str(path), [path.parent])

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
        pairs = next(filter(None, (list(form.finditer(text)) for form in _PAIR_FORMS)), None)
        if not pairs:
            raise _unreadable(file)
        self._check_skipped(text[: pairs[0].start()], "at the start of parameter_overrides", file)
        follows = ""
        for pair, end in zip(pairs, [*(following.start() for following in pairs[1:]), len(text)], strict=True):
            name, is_bare = _unquoted(pair[1]), pair[2][0] not in "\"'" or pair[2][0] != pair[2][-1]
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
            self._warn(file, f"The SAM CLI ignores {f'the pair for {dropped}' if dropped else 'text'} {where}.", _HOW)

    def _named_in(self, text: str, start: int = 0) -> str:
        names = (pair[1] or pair[2] for pair in _START_OF_PAIR.finditer(text, start))
        return ", ".join(dict.fromkeys(shorten(name) for name in names if name in self._declared))

    def _called(self, name: str) -> str:
        return shorten(name) if name in self._declared else "a parameter that the template lacks"

    def _warn(self, file: str, cause: str, fix: str) -> None:
        self.warnings.append(Finding(file, cause, fix, severity="warning"))


def _is_respelled(value: Any) -> bool:
    if isinstance(value, bool):
        return True
    if not isinstance(value, int | float) or type(value) in (int, float):
        return False
    if hasattr(value, "as_string"):  # Both libraries remember how a number was written.
        return bool(value.as_string() != str(value))
    from ruamel.yaml import YAML

    return bool(YAML().representer.represent_data(value).value != str(value))


def _unreadable(file: str) -> InputError:
    return InputError(Finding(file, "parameter_overrides cannot be read, and the SAM CLI refuses it too.", _HOW))


def _unquoted(text: str) -> str:
    if text[:1] in ('"', "'") and text[0] == text[-1]:
        text = text[1:-1]
    return re.sub(r"""\\([ "'])""", r"\1", text)
