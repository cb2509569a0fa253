"""Writes the expanded templates to the folder in which the SAM CLI will read them."""

import os
import re
from pathlib import Path as FilePath

from ...analysis.nested.calls import url_property
from ...core.diagnostics import Path
from ...core.limits import DEFAULT_LIMITS
from ...core.parameters import is_ssm
from ...core.templates import descend, rewrite, section
from ...core.values import Json
from ...documents.local_paths import local_paths, shared_paths
from ...documents.relocation import relocate
from ...documents.writer import to_yaml, write_atomically
from ...engine.pins import with_fixed_parameters, with_rule
from ...reporting.escaping import printable
from .invocation import Invocation
from .tree import Stack, Tree

FOLDER = os.path.join(".aws-sam", "count-macro")
# The SAM CLI starts these from the root template's folder, also in a nested one.
_FROM_THE_ROOT = {"ContextPath", "ProjectRootDirectory", "WorkingDirectory"}
# With --base-dir, it starts these from there.
_CODE = {"CodeUri", "ContentUri", "Code", "Content", "DockerContext", *_FROM_THE_ROOT}


def write_tree(tree: Tree, invocation: Invocation) -> str:
    """Returns the root's path. A file that stays the same is not touched, since `sam sync --watch` would deploy it."""
    source = tree.stacks[""].expanded.document.path
    stem = _stem(source, invocation)
    files = {name: _file_name(stem, name) for name in tree.stacks}
    for name, stack in reversed(tree.stacks.items()):  # Children first, so that no parent names a missing file.
        # `sam list` starts the root's paths from the current folder, wherever the template lies.
        start = os.curdir if invocation.name.startswith("list") and not name else FOLDER
        template = _moved(stack, start, os.path.dirname(source), invocation.code_folder)
        template = _pinned(_with_children(template, name, files, start), stack)
        header = f"# Do not edit: count-macro sam wrote this from {printable(stack.expanded.document.name)}\n"
        content = (header + to_yaml(template)).encode()
        path = FilePath(FOLDER, files[name])
        if not path.is_file() or path.read_bytes() != content:
            write_atomically(str(path), content)
    for path in FilePath(FOLDER).glob(f"{stem}.*.yaml"):
        if path.name not in files.values():
            path.unlink(missing_ok=True)
    return os.path.join(FOLDER, files[""])


def _stem(source: str, invocation: Invocation) -> str:
    """Each source and stack has files of its own, so that a command never changes what a running one deploys."""
    words = [source.removesuffix(".yaml")]
    if invocation.command.goes_by_stack:
        words.append(invocation.setting("stack_name") or "new")
    return "@".join(re.sub(r"[^\w-]+", "_", os.path.normpath(word))[-80:] for word in words)


def _file_name(stem: str, stack: str) -> str:
    return ".".join([stem, *filter(None, stack.split("/")), "yaml"])


def _moved(stack: Stack, start: str, root_folder: str, code_folder: str | None) -> Json:
    """The template with its local paths made right for the folder `start`."""
    own_folder = os.path.dirname(stack.expanded.document.path)
    moved = relocate(stack.template, own_folder, start)
    if not code_folder and own_folder == root_folder:
        return moved
    places = [place for place, _ in shared_paths(moved)]
    for name, resource in section(moved, "Resources").items():
        places += [("Resources", name, *place) for place, _ in local_paths(resource)]
    keys = _CODE if code_folder else _FROM_THE_ROOT
    rebased = {place for place in places if keys.intersection(place[2:])}

    def rebase(place: Path, node: Json) -> Json:
        if place not in rebased:
            return node
        written, missing = descend(stack.template, place)  # A function may leave out its CodeUri.
        relative = os.curdir if missing else written
        return relative if code_folder else os.path.abspath(os.path.join(root_folder, relative))

    return rewrite(moved, rebase)


def _with_children(template: Json, name: str, files: dict[str, str], start: str) -> Json:
    """Points each nested stack that was expanded at its own file."""
    resources = section(template, "Resources")
    for logical_id, body in resources.items():
        if file := files.get(f"{name}/{logical_id}" if name else logical_id):
            key = url_property(body)
            path = FilePath(FOLDER, file).relative_to(start).as_posix()
            resources[logical_id] = body | {"Properties": body["Properties"] | {key: path}}
    return template | {"Resources": resources}


def _pinned(template: Json, stack: Stack) -> Json:
    """An SSM-typed parameter keeps its type, since the stack and the samconfig hold the name of its value."""
    declared = section(template, "Parameters")
    fixed = {name: value for name, value in stack.shaping.items() if not is_ssm(declared.get(name))}
    template = with_fixed_parameters(template, fixed)
    return with_rule(template, stack.shaping, stack.expanded.values, DEFAULT_LIMITS.template_bytes)
