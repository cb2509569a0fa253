"""The way from a path and the shared options to an expanded template."""

import functools
import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import click

from ..engine.diagnostics import ExpansionError, nearest, shorten
from ..engine.parameters import is_secret, is_ssm
from ..engine.transforms import Expansion, apply_macros
from ..files.errors import Finding, InputError
from ..files.parameters import Given, SamConfig, read_parameters_file, read_samconfig
from ..files.templates import Document, read_template
from .aws import Aws
from .constraints import members, violation
from .reporting import report
from .values import Values

_CONFIG_NAMES = ("samconfig.toml", "samconfig.yaml", "samconfig.yml")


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
        fallback: Mapping[str, str | None] | None = None,
        fallback_resolved: Mapping[str, str] | None = None,
        also_declared: Collection[str] = (),
        trace: bool = False,
    ) -> Expanded:
        """Raises `InputError`. A value comes from `overrides`, -p, a file, samconfig, `fallback` or the Default.

        `fallback` is a stack's ParameterValue by name; None is a hidden one, which the Default does not replace.
        `fallback_resolved` holds SSM values, each used while its name stays the same and --resolve-ssm is off.
        `also_declared` are the parameters of the command's other templates, which may be given too.
        """
        inputs, declared, fallback = self.inputs, self.document.section("Parameters"), fallback or {}
        typed = (*inputs.parameters, *overrides)
        chosen = {given.name: given for given in (*self.config.overrides, *inputs.from_files, *typed)}
        self._check(chosen, also_declared, typed)
        texts = dict(fallback)
        texts |= {name: fallback.get(name) if given.text is None else given.text for name, given in chosen.items()}
        resolved: dict[str, str] = {}
        if not inputs.resolve_ssm:
            resolved = {name: text for name, text in (fallback_resolved or {}).items() if texts[name] == fallback[name]}
            resolved |= {given.name: given.text or "" for given in typed}
            resolved = {name: text for name, text in resolved.items() if is_ssm(declared.get(name))}
        values = Values(self.document, texts, resolved, self.aws, inputs.account_id, inputs.resolve_ssm)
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

    def undeclared(self, given: Given) -> Finding:
        declared = self.document.section("Parameters")
        near = nearest(given.name, declared)
        listed = f"It has: {shorten(', '.join(declared), 300) or 'none'}."
        cause = f"{self.document.name} has no parameter {shorten(given.name)}."
        return given.finding(cause, f"Did you mean {shorten(near)}?" if near else listed)

    def _unknown(self, given: Given, chosen: Collection[str]) -> list[Finding]:
        """A samconfig that nobody asked for may serve another template in its folder, so only a near miss fails."""
        finding, near = self.undeclared(given), nearest(given.name, self.document.section("Parameters"))
        unasked = given in self.config.overrides and not (self.inputs.config_file or self.inputs.config_env)
        if unasked and (near is None or near in chosen):
            report(finding._replace(severity="warning"))
            return []
        return [finding]
