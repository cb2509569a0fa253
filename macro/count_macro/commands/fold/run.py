"""Takes a template through the stages, round after round, and keeps only what is proved."""

import json
import os
import stat
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from ...core.diagnostics import Fault, Path, nearest, shorten
from ...core.templates import transform_names
from ...documents.document import Document
from ...documents.files import DISK, decode
from ...documents.reader import parse_template
from ...documents.writer import write_atomically
from ...engine.syntax.loops import MACRO_NAME
from ...reporting.findings import Finding, InputError, UsageError
from .choice import choose, link
from .editing.editor import Edit, Editor
from .families import Family, find_families
from .followers import Followers, Stray
from .hints import Hint, find_hints
from .lists import list_loops
from .loops import Loop, LoopMaker
from .members import Member, by_kind, entries
from .neighbours import parting
from .proof import Proof, Unproved
from .readability import LARGE_TABLES, SMALL_TABLES
from .sharing import loops_edits

Proposal = TypeVar("Proposal", Family, Loop)
Progress = Callable[[str], None]

_NEEDS_VALUES = "What the macro makes of it depends on a parameter, the region or the account."


class Options(NamedTuple):
    """What the user asked for. `skip` holds names of loops, alone or after their section and a dot."""

    skip: Collection[str] = ()
    tables: bool = False
    macro_name: str | None = None


class LeftOut(NamedTuple):
    """A loop that could not be written, or entries that no loop may replace."""

    name: str
    path: Path
    reason: str


@dataclass
class Folding:
    """What became of a template. `result` is proved to deploy what `original` does, and `refusal` says why none is."""

    original: Document
    result: Document
    macro_name: str
    loops: list[Loop] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    skipped: set[str] = field(default_factory=set)
    hints: list[Hint] = field(default_factory=list)
    refusal: str | None = None
    codec: str = "utf-8"


def fold_file(path: str, options: Options, output: str | None, progress: Progress) -> Folding:
    """Writes the result to `output`, which may be `path` itself, in the encoding that it was read in."""
    data = DISK.read_bytes(path)
    file = DISK.name(path)
    document = replace(parse_template(decode(data, file), file), path=path)
    folding = fold(document, options, progress)
    for name in options.skip:
        if name not in folding.skipped and not folding.refusal:
            near = nearest(name, [loop.name for loop in folding.loops])
            fix = f"Did you mean {near}?" if near else "Run it without --skip to list them."
            raise UsageError(f"There is no loop named {shorten(name)} to skip. {fix}")
    folding.codec = json.detect_encoding(data)
    if output is not None and (folding.loops or output != path):
        if _is_read_only(output):
            raise InputError(Finding(output, "The file is read-only.", "Make it writable, or write elsewhere with -o."))
        if output == path and DISK.read_bytes(path) != data:
            raise InputError(Finding(file, "The file changed while it was being folded.", "Run the command again."))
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
    folding = Folding(document, document, options.macro_name or MACRO_NAME)
    try:
        _Rounds(folding, options, progress).run()
        folding.hints = find_hints(Editor(document), folding.loops)
    except Fault as fault:  # One of the macro's limits, such as that on nested placeholders.
        raise InputError(Finding(document.name, fault.cause, fault.fix)) from None
    return folding


