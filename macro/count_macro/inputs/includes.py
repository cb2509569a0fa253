"""`AWS::Include`. CloudFormation resolves it before a template's macros run, so the commands do the same first."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from ..aws.client import Aws
from ..core.diagnostics import Path
from ..core.parameters import Parameters
from ..core.templates import INCLUDE, rewrite, section
from ..core.values import Json, as_list
from ..documents.document import Document, Include, Node
from ..documents.files import MOST_BYTES
from ..reporting.findings import Finding, InputError
from .data_files import DataFiles, NotRead
from .folders import Folder

_TRANSFORM = "Fn::Transform"


class Includes(NamedTuple):
    """Finds included files: beside the template, through the project's folders, or with `aws` in S3."""

    folders: tuple[Folder, ...] = ()
    aws: Aws | None = None

    def resolve(self, document: Document, values: Mapping[str, Json]) -> Document:
        """The document with the entries of each file that can be found. Raises `InputError`."""
        return _Resolution(self, document, values).document() if INCLUDE in document.source.text else document


def inlined(tree: Json, includes: Iterable[Include]) -> Json:
    """A plain tree with these includes resolved, wherever it calls them."""
    files = [(include.call, include.file.tree) for include in includes]

    def resolved(_: Path, node: Json) -> Json:
        for call in _leading_includes(node):
            entries = next((entries for known, entries in files if known == call), None)
            if entries is None:
                break
            node = _without_first_call(node) | entries
        return node

    return rewrite(tree, resolved)


def _calls(node: Json) -> list[Json]:
    return as_list(node.get(_TRANSFORM, [])) if isinstance(node, dict) else []


def _is_include(call: Json) -> bool:
    return isinstance(call, dict) and call.get("Name") == INCLUDE


def _leading_includes(node: Json) -> list[Json]:
    """An include that is listed after another transform runs after it, and is left to CloudFormation."""
    return list(takewhile(_is_include, _calls(node)))


def _without_first_call(node: dict[str, Json]) -> dict[str, Json]:
    later = _calls(node)[1:]
    others = {key: value for key, value in node.items() if key != _TRANSFORM}
    return others | {_TRANSFORM: later} if later else others


class _Resolution:
    """Resolves the includes of one template for one set of values."""

    def __init__(self, includes: Includes, written: Document, values: Mapping[str, Json]) -> None:
        self._files = DataFiles(written, includes.folders, includes.aws)
        self._written, self._values = written, values
        self._read: list[Include] = []
        self._unread: list[Finding] = []
        self._warnings: list[Finding] = []
        self._size = 0

    def document(self) -> Document:
        written = self._written
        root = self._grafted(written.root, ())
        document = replace(written, root=root, includes=tuple(self._read), _written=written)
        return replace(document, unread=tuple(self._unread), included_warnings=tuple(dict.fromkeys(self._warnings)))

    def _grafted(self, node: Node, path: Path) -> Node:
        """Deeper includes go first. A file's entries take the place of those with the same keys."""
        count = len(self._read)
        children = {step: (at, self._grafted(child, (*path, step))) for step, (at, child) in node.children.items()}
        value = node.value
        if len(self._read) > count:
            parts = {step: child.value for step, (_, child) in children.items()}
            value = parts if isinstance(value, dict) else list(parts.values())
        for call in _leading_includes(value):
            file = self._file(call, path)
            if file is None:
                break
            value = _without_first_call(value) | file.tree
            for key, (at, child) in file.root.children.items():
                children[key] = at, child._replace(source=file.source)
        if len(self._read) == count:
            return node
        if isinstance(value, dict) and _TRANSFORM not in value:
            children.pop(_TRANSFORM, None)
        return node._replace(value=value, children=children)

    def _file(self, call: Json, holder: Path) -> Document | None:
        written, place = self._written, (*holder, _TRANSFORM, "Parameters", "Location")
        parameters = Parameters(written.section("Parameters"), self._values)
        try:
            file = self._files.find(section(call, "Parameters").get("Location"), parameters)
        except NotRead as unread:
            self._do_without(unread, place)
            return None
        if holder[:1] == ("Parameters",) or (not holder and "Parameters" in file.tree):
            raise InputError(written.finding(place, "CloudFormation includes no parameters.", "Declare them here."))
        self._size += len(file.source.text)
        if self._size > MOST_BYTES:
            cause = "The included files come to far more than CloudFormation's limit of 1 MB."
            raise InputError(written.finding(place, cause, "Include fewer or smaller ones."))
        self._warnings += file.warnings
        self._read.append(Include(holder, call, file, parameters.used))
        return file

    def _do_without(self, unread: NotRead, place: Path) -> None:
        """Raises, unless the macro may not need the file. One under `Properties` may still be made by a build."""
        cause = f"This included file is not read: {unread.why.removesuffix('.')}."
        warning = self._written.finding(place, cause, unread.fix, severity="warning")
        is_needed = "ForEach" in place or place[:2] == ("Metadata", "CountMacro")
        is_property = place[0] == "Resources" and place[2:3] == ("Properties",)
        if is_needed or (unread.is_missing and not is_property):
            raise InputError(warning._replace(severity="error"))
        self._unread.append(warning)
        if unread.is_missing:
            self._warnings.append(warning)
