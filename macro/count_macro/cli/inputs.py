"""The options that all commands share, and the way from a path to an expanded template."""

import functools
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..engine.diagnostics import ExpansionError, nearest, shorten
from ..engine.parameters import is_secret, is_ssm
from ..engine.transforms import Expansion, apply_macros
from ..files.errors import Finding, InputError
from ..files.parameters import Given, SamConfig, read_parameters_file, read_samconfig
from ..files.source import SURROGATE
from ..files.templates import Document, read_template
from .aws import Aws
from .constraints import members, violation
from .reporting import report
from .values import Values

Command = Callable[..., Any]
_CONFIG_NAMES = ("samconfig.toml", "samconfig.yaml", "samconfig.yml")


def assignments(context: click.Context, option: click.Parameter, texts: Iterable[str]) -> tuple[Given, ...]:
    """The callback of a repeatable Key=Value option. Its error quotes nothing, since that might be a secret."""
    pairs = [text.partition("=") for text in texts]
    if not all(name and equals for name, equals, _ in pairs):
        raise click.BadParameter("Write it as Key=Value.", context, option)
    if SURROGATE.search("".join(map("".join, pairs))):
        raise click.BadParameter("A value is not valid text in this terminal's encoding.", context, option)
    return tuple(Given(name, value, option.opts[0]) for name, _, value in pairs)


