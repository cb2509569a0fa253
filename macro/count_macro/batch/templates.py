"""Finds the templates in a folder, and tells the roots from those that another template nests."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..core.templates import section, walk
from ..core.values import Json
from ..documents.files import DISK, MOST_BYTES, Files
from ..documents.reader import read_template
from ..inputs.folders import Folder, as_written
from ..inputs.project import project_for
from ..reporting.findings import Finding, InputError

_SUFFIXES = (".yaml", ".yml", ".json", ".template")
_BUILD_FOLDER = ".aws-sam"
_SECTION = re.compile(r"""(?m)(^["']?|")(Resources|AWSTemplateFormatVersion|Fn::Transform)["']?\s*:""")


def templates_in(folder: str, files: Files) -> Iterator[tuple[str, Json]]:
    """The path and the tree of each template under the folder.

    A file that looks like a template and cannot be read is among them, with an empty tree. A command then reports its
    fault, where leaving it out would pass it unseen.
    """
    for path in files.listing(folder):
        is_built = _BUILD_FOLDER in Path(path).relative_to(folder).parts
        if path.lower().endswith(_SUFFIXES) and not is_built:
            tree = _template_at(path, files)
            if tree is not None:
                yield path, tree


def refuse_empty_folders(paths: Iterable[str]) -> None:
    """Such a folder is probably a slip, and would pass with nothing looked at."""
    for path in paths:
        if DISK.is_folder(path) and not any(templates_in(path, DISK)):
            fix = "A template ends in .yaml, .yml, .json or .template, has Resources, and is not ignored by git."
            raise InputError(Finding(path, "There is no template in this folder.", fix))


def tree_of(path: str, files: Files) -> Json:
    """The tree of a file that is known to be a template. It is empty if the file has a fault."""
    try:
        return read_template(path, files).tree
    except InputError:
        return {}


def is_template(path: str) -> bool:
    return _template_at(path, DISK) is not None


def _template_at(path: str, files: Files) -> Json:
    """None for a file of another kind. Most are told from their text, which saves parsing them."""
    try:
        data = files.read_bytes(path)
    except InputError:
        is_unreadable = files.is_disk and os.path.getsize(path) <= MOST_BYTES
        return {} if is_unreadable else None
    text = data.decode(json.detect_encoding(data), "replace")
    if not any(word in text for word in ("Resources", "AWSTemplateFormatVersion", "Fn::Transform")):
        return None
    try:
        tree = read_template(path, files).tree
    except InputError:
        return {} if _SECTION.search(text) and "::" in text else None
    is_template = section(tree, "Resources") or tree.keys() & {"AWSTemplateFormatVersion", "Fn::Transform"}
    return tree if is_template else None


def place_of(path: str, files: Files) -> str:
    """The same for every path to one template. A link in another folder has other inputs, and so is another one."""
    folder, name = os.path.split(path)
    real_path, real_folder = files.real_path(path), files.real_path(folder or ".")
    return real_path if os.path.dirname(real_path) == real_folder else os.path.join(real_folder, name)


def written_children(path: str, tree: Json, files: Files) -> set[str]:
    """The places of the files that a template nests or includes by a written URL, whatever its conditions say."""
    folders: tuple[Folder, ...] = ()
    with suppress(InputError):  # The command reports a fault in count-macro.toml.
        folders = project_for(path, files).folders
    children = set()
    for url in _urls(tree):
        mapped = as_written(url, folders)
        if mapped:
            rest = mapped.rest if isinstance(mapped.rest, str) else mapped.rest["Fn::Sub"][0]
            children.add(mapped.folder.path_of(rest))
        elif isinstance(url, str):
            children.add(os.path.join(os.path.dirname(path), url.removeprefix("file://")))
    return {place_of(child, files) for child in children if files.is_file(child)}


def _urls(tree: Json) -> Iterator[Json]:
    for _, node in walk(tree):
        match node:
            case {"Type": "AWS::CloudFormation::Stack", "Properties": {"TemplateURL": url}}:
                yield url
            case {"Type": "AWS::Serverless::Application", "Properties": {"Location": url}}:
                yield url
            case {"Name": "AWS::Include", "Parameters": {"Location": url}}:
                yield url


def has_children(tree: Json) -> bool:
    return any(True for _ in _urls(tree))


def roots_among(children: dict[str, set[str]], certain: Iterable[str] = ()) -> set[str]:
    """The templates that no other nests, given the children of each. `certain` ones are roots even if they are nested.

    Templates that only nest each other count as roots, so that their circle is reported.
    """
    nested = {child for each in children.values() for child in each}
    roots = (children.keys() - nested) | set(certain)
    reached: set[str] = set()
    pending = list(roots)
    while pending:
        template = pending.pop()
        if template not in reached:
            reached.add(template)
            pending += children.get(template, ())
    return roots | (children.keys() - reached)
