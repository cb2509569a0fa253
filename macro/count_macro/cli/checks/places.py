"""Leads a path in the template as cfn-lint sees it, with `Globals` and `Fn::ForEach` applied, back to the source."""

import re
from fnmatch import fnmatchcase

from ...engine.diagnostics import Path
from ...engine.sections import is_sam
from ...engine.transforms import Expansion
from ...engine.values import Json
from ...resolution.trees import section

_VARIABLE = re.compile(r"[$&]\{[^}]*\}")


def source_path(expansion: Expansion, path: Path) -> Path:
    template = expansion.template
    if len(path) > 1 and (entries := section(template, str(path[0]))):
        name = str(path[1])
        if name not in entries:
            path = (path[0], *(_in_for_each(entries, name) or (name,)), *path[2:])
        elif is_sam(section(entries, name)) and path[2:3] == ("Properties",):
            shared = ("Globals", entries[name]["Type"].rpartition("::")[2], *path[3:])
            if _missing_steps(template, shared) < min(_missing_steps(template, path), len(path) - 3):
                path = shared
    return expansion.source_path(path)


def _in_for_each(entries: dict[str, Json], name: str) -> Path | None:
    """Where the entry stands whose key could give this name."""
    for key, loop in entries.items():
        match loop:
            case [_, _, dict(body)] if key.startswith("Fn::ForEach::"):
                written = next((each for each in body if fnmatchcase(name, _VARIABLE.sub("*", each))), None)
                if inner := (written,) if written else _in_for_each(body, name):
                    return (key, 2, *inner)
    return None


def _missing_steps(node: Json, path: Path) -> int:
    for depth, step in enumerate(path):
        try:
            node = node[step]
        except (LookupError, TypeError):
            return len(path) - depth
    return 0
