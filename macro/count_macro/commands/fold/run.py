"""Takes a template through the stages, round after round, and keeps only what is proved."""

import json
import os
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ...core.diagnostics import Fault, Path, nearest, shorten
from ...core.templates import transform_names
from ...documents.document import Document
from ...documents.reader import decode, display_name, parse_template, read_bytes
from ...documents.writer import write_atomically
from ...engine.syntax.loops import MACRO_NAME
from ...reporting.findings import Finding, InputError, UsageError
from .choice import Choice, choose, link
from .editing.editor import Edit, Editor
from .families import Member, by_kind, entries, find_families
from .hints import Hint, find_hints
from .lists import list_loops
from .loops import Loop, LoopMaker
from .proof import NeedsValues, Proof, Unproved
from .readability import STRICT, TABLES

T = TypeVar("T", bound=Choice | Loop)
Progress = Callable[[str], None]

_NEEDS_VALUES = "What the macro makes of it depends on a parameter, the region or the account."


class Options(NamedTuple):
    """`skip` holds names of loops, alone or after their section and a dot."""

    skip: Collection[str] = ()
    tables: bool = False
    macro_name: str | None = None


class LeftOut(NamedTuple):
    name: str
    path: Path
    reason: str


@dataclass
class Folding:
    """`result` is proved to deploy what `original` does. `refusal` says why nothing could be tried."""

    original: Document
    result: Document
    macro_name: str
    loops: list[Loop] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    skipped: set[str] = field(default_factory=set)
    hints: list[Hint] = field(default_factory=list)
    refusal: str | None = None
    codec: str = "utf-8"


def fold_file(path: str, options: Options, output: str | None, progress: Progress) -> Folding:
    """Writes the result to `output`, which may be `path` itself, in the encoding that it was read in."""
    data, name = read_bytes(path), display_name(path)
    text = decode(data, name)
    folding = fold(parse_template(text, name), options, progress)
    if unknown := [loop for loop in options.skip if loop not in folding.skipped and not folding.refusal]:
        names = [loop.name for loop in folding.loops]
        fix = f"Did you mean {near}?" if (near := nearest(unknown[0], names)) else "Run it without --skip to list them."
        raise UsageError(f"There is no loop named {shorten(unknown[0])} to skip. {fix}")
    folding.codec = json.detect_encoding(data)
    if output is not None and (folding.loops or output != path):
        if _is_read_only(output):
            raise InputError(Finding(output, "The file is read-only.", "Make it writable, or write elsewhere with -o."))
        if output == path and read_bytes(path) != data:
            raise InputError(Finding(name, "The file changed while it was being folded.", "Run the command again."))
        write_atomically(output, _encoded(folding.result.source.text, folding.codec, data))
    return folding


