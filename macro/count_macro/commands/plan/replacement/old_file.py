"""The sides of `plan --from`: the old one is a template on the disk or in git, with inputs of its own."""

import os
from dataclasses import replace

from ....analysis.nested.templates import Templates
from ....documents.files import DISK
from ....inputs.loader import Loaded
from ....inputs.parameters import conceal, undeclared
from ....inputs.samconfig import environments_of
from ....reporting.findings import Finding, InputError, gathering
from ....reporting.secrets import secret_parameters
from ..request import Request
from .both_sides import Sides, resolve_both
from .old_inputs import OldPlace


def with_file(loaded: Loaded, request: Request) -> Sides:
    place, macro_name = OldPlace(loaded, request), loaded.inputs.macro_name
    # A template on standard input has no folder, so it goes by the other one's.
    folder = os.path.dirname(loaded.document.path if place.path == "-" else place.path)
    templates = Templates(macro_name, stdin_folder=folder)
    before = place.load(request.old_parameters_files)
    if before is None:
        new = loaded.expand(also_declared=request.also_declared)
        sides = resolve_both(templates, new, secret_parameters(loaded.document.tree), macro_name)
        return replace(sides, heading=f"A new stack: {place.lack}", spent=place.spent_approvals())
    overrides, old_names = request.old_parameters, before.document.section("Parameters")
    if strangers := [given for given in overrides if given.name not in old_names]:
        raise InputError(*(undeclared(given, before.document) for given in strangers))
    declared = {*old_names, *loaded.document.section("Parameters"), *request.also_declared}
    secrets = conceal([*before.sources(overrides), *loaded.sources()], loaded.document, before.document)
    old = before.expand(overrides=overrides, also_declared=declared)
    # What is odd in a past revision can no longer be mended.
    with gathering((*before.config.warnings, *old.warnings) if place.files.is_disk else ()) as warnings:
        root = templates.root(old, secrets)
        new = loaded.expand(also_declared=declared)
        sides = resolve_both(templates, new, secrets, macro_name, lambda _: (root, templates.follow))
    is_one_file = place.files.is_disk and root.files == sides.new.stacks[""].files
    return replace(
        sides,
        warnings=[*warnings, *sides.warnings, *_other_stack(before, loaded)],
        assumptions=[*place.assumptions, *_typed_for_both(before, request), *_other_stages(loaded)],
        shares=lambda path: not is_one_file and place.is_shared(path),
        spent=place.spent_approvals(),
    )


def _typed_for_both(before: Loaded, request: Request) -> list[str]:
    typed = {given.name for given in request.inputs.parameters if given.name in before.document.section("Parameters")}
    names = sorted(typed.difference(given.name for given in request.old_parameters))
    return [f"The values given with -p were the same before: {', '.join(names)}."] if names else []


def _other_stages(loaded: Loaded) -> list[str]:
    """Without --config-env, the values of a samconfig that has no default environment are on neither side."""
    if loaded.inputs.config_env or not loaded.config.file:
        return []
    names = [each.name for each in environments_of(loaded.document.path, loaded.inputs.config_file, DISK)]
    if "default" in names:
        return []
    return [
        f"The stack is none of {loaded.config.file}: {', '.join(names)}. Plan those with --config-env, or a folder."
    ]


def _other_stack(before: Loaded, loaded: Loaded) -> list[Finding]:
    old, new = before.config, loaded.config
    changed = [key for key in ("stack_name", "region") if getattr(old, key) not in (None, getattr(new, key))]
    if not changed or not new.file:
        return []
    cause = f"{' and '.join(changed)} changes, so sam deploy would make another stack and leave the old one."
    return [Finding(new.file, cause, "If that is meant, delete the old stack yourself.", severity="warning")]
