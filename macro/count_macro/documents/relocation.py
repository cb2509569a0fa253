"""Keeps a template's local paths right when it is written to another folder."""

import os
import pathlib
from collections.abc import Iterator

from ..core.diagnostics import Path
from ..core.templates import rewrite, section
from ..core.values import Json
from .local_paths import images, local_paths, shared_paths


def relocate(template: Json, old_folder: str, new_folder: str) -> Json:
    """The template as it must read in `new_folder`. The input is not changed."""
    old, new = os.path.realpath(old_folder), os.path.realpath(new_folder)
    if old == new:
        return template
    has_global_code = "CodeUri" in section(section(template, "Globals"), "Function")
    moved = {path for path, _ in shared_paths(template)}
    in_own_folder = set()
    for place, resource in _resources(section(template, "Resources"), ("Resources",)):
        moved |= {place + path for path, _ in local_paths(resource)}
        moved |= {place + path for path, text in images(resource) if os.path.isfile(os.path.join(old, text))}
        if not has_global_code and _has_default_code(resource):
            in_own_folder.add(place)

    def change(path: Path, node: Json) -> Json:
        if path in in_own_folder:
            return {**node, "Properties": section(node, "Properties") | {"CodeUri": _seen_from(new, old)}}
        return _seen_from(new, os.path.join(old, node)) if path in moved else node

    return rewrite(template, change)


def _resources(entries: dict[str, Json], place: Path) -> Iterator[tuple[Path, Json]]:
    for name, entry in entries.items():
        match entry:
            case [_, _, dict(body)]:  # Fn::ForEach
                yield from _resources(body, (*place, name, 2))
            case dict():
                yield (*place, name), entry


def _has_default_code(resource: Json) -> bool:
    """SAM takes the template's own folder for a function that names no code."""
    properties = section(resource, "Properties")
    has_code = properties.keys() & {"CodeUri", "InlineCode", "ImageUri"} or properties.get("PackageType") == "Image"
    return resource.get("Type") == "AWS::Serverless::Function" and not has_code


def _seen_from(folder: str, target: str) -> str:
    try:
        return pathlib.Path(os.path.relpath(target, folder)).as_posix()
    except ValueError:  # The folders are on different Windows drives.
        return target
