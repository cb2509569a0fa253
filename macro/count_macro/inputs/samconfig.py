"""Which SAM configuration goes with a template, and what `sam deploy` would take from it."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..core.diagnostics import shorten
from ..reporting.findings import Finding, InputError, gathering
from .parameter_files import Given
from .sam_overrides import OverridesReader, read_sam_file

_NAMES = ("samconfig.toml", "samconfig.yaml", "samconfig.yml")  # The first that a folder has is its only one.
_BUILT_TEMPLATE = ".aws-sam/build/template.yaml"


class SamConfig(NamedTuple):
    """What `sam deploy` would take from a configuration file."""

    file: str | None = None
    overrides: tuple[Given, ...] = ()
    region: str | None = None
    profile: str | None = None
    warnings: tuple[Finding, ...] = ()


def samconfig_for(template: str, declared: Collection[str], file: str | None, environment: str | None) -> SamConfig:
    """`file` and `environment` are --config-file and --config-env. `declared` are the template's parameters."""
    folder = Path(template).parent
    if file:
        found = next(filter(os.path.exists, (Path(file), folder / file)), Path(file))
        return read_samconfig(found, environment, declared)
    with gathering() as warnings:
        beside, project = _config_in(folder), _project_config(template, environment, warnings)
        if beside and project:
            cause = f"This file names {template}, but {beside} is used, as by sam deploy --template-file."
            warnings.append(Finding(str(project), cause, "Choose one with --config-file.", severity="warning"))
        if project and not beside:
            config = read_samconfig(project, environment, declared, run_from=project.parent)
        elif beside or environment:
            config = read_samconfig(beside or _config_in(Path()) or folder / _NAMES[0], environment, declared)
        else:
            config = SamConfig()
    return config._replace(warnings=(*warnings, *config.warnings))


def has_samconfig(template: str, environment: str | None) -> bool:
    """Whether a configuration lies beside the template, or names it."""
    return template != "-" and bool(_config_in(Path(template).parent) or _project_config(template, environment, []))


def read_samconfig(
    path: Path, environment: str | None, declared: Collection[str] = (), run_from: Path = Path()
) -> SamConfig:
    """An environment that is named must exist. `run_from` is the folder in which `sam deploy` would be run."""
    file, tree = str(path), read_sam_file(str(path))
    if not isinstance(tree, dict | None):
        fix = "It holds environments, as in [default.deploy.parameters]."
        raise InputError(Finding(file, "This is not a SAM configuration.", fix))
    environments = [str(key) for key, value in (tree or {}).items() if isinstance(value, dict)]
    if environment and not isinstance((tree or {}).get(environment), dict):
        listed = ", ".join(map(shorten, environments)) or "none"
        raise InputError(Finding(file, f"There is no environment {shorten(environment)}.", f"There are: {listed}."))
    settings = _settings(tree, environment, "deploy")
    reader = OverridesReader(declared, [run_from, path.parent])
    overrides = reader.read(settings.get("parameter_overrides"), file)
    region, profile = (str(settings[key]) if settings.get(key) else None for key in ("region", "profile"))
    warnings = (*reader.warnings, *_misplaced(tree, environment or "default", file))
    return SamConfig(file, tuple(overrides), region, profile, warnings)


def _config_in(folder: Path) -> Path | None:
    return next(filter(os.path.exists, (folder / name for name in _NAMES)), None)


def _project_config(template: str, environment: str | None, warnings: list[Finding]) -> Path | None:
    """The nearest configuration in another folder that deploys or builds this template."""
    if template == "-" or not os.path.exists(template):
        return None
    for path in filter(None, map(_config_in, _project_folders(Path(os.path.abspath(template)).parent))):
        try:
            tree = read_sam_file(str(path))
        except InputError as error:  # It may have nothing to do with this template, so it stops nothing.
            cause = f"{error.findings[0].cause} So it is not known whether this file names {template}."
            warnings.append(error.findings[0]._replace(cause=cause, severity="warning"))
            continue
        tables = [_settings(tree, environment, command) for command in ("deploy", "build")]
        names = [table[key] for table in tables for key in ("template_file", "template") if key in table]
        named = (path.parent / str(name) for name in (*names, _BUILT_TEMPLATE))
        if any(os.path.exists(other) and os.path.samefile(other, template) for other in named):
            return path
    return None


def _project_folders(folder: Path) -> list[Path]:
    """Those above a template's folder, as far as its repository goes, and then the current one."""
    above = []
    for inner, outer in zip((folder, *folder.parents), folder.parents, strict=False):
        if os.path.exists(inner / ".git"):
            break
        above.append(outer)
    here = Path.cwd()
    others = (other for other in dict.fromkeys([*above, here]) if not os.path.samefile(other, folder))
    return [Path(os.path.relpath(other)) if other.anchor == here.anchor else other for other in others]


def _settings(tree: Any, environment: str | None, command: str) -> dict[str, Any]:
    """A command's setting replaces the global one whole."""
    tables = (_table(tree, environment or "default", name, "parameters") for name in ("global", command))
    return {key: value for table in tables for key, value in table.items()}


def _table(tree: Any, *keys: str) -> Any:
    for key in keys:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree if isinstance(tree, dict) else {}


def _misplaced(tree: Any, environment: str, file: str) -> Iterator[Finding]:
    """The SAM CLI passes over a setting that it does not look for, without a word."""
    outside = [_table(tree, environment, *keys) for keys in ((), ("deploy",), ("global",))]
    settings = _settings(tree, environment, "deploy")
    if "parameter-overrides" in settings or any("parameter_overrides" in table for table in outside):
        fix = f"Call them parameter_overrides, under {shorten(environment)}.deploy.parameters."
        yield Finding(file, "The SAM CLI ignores the overrides where they stand.", fix, severity="warning")
