"""The files of a git repository as they were at a commit. Nothing is checked out."""

import errno
import os
import re
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..core.diagnostics import shorten
from ..reporting.findings import Finding, InputError
from .files import DISK, Files, GitError, git

_FOLDER, _LINK, _SUBMODULE = "040000", "120000", "160000"
_MOST_LINKS = 40
_ALIKE = 0.5  # The share of their words that a renamed file and its former self have in common.


class _Entry(NamedTuple):
    """A file or folder of a commit. `repository` is the top of the repository or submodule that stores it."""

    path: Path
    mode: str
    object_id: str
    repository: Path


class Revision(Files):
    """The disk as it would be if `commit` were checked out at `top`, so a path outside `top` is read from the disk.

    `label` is the revision as the user gave it. No process is kept open, so a worker process can be sent a copy.
    """

    is_disk = False

    def __init__(self, top: Path, commit: str, label: str) -> None:
        self.top, self.commit, self.label = top, commit, label
        self._ignores_case = (top / ".GIT").exists()
        self._entries: dict[str, _Entry] = {}
        self._contents: dict[_Entry, bytes] = {}
        self._add_tree(top, commit)

    @classmethod
    def open(cls, label: str, near: str) -> "Revision":
        """The revision in the repository that holds the path `near`. Raises `InputError`."""
        path = Path(os.path.abspath(near))
        folder = next(str(each) for each in (path, *path.parents) if each.is_dir())
        try:
            top = os.fsdecode(git(folder, "rev-parse", "--show-toplevel")).removesuffix("\n")
        except GitError as error:
            cause = f"No git repository can be read here: {error.strerror}."
            raise InputError(Finding(near, cause, "Use a git checkout, or give the old template's path.")) from None
        try:
            commit = git(top, "rev-parse", "--verify", "--end-of-options", f"{label}^{{commit}}").decode().strip()
            return cls(Path(top).resolve(), commit, label)
        except GitError:
            raise InputError(_unknown(label, top)) from None

    def name(self, path: str) -> str:
        return f"{self.label}:{path}" if self.holds(path) else super().name(path)

    def holds(self, path: str) -> bool:
        """Whether the path lies in the repository, with or without a file there."""
        return path != "-" and self._resolve(path).is_relative_to(self.top)

    def ignores(self, path: str) -> bool:
        """Whether git ignores the path. If so, that no commit has the file does not mean that it is new."""
        try:
            return bool(git(str(self.top), "check-ignore", "--", self.real_path(path)))
        except GitError:
            return False

    def is_file(self, path: str) -> bool:
        if not self.holds(path):
            return super().is_file(path)
        entry = self._entry(self._resolve(path))
        return entry is not None and entry.mode not in (_FOLDER, _LINK)

    def is_folder(self, path: str) -> bool:
        if not self.holds(path):
            return super().is_folder(path)
        entry = self._entry(self._resolve(path))
        return entry is not None and entry.mode == _FOLDER

    def real_path(self, path: str) -> str:
        return str(self._resolve(path))

    def listing(self, folder: str) -> list[str]:
        if not self.holds(folder):
            return super().listing(folder)
        start = self._entry(self._resolve(folder))
        if start is None:
            return []
        # As on the disk, a submodule's files are not among those of the repository around it.
        own = (each for each in self._entries.values() if each.repository == start.repository)
        inside = (each.path for each in own if each.mode != _SUBMODULE and each.path.is_relative_to(start.path))
        paths = [str(folder / path.relative_to(start.path)) for path in inside]
        return sorted(filter(self.is_file, paths))

    @cached_property
    def gone(self) -> list[str]:
        """The absolute paths of the files that are no longer on the disk."""
        files = (each for each in self._entries.values() if each.mode not in (_FOLDER, _SUBMODULE))
        return [str(each.path) for each in files if not os.path.lexists(each.path)]

    def former_path(self, path: str) -> str:
        """The path of today's file at the revision. If it is new, that of a file that has gone and is much like it."""
        if self.is_file(path) or not os.path.isfile(path) or not self.holds(path) or self.ignores(path):
            return path
        today = _words(os.path.relpath(path), DISK)
        likeness = {}
        for other in map(os.path.relpath, self.gone):
            if Path(other).suffix == Path(path).suffix:
                with suppress(InputError):  # It is too large to be the same file.
                    likeness[other] = SequenceMatcher(None, _words(other, self), today).quick_ratio()
        alike = [other for other, ratio in likeness.items() if ratio >= _ALIKE]
        return max(alike, key=likeness.__getitem__, default=path)

    def _start_of(self, path: str, size: int) -> bytes:
        if not self.holds(path):
            return super()._start_of(path, size)
        entry = self._entry(self._resolve(path))
        if entry is None or not self.is_file(path):
            raise FileNotFoundError(errno.ENOENT, "There is no such file in that revision")
        return self._content(entry)[:size]

    def _resolve(self, path: str) -> Path:
        """Like `os.path.realpath`, with the links of the commit. A circle of links ends at one of them."""
        start = Path(path).absolute()
        real = Path(start.anchor)
        steps = list(start.parts[1:])
        links = 0
        while steps:
            step = steps.pop(0)
            real = real.parent if step == ".." else real / step
            target = self._link_at(real) if links < _MOST_LINKS else None
            if target is not None:
                links += 1
                real, steps = real.parent, [*Path(target).parts, *steps]
        return real

    def _link_at(self, path: Path) -> str | None:
        if not path.is_relative_to(self.top):
            return os.readlink(path) if os.path.islink(path) else None
        entry = self._entry(path)
        return os.fsdecode(self._content(entry)) if entry and entry.mode == _LINK else None

    def _entry(self, path: Path) -> _Entry | None:
        """A submodule's files are listed when a path first leads into it."""
        entry = self._entries.get(self._key(path))
        if entry and entry.mode == _SUBMODULE:
            try:
                self._add_tree(entry.path, entry.object_id)
            except GitError:
                cause = f"This submodule lacks the commit {entry.object_id[:12]}, which {self.label} uses."
                fix = "Fetch it: git submodule update --init, and then git fetch in the submodule."
                raise InputError(Finding(str(entry.path), cause, fix)) from None
        return self._entries.get(self._key(path))

    def _add_tree(self, repository: Path, commit: str) -> None:
        listed = git(str(repository), "ls-tree", "-r", "-t", "-z", "--full-tree", commit)
        self._entries[self._key(repository)] = _Entry(repository, _FOLDER, commit, repository)
        for line in filter(None, os.fsdecode(listed).split("\0")):
            facts, _, name = line.partition("\t")
            mode, _, object_id = facts.split()
            entry = _Entry(repository / name, mode, object_id, repository)
            self._entries[self._key(entry.path)] = entry

    def _key(self, path: Path) -> str:
        return str(path).casefold() if self._ignores_case else str(path)

    def _content(self, entry: _Entry) -> bytes:
        """A file goes through the filters of a checkout, such as one that decrypts it."""
        if entry not in self._contents:
            name = entry.path.relative_to(entry.repository).as_posix()
            how = ["blob"] if entry.mode == _LINK else ["--filters", f"--path={name}"]
            self._contents[entry] = git(str(entry.repository), "cat-file", *how, entry.object_id)
        return self._contents[entry]


def _words(path: str, files: Files) -> list[bytes]:
    """Those of the file's path and text. git compares whole lines, and so misses a short file that was also edited."""
    return re.findall(rb"\w+", os.fsencode(path) + b" " + files.read_bytes(path))


def _unknown(label: str, top: str) -> Finding:
    if git(top, "rev-parse", "--is-shallow-repository").strip() == b"true":
        cause = f"This clone is shallow, and has no revision {shorten(label)}."
        return Finding("", cause, "Run git fetch --unshallow, or give actions/checkout fetch-depth: 0.")
    cause = f"git knows no revision {shorten(label) or 'with a blank name'}."
    return Finding("", cause, "Give a branch, tag or commit that has been fetched, such as origin/main.")
