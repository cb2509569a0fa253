"""Which SAM configuration goes with a template, and what `sam deploy` would take from it."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..core.diagnostics import shorten
from ..documents.files import DISK, Files, upwards
from ..reporting.findings import Finding, InputError, gathering
from .parameter_files import Given
from .sam_overrides import OverridesReader, read_sam_file

_NAMES = ("samconfig.toml", "samconfig.yaml", "samconfig.yml")  # The first that a folder has is its only one.
DEFAULT_TEMPLATES = ("template.yaml", "template.yml", "template.json")  # What the SAM CLI takes if it is given none.
_BUILT_TEMPLATE = ".aws-sam/build/template.yaml"


class NoEnvironment(InputError):
    """The environment that --config-env names is not there."""


class SamConfig(NamedTuple):
    """What `sam deploy` would take from the configuration at the path `file`."""

    file: str | None = None
    overrides: tuple[Given, ...] = ()
    region: str | None = None
    profile: str | None = None
    stack_name: str | None = None
    environments: tuple[str, ...] = ()
    warnings: tuple[Finding, ...] = ()


class Environment(NamedTuple):
    """An environment that deploys some template.

    `config_file` is set where `samconfig_for` needs it. `names_template` says that the environment names that template.
    `source` is the real path of the configuration that has the environment.
    """

    name: str = "default"
    config_file: str | None = None
    stack_name: str | None = None
    region: str | None = None
    names_template: bool = False
    source: str = ""

    @property
    def option(self) -> str | None:
        """What --config-env would be."""
        return None if self.name == "default" else self.name


def samconfig_for(
    template: str, declared: Collection[str], file: str | None, environment: str | None, files: Files = DISK
) -> SamConfig:
    """`file` and `environment` are --config-file and --config-env. `declared` are the template's parameters."""
    folder = Path(template).parent
    if file:
        return read_samconfig(_given_config(file, folder, files), environment, declared, files)
    with gathering() as warnings:
        beside = config_in(folder, files)
        project = _project_config(template, environment, files, warnings)
        if beside and project:
            cause = f"This file names {template}, but {beside} is used, as by sam deploy --template-file."
            fix = "Choose one with --config-file."
            warnings.append(Finding(files.name(str(project)), cause, fix, severity="warning"))
        if beside:
            config = read_samconfig(beside, environment, declared, files)
        elif project:
            config = read_samconfig(project, environment, declared, files, run_from=project.parent)
        elif not environment:
            config = SamConfig()
        elif here := config_in(Path(), files):
            config = read_samconfig(here, environment, declared, files)
        else:
            cause = f"There is no such file, and so no environment {shorten(environment)}."
            raise NoEnvironment(Finding(files.name(str(folder / _NAMES[0])), cause, "Name it with --config-file."))
    return config._replace(warnings=(*warnings, *config.warnings))


def environments_of(template: str, file: str | None, files: Files) -> list[Environment]:
    """The environments that have settings for `sam deploy` and name no other template, or else the default one.

    They come from --config-file, from the configuration beside the template, or from the nearest that names it.
    """
    folder = Path(template).parent
    real_path = files.real_path(template)
    own = _given_config(file, folder, files) if file else config_in(folder, files)
    others = (config_in(other, files) for other in _project_folders(folder))
    for path in [own] if own else filter(None, others):
        try:
            tree = read_sam_file(str(path), files)
        except InputError:  # Loading the template reports it.
            continue
        names = [str(name) for name in tree] if isinstance(tree, dict) else []
        named = {name: _named_templates(tree, name, path, files) for name in names}
        if not own and not any(real_path in templates for templates in named.values()):
            continue
        found = []
        for name, templates in named.items():
            settings = _settings(tree, name, "deploy")
            if settings and (real_path in templates or not templates):
                texts = {key: str(settings[key]) for key in ("stack_name", "region") if settings.get(key)}
                config_file = file if own or templates else str(path)
                texts["source"] = files.real_path(str(path))
                found.append(Environment(name, config_file, names_template=bool(templates), **texts))
        if found:
            return found
    return [Environment(config_file=file)]