def _is_read_only(path: str) -> bool:
    """Root may write anything, and a file is replaced through its folder, so the system alone would not refuse."""
    return os.path.isfile(path) and not (os.stat(path).st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def _encoded(text: str, codec: str, original: bytes) -> bytes:
    """Python's own `utf-16` would write the machine's byte order, whatever the file had."""
    if codec not in ("utf-16", "utf-32"):
        return text.encode(codec)
    return f"\ufeff{text}".encode(codec + ("-le" if original.startswith(b"\xff\xfe") else "-be"))


def fold(document: Document, options: Options, progress: Progress = lambda _: None) -> Folding:
    """Goes on until a round changes nothing, so that folding the result again changes nothing either."""
    folding, editor = Folding(document, document, options.macro_name or MACRO_NAME), Editor(document)
    try:
        try:
            rounds, current = _Rounds(folding, Proof(document, options.macro_name), options, progress), editor
            while rounds.fold_once(current):
                current = Editor(folding.result)
        except Unproved as reason:
            folding.refusal = str(reason)
        folding.hints = find_hints(editor, folding.loops)
    except Fault as fault:  # One of the macro's limits, such as that on nested placeholders.
        raise InputError(Finding(document.name, fault.cause, fault.fix)) from None
    return folding


class _Rounds:
    def __init__(self, folding: Folding, proof: Proof, options: Options, progress: Progress) -> None:
        self._folding, self._proof, self._options, self._progress = folding, proof, options, progress
        self._skipped_entries: set[tuple[str, str]] = set()

    def fold_once(self, editor: Editor) -> bool:
        """Entries if it can, and otherwise lists, which may then stand in a loop's body."""
        maker, found = LoopMaker(editor, TABLES if self._options.tables else STRICT), list(entries(editor.root))
        self._folding.left_out = list(_obstructed(found, self._obstacle))
        free = [entry for entry in found if not self._obstacle(entry)]
        members = [e for e in free if not (e.is_looped or e.holds_loop or (e.section, e.name) in self._skipped_entries)]
        choices = []
        for choice in choose(
            maker, members, lambda done, total: self._progress(f"Comparing entries: {done} of {total}")
        ):
            if self._is_skipped(choice.family.section, choice.name):
                self._skipped_entries |= {(member.section, member.name) for member in choice.family.members}
            else:
                choices.append(choice)
        if self._keep_proved(editor, choices, lambda some: link(maker, some)):
            return True
        items = [loop for loop in list_loops(maker, free) if not self._is_skipped(str(loop.path[0]), loop.name)]
        return self._keep_proved(editor, items, list)

    def _obstacle(self, entry: Member) -> str | None:
        return _NEEDS_VALUES if (entry.section, entry.name) in self._proof.fixed else entry.obstacle

    def _is_skipped(self, section: str, name: str) -> bool:
        asked = {name, f"{section}.{name}"}.intersection(self._options.skip)
        self._folding.skipped |= asked
        return bool(asked)

    def _keep_proved(self, editor: Editor, proposals: list[T], write: Callable[[Sequence[T]], list[Loop]]) -> bool:
        """Tries all at once. Unless the proof names the loops at fault, a batch is halved until they stand alone."""
        accepted: list[T] = []
        proved: list[Loop] = []
        batches, first = [proposals] if proposals else [], list(_macro_first(editor, self._folding.macro_name))
        while batches:
            batch = batches.pop()
            loops = write(accepted + batch)
            if len(loops) == len(proved):
                continue
            self._progress(f"Proving {len(loops)} loops")
            try:
                result = self._proof.check(editor.applied([*first, *(edit for loop in loops for edit in loop.edits)]))
            except Unproved as reason:
                blamed = reason.entries if isinstance(reason, NeedsValues) else set()
                if faulty := [each for each in batch if each.path in blamed]:
                    self._folding.left_out += [LeftOut(each.name, each.path, str(reason)) for each in faulty]
                    batches.append([each for each in batch if each.path not in blamed])
                elif len(batch) > 1:
                    batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
                else:
                    self._folding.left_out.append(LeftOut(loops[-1].name, loops[-1].path, str(reason)))
            else:
                accepted, proved, self._folding.result = accepted + batch, loops, result
        self._folding.loops += sorted(proved, key=lambda loop: loop.members[0].span.start)
        return bool(proved)


def _obstructed(found: list[Member], obstacle: Callable[[Member], str | None]) -> Iterator[LeftOut]:
    """The entries that look like copies of each other, but that no loop may replace."""
    for group in by_kind(found).values():
        blocked = {entry for entry in group if obstacle(entry) and not entry.is_looped}
        for family in sorted(find_families(group) if blocked else (), key=lambda family: -len(family.rows)):
            first = next((member for member in family.members if member in blocked), None)
            if first and len({member.shape for member in family.members}) == 1:
                blocked -= set(family.members)
                names = ", ".join(member.name for member in family.members)
                yield LeftOut(names, (first.section, first.name), str(obstacle(first)))


def _macro_first(editor: Editor, name: str) -> Iterator[Edit]:
    root = editor.root
    if name in transform_names(root.value):
        return
    if "Transform" not in root.children:
        yield editor.add_entry(root, "Transform", name, after="AWSTemplateFormatVersion")
    elif isinstance(root.value["Transform"], list) and 0 in root["Transform"].children:
        yield editor.add_first_item(root["Transform"], name)
    else:
        others = root.value["Transform"]
        yield from editor.rewrite(root["Transform"], [name, others] if others else [name])