def _matching(pattern: str, example: str) -> Callable[[click.Context, click.Parameter, str | None], str | None]:
    def check(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
        if text is not None and not re.fullmatch(pattern, text):
            raise click.BadParameter(f"Give one such as {example}.", context, option)
        return text

    return check


_AWS_OPTIONS = (
    click.option(
        "--region",
        metavar="REGION",
        callback=_matching(r"[a-z]+(-[a-z]+)+-[0-9]+", "eu-west-1"),
        help="Default: as the SAM and AWS CLIs find it.",
    ),
    click.option("--profile", metavar="NAME", help="The AWS profile. Default: as the SAM and AWS CLIs find it."),
    click.option("--macro-name", metavar="NAME", help="The macro's name in Transform. Default: CountMacro."),
)
_TEMPLATE_OPTIONS = (
    click.option(
        "-p",
        "--parameter",
        "parameters",
        metavar="KEY=VALUE",
        multiple=True,
        callback=assignments,
        help="A parameter's value. Repeat it for each.",
    ),
    click.option(
        "--parameters-file",
        "parameters_files",
        metavar="FILE",
        multiple=True,
        help="Values in the AWS CLI's or CodePipeline's form.",
    ),
    click.option("--config-file", metavar="FILE", help="Default: samconfig.toml beside the template."),
    click.option("--config-env", metavar="NAME", help="The environment in that file. Default: default."),
    click.option("--resolve-ssm", is_flag=True, help="Look up the SSM-typed parameters that a loop needs."),
    click.option(
        "--account-id", metavar="ID", callback=_matching("[0-9]{12}", "123456789012"), help="AWS::AccountId in loops."
    ),
)


def aws_options(command: Command) -> Command:
    """Adds `region`, `profile` and `macro_name`."""
    return functools.reduce(lambda inner, option: option(inner), reversed(_AWS_OPTIONS), command)


def input_options(command: Command) -> Command:
    """Adds all shared options, and passes them to the command as `inputs`."""

    @functools.wraps(command)
    def bundled(**options: Any) -> Any:
        return command(inputs=Inputs(**{field.name: options.pop(field.name) for field in fields(Inputs)}), **options)

    return functools.reduce(lambda inner, option: option(inner), reversed(_TEMPLATE_OPTIONS), aws_options(bundled))


class Expanded(NamedTuple):
    document: Document
    values: Values
    expansion: Expansion


@dataclass(frozen=True)
class Inputs:
    parameters: tuple[Given, ...]
    parameters_files: tuple[str, ...]
    config_file: str | None
    config_env: str | None
    resolve_ssm: bool
    account_id: str | None
    region: str | None
    profile: str | None
    macro_name: str | None

    @functools.cached_property
    def from_files(self) -> list[Given]:
        return [given for path in self.parameters_files for given in read_parameters_file(path)]

    def load(self, path: str) -> "Loaded":
        """Reads a template and the SAM configuration that goes with it, and reports the reader's warnings."""
        if re.match(r"[A-Za-z0-9]+=", path) and not os.path.exists(path):
            raise click.UsageError("A Key=Value stands where a template should. Write -p before each one.")
        if [path, *self.parameters_files].count("-") > 1:
            raise click.UsageError("Only one input can come from standard input.")
        document = read_template(path)
        report(*document.warnings)
        if not document.section("Resources") and "Fn::Transform" not in document.tree:
            fix = "Give a CloudFormation template, whose Resources is a mapping of logical IDs."
            raise InputError(document.finding(("Resources",), "The file has no resources.", fix))
        config = self._samconfig(Path(path).parent)
        return Loaded(self, document, config, Aws(self.profile or config.profile, self.region or config.region))

    def _samconfig(self, folder: Path) -> SamConfig:
        if self.config_file:
            candidates = [Path(self.config_file), folder / self.config_file]
        else:
            folders = (folder, Path()) if self.config_env else (folder,)
            candidates = [parent / name for parent in folders for name in _CONFIG_NAMES]
        found = next((path for path in candidates if os.path.exists(path)), None)
        if found or self.config_file or self.config_env:
            return read_samconfig(str(found or candidates[0]), self.config_env)
        return SamConfig()


@dataclass(frozen=True)
class Loaded:
    inputs: Inputs
    document: Document
    config: SamConfig
    aws: Aws

    def expand(
        self,
        *,
        overrides: Iterable[Given] = (),
        fallback: Mapping[str, str] | None = None,
        fallback_resolved: Mapping[str, str] | None = None,
        also_declared: Collection[str] = (),
        online: bool = False,
        trace: bool = False,
    ) -> Expanded:
        """Raises `InputError`. A value comes from `overrides`, -p, a file, samconfig, `fallback` or the Default.

        `fallback` is a stack's ParameterValue by name, and `fallback_resolved` its ResolvedValue, which is used while
        the SSM name stays the same and --resolve-ssm is off. `also_declared` are the parameters of the command's
        other templates, which may be given too. With `online`, STS gives a missing account.
        """
        inputs, declared, fallback = self.inputs, self.document.section("Parameters"), fallback or {}
        typed = (*inputs.parameters, *overrides)
        chosen = {given.name: given for given in (*self.config.overrides, *inputs.from_files, *typed)}
        self._check(chosen, also_declared, typed)
        texts: dict[str, str | None] = dict(fallback)
        texts |= {name: fallback.get(name) if given.text is None else given.text for name, given in chosen.items()}
        resolved: dict[str, str] = {}
        if not inputs.resolve_ssm:
            resolved = {name: text for name, text in (fallback_resolved or {}).items() if texts[name] == fallback[name]}
            resolved |= {given.name: given.text or "" for given in typed}
            resolved = {name: text for name, text in resolved.items() if is_ssm(declared.get(name))}
        online = online or inputs.resolve_ssm
        values = Values(self.document, texts, resolved, self.aws, inputs.account_id, inputs.resolve_ssm, online)
        try:
            expansion = apply_macros(self.document.tree, values, macro_name=inputs.macro_name, trace=trace)
        except ExpansionError as error:
            found = (self.document.finding(d.path, d.cause, d.fix, copy=d.copy) for d in error.diagnostics)
            raise InputError(*found) from None
        return Expanded(self.document, values, expansion)

    def _check(self, chosen: Mapping[str, Given], also_declared: Collection[str], typed: Collection[Given]) -> None:
        declared = self.document.section("Parameters")
        for name, given in chosen.items():
            if given.text and is_secret(declared.get(name)):
                for secret in (given.text, *members(declared[name], given.text)):
                    self.document.source.conceal(secret)
        faults = []
        for name, given in chosen.items():
            if name not in declared:
                faults += [] if name in also_declared else self._unknown(given, chosen)
            elif is_ssm(declared[name]) and given in typed and not self.inputs.resolve_ssm:
                continue  # This is the value, and the constraints are on the SSM name.
            elif given.text is not None and (fault := violation(name, declared[name], given.text)):
                cause = f"{fault[0].removesuffix('.')} (from {given.file})."
                faults.append(self.document.finding(("Parameters", name), cause, fault[1]))
        if faults:
            raise InputError(*faults)

    def _unknown(self, given: Given, chosen: Collection[str]) -> list[Finding]:
        """A samconfig that nobody asked for may serve another template in its folder, so only a near miss fails."""
        declared = self.document.section("Parameters")
        near = nearest(given.name, declared)
        listed = f"It has: {shorten(', '.join(declared), 300) or 'none'}."
        cause = f"{self.document.name} has no parameter {shorten(given.name)}."
        finding = given.finding(cause, f"Did you mean {shorten(near)}?" if near else listed)
        unasked = given in self.config.overrides and not (self.inputs.config_file or self.inputs.config_env)
        if unasked and (near is None or near in chosen):
            report(finding._replace(severity="warning"))
            return []
        return [finding]
