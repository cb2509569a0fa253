"""Parameter values from the AWS CLI's, CodePipeline's and the SAM CLI's files.

Any value may be a secret, so no finding here quotes a line or a value.
"""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path as FilePath
from typing import NamedTuple

from ..engine.diagnostics import Path, shorten
from ..engine.values import Json, scalar_text
from .errors import Finding, InputError
from .source import display_name, read_text
from .templates import Document, parse_document
from .tree import Node

_FORMS = 'Write [{"ParameterKey": "Name", "ParameterValue": "x"}], ["Name=x"] or {"Parameters": {"Name": "x"}}.'
_OVERRIDE = re.compile(
    r"""\s*(?:ParameterKey=(?P<long>[^\s,=]+),ParameterValue|(?P<short>[^\s=]+))="""
    r"""(?P<value>"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|(?:\\.|[^\s"\\])*+)(?:\s+|\Z)"""
)
_MOST_INCLUDES = 100


class Given(NamedTuple):
    """A value and where it was given. `text` is None for `UsePreviousValue`."""

    name: str
    text: str | None
    file: str
    line: int = 0
    column: int = 0

    def finding(self, cause: str, fix: str) -> Finding:
        return Finding(self.file, cause, fix, self.line, self.column)


class SamConfig(NamedTuple):
    """What `sam deploy` would take from a configuration file."""

    file: str | None = None
    overrides: tuple[Given, ...] = ()
    region: str | None = None
    profile: str | None = None


def read_parameters_file(path: str) -> list[Given]:
    path = path.removeprefix("file://")
    document = parse_document(read_text(path), display_name(path), quote=False)
    _refuse_altered(document, document.root)
    found: dict[str, Given] = {}
    for where, name, value in _entries(document):
        at = document.finding(where, "", "")
        given = Given(name, value, at.file, at.line, at.column)
        if name in found:
            cause = f"Parameter {shorten(name)} is on line {found[name].line} and again on line {at.line}."
            raise InputError(given.finding(cause, "Remove one of them."))
        found[name] = given
    return list(found.values())


def _refuse_altered(document: Document, node: Node) -> None:
    """An unquoted `1.10`, `012` or `yes` would silently become another value."""
    if isinstance(node.value, int | float):
        written = document.source.between(node.start, node.end).split()[-1]  # An anchor or tag may stand before it.
        if written.lower() != scalar_text(node.value):
            raise InputError(document.source.finding(node.start, "This value is not read as written.", "Quote it."))
    for _, child in node.children.values():
        _refuse_altered(document, child)


def _entries(document: Document) -> Iterator[tuple[Path, str, str | None]]:
    def text(value: Json, where: Path) -> str:
        if (found := _as_text(value)) is None:
            raise InputError(document.finding(where, "A value is text, a number or a list of them.", "Quote it."))
        return found

    entries = document.tree
    base: Path = ()
    if isinstance(entries, dict) and ("Parameters" in entries or (entries and set(entries) <= {"Tags", "StackPolicy"})):
        entries, base = entries.get("Parameters", {}), ("Parameters",)
    if isinstance(entries, dict):
        yield from (((*base, name), name, text(value, (*base, name))) for name, value in entries.items())
        return
    if not isinstance(entries, list):
        raise InputError(document.finding(base, "This is not a parameters file.", _FORMS))
    for index, entry in enumerate(entries):
        where = (*base, index)
        fields = entry if isinstance(entry, dict) and isinstance(entry.get("ParameterKey"), str) else {}
        if isinstance(entry, str) and "=" in entry:
            name, _, value = entry.partition("=")
            yield where, name, value
        elif str(fields.get("UsePreviousValue")).lower() == "true":
            yield where, fields["ParameterKey"], None
        elif "ParameterValue" in fields:
            yield where, fields["ParameterKey"], text(fields["ParameterValue"], where)
        else:
            raise InputError(document.finding(where, "This entry has no name or no value.", _FORMS))


def _as_text(value: Json) -> str | None:
    parts = value if isinstance(value, list) else [value]
    if any(part is None or isinstance(part, list | dict) for part in parts):
        return None
    return ",".join(map(scalar_text, parts))


def read_samconfig(path: str, environment: str | None) -> SamConfig:
    """An environment that is named must exist."""
    tree, name = _read_config(path), environment or "default"
    environments = [key for key, value in tree.items() if isinstance(value, dict)] if isinstance(tree, dict) else []
    if environment and environment not in environments:
        listed = ", ".join(map(shorten, environments)) or "none"
        raise InputError(Finding(path, f"There is no environment {shorten(environment)}.", f"There are: {listed}."))
    settings: dict[str, Json] = {}
    for command in ("global", "deploy"):
        table = tree
        for key in (name, command, "parameters"):
            table = table.get(key) if isinstance(table, dict) else None
        settings |= table if isinstance(table, dict) else {}
    region, profile = (str(settings[key]) if settings.get(key) else None for key in ("region", "profile"))
    return SamConfig(path, tuple(_overrides(settings.get("parameter_overrides"), path, [])), region, profile)


def _read_config(path: str) -> Json:
    text = read_text(path)
    if path.lower().endswith((".yaml", ".yml", ".json")):
        return parse_document(text, path, quote=False).tree
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        at = re.search(r"at line (\d+), column (\d+)", str(error))
        line, column = (int(at[1]), int(at[2])) if at else (0, 0)
        raise InputError(Finding(path, "This is not valid TOML.", "Check the quotes here.", line, column)) from None


def _overrides(value: Json, path: str, included: list[str]) -> Iterator[Given]:
    """Every form that the SAM CLI takes. `included` lists the files read so far, and ends a cycle."""
    malformed = Finding(path, "parameter_overrides cannot be read.", 'Write it as Name=value Other="two words".')
    if isinstance(value, list):
        for part in value:
            yield from _overrides(part, path, included)
    elif isinstance(value, dict):
        for name, part in value.items():
            if name == "$include":
                yield from _overrides(part, path, included)
            elif isinstance(part, dict):
                raise InputError(malformed)
            else:
                # The SAM CLI sends Python's spelling here: an unquoted true arrives as True.
                items = [str(item).strip() for item in part if item not in (None, "")] if type(part) is list else [part]
                yield Given(name, "" if part is None else _unquoted(",".join(map(str, items))), path)
    elif isinstance(value, str) and value.startswith("file://"):
        other = value.removeprefix("file://")
        other = str(FilePath(path).parent / other) if path in included else other
        included.append(other)
        if len(included) > _MOST_INCLUDES:
            raise InputError(Finding(path, "The parameter files include each other without end.", "Remove the cycle."))
        yield from _overrides(_read_config(other), other, included)
    elif isinstance(value, str):
        text, offset = value.strip(), 0
        while offset < len(text):
            if not (match := _OVERRIDE.match(text, offset)):
                raise InputError(malformed)
            if match["value"]:  # The SAM CLI ignores `Name=`; a blank value is written Name="".
                yield Given(_unquoted(match["long"] or match["short"]), _unquoted(match["value"]), path)
            offset = match.end()
    elif value is not None:
        raise InputError(malformed)


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        text = text[1:-1]
    return re.sub(r"""\\([ "'])""", r"\1", text)
