"""Parameter values from the files of the AWS CLI, CodePipeline, Git sync and the SAM CLI.

Any value may be a secret, so no finding here quotes a line or a value.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..core.diagnostics import Fault, Path, shorten
from ..core.parameters import value_text
from ..core.templates import walk
from ..core.values import Json
from ..documents.document import Document
from ..documents.files import DISK, Files
from ..documents.reader import parse_document
from ..reporting.findings import Finding, InputError

_FORMS = (
    'Write [{"ParameterKey": "Name", "ParameterValue": "x"}], ["Name=x"], {"Parameters": {"Name": "x"}}, '
    '{"Name": "x"}, or a Git sync deployment file with template-file-path and parameters.'
)
MOST_GIVEN = 2000  # Ten times the parameters that a template can have, since a file may serve several.
_GIT_SYNC_TEMPLATE = "template-file-path"
_SECTIONS = ("Parameters", "parameters")  # CodePipeline's, and Git sync's.
_OTHER_SECTIONS = ("Tags", "StackPolicy", "tags")


class Given(NamedTuple):
    """A value and where it was given: in a `file`, or after the option of that name.

    `text` is None for `UsePreviousValue`. `follows` names the parameter whose unquoted value comes before, so that
    this pair may be meant as part of it.
    """

    name: str
    text: str | None
    file: str
    line: int = 0
    column: int = 0
    follows: str = ""

    def finding(self, cause: str, fix: str) -> Finding:
        if self.file.startswith("-") and not self.line:
            return Finding("", f"{cause.removesuffix('.')} (from {self.file}).", fix)
        return Finding(self.file, cause, fix, self.line, self.column)


def too_many(file: str) -> InputError:
    cause = f"The file gives more than {MOST_GIVEN:,} values, and a template has at most 200 parameters."
    return InputError(Finding(file, cause, "Keep those of this template."))


def read_parameters_file(path: str, files: Files = DISK) -> list[Given]:
    document = _parse(path.removeprefix("file://"), files)
    base = _place_of_values(document)
    if base is None:
        return []
    if len(document.locate(base)[2].children) > MOST_GIVEN:
        raise too_many(document.name)
    _refuse_altered(document, base)
    found: dict[str, Given] = {}
    for where, name, value in _entries(document, base):
        at = document.finding(where, "", "")
        given = Given(name, value, at.file, at.line, at.column)
        if name in found:
            cause = f"Parameter {shorten(name)} is on line {found[name].line} and again on line {at.line}."
            raise InputError(given.finding(cause, "Remove one of them."))
        found[name] = given
    return list(found.values())


def _parse(path: str, files: Files) -> Document:
    text = files.read_text(path)
    try:
        return parse_document(text, files.name(path), is_settings=True)
    except InputError as error:
        if path.lower().endswith((".json", ".yaml", ".yml")):
            raise
        fix = f"A parameters file is JSON or YAML. {_FORMS}"
        raise InputError(*(found._replace(fix=f"{found.fix} {fix}") for found in error.findings)) from None


def _place_of_values(document: Document) -> Path | None:
    """None if the file has only other sections. A key that holds a plain value is a parameter, whatever its name."""
    tree = document.tree
    if not isinstance(tree, dict):
        return ()
    sections = [key for key in tree if _is_section(key, tree)]
    if not sections and _GIT_SYNC_TEMPLATE not in tree:
        return ()
    found = [key for key in _SECTIONS if key in tree]
    if len(found) > 1:
        raise InputError(document.finding((found[1],), "The file has both Parameters and parameters.", _FORMS))
    if found:
        return None if tree[found[0]] is None else (found[0],)
    if strangers := [key for key in tree if key not in (*sections, _GIT_SYNC_TEMPLATE)]:
        raise InputError(document.finding((strangers[0],), "This is not a parameters file.", _FORMS))
    return None


def _is_section(key: str, tree: dict[str, Json]) -> bool:
    value = tree[key]
    names = {*_SECTIONS, *_OTHER_SECTIONS, _GIT_SYNC_TEMPLATE}
    if key not in names:
        return False
    if not isinstance(value, list):
        return isinstance(value, dict | None)
    if not value:
        return key in _SECTIONS or names.issuperset(tree)
    return any(isinstance(item, dict) or (key in _SECTIONS and "=" in str(item)) for item in value)


def _refuse_altered(document: Document, base: Path) -> None:
    """An unquoted `1.10`, `012` or `yes` would silently become another value."""
    for path, value in walk(document.locate(base)[2].value, base):
        written = document.spelling(path)
        if written and written.lower() != value_text(value):
            start = document.locate(path)[2].start
            raise InputError(document.source.finding(start, "This value is not read as written.", "Quote it."))


def _entries(document: Document, base: Path) -> Iterator[tuple[Path, str, str | None]]:
    def text(value: Json, where: Path) -> str:
        try:
            return value_text(value)
        except Fault:
            cause = "A value is text, a number or a list of them."
            fix = 'Write "" for a blank value.' if value is None else _FORMS
            raise InputError(document.finding(where, cause, fix)) from None

    entries = document.locate(base)[2].value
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
