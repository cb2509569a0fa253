"""`AWS::Include`. CloudFormation resolves it before a template's macros run, so the commands do the same first."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..aws.client import Aws, AwsError
from ..core.diagnostics import Fault, Path, Unknown, shorten
from ..core.evaluator import Evaluator
from ..core.parameters import NeedsValue, Parameters
from ..core.templates import rewrite, section, walk
from ..core.values import Json, encode
from ..documents.document import Document, Include, Node
from ..documents.files import MOST_BYTES
from ..documents.reader import parse_document
from ..reporting.findings import Finding, InputError
from .folders import FILE_NAME, Folder, advice, as_written

_TRANSFORM, _INCLUDE = "Fn::Transform", "AWS::Include"


class Includes(NamedTuple):
    """Finds included files: beside the template, through the project's folders, or with `aws` in S3."""

    folders: tuple[Folder, ...] = ()
    aws: Aws | None = None

    def resolve(self, document: Document, values: Mapping[str, Json]) -> Document:
        """The document with the entries of each file that can be found. Raises `InputError`."""
        return _Resolution(self, document, values).document() if _INCLUDE in document.source.text else document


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
    calls = node.get(_TRANSFORM, []) if isinstance(node, dict) else []
    return calls if isinstance(calls, list) else [calls]


def _is_include(call: Json) -> bool:
    return isinstance(call, dict) and call.get("Name") == _INCLUDE


def _leading_includes(node: Json) -> list[Json]:
    """An include that is listed after another transform runs after it, and is left to CloudFormation."""
    return list(takewhile(_is_include, _calls(node)))


def _without_first_call(node: dict[str, Json]) -> dict[str, Json]:
    later = _calls(node)[1:]
    others = {key: value for key, value in node.items() if key != _TRANSFORM}
    return others | {_TRANSFORM: later} if later else others


def _is_in_properties(place: Path) -> bool:
    return place[0] == "Resources" and place[2:3] == ("Properties",) and "ForEach" not in place


class _Unread(Exception):
    """An included file cannot be found, which is no fault unless a loop needs it."""

    def __init__(self, why: str, fix: str) -> None:
        self.why, self.fix = why, fix


class _Definitions(NamedTuple):
    """What a `Location` may depend on besides parameters and mappings."""

    template: Json

    def is_resource(self, name: str) -> bool:
        return name in section(self.template, "Resources")

    def condition(self, name: str) -> Json:
        raise Unknown("An include is resolved before any condition.", "")


class _Resolution:
    """Resolves the includes of one template for one set of values."""

    def __init__(self, includes: Includes, written: Document, values: Mapping[str, Json]) -> None:
        self._folders, self._aws = includes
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
            file = self._find(section(call, "Parameters").get("Location"), parameters, place)
        except _Unread as unread:
            cause = f"This included file is not read: {unread.why.removesuffix('.')}."
            if "ForEach" in holder or holder[:2] == ("Metadata", "CountMacro"):
                raise InputError(written.finding(place, f"{cause} The macro needs it.", unread.fix)) from None
            self._unread.append(written.finding(place, cause, unread.fix, severity="warning"))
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

    def _find(self, location: Json, parameters: Parameters, place: Path) -> Document:
        tree = self._written.tree
        evaluator = Evaluator(parameters, section(tree, "Mappings"), _Definitions(tree))
        try:
            if mapped := as_written(location, self._folders):
                return self._local(mapped.folder.path_of(evaluator.text(mapped.rest)), place)
            url = evaluator.text(location)
        except Fault as fault:
            is_local = isinstance(fault, NeedsValue) and "://" not in encode(location)
            fix = "Give that value." if is_local else advice(location, self._written.path)
            raise _Unread(f"its Location is not known. {fault.cause}", fix) from None
        if "${" in url:
            raise _Unread("its Location has a placeholder", "CloudFormation reads it before any loop. Name one file.")
        if mapped := as_written(url, self._folders):
            return self._local(mapped.folder.path_of(mapped.rest), place)
        relative = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
        if "://" not in relative and self._written.path:
            return self._local(os.path.join(os.path.dirname(self._written.path), relative), place)
        if self._aws and url.startswith("s3://"):
            return self._from_s3(url, self._aws)
        raise _Unread("it is not a local file", advice(location, self._written.path))

    def _local(self, path: str, place: Path) -> Document:
        """A file may be missing for a good reason, and is then a fault only if a loop needs it.

        A build may make a property's file, such as an API definition. No revision has such a file, and standard input
        has no folder.
        """
        written, files = self._written, self._written.files
        path = "./-" if path == "-" else path.removeprefix("./")
        name = files.name(path)
        try:
            if not files.is_file(path):
                fix = f"A Location starts from the template's folder, or from an entry of {FILE_NAME}."
                raise InputError(written.finding(place, f"There is no file {shorten(name, 200)}.", fix))
            if name not in written.data_files:
                written.data_files[name] = self._parsed(path)
            found = written.data_files[name]
            if isinstance(found, InputError):
                raise InputError(*found.findings)
            return found
        except InputError as error:
            if files.is_disk and written.path != "-":
                if files.is_file(path) or not _is_in_properties(place):
                    raise
                self._warnings.append(error.first_error._replace(severity="warning"))
            raise _Unread(f"{name}: {error.first_error.cause}", error.first_error.fix) from None

    def _parsed(self, path: str) -> Document | InputError:
        files = self._written.files
        try:
            file = parse_document(files.read_text(path), files.name(path))
            return self._checked(replace(file, path=path, files=files))
        except InputError as error:
            return error

    def _from_s3(self, url: str, aws: Aws) -> Document:
        try:
            if url not in self._written.data_files:
                file = aws.template_at(f"https://s3.amazonaws.com/{quote(url.removeprefix('s3://'))}")
                self._written.data_files[url] = self._checked(file)
        except AwsError as error:
            if not error.is_refusal:
                raise
            raise _Unread(error.message, "Check the Location and your access.") from None
        found = self._written.data_files[url]
        assert isinstance(found, Document)
        return found

    def _checked(self, file: Document) -> Document:
        """Holds the file to CloudFormation's rules. It is uploaded as it is, so no tool mends it on the way."""
        file.source.secrets = self._written.source.secrets
        if not isinstance(file.tree, dict):
            fix = "Write each item as a key, such as `orders: {}`."
            raise InputError(file.finding((), "An included file must be a mapping at the top.", fix))
        cause, fix = "An included file cannot have short tags.", "Write the long form, such as {Ref: Name}."
        faults = [file.source.finding(at, cause, fix) for at in file.short_tags[:100]]
        for path, node in walk(file.tree) if _INCLUDE in file.source.text else ():
            if any(map(_is_include, _calls(node))):
                cause = "An included file cannot include another."
                faults.append(file.finding((*path, _TRANSFORM), cause, "Include both from the template."))
        if faults:
            raise InputError(*faults)
        cause = "CloudFormation reads an included file as it is, and takes no YAML alias."
        aliases = [file.source.finding(at, cause, "Write the value out, or use Defaults.") for at in file.aliases[:1]]
        return replace(file, warnings=(*file.warnings, *(each._replace(severity="warning") for each in aliases)))
