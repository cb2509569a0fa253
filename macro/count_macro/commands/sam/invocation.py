"""A command line of the SAM CLI, with the template and the settings that the SAM CLI would find for it."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from ...documents.files import DISK
from ...inputs.sam_overrides import OverridesReader
from ...inputs.samconfig import DEFAULT_TEMPLATES, SamConfig, config_in, read_settings
from ...reporting.findings import Finding, InputError, UsageError

BUILD_FOLDER = os.path.join(".aws-sam", "build")
BUILT_NAME = "template.yaml"


class Command(NamedTuple):
    """How one of the SAM CLI's commands treats its template. `short` spells out the short options that matter here."""

    prefers_build: bool = False
    takes_overrides: bool = True
    goes_by_stack: bool = False
    short: Mapping[str, str] = {}


_LOCAL = {"-v": "--docker-volume-basedir"}
_COMMANDS = {
    "build": Command(short={"-s": "--base-dir", "-b": "--build-dir"}),
    "deploy": Command(prefers_build=True, goes_by_stack=True, short={"-g": "--guided"}),
    "sync": Command(goes_by_stack=True, short={"-s": "--base-dir"}),
    "validate": Command(takes_overrides=False),
    "package": Command(prefers_build=True, takes_overrides=False),
    "publish": Command(prefers_build=True, takes_overrides=False),
    "local invoke": Command(prefers_build=True, short=_LOCAL),
    "local start-api": Command(prefers_build=True, short=_LOCAL | {"-s": "--static-dir"}),
    "local start-lambda": Command(prefers_build=True, short=_LOCAL),
    "list resources": Command(goes_by_stack=True),
    "list endpoints": Command(goes_by_stack=True),
}
_SHORT = {"-t": "--template-file", "--template": "--template-file", "-h": "--help"}
_FLAGS = ("--guided", "--watch", "--no-watch", "--save-params", "--help")
_REPLACED = ("--template-file", "--config-file")
_WITH_VALUE = (
    *_REPLACED,
    *("--config-env", "--stack-name", "--region", "--profile", "--parameter-overrides", "--hook-name"),
    *("--build-dir", "--base-dir", "--docker-volume-basedir", "--static-dir"),
)


@dataclass(frozen=True)
class Invocation:
    """A command that takes a template. Options and settings go by samconfig's names, such as `stack_name`."""

    name: str
    head: list[str]  # The arguments up to the command's name.
    tail: list[str]  # The others, without those that name the template and the samconfig.
    typed: dict[str, Any]
    config_file: str | None
    config_folder: str  # Where the SAM CLI looks for a samconfig, and saves one.
    configured: dict[str, Any]

    @property
    def command(self) -> Command:
        return _COMMANDS[self.name]

    def setting(self, name: str) -> str | None:
        value = self.typed.get(name, self.configured.get(name))
        return str(value) if value else None

    @property
    def template(self) -> str:
        """The file that the SAM CLI would read, which may be a built one."""
        named = self.typed.get("template_file") or os.environ.get("SAM_TEMPLATE_FILE")
        named = named or self.setting("template_file") or self.setting("template")
        if named:
            return os.path.join(os.curdir, named) if named == "-" else named
        built = [os.path.join(BUILD_FOLDER, BUILT_NAME)] if self.command.prefers_build else []
        return next(filter(os.path.exists, [*built, *DEFAULT_TEMPLATES]), DEFAULT_TEMPLATES[0])

    @property
    def code_folder(self) -> str | None:
        """The folder from which the SAM CLI takes the code, if that is not the template's."""
        if self.name.startswith("local"):
            return self.setting("docker_volume_basedir") or os.environ.get("SAM_DOCKER_VOLUME_BASEDIR")
        return self.setting("base_dir")

    def overrides(self, declared: Collection[str]) -> SamConfig:
        """Values on the command line take the place of all those in the samconfig."""
        reader = OverridesReader(declared, DISK)
        folders = [Path(), Path(self.config_file or "").parent]
        if "parameter_overrides" in self.typed:
            given = reader.read(self.typed["parameter_overrides"], "--parameter-overrides", folders)
        else:
            given = reader.read(self.configured.get("parameter_overrides"), self.config_file or "", folders)
        return SamConfig(self.config_file, tuple(given), warnings=tuple(reader.warnings))