class _Rounds:
    """Fills in a `Folding`. Each round edits the text that the last one left."""

    def __init__(self, folding: Folding, options: Options, progress: Progress) -> None:
        self._folding, self._options, self._progress = folding, options, progress
        self._skipped_entries: set[tuple[str, str]] = set()
        self._parting: list[LeftOut] = []
        self._has_folded_lists = False

    def run(self) -> None:
        try:
            self._proof = Proof(self._folding.original, self._options.macro_name)
        except Unproved as reason:
            self._folding.refusal = str(reason)
            return
        limits = LARGE_TABLES if self._options.tables else SMALL_TABLES
        while self._fold_once(LoopMaker(Editor(self._folding.result), limits)):
            pass

    def _fold_once(self, maker: LoopMaker) -> bool:
        """Entries if it can. Otherwise the lists that name their copies, and last the lists that repeat themselves."""
        folding, found = self._folding, list(entries(maker.editor.root))
        free = [entry for entry in found if not self._obstacle(entry)]
        families = self._wanted(choose(maker, list(filter(self._is_candidate, free)), self._progress), found)
        folding.left_out = [*_obstructed(found, self._obstacle), *self._parting]
        if self._keep_proved(maker.editor, families, lambda some: link(maker, some)):
            return True
        followers = Followers(maker, folding.loops)
        editable = [each for each in found if each.is_editable and (each.section, each.name) not in self._proof.fixed]
        if self._keep_lists(maker, [loop for entry in editable for loop in followers.loops(entry)]):
            return True
        if not self._has_folded_lists:  # A looped item would hide the names in it.
            folding.strays = followers.strays(folding.result.tree)
        self._has_folded_lists = True
        return self._keep_lists(maker, [loop for entry in free for loop in list_loops(maker, entry)])

    def _wanted(self, families: list[Family], found: list[Member]) -> list[Family]:
        """The entries of the other families are not tried again."""
        reasons = parting(families, found)
        self._parting += [LeftOut(family.name, family.path, reason) for family, reason in reasons.items()]
        wanted = []
        for family in families:
            if self._is_skipped(family) or family in reasons:
                self._skipped_entries |= {(member.section, member.name) for member in family.members}
            else:
                wanted.append(family)
        return wanted

    def _keep_lists(self, maker: LoopMaker, loops: list[Loop]) -> bool:
        return self._keep_proved(maker.editor, [loop for loop in loops if not self._is_skipped(loop)], list)

    def _obstacle(self, entry: Member) -> str | None:
        return _NEEDS_VALUES if (entry.section, entry.name) in self._proof.fixed else entry.obstacle

    def _is_candidate(self, entry: Member) -> bool:
        return not (entry.is_looped or entry.holds_loop or (entry.section, entry.name) in self._skipped_entries)

    def _is_skipped(self, proposal: Family | Loop) -> bool:
        asked = {proposal.name, f"{proposal.path[0]}.{proposal.name}"}.intersection(self._options.skip)
        self._folding.skipped |= asked
        return bool(asked)

    def _keep_proved(
        self, editor: Editor, proposals: list[Proposal], write: Callable[[list[Proposal]], list[Loop]]
    ) -> bool:
        """Tries all at once. Unless the proof names the loops at fault, a batch is halved until they stand alone."""
        accepted: list[Proposal] = []
        proved: list[Loop] = []
        batches = [proposals]
        while batches:
            batch = batches.pop()
            loops = write(accepted + batch)
            if len(loops) == len(proved):
                continue
            self._progress(f"Proving {len(loops)} loops")
            edits = _macro_first(editor, self._folding.macro_name) + loops_edits(editor, loops)
            edits += [edit for loop in loops for edit in loop.edits]
            try:
                self._folding.result = self._proof.check(editor.applied(edits))
                accepted, proved = accepted + batch, loops
            except Unproved as reason:
                faulty = [each for each in batch if len(batch) == 1 or each.path in reason.entries]
                self._folding.left_out += [LeftOut(each.name, each.path, str(reason)) for each in faulty]
                if faulty:
                    batches.append([each for each in batch if each not in faulty])
                else:
                    batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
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


def _macro_first(editor: Editor, name: str) -> list[Edit]:
    root = editor.root
    if name in transform_names(root.value):
        return []
    if "Transform" not in root.children:
        return [editor.add_entry(root, "Transform", name, after="AWSTemplateFormatVersion")]
    others = root["Transform"]
    if isinstance(others.value, list) and others.children:
        return [editor.add_first_item(others, name)]
    return list(editor.rewrite(others, [name, others.value] if others.value else [name]))
