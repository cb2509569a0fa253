"""What a folding did, as a diff, as sentences and as data."""

import os
import re
import shlex
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import PurePath
from typing import NamedTuple

from ...core.diagnostics import counted
from ...core.templates import listed_transforms
from ...core.values import Json
from ...documents.document import Document
from ...documents.local_paths import local_paths, shared_paths
from ...engine.syntax.loops import DEFAULT_VARIABLE, MACRO_NAME
from .hints import Hint
from .loops import Loop
from .run import Folding, Options, fold_file

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # To `patch`, only a line feed ends a line.
_MOST_NAMED = 8
_STRAY = "but will not follow that loop. When you add or remove an item, edit it too."
_COMPARE = "Copy the file, edit it, and compare the two for each value that you deploy:"
_POSITION = "A value follows a copy's position, so removing or inserting an item moves the later ones. Add at the end."


class Summary(NamedTuple):
    """What folding one file would save. `refusal` says why nothing could be proved."""

    file: str
    loops: int
    lines_before: int
    lines_after: int
    refusal: str | None


def summary(path: str, options: Options) -> Summary:
    """Writes nothing. Raises `InputError` if the file has a fault."""
    folding = fold_file(path, options, None, lambda _: None)
    refusal = folding.refusal and folding.original.source.secrets.masked(folding.refusal)
    sizes = line_count(folding.original), line_count(folding.result)
    return Summary(folding.original.name, len(folding.loops), *sizes, refusal)


def diff(folding: Folding) -> str:
    """A unified diff that `git apply` and `patch -p1` take. It shows less context rather than a NoEcho value."""
    source = folding.original.source
    mark = "\ufeff" if folding.codec == "utf-8-sig" else ""
    old = _LINE.findall(mark + source.text)
    new = _LINE.findall(mark + folding.result.source.text)
    name = PurePath(source.name).as_posix()
    if " " in name:
        name += "\t"  # Without the tab, `patch` ends the name at a space.
    labels = (name, name) if os.path.isabs(name) else (f"a/{name}", f"b/{name}")
    for context in (3, 2, 1):
        lines = list(unified_diff(old, new, labels[0], labels[1], n=context))
        shown = "".join(line for line in lines if line.startswith(" "))
        if source.secrets.masked(shown) == shown:
            break
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def sentences(folding: Folding, output: str | None) -> list[str]:
    """The lines for a person. `output` is the file that was written."""
    lines = []
    for loop in folding.loops:
        like = f", like {' and '.join(loop.like)}" if loop.like else ""
        lines.append(f"{loop.path[0]}.{loop.name}: {_copies(loop)}{like}; saves {loop.saved} lines")
        lines += [f"  warning: {warning}" for warning in _warnings(loop)]
    lines += [f"warning: {each.place} names every copy of {each.loop}, {_STRAY}" for each in folding.strays]
    lines += [f"Left out {each.name}: {each.reason}" for each in folding.left_out]
    for hint in folding.hints:
        lines += [f"Hint: {hint.finding}", f"    {hint.loop}", f"  {hint.caveat}"]
        lines += [f"  {_COMPARE}", f"    {_plan(folding, hint)}"]
    lines += [_outcome(folding, output), *_notes(folding, output)]
    return list(map(folding.original.source.secrets.masked, lines))


def as_data(folding: Folding, output: str | None) -> Json:
    masked = folding.original.source.secrets.masked
    return {
        "file": folding.original.name,
        "written": output if output and (folding.loops or output != folding.original.name) else None,
        "lines_before": line_count(folding.original),
        "lines_after": line_count(folding.result),
        "loops": [
            {
                "name": loop.name,
                "path": loop.path,
                "copies": [member.name for member in loop.members],
                "like": loop.like[0] if loop.like else None,
                "lines_saved": loop.saved,
                "warnings": _warnings(loop),
            }
            for loop in folding.loops
        ],
        "not_following": [each._asdict() for each in folding.strays],
        "left_out": [each._replace(reason=masked(each.reason))._asdict() for each in folding.left_out],
        "refusal": folding.refusal and masked(folding.refusal),
        "hints": [
            {"path": h.path, "finding": h.finding, "loop": h.loop, "caveat": h.caveat, "check": _plan(folding, h)}
            for h in folding.hints
        ],
        "notes": list(_notes(folding, output)),
    }


def line_count(document: Document) -> int:
    line, column = document.source.position(len(document.source.text))
    return line + 1 if column else line


def _copies(loop: Loop) -> str:
    names = [member.name for member in loop.members]
    if loop.family is None:
        return f"{names[0]} to {names[-1]}"
    if len(names) > _MOST_NAMED:
        return f"{', '.join(names[:3])}, ..., {names[-1]} ({len(names)} copies)"
    return ", ".join(names)


def _warnings(loop: Loop) -> list[str]:
    return [_POSITION] if loop.uses_position and loop.path[0] == "Resources" else []


def _outcome(folding: Folding, output: str | None) -> str:
    if not folding.loops:
        copied = f" Copied it to {output}." if output not in (None, folding.original.name) else ""
        if folding.refusal or folding.left_out:
            return f"Nothing was folded. {folding.refusal or ''}".rstrip() + copied
        return f"Nothing to fold.{copied}"
    count = counted(len(folding.loops), "loop")
    sizes = f"{line_count(folding.original)} lines to {line_count(folding.result)}"
    ending = f"Wrote {output}." if output else "Nothing is written without --write or -o."
    return f"{count}, {sizes}. Proved to expand to the original for every parameter value. {ending}"


def _notes(folding: Folding, output: str | None) -> Iterator[str]:
    tree = folding.original.tree
    listed = listed_transforms(tree.get("Transform") or [])
    if folding.loops and folding.macro_name not in listed:
        capability = "" if listed else ", and may need CAPABILITY_AUTO_EXPAND"
        yield f"Deploying it now needs {folding.macro_name} in the account and region{capability}."
    if any(level.variable != DEFAULT_VARIABLE for loop in folding.loops for level in loop.levels):
        yield "Renaming a variable (As) is safe. Renaming a loop that has no LogicalId renames its copies."
    if output and os.path.isfile(output) and _folder(output) != _folder(folding.original.name):
        paths = list(shared_paths(tree))
        paths += [path for entry in folding.original.section("Resources").values() for path in local_paths(entry)]
        if paths:
            yield f"Local paths such as {paths[0][1]} are as they were, so they do not hold from the new folder."


def _folder(path: str) -> str:
    return os.path.realpath(os.path.dirname(path))


def _plan(folding: Folding, hint: Hint) -> str:
    name = folding.original.name if os.path.isfile(folding.original.name) else "template.yaml"
    old = str(PurePath(name).with_stem(f"{PurePath(name).stem}.old"))
    named = ("--macro-name", folding.macro_name) if folding.macro_name != MACRO_NAME else ()
    return shlex.join(("count-macro", "plan", name, "--from", old, *named, "-p", f"{hint.parameter}={hint.value}"))
