"""Leads from the URL that a file is deployed from to the folder in which its source lies."""

import functools
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ..core.diagnostics import shorten
from ..core.values import Json
from ..documents.files import DISK, upwards

FILE_NAME = "count-macro.toml"


class Folder(NamedTuple):
    """An entry of `[folders]`: a URL that starts with `prefix` goes on in the folder at `path`."""

    prefix: str
    path: str

    def path_of(self, rest: str) -> str:
        """The path of the file whose URL goes on so."""
        return os.path.normpath(os.path.join(self.path, unquote(rest.partition("?")[0]).lstrip("/")))


class Mapped(NamedTuple):
    """A URL that starts with a folder's prefix. `rest` is text, or an `Fn::Sub`."""

    folder: Folder
    rest: Json


def as_written(url: Json, folders: Iterable[Folder]) -> Mapped | None:
    """The longest entry with which a URL's text starts, placeholders and all."""
    text, variables = _as_sub(url)
    matches = (folder for folder in folders if text.startswith(folder.prefix))
    folder = max(matches, key=lambda folder: len(folder.prefix), default=None)
    if folder is None:
        return None
    rest = text.removeprefix(folder.prefix)
    return Mapped(folder, rest if isinstance(url, str) else {"Fn::Sub": [rest, variables]})


def advice(url: Json, template: str) -> str:
    """Names the entry that would find a URL, as it is written in the template at that path.

    The folder is filled in if one file of the repository ends most like the URL.
    """
    steps = _as_sub(url)[0].split("/")
    if len(steps) < 2:
        return f"If the project has that file, map the start of its URL to a folder under [folders] in {FILE_NAME}."
    above = [*upwards(Path(template).parent)]
    is_in_repository = (above[-1] / ".git").exists()
    top = above[-1] if is_in_repository else above[0]
    home = next((folder for folder in above if (folder / FILE_NAME).is_file()), top)
    paths = _paths_under(os.path.abspath(top), is_in_repository)
    kept, folder = 1, "FOLDER"
    for count in range(1, len(steps)):
        found = [path for path in paths if list(path.parts[-count:]) == steps[-count:]]
        if len(found) == 1:
            kept, folder = count, Path(os.path.relpath(top / found[0].parents[count - 1], home)).as_posix()
    prefix = shorten("/".join(steps[:-kept]) + "/", 300)
    entry = " = ".join(json.dumps(text, ensure_ascii=False) for text in (prefix, folder))
    return f"To follow it, add {entry} under [folders] in {home / FILE_NAME}."


@functools.cache
def _paths_under(top: str, is_repository: bool) -> list[Path]:
    """As seen from `top`. Outside a repository that may be a home folder, so only the nearest files are listed."""
    paths = map(Path, DISK.listing(top)) if is_repository else [*Path(top).glob("*"), *Path(top).glob("*/*")]
    return [path.relative_to(top) for path in paths]


def _as_sub(url: Json) -> tuple[str, dict[str, Json]]:
    """The text and the variables of an `Fn::Sub` that means the same. A part that has no name there is given one."""
    match url:
        case str(text) | {"Fn::Sub": str(text) | [str(text)]}:
            return text, {}
        case {"Fn::Sub": [str(text), dict(variables)]}:
            return text, variables
        case {"Ref": str(name)}:
            return f"${{{name}}}", {}
        case {"Fn::GetAtt": [str(name), str(attribute)]}:
            return f"${{{name}.{attribute}}}", {}
        case {"Fn::Join": [str(delimiter), list(parts)]}:
            texts, unnamed = [], {}
            for index, part in enumerate(parts):
                text, own = _as_sub(part)
                if own or (not text and part != ""):
                    text, unnamed[f"Part{index}"] = f"${{Part{index}}}", part
                texts.append(text)
            return delimiter.join(texts), unnamed
    return "", {}
