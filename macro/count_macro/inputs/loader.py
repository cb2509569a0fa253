"""The way from a path and the shared options to an expanded template."""

import functools
import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from ..aws.client import Aws
from ..core.diagnostics import ExpansionError, shorten
from ..core.parameters import PSEUDO, is_ssm
from ..core.values import Json
from ..documents.document import Document
from ..documents.files import DISK, Files
from ..documents.reader import read_template
from ..engine.expansion import Expansion, apply_macros
from ..reporting.findings import Finding, InputError, UsageError, gathering
from .includes import Includes
from .parameter_files import Given, read_parameters_file
from .parameters import Previous, Sources, Values, conceal
from .project import Project, project_for
from .samconfig import SamConfig, has_samconfig, samconfig_for


@dataclass(frozen=True)
class Expanded:
    """A template with its values and the macro's result.

    `document` has the entries of its included files. `warnings` are about those files and the values that were given.
    `includes` also serves the nested templates.
    """

    document: Document
    values: Values
    expansion: Expansion
    warnings: tuple[Finding, ...] = ()
    includes: Includes = field(default_factory=Includes)


@dataclass(frozen=True)
class Inputs:
    """The options that the commands share, and the `files` among which their paths are looked up."""

    parameters: tuple[Given, ...] = ()
    parameters_files: tuple[str, ...] = ()
    config_file: str | None = None
    config_env: str | None = None
    resolve_ssm: bool = False
    account_id: str | None = None
    region: str | None = None
    profile: str | None = None
    macro_name: str | None = None
    files: Files = DISK

    @functools.cached_property
    def from_files(self) -> tuple[Given, ...]:
        return tuple(given for path in self.parameters_files for given in read_parameters_file(path, self.files))

    def load(self, path: str) -> "Loaded":
        """Reads a template and the SAM configuration that goes with it."""
        refuse_assignment(path)
        self.share_standard_input(path)
        document = read_template(path, self.files)
        with gathering(document.warnings):
            if not document.section("Resources") and "Fn::Transform" not in document.tree:
                fix = "Give a CloudFormation template, whose Resources is a mapping of logical IDs."
                raise InputError(document.finding(("Resources",), "The file has no resources.", fix))
            return self.beside(document, path)

    def beside(self, document: Document, path: str) -> "Loaded":
        """Like `load`, for a template that has already been read from `path`."""
        config = samconfig_for(path, document.section("Parameters"), self.config_file, self.config_env, self.files)
        aws = Aws(self.profile or config.profile, self.region or config.region)
        return Loaded(self, replace(document, path=path, files=self.files), config, aws, project_for(path, self.files))

    def share_standard_input(self, *paths: str) -> None:
        """Raises unless at most one of these and the parameter files is `-`."""
        if [*paths, *self.parameters_files].count("-") > 1:
            raise UsageError("Only one input can come from standard input.")

    def has_samconfig(self, path: str) -> bool:
        """Whether the template at `path` has a SAM configuration of its own."""
        return has_samconfig(path, self.config_env, self.files)


@dataclass(frozen=True)
class Loaded:
    """A template that has been read, with all that is needed to expand it."""

    inputs: Inputs
    document: Document
    config: SamConfig
    aws: Aws
    project: Project

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return (*self.document.warnings, *self.config.warnings)

    def sources(self, overrides: Iterable[Given] = ()) -> Sources:
        """`overrides` count as typed after -p."""
        inputs = self.inputs
        typed = (*inputs.parameters, *overrides)
        is_named = bool(inputs.config_file or inputs.config_env)
        return Sources(self.config.overrides, inputs.from_files, typed, is_named, inputs.resolve_ssm)

    def expand(
        self,
        *,
        overrides: Collection[Given] = (),
        previous: Previous | None = None,
        also_declared: Collection[str] = (),
        trace: bool = False,
    ) -> Expanded:
        """Raises `InputError`. `also_declared` are the parameters of the command's other templates.

        With `previous` or --resolve-ssm the command talks to AWS anyway, so it also reads included files from S3.
        """
        inputs = self.inputs
        document = self.document
        sources = self.sources(overrides)
        includes = Includes(self.project.folders, self.aws if previous is not None or inputs.resolve_ssm else None)
        previous = previous or Previous()
        conceal(sources, document)
        findings = tuple(sources.findings(document, also_declared))
        if any(finding.severity == "error" for finding in findings):
            raise InputError(*findings)
        if not overrides:  # They describe an earlier deployment, which is over.
            findings += tuple(sources.merge_warnings(document, previous))
        texts = sources.texts(previous)
        resolved = sources.resolved(document, previous)
        values = Values(document, texts, resolved, self.aws, inputs.account_id, inputs.resolve_ssm)
        with gathering(findings):
            document = includes.resolve(document, values)
            try:
                expansion = apply_macros(
                    document.tree, values, macro_name=inputs.macro_name, trace=trace, how_to_give=_how_to_give
                )
            except ExpansionError as error:
                raise document.refusal(error) from None
        return Expanded(document, values, expansion, (*findings, *document.included_warnings), includes)


def refuse_assignment(path: str) -> None:
    """A message about a missing file would show the value, which may be a secret."""
    if re.match(r"[A-Za-z0-9]+=", path) and not os.path.exists(path):
        raise UsageError("A Key=Value stands where a template should. Write -p before each one.")


def _how_to_give(name: str, declaration: Json) -> str:
    if name in PSEUDO:
        return "Give it with --region." if name == "AWS::Region" else "Give it with --account-id."
    alternative = ", or use --resolve-ssm" if is_ssm(declaration) else ""
    return f"Give it with -p {shorten(name)}=VALUE{alternative}."
