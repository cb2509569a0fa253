"""The sides of `plan --from`: the old one is a template on the disk or in git, with inputs of its own."""

import os
from dataclasses import dataclass, fields, replace
from functools import cached_property

from ....analysis.nested import Templates
from ....documents.files import DISK, Files
from ....documents.revision import Revision
from ....inputs.loader import Inputs, Loaded
from ....inputs.parameter_files import Given, read_parameters_file
from ....inputs.parameters import conceal, default_text, undeclared
from ....inputs.project import Project, project_for
from ....inputs.samconfig import NoEnvironment
from ....reporting.findings import Finding, InputError, UsageError, gathering
from ....reporting.secrets import secret_parameters
from ..request import Request
from .both_sides import Sides, resolve_both

GIT = "git:"


@dataclass(frozen=True)
class _OldInputs(Inputs):
    """Inputs whose parameter files have been read already, since each may lie in another place."""

    given: tuple[Given, ...] = ()

    @cached_property
    def from_files(self) -> tuple[Given, ...]:
        return self.given


def with_file(loaded: Loaded, request: Request) -> Sides:
    place, overrides = _OldPlace(loaded, request), request.old_parameters
    spent = place.own_project()
    # A template on standard input has no folder, so it goes by the other one's.
    folder = os.path.dirname(loaded.document.path if place.path == "-" else place.path)
    macro_name = loaded.inputs.macro_name
    templates = Templates(macro_name, stdin_folder=folder)
    before = place.load(request.old_parameters_files)
    if before is None:
        sides = resolve_both(
            templates,
            loaded.expand(also_declared=request.also_declared),
            secret_parameters(loaded.document.tree),
            macro_name,
        )
        return replace(sides, heading=f"A new stack: {place.lack}", earlier_project=spent)
    declared = before.document.section("Parameters")
    if strangers := [given for given in overrides if given.name not in declared]:
        raise InputError(*(undeclared(given, before.document) for given in strangers))
    secrets = conceal([*before.sources(overrides), *loaded.sources()], loaded.document, before.document)
    was = before.expand(
        overrides=overrides, also_declared={*loaded.document.section("Parameters"), *request.also_declared}
    )
    # What is odd in a past revision can no longer be mended.
    with gathering((*before.config.warnings, *was.warnings) if place.files.is_disk else ()) as warnings:
        root = templates.root(was, secrets)
        sides = resolve_both(
            templates,
            loaded.expand(also_declared={*declared, *request.also_declared}),
            secrets,
            macro_name,
            lambda _: (root, templates.follow),
        )
    typed = {given.name for given in loaded.inputs.parameters if given.name in declared}
    if for_both := sorted(typed.difference(given.name for given in overrides)):
        place.assumptions.append(f"The values given with -p were the same before: {', '.join(for_both)}.")
    is_one_file = place.files.is_disk and root.files == sides.new.stacks[""].files
    return replace(
        sides,
        warnings=[*warnings, *sides.warnings, *_other_stack(before, loaded)],
        assumptions=place.assumptions,
        shares=lambda path: not is_one_file and place.is_shared(path),
        earlier_project=spent,
    )


