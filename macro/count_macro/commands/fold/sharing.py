"""Moves the items that several loops have in common to `Metadata.CountMacro.Loops`."""

from collections import defaultdict

from ...core.values import Json
from ...engine.syntax.loops import LOOPS
from .comments import labelled
from .editing.dialect import BLANK_LINE, Block
from .editing.editor import Edit, Editor
from .loops import Loop
from .naming import table_name
from .options import Notes, item_options, shortest
from .references import Table

_OPENING_KEYS = ("AWSTemplateFormatVersion", "Transform", "Description")


def shared_tables(loops: list[Loop]) -> dict[Table, list[Loop]]:
    return {table: users for table, users in _users(loops).items() if len(users) > 1}


def move_to_loops(shared: dict[Table, list[Loop]], taken: frozenset[str]) -> None:
    """A count has no items to list, so it stays with its first resource."""
    names = {*taken, *(table.level.variable for table in shared)}
    for table, loops in shared.items():
        if not (table.level.is_count and table.is_resource_loop):
            stems = [loop.name for loop in loops if loop.path[0] == "Resources"] or [loop.name for loop in loops]
            name = table_name(table.level, stems, names)
            names.add(name)
            table.home = (*LOOPS, name)


def loops_edits(editor: Editor, loops: list[Loop]) -> list[Edit]:
    """Writes the tables that were moved, and whatever the template lacks of the keys above them."""
    moved = {table: users for table, users in _users(loops).items() if table.home[:-1] == LOOPS}
    entries: Json = {table.home[-1]: shortest(item_options(table.level, _notes(moved[table]))) for table in moved}
    if not entries:
        return []
    mapping, missing = editor.root, list(LOOPS)
    while missing and missing[0] in mapping.children:
        mapping = mapping[missing.pop(0)]
    for key in reversed(missing):
        entries = {key: Block(entries)}
    if mapping is editor.root:
        return [_new_metadata(editor, entries["Metadata"])]
    last = str(next(reversed(mapping.children)))
    return [editor.add_entry(mapping, key, value, after=last) for key, value in entries.items()]


def _users(loops: list[Loop]) -> dict[Table, list[Loop]]:
    users = defaultdict(list)
    for loop in loops:
        for table in loop.tables if loop.family else ():
            users[table].append(loop)
    return users


def _notes(loops: list[Loop]) -> Notes:
    """The comments on each row. If several loops have some, each comment says which it is about."""
    commented = [loop for loop in loops if loop.notes]
    notes: Notes = defaultdict(list)
    for loop in commented:
        for place, texts in loop.notes.items():
            notes[place] += [labelled(loop.name, text) if len(commented) > 1 else text for text in texts]
    return notes


def _new_metadata(editor: Editor, metadata: Json) -> Edit:
    """Below the template's opening keys, and set off by a blank line if the next section is."""
    opening = [str(key) for key in editor.root.children if key in _OPENING_KEYS]
    edit = editor.add_entry(editor.root, "Metadata", metadata, after=opening[-1] if opening else None)
    if BLANK_LINE.match(editor.text, edit.start):
        return edit._replace(text=editor.dialect.newline + edit.text)
    return edit
