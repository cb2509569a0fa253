"""Finds and reads the file that an `AWS::Include` names, and holds it to CloudFormation's rules."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote

from ..aws.client import Aws, AwsRefusal
from ..core.diagnostics import Fault, Unknown, shorten
from ..core.evaluator import Evaluator
from ..core.parameters import NeedsValue, Parameters
from ..core.templates import INCLUDE, listed_transforms, section, walk
from ..core.values import Json, encode
from ..documents.document import Document
from ..documents.local_paths import without_file_scheme
from ..documents.reader import parse_document
from ..reporting.findings import InputError
from .folders import FILE_NAME, Folder, advice, as_written


@dataclass(eq=False)
class NotRead(Exception):
    """Why an included file is not at hand. `is_missing` says that it is a local one, and that it should be there."""

    why: str
    fix: str
    is_missing: bool = False


class _Definitions(NamedTuple):
    """What a `Location` may depend on besides parameters and mappings."""

    template: Json

    def is_resource(self, name: str) -> bool:
        return name in section(self.template, "Resources")

    def condition(self, name: str) -> Json:
        raise Unknown("An include is resolved before any condition.", "")


@dataclass(frozen=True)
class DataFiles:
    """The files that one template can include: beside it, in the project's folders, or with `aws` in S3."""

    template: Document
    folders: tuple[Folder, ...]
    aws: Aws | None

    def find(self, location: Json, parameters: Parameters) -> Document:
        """Raises `NotRead`, or `InputError` for a fault in the file."""
        tree, path = self.template.tree, self.template.path
        evaluator = Evaluator(parameters, section(tree, "Mappings"), _Definitions(tree))
        try:
            if mapped := as_written(location, self.folders):
                return self._local(mapped.folder.path_of(evaluator.text(mapped.rest)))
            url = evaluator.text(location)
        except Fault as fault:
            is_local = isinstance(fault, NeedsValue) and "://" not in encode(location)
            fix = "Give that value." if is_local else advice(location, path)
            raise NotRead(f"its Location is not known. {fault.cause}", fix) from None
        if "${" in url:
            raise NotRead("its Location has a placeholder", "CloudFormation reads it before any loop. Name one file.")
        if mapped := as_written(url, self.folders):
            return self._local(mapped.folder.path_of(mapped.rest))
        relative = without_file_scheme(url)
        if "://" not in relative and path:
            return self._local(os.path.join(os.path.dirname(path), relative))
        if self.aws and url.startswith("s3://"):
            return self._from_s3(url, self.aws)
        raise NotRead("it is not a local file", advice(location, path))

    def _local(self, path: str) -> Document:
        """A revision has no file that a build makes, and standard input has no folder, so neither must have the file.

        Nor can a fault in a past revision be mended.
        """
        files = self.template.files
        path = "./-" if path in ("-", "./-") else path.removeprefix("./")
        name = files.name(path)
        must_be_there = files.is_disk and self.template.path != "-"
        if not files.is_file(path):
            fix = f"A Location starts from the template's folder, or from an entry of {FILE_NAME}."
            raise NotRead(f"there is no file {shorten(name, 200)}", fix, must_be_there)
        try:
            return self._once(
                name, lambda: replace(parse_document(files.read_text(path), name), path=path, files=files)
            )
        except InputError as error:
            if files.is_disk:
                raise
            first = error.first_error
            raise NotRead(f"{name}:{first.line}: {first.cause}", first.fix) from None

    def _from_s3(self, url: str, aws: Aws) -> Document:
        address = f"https://s3.amazonaws.com/{quote(url.removeprefix('s3://'))}"
        try:
            return self._once(url, lambda: aws.template_at(address))
        except AwsRefusal as error:
            raise NotRead(error.message, "Check the Location and your access.") from None

    def _once(self, name: str, read: Callable[[], Document]) -> Document:
        known = self.template.data_files
        file = known.setdefault(name, None) or self._checked(read())
        known[name] = file
        return file

    def _checked(self, file: Document) -> Document:
        """Holds the file to CloudFormation's rules. It is uploaded as it is, so no tool mends it on the way."""
        file.source.secrets = self.template.source.secrets
        if not isinstance(file.tree, dict):
            fix = "Write each item as a key, such as `orders: {}`."
            raise InputError(file.finding((), "An included file must be a mapping at the top.", fix))
        cause, fix = "An included file cannot have short tags.", "Write the long form, such as {Ref: Name}."
        faults = [file.source.finding(at, cause, fix) for at in file.short_tags[:100]]
        for path, node in walk(file.tree) if INCLUDE in file.source.text else ():
            if path[-1:] == ("Fn::Transform",) and INCLUDE in listed_transforms(node):
                cause = "An included file cannot include another."
                faults.append(file.finding(path, cause, "Include both from the template."))
        if faults:
            raise InputError(*faults)
        cause = "CloudFormation reads an included file as it is, and takes no YAML alias."
        aliases = [file.source.finding(at, cause, "Write the value out, or use Defaults.") for at in file.aliases[:1]]
        return replace(file, warnings=(*file.warnings, *(each._replace(severity="warning") for each in aliases)))