class _OldPlace:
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

    def own_project(self) -> Project | None:
        old, new = project_for(self.path, self.files), self._new.project
        return None if old.file and new.file and self._is_one_file(old.file, new.file) else old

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
        if self._new.config.file and not before.config.file:
            given[:0] = self._lent(self._new.config.file, self._new.config.overrides, before)
        options = {field.name: getattr(before.inputs, field.name) for field in fields(Inputs)}
        return replace(before, inputs=_OldInputs(**options, given=tuple(given)), aws=self._new.aws)

    def _has_template(self) -> bool:
        if not isinstance(self.files, Revision):
            return True
        if self.files.holds(self.path) and self.files.is_file(self.path):
            return True
        if not self.files.holds(self.path) or self.files.ignores(self.path):
            cause = "git ignores this file, or it lies outside the repository, so no revision has its old text."
            raise InputError(Finding(self.path, cause, "Plan the template that it is built from, or use --stack."))
        return self.path != self._new.document.path  # A path that was typed is read, so that a slip is an error.

    def _with_samconfig(self) -> Loaded:
        """A samconfig that the old side cannot have of its own is the new side's."""
        new, file = self._new, self._new.config.file
        inputs = replace(new.inputs, files=self.files, config_file=None, config_env=self._env)
        bare = replace(inputs, config_env=None)
        if file and self._is_borrowed_config(file, inputs):
            if new.config.overrides:
                self._assume_same(file)
            return replace(bare.load(self.path), inputs=inputs, config=new.config._replace(warnings=()))
        twin = self._twin(file) if file and new.inputs.config_file else None
        if twin and self.files.is_file(twin):
            inputs, bare = replace(inputs, config_file=twin), replace(bare, config_file=twin)
        before = (bare if inputs.config_env == "default" else inputs).load(self.path)
        if file and before.config.overrides and before.config.file and self._is_one_file(before.config.file, file):
            self._assume_same(file)
        return before

    def _is_borrowed_config(self, file: str, inputs: Inputs) -> bool:
        if isinstance(self.files, Revision):
            return self.files.ignores(file)
        if self._new.inputs.config_file:
            return not DISK.is_file(self._twin(file))
        return not inputs.has_samconfig(self.path)

    def _named_file(self, file: str) -> list[Given]:
        file = file.removeprefix("file://")
        return list(read_parameters_file(file, self.files if self.files.is_file(file) else DISK))

    def _twin_file(self, file: str, before: Loaded) -> list[Given]:
        """The old side's values in place of those of the new side's parameter file."""
        file = file.removeprefix("file://")
        twin = self._twin(file)
        if DISK.is_file(file) and self.files.is_file(twin) and not self._is_one_file(twin, file):
            return list(read_parameters_file(twin, self.files))
        today = tuple(given for given in self._new.inputs.from_files if given.file == DISK.name(file))
        if isinstance(self.files, Revision) and self.files.holds(file) and not self.files.ignores(file):
            return self._lent(file, today, before)
        self._assume_same(file)
        return list(today)

    def _lent(self, file: str, values: tuple[Given, ...], before: Loaded) -> list[Given]:
        """Without a file that is new, the old template had its Defaults. It borrows only what it cannot do without."""
        declared, known = before.document.section("Parameters"), {given.name for given in before.config.overrides}
        required = {name for name in declared if default_text(declared[name]) is None} - known
        lent = [given for given in values if given.name in required]
        if lent:
            names = ", ".join(given.name for given in lent)
            self.assumptions.append(f"The old side has no {file}, and had the same values as that gives for {names}.")
        return lent

    def _twin(self, file: str) -> str:
        """The path that lies from the old template as `file` does from the new one."""
        new_folder, old_folder = (os.path.dirname(path) or "." for path in (self._new.document.path, self.path))
        if not self.files.is_disk or file == "-" or self._new.document.path == "-":
            return file
        return os.path.normpath(os.path.join(old_folder, os.path.relpath(file, new_folder)))

    def _is_one_file(self, old: str, new: str) -> bool:
        return self.is_shared(old) and self.files.real_path(old) == DISK.real_path(new)

    def _assume_same(self, file: str) -> None:
        self.assumptions.append(f"The values in {DISK.name(file)} were the same before: both sides read that one file.")


def _other_stack(before: Loaded, loaded: Loaded) -> list[Finding]:
    old, new = before.config, loaded.config
    changed = [key for key in ("stack_name", "region") if getattr(old, key) not in (None, getattr(new, key))]
    if not changed or not new.file:
        return []
    cause = f"{' and '.join(changed)} changes, so sam deploy would make another stack and leave the old one."
    return [Finding(new.file, cause, "If that is meant, delete the old stack yourself.", severity="warning")]
