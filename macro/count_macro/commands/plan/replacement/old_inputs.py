"""Finds the old template of `plan --from`, with the samconfig and the parameter files that are its own."""

import os
from collections import Counter
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

from ....documents.files import DISK, Files
from ....documents.revision import Revision
from ....inputs.loader import Inputs, Loaded
from ....inputs.parameter_files import Given, read_parameters_file
from ....inputs.parameters import default_text
from ....inputs.project import Project, Subject, project_for
from ....inputs.samconfig import NoEnvironment, read_samconfig
from ....reporting.findings import Finding, InputError, UsageError
from ..request import Request

GIT = "git:"


@dataclass(frozen=True)
class _OldInputs(Inputs):
    """Inputs whose parameter files have been read already, since each may lie in another place."""

    given: tuple[Given, ...] = ()

    @cached_property
    def from_files(self) -> tuple[Given, ...]:
        return self.given


class OldPlace:
    """Where the old template and its inputs lie. Loading them fills in `assumptions`, or what the old side `lack`s."""

    def __init__(self, new: Loaded, request: Request) -> None:
        old = request.old or ""
        self._new, self._env = new, request.old_env or new.inputs.config_env
        self.files: Files = DISK
        self.path = old
        self.assumptions: list[str] = []
        self.lack = ""
        if old.startswith(GIT):
            label, _, former_path = old.removeprefix(GIT).partition(":")
            self.path = former_path or new.document.path
            if self.path == "-":
                raise UsageError("Standard input has no place in git. Name the old file: --from git:REV:PATH.")
            self.files = request.revision or Revision.open(label, near=self.path)

    def is_shared(self, path: str) -> bool:
        """Whether the old side would read this file as it is today."""
        return not (isinstance(self.files, Revision) and self.files.holds(path))

    def spent_approvals(self) -> Counter[Subject]:
        """What the old side had approved, under today's names for its template and its environment."""
        new = self._new
        if self.files.is_disk:
            old = project_for(self.path)
            if not (old.file and new.project.file) or self._is_one_file(old.file, new.project.file):
                return Counter()
            return self._subjects(old, os.path.dirname(new.project.file))
        # A template that has moved may now come under another project's file.
        then, beside_today = (project_for(path, self.files) for path in (self.path, new.document.path))
        return self._subjects(then) | self._subjects(beside_today)

    def _subjects(self, project: Project, moved_to: str | None = None) -> Counter[Subject]:
        """`moved_to` is the folder of today's project, if the old one lies in another checkout."""
        subjects: Counter[Subject] = Counter()
        for approval in project.approved:
            template, env = approval.template, approval.env
            if template and self.files.real_path(template) == self.files.real_path(self.path):
                template = self._new.document.path
            elif template and moved_to is not None:
                template = os.path.join(moved_to, os.path.relpath(template, Path(project.file or "").parent))
            if env == (self._env or "default"):
                env = self._new.inputs.config_env or "default"
            subjects[approval._replace(template=template, env=env).subject] += 1
        return subjects

    def load(self, parameters_files: tuple[str, ...]) -> Loaded | None:
        """None if the old side lacks the template or the environment."""
        if not self._has_template():
            self.lack = f"there is no {self.files.name(self.path)}. If the file was renamed, give --from git:REV:PATH."
            return None
        try:
            before = self._with_samconfig()
        except NoEnvironment:
            self.lack = f"the old side has no environment {self._env}."
            return None
        if parameters_files:
            given = [each for file in parameters_files for each in self._named_file(file)]
        else:
            given = [each for file in self._new.inputs.parameters_files for each in self._twin_file(file, before)]
        for file in self._read_by_both(before):
            self._assume_same(file)
        if self._new.config.file and (self._env or "default") not in before.config.environments:
            given[:0] = self._lent(self._new.config.file, self._new.config.overrides, before)
        options = {field.name: getattr(before.inputs, field.name) for field in fields(Inputs)}
        return replace(before, inputs=_OldInputs(**options, given=tuple(given)), aws=self._new.aws)

    def _has_template(self) -> bool:
        if not isinstance(self.files, Revision):
            if self.path == "-" or os.path.exists(self.path):
                return True
            fix = f"Check the path. For a git revision, write --from git:{self.path}."
            raise InputError(Finding(self.path, "The file cannot be read: there is no such file.", fix))
        if self.files.holds(self.path) and self.files.is_file(self.path):
            return True
        if not self.files.holds(self.path) or self.files.ignores(self.path):
            cause = "git ignores this file, or it lies outside the repository, so no revision has its old text."
            raise InputError(Finding(self.path, cause, "Plan the template that it is built from, or use --stack."))
        return self.path != self._new.document.path  # A path that was typed is read, so that a slip is an error.

    def _with_samconfig(self) -> Loaded:
        """The samconfig that goes with the old template, or else today's twin, or else today's itself."""
        new, file = self._new, self._new.config.file
        env = None if self._env == "default" else self._env  # A template needs no samconfig for that one.
        inputs = replace(new.inputs, files=self.files, config_file=None, config_env=env)
        twin = self._twin(file) if file else ""
        if file and new.inputs.config_file:
            twin = self._renamed(twin)
        is_found = not new.inputs.config_file and inputs.has_samconfig(self.path)
        if file and not is_found:
            is_own = self.files.is_file(twin) and not self._is_one_file(twin, file)
            if is_own and (self.files.is_disk or new.inputs.config_file):
                inputs = replace(inputs, config_file=twin)
            elif not self._is_in_git(file):
                bare = replace(inputs, config_env=None).load(self.path)
                return replace(bare, inputs=inputs, config=new.config._replace(warnings=()))
        return self._with_own_includes(inputs.load(self.path))

    def _with_own_includes(self, before: Loaded) -> Loaded:
        """A samconfig's `file://` starts from the current folder, where a second checkout would find today's file."""
        config, declared = before.config, before.document.section("Parameters")
        twins = [self._twin(file) for file in self._read_by_both(before) if file != config.file]
        if not (config.file and self.files.is_disk and any(map(DISK.is_file, twins))):
            return before
        run_from = Path(self._twin("."))
        return replace(
            before, config=read_samconfig(Path(config.file), before.inputs.config_env, declared, DISK, run_from)
        )

    def _read_by_both(self, before: Loaded) -> list[str]:
        """The very files from which both sides' samconfigs take values. A revision's files have names of their own."""
        today = {DISK.real_path(given.file) for given in self._new.config.overrides}
        return list(dict.fromkeys(each.file for each in before.config.overrides if DISK.real_path(each.file) in today))

    def _is_in_git(self, file: str) -> bool:
        """Whether a revision would have the file if it had existed then."""
        return isinstance(self.files, Revision) and self.files.holds(file) and not self.files.ignores(file)

    def _named_file(self, file: str) -> list[Given]:
        file = file.removeprefix("file://")
        return list(read_parameters_file(file, self.files if self.files.is_file(file) else DISK))

    def _twin_file(self, file: str, before: Loaded) -> list[Given]:
        """The old side's values in place of those of the new side's parameter file."""
        file = file.removeprefix("file://")
        twin = self._renamed(self._twin(file))
        if DISK.is_file(file) and self.files.is_file(twin) and not self._is_one_file(twin, file):
            return list(read_parameters_file(twin, self.files))
        today = tuple(given for given in self._new.inputs.from_files if given.file == DISK.name(file))
        if self._is_in_git(file):
            return self._lent(file, today, before)
        self._assume_same(file)
        return list(today)

    def _lent(self, file: str, values: tuple[Given, ...], before: Loaded) -> list[Given]:
        """Without a file that is new, the old template had its Defaults. It borrows only what it cannot do without."""
        declared = before.document.section("Parameters")
        known = {given.name for given in before.config.overrides}
        required = {name for name in declared if default_text(declared[name]) is None} - known
        lent = [given for given in values if given.name in required]
        if by_default := [given.name for given in values if given.name in declared.keys() - required - known]:
            self.assumptions.append(f"{file} is new, so the old side had its Defaults for {', '.join(by_default)}.")
        if lent:
            names = ", ".join(given.name for given in lent)
            self.assumptions.append(f"The old side lacks what {file} gives for {names}, and had the same values.")
        return lent

    def _twin(self, file: str) -> str:
        """The path that lies from the old template as `file` does from the new one."""
        new_folder, old_folder = (os.path.dirname(path) or "." for path in (self._new.document.path, self.path))
        if not self.files.is_disk or file == "-" or self._new.document.path == "-":
            return file
        return os.path.normpath(os.path.join(old_folder, os.path.relpath(file, new_folder)))

    def _renamed(self, file: str) -> str:
        former = self.files.former_path(file) if isinstance(self.files, Revision) else file
        if former != file:
            self.assumptions.append(f"{file} is new, and was {former}, which has gone.")
        return former

    def _is_one_file(self, old: str, new: str) -> bool:
        return self.is_shared(old) and self.files.real_path(old) == DISK.real_path(new)

    def _assume_same(self, file: str) -> None:
        self.assumptions.append(f"The values in {DISK.name(file)} were the same before: both sides read that one file.")