def gives_values(path: str) -> bool:
    """Whether some environment gives `sam deploy` parameter values. A file that cannot be read may."""
    try:
        tree = read_sam_file(path, DISK)
    except InputError:
        return True
    names = tree if isinstance(tree, dict) else ()
    return any("parameter_overrides" in _settings(tree, name, "deploy") for name in names)


def has_samconfig(template: str, environment: str | None, files: Files) -> bool:
    """Whether a configuration lies beside the template, or names it."""
    if template == "-":
        return False
    return bool(config_in(Path(template).parent, files) or _project_config(template, environment, files, []))


def read_samconfig(
    path: Path, environment: str | None, declared: Collection[str], files: Files, run_from: Path = Path()
) -> SamConfig:
    """An environment that is named must exist. `run_from` is the folder in which `sam deploy` would be run."""
    name = files.name(str(path))
    tree = read_sam_file(str(path), files) or {}
    if not isinstance(tree, dict):
        fix = "It holds environments, as in [default.deploy.parameters]."
        raise InputError(Finding(name, "This is not a SAM configuration.", fix))
    environments = tuple(str(key) for key, value in tree.items() if isinstance(value, dict))
    if environment and not isinstance(tree.get(environment), dict):
        listed = ", ".join(map(shorten, environments)) or "none"
        raise NoEnvironment(Finding(name, f"There is no environment {shorten(environment)}.", f"There are: {listed}."))
    settings = _settings(tree, environment, "deploy")
    reader = OverridesReader(declared, files)
    try:
        overrides = reader.read(settings.get("parameter_overrides"), name, [run_from, path.parent])
    except RecursionError:
        raise InputError(Finding(name, "parameter_overrides is nested too deeply.", "Flatten it.")) from None
    texts = {key: str(settings[key]) for key in ("region", "profile", "stack_name") if settings.get(key)}
    warnings = (*reader.warnings, *_misplaced(tree, environment or "default", name))
    return SamConfig(str(path), tuple(overrides), environments=environments, warnings=warnings, **texts)


def read_settings(path: str, environment: str | None, command: str) -> dict[str, Any]:
    """All that a command, such as `local_invoke`, takes from a configuration. The environment need not exist."""
    return _settings(read_sam_file(path, DISK), environment, command)


def config_in(folder: Path, files: Files) -> Path | None:
    return next((folder / name for name in _NAMES if files.is_file(str(folder / name))), None)


def _project_config(template: str, environment: str | None, files: Files, warnings: list[Finding]) -> Path | None:
    """The nearest configuration in another folder that deploys or builds this template."""
    if not files.is_file(template):
        return None
    configs = (config_in(folder, files) for folder in _project_folders(Path(template).parent))
    for path in filter(None, configs):
        try:
            tree = read_sam_file(str(path), files)
        except InputError as error:  # It may have nothing to do with this template, so it stops nothing.
            cause = f"{error.findings[0].cause} So it is not known whether this file names {template}."
            warnings.append(error.findings[0]._replace(cause=cause, severity="warning"))
            continue
        built = files.real_path(str(path.parent / _BUILT_TEMPLATE))
        if files.real_path(template) in {built, *_named_templates(tree, environment, path, files)}:
            return path
    return None


def _given_config(file: str, folder: Path, files: Files) -> Path:
    is_beside = not files.is_file(file) and files.is_file(str(folder / file))
    return folder / file if is_beside else Path(file)


def _named_templates(tree: Any, environment: str | None, config: Path, files: Files) -> set[str]:
    """The real paths of the source templates that an environment builds or deploys."""
    tables = [_settings(tree, environment, command) for command in ("deploy", "build")]
    names = [str(table[key]) for table in tables for key in ("template_file", "template") if key in table]
    paths = [str(config.parent / name) for name in names if ".aws-sam" not in Path(name).parts]
    return {files.real_path(path) for path in paths if files.is_file(path)}


def _project_folders(folder: Path) -> list[Path]:
    """Those above a template's folder, as far as its repository goes, and then the current one."""
    others = dict.fromkeys([*upwards(folder), Path()])
    return [other for other in others if other.resolve() != folder.resolve()]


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