def read_invocation(arguments: Sequence[str]) -> Invocation | None:
    """None if the SAM CLI will read no template of ours."""
    start = len(list(takewhile(_is_option, arguments)))
    end = start + (2 if arguments[start : start + 1] in (["local"], ["list"]) else 1)
    name = " ".join(arguments[start:end])
    if name not in _COMMANDS:
        return None
    typed, tail = _options(list(arguments[end:]), {**_SHORT, **_COMMANDS[name].short})
    if "help" in typed:
        return None
    if "save_params" in typed and "template_file" in typed:
        raise UsageError("--save-params cannot save --template-file here. Write template_file into the samconfig.")
    folder = os.path.dirname(typed.get("template_file", ""))
    file = _config_file(folder, typed.get("config_file"))
    environment = typed.get("config_env")
    configured = {}
    if file:
        configured = read_settings(file, environment, re.sub("[ -]", "_", name))
        if not _COMMANDS[name].takes_overrides:
            configured["parameter_overrides"] = read_settings(file, environment, "deploy").get("parameter_overrides")
    invocation = Invocation(name, list(arguments[:end]), tail, typed, file, folder, configured)
    return None if invocation.setting("hook_name") else invocation  # A hook brings its own template.


def _options(waiting: list[str], short: dict[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The options that matter here, and the arguments to pass on. The SAM CLI judges the others."""
    typed: dict[str, Any] = {}
    kept: list[str] = []
    while waiting and waiting[0] != "--":
        written = [waiting.pop(0)]
        if cluster := re.fullmatch(r"(-[gucp]+)([tsb].*)", written[0]):  # As in `-ut app.yaml`.
            waiting[:0] = [cluster[1], f"-{cluster[2]}"]
            continue
        option, values = _split(written[0], short)
        key = option.removeprefix("--").replace("-", "_")
        if option in _FLAGS:
            typed[key.removeprefix("no_")] = not key.startswith("no_")
        elif option in _WITH_VALUE:
            if not values and not waiting:
                raise UsageError(f"{option} needs a value.")
            takes_several = option == "--parameter-overrides"
            while not values or (takes_several and waiting and not _is_option(waiting[0])):
                values.append(waiting.pop(0))
                written.append(values[-1])
            typed[key] = values if takes_several else values[0]
        if option not in _REPLACED:
            kept += written
    return typed, kept + waiting


def _split(argument: str, short: dict[str, str]) -> tuple[str, list[str]]:
    """An option's long name, and the value that is attached to it, as in `--region=x` and `-tapp.yaml`."""
    if argument.startswith("--"):
        option, *values = argument.split("=", 1)
        return short.get(option, option), values
    if argument[:2] in short and short[argument[:2]] in _WITH_VALUE and argument[2:]:
        # `sam build -bi IMAGE` is an option of its own.
        is_other = argument.partition("=")[0] == "-bi"
        return (argument, []) if is_other else (short[argument[:2]], [argument[2:]])
    return short.get(argument, argument), []


def _is_option(argument: str) -> bool:
    return argument.startswith("-")


def _config_file(folder: str, named: str | None) -> str | None:
    """The SAM CLI looks beside a template that is named on the command line, and otherwise in the current folder."""
    if not named:
        found = config_in(Path(folder), DISK)
        return str(found) if found else None
    path = os.path.join(folder, named)
    if os.path.isfile(path):
        return path
    if named == "samconfig.toml":  # It need not exist yet.
        return None
    fix = "The SAM CLI looks for it from the folder of --template-file, or else from the current one."
    raise InputError(Finding(path, "There is no such configuration file.", fix))
