"""The stacks that a project deploys: each root template, in each environment of its samconfig."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ..analysis.nested.templates import Child, nested_templates
from ..core.diagnostics import shorten
from ..core.templates import section
from ..core.values import Json
from ..inputs.loader import Inputs, refuse_assignment
from ..inputs.project import project_for
from ..inputs.samconfig import DEFAULT_TEMPLATES, Environment, environments_of
from ..reporting.findings import Failure, Finding, InputError, UsageError
from .templates import (
    has_children,
    place_of,
    refuse_empty_folders,
    roots_among,
    templates_in,
    tree_of,
    written_children,
)


class Deployment(NamedTuple):
    """One root template in one environment. `parameters` are the names that the template declares."""

    template: str
    environment: Environment
    parameters: frozenset[str] = frozenset()

    @property
    def identity(self) -> tuple[str, str]:
        return os.path.abspath(self.template), self.environment.name

    @property
    def folder(self) -> str:
        return os.path.dirname(os.path.abspath(self.template))

    @property
    def label(self) -> str:
        is_plain = not self.environment.option and not os.path.isfile(self.template)
        return self.template if is_plain else f"{self.template} ({self.environment.name})"

    def has_own_stack(self, among: Sequence["Deployment"]) -> bool:
        """An environment that serves several templates in its folder has one stack, for the one that sam deploys."""
        served = [each for each in among if (each.folder, each.environment) == (self.folder, self.environment)]
        is_deployed = len(served) == 1 or os.path.basename(self.template) in DEFAULT_TEMPLATES
        return bool(self.environment.stack_name) and is_deployed

    def inputs(self, shared: Inputs) -> Inputs:
        """The command's options, with this environment chosen."""
        return replace(shared, config_env=self.environment.option, config_file=self.environment.config_file)


def wanted_deployments(paths: Sequence[str], inputs: Inputs) -> list[Deployment]:
    """What a command is to run on. Raises a `Failure` where that is nothing, since it must not pass."""
    if "-" in (*paths, *inputs.parameters_files):
        raise UsageError("Standard input cannot serve several templates. Give a file.")
    for path in paths:
        refuse_assignment(path)
        if not os.path.exists(path):  # It is not quoted, since it may be the second word of a secret.
            raise UsageError(f"Argument {paths.index(path) + 1} is no file or folder. Quote a value that has spaces.")
        project_for(path, inputs.files)  # A fault in count-macro.toml is reported once, and not for each template.
    refuse_empty_folders(paths)
    found = deployments(paths, inputs)
    wanted = in_environment(found, inputs.config_env)
    if not wanted:
        names = shorten(", ".join(dict.fromkeys(each.environment.name for each in found)), 300)
        cause = f"No template has the environment {shorten(inputs.config_env or '')}."
        raise InputError(Finding(paths[0], cause, f"There are: {names}."))
    return wanted


def in_environment(found: list[Deployment], name: str | None) -> list[Deployment]:
    return [each for each in found if name in (None, each.environment.name)]


def deployments(paths: Sequence[str], inputs: Inputs) -> list[Deployment]:
    """Those of the root templates in the folders among `paths`. A path that is no folder is taken as a root."""
    files = inputs.files
    trees: dict[str, tuple[str, Json]] = {}
    certain = set()
    for path in paths:
        if files.is_folder(path):
            found = dict(templates_in(path, files))
        else:
            found = {os.path.normpath(path): tree_of(path, files)}
            certain.add(place_of(path, files))
        for template, tree in found.items():
            trees.setdefault(place_of(template, files), (template, tree))

    candidates = {place: _deployments_of(template, tree, inputs) for place, (template, tree) in trees.items()}
    certain |= {place for place, own in candidates.items() if any(each.environment.names_template for each in own)}
    children = {place: written_children(template, tree, files) for place, (template, tree) in trees.items()}
    for place in roots_among(children, certain):
        if has_children(trees[place][1]):
            children[place].update(child for each in candidates[place] for child in _computed_children(each, inputs))
    roots = roots_among(children, certain)
    served = {each.environment for place in roots for each in candidates[place]}
    # A stack that no root serves is deployed from the nested template beside its samconfig.
    spare = [each for own in candidates.values() for each in own if each.environment not in served]
    of_roots = [deployment for place, own in candidates.items() if place in roots for deployment in own]
    return [*of_roots, *(each for each in spare if each.has_own_stack(spare))]


def _deployments_of(template: str, tree: Json, inputs: Inputs) -> list[Deployment]:
    environments = environments_of(template, inputs.config_file, inputs.files)
    parameters = frozenset(section(tree, "Parameters"))
    return [Deployment(template, environment, parameters) for environment in environments]


def _computed_children(deployment: Deployment, shared: Inputs) -> Iterator[str]:
    """The places of the templates that are nested with this environment's values, as by `${Each}.yaml`."""
    with suppress(Failure):  # The command meets the same fault, and reports it.
        loaded = deployment.inputs(shared).load(deployment.template)
        expanded = loaded.expand(also_declared=[given.name for given in loaded.sources()])
        for child in nested_templates(expanded, shared.macro_name):
            if isinstance(child, Child):
                yield place_of(child.expanded.document.path, shared.files)


def all_parameters(found: list[Deployment]) -> frozenset[str]:
    """A value that is given for one of the templates is no mistake in the others."""
    return frozenset(name for deployment in found for name in deployment.parameters)
