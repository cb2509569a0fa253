"""A project's `count-macro.toml`: where the files behind its S3 URLs lie, and the losses that are approved."""

import os
import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..core.diagnostics import did_you_mean, shorten
from ..documents.document import Source
from ..documents.files import DISK, Files, upwards
from ..documents.toml import read_toml
from ..reporting.findings import Finding, InputError
from .folders import FILE_NAME, Folder

_APPROVAL_KEYS = ("template", "env", "item", "resource", "reason")
_MOST_FAULTS = 20
_FOLDER_EXAMPLE = '"https://assets.s3.amazonaws.com/templates/" = "templates"'

Subject = tuple[str | None, ...]


class Approval(NamedTuple):
    """An entry of `[[approved]]`, which has an `item` or a `resource`. `template` is an absolute path."""

    template: str | None
    env: str | None
    item: str | None
    resource: str | None
    reason: str
    file: str
    line: int

    @property
    def subject(self) -> Subject:
        """What it approves. Its reason is left out, so that rewording a spent one does not revive it."""
        return self.template and os.path.realpath(self.template), self.env, self.item, self.resource


class Project(NamedTuple):
    """What the file at the path `file` says. Without a file, all is empty."""

    file: str | None = None
    folders: tuple[Folder, ...] = ()
    approved: tuple[Approval, ...] = ()


def project_for(path: str, files: Files = DISK) -> Project:
    """The project that a template or folder belongs to. Raises `InputError`.

    A revision also has the folders that were mapped since, so that the change that maps one can be planned.
    """
    start = Path(path) if files.is_folder(path) else Path(path).parent
    candidates = (str(folder / FILE_NAME) for folder in upwards(start))
    found = next(filter(files.is_file, candidates), None)
    project = _Reader(found, files).project() if found else Project()
    if files.is_disk:
        return project
    return project._replace(folders=(*project.folders, *project_for(path).folders))


class _Reader:
    """Reads one `count-macro.toml`, and gathers its faults."""

    def __init__(self, path: str, files: Files) -> None:
        self._path, self._files = path, files
        self._tree = read_toml(path, files)
        self._source = Source(files.name(path), files.read_text(path))
        self._faults: list[Finding] = []

    def project(self) -> Project:
        self._refuse_unknown(self._tree, ("folders", "approved"), 0)
        project = Project(self._path, tuple(self._folders()), tuple(self._approvals()))
        if self._faults and self._files.is_disk:  # The change that mends a revision's fault must be able to pass.
            raise InputError(*self._faults)
        return project

    def _folders(self) -> Iterator[Folder]:
        table = self._tree.get("folders", {})
        start = self._offset("folders", 0)
        if not isinstance(table, dict):
            self._fault(start, "folders is a table.", f"Write [folders], and below it {_FOLDER_EXAMPLE}.")
            return
        home = Path(self._path).parent
        top = [*upwards(home)][-1]
        for prefix, folder in table.items():
            at = partial(self._offset, prefix, start)
            if not (prefix and folder and isinstance(folder, str) and folder.isprintable()):
                fix = f"Put both in quotes, as in {_FOLDER_EXAMPLE}."
                self._fault(at(), "An entry maps the start of a URL to a folder.", fix)
                continue
            path = os.path.normpath(home / folder)
            if self._files.is_disk and not self._files.is_folder(path):
                self._fault(at(), f"There is no folder {shorten(path, 200)}.", f"Give its path from {FILE_NAME}.")
            elif not Path(self._files.real_path(path)).is_relative_to(top.resolve()):
                cause = f"The folder {shorten(path, 200)} lies outside the repository, so no revision has it."
                self._fault(at(), cause, "Move it into the repository, or add it as a submodule.")
            else:
                yield Folder(prefix, path)

    def _approvals(self) -> Iterator[Approval]:
        entries = self._tree.get("approved", [])
        start = self._offset("approved", 0)
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            self._fault(start, "approved is a list of tables.", "Start each entry with [[approved]], in two brackets.")
            return
        headers = re.finditer(r"""(?m)^[ \t]*\[\[\s*["']?approved["']?\s*\]\]""", self._source.text)
        starts = (header.start() for header in headers)
        for entry in entries:
            faults_before = len(self._faults)
            approval = self._approval(entry, next(starts, start))
            if len(self._faults) == faults_before:
                yield approval

    def _approval(self, entry: dict[str, Any], start: int) -> Approval:
        faults_before = len(self._faults)
        self._refuse_unknown(entry, _APPROVAL_KEYS, start)
        for key, value in entry.items():
            if key in _APPROVAL_KEYS and not (isinstance(value, str) and value.strip()):
                self._fault(self._offset(key, start), f"{key} is text that is not blank.", "Write it in quotes.")
        if len(self._faults) == faults_before:
            if ("item" in entry) == ("resource" in entry):
                fix = 'Write item = "KEY", or resource = "NAME" with the name that the plan shows.'
                self._fault(start, "An approval names either an item or a resource.", fix)
            if "reason" not in entry:
                self._fault(start, "An approval needs a reason.", 'Add reason = "Why the loss is meant".')
        template = entry.get("template") and os.path.abspath(Path(self._path).parent / str(entry["template"]))
        what = entry.get("env"), entry.get("item"), entry.get("resource"), entry.get("reason", "")
        return Approval(template, *what, self._source.name, self._source.position(start).line + 1)

    def _refuse_unknown(self, table: dict[str, Any], known: Collection[str], start: int) -> None:
        for key in table:
            if key not in known:
                fix = did_you_mean(key, known) or f"The keys here are {', '.join(known)}."
                self._fault(self._offset(key, start), f"There is no setting {shorten(key)}.", fix)

    def _offset(self, key: str, start: int) -> int:
        """Where a line first starts with the key, from `start` on. TOML's parser tells no places."""
        line = re.compile(rf"""(?m)^[ \t\[]*["']?{re.escape(key)}["']?[ \t]*[=.\]]""")
        found = line.search(self._source.text, start)
        return found.start() if found else start

    def _fault(self, offset: int, cause: str, fix: str) -> None:
        self._faults.append(self._source.finding(self._source.position(offset), cause, fix))
        if len(self._faults) >= _MOST_FAULTS and self._files.is_disk:
            raise InputError(*self._faults)
