"""What `install` was asked to do, by its options, by a SAM configuration, and by options for `sam deploy`."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from ...aws.client import Aws
from ...aws.macro_stack import DEFAULT_STACK_NAME
from ...documents.document import Document
from ...documents.files import DISK
from ...inputs.constraints import violation
from ...inputs.parameter_files import Given
from ...inputs.parameters import undeclared
from ...inputs.sam_overrides import OverridesReader
from ...inputs.samconfig import SamConfig, read_samconfig
from ...reporting.findings import Failure, Finding, InputError, UsageError
from .package import Python, find_python

_OVERRIDES = "--parameter-overrides"
# With these, `sam deploy` would deploy something else, or somewhere else, than what `install` has checked.
_REFUSED = ("-t", "--template", "--template-file", "-g", "--guided", "--save-params")


@dataclass(frozen=True)
class Options:
    """The command's options. `sam_arguments` are those that it does not know, which are meant for `sam deploy`."""

    regions: tuple[str, ...]
    profile: str | None
    stack_name: str | None
    parameters: tuple[Given, ...]
    python: str | None
    allow_downgrade: bool
    config_file: str | None
    config_env: str | None
    sam_arguments: tuple[str, ...]


@dataclass(frozen=True)
class Request:
    """The options once they are checked and merged. `sam_arguments` go to `sam deploy` as they are."""

    places: list[Aws]
    stack_name: str
    parameters: dict[str, str]
    python: Python
    sam_arguments: list[str]
    warnings: list[Finding]


def read_request(options: Options, template: Document) -> Request:
    declared = template.section("Parameters")
    config = _config(options, declared)
    overrides, sam_arguments = _split(options.sam_arguments)
    reader = OverridesReader(declared, DISK)
    # As in `sam deploy`, --parameter-overrides takes the place of all the configuration's values.
    given = reader.read(overrides, _OVERRIDES, [Path()]) if overrides else config.overrides
    parameters = _checked([*given, *options.parameters], template)
    python = _python(options.python, parameters.get("Runtime"), declared["Runtime"]["AllowedValues"])

    profile = options.profile or config.profile
    if profile:
        sam_arguments += ["--profile", profile]
    if config.file:
        sam_arguments += ["--config-file", str(Path(config.file).resolve())]
        sam_arguments += ["--config-env", options.config_env or "default"]
    return Request(
        places=places(options.regions or [config.region], profile),
        stack_name=options.stack_name or config.stack_name or DEFAULT_STACK_NAME,
        parameters=parameters | {"Runtime": python.runtime},
        python=python,
        sam_arguments=sam_arguments,
        warnings=[*config.warnings, *reader.warnings],
    )


def places(regions: Sequence[str | None], profile: str | None) -> list[Aws]:
    """A client for each region. None stands for the default region."""
    return [Aws(profile, region) for region in dict.fromkeys(regions)]


def _config(options: Options, declared: Collection[str]) -> SamConfig:
    """None is read unless it is named: the one in the current folder belongs to the user's own application."""
    if options.config_file:
        return read_samconfig(Path(options.config_file), options.config_env, declared, DISK)
    if options.config_env:
        raise UsageError("install reads no SAM configuration by itself. Give --config-file with --config-env.")
    return SamConfig()


def _split(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The values of --parameter-overrides, and the other arguments."""
    if arguments and not arguments[0].startswith("-"):
        raise UsageError("Got an extra argument. Write --region before each region, and -p before each Key=Value.")
    overrides: list[str] = []
    others: list[str] = []
    rest = list(arguments)
    while rest:
        argument = rest.pop(0)
        option, _, attached = argument.partition("=")
        if option in _REFUSED:
            raise UsageError(f"{option} cannot be used: install deploys the macro's own template, without questions.")
        if option != _OVERRIDES:
            others.append(argument)
            continue
        following = list(takewhile(lambda word: not word.startswith("-"), rest))
        del rest[: len(following)]
        overrides += [attached, *following] if attached else following
    return overrides, others


def _checked(given: list[Given], template: Document) -> dict[str, str]:
    """The SAM CLI would pass over a name that the template lacks."""
    declared = template.section("Parameters")
    values = {}
    for each in given:
        if each.name not in declared:
            raise InputError(undeclared(each, template))
        values[each.name] = each.text or ""
        fault = violation(each.name, declared[each.name], values[each.name])
        if fault:
            raise InputError(each.finding(*fault))
    return values


def _python(command: str | None, wanted: str | None, runtimes: list[str]) -> Python:
    """A `Runtime` that was given wins. Otherwise the function gets the version of the Python at hand."""
    python = find_python(command or sys.executable)
    if wanted and wanted != python.runtime:
        python = find_python(wanted)
    if python.runtime not in runtimes:
        choices = ", ".join(runtimes)
        raise Failure(f"The function runs on {choices}, not {python.runtime}. Name one with --python.")
    return python
