"""A loop, and the edits that put it in the place of its copies."""

import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from ...core.diagnostics import Path
from ...core.parameters import PSEUDO
from ...core.templates import overlap, section, walk
from ...core.values import Json, is_record
from ...engine.syntax.loops import DEFAULT_VARIABLE, shared_block
from . import comments
from .bodies import Body, escaped
from .editing.editor import Edit, Editor
from .editing.spans import Span
from .families import Family, Row
from .formulas import DraftLevel
from .members import Member, has_room_for_loops, shared_names
from .options import Notes, item_options, name_options, shortest
from .readability import TableLimits, is_worthwhile, worth
from .references import Table

_IN_BRACES = re.compile(r"\$\{!?\s*(\w+)")
_LONGEST_NEW_LINE = 200


@dataclass(frozen=True, eq=False)
class Loop:
    """A loop in place of `members`. `path` leads to its entry or list, and a loop of list items has no `family`."""

    name: str
    path: Path
    members: list[Member]
    family: Family | None = None
    tables: tuple[Table, ...] = ()
    like: tuple[str, ...] = ()  # The loops from which it takes its items.
    levels: tuple[DraftLevel, ...] = ()
    uses_position: bool = False
    notes: Notes = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list)
    saved: int = 0
    worth: float = 0

    @property
    def is_following_list(self) -> bool:
        """Whether it stands for list items that name every copy of another loop."""
        return self.family is None and bool(self.like)

    @property
    def rows(self) -> dict[Row, Member]:
        return self.family.rows if self.family else {(place,): item for place, item in enumerate(self.members)}


class LoopMaker:
    """Writes loops into one text. `can_share` says that their items can go to `Metadata.CountMacro.Loops`."""

    def __init__(self, editor: Editor, limits: TableLimits) -> None:
        self.editor, self.limits = editor, limits
        values = section(shared_block(editor.document.tree), "Let")  # These are read as parameters are.
        self.parameters = frozenset((*editor.document.section("Parameters"), *PSEUDO, *values))
        self.escaped = cache(lambda member: escaped(member.value, self.parameters))
        self.can_share = has_room_for_loops(editor.root)

    @cached_property
    def taken(self) -> frozenset[str]:
        """The names that a variable may not have: those declared, and those that a `${...}` already means."""
        document = self.editor.document
        variables = [node for path, node in walk(document.tree) if path[-1:] == ("As",) and isinstance(node, str)]
        names = {*_IN_BRACES.findall(self.editor.text), *variables, *shared_names(document.tree)} - {DEFAULT_VARIABLE}
        return frozenset((*names, *self.parameters, *document.section("Resources"), *document.section("Conditions")))

    def finished(self, draft: Loop, body: Body) -> Loop | None:
        """Adds the edits: the model's text, made into the loop, takes the place of the first member."""
        editor = self.editor
        model = draft.rows[body.outline.model]
        if not self.limits.allow(draft.members, body) or _respells_scalar(draft, body, model):
            return None
        edits = list(editor.rewrite(model.span, body.tree))
        if any(len(edit.text) > _LONGEST_NEW_LINE and editor.lines_saved([edit]) > 0 for edit in edits):
            return None  # It would save lines only by putting a long value on one.
        moves = self._moved_comments(draft, body, model)
        if moves is None or (model.span.in_flow and (moves.above or moves.notes)):
            return None
        draft = replace(draft, levels=body.levels, notes=moves.notes, uses_position=body.formulas.uses_position)
        edits += [editor.remove_comment(model.span, comment) for comment in moves.removed]
        edits = self._with_options(draft, model.span, body.tree, edits, _options(draft))
        edits = [editor.add_comment(model.span, comment) for comment in moves.above] + edits
        if draft.family:
            edits.append(editor.rename(model.span, draft.name))
        loop = self._replacing(draft, editor.excerpt(model.span.top, model.span.bottom, edits))
        if not draft.is_following_list and not is_worthwhile(draft.members, body, loop.saved):
            return None
        return replace(loop, worth=worth(body, loop.saved))

    def in_place_of(self, draft: Loop, value: Json) -> Loop | None:
        """The first of some list items gets this value, and the others go."""
        editor, first = self.editor, draft.members[0]
        moves = comments.to_top(draft.members, first, ())
        if moves is None:
            return None
        edits = [editor.add_comment(first.span, comment) for comment in moves.above]
        edits += editor.rewrite(first.span, value)
        return self._replacing(draft, editor.excerpt(first.span.top, first.span.bottom, edits))

    def _moved_comments(self, draft: Loop, body: Body, model: Member) -> comments.Moves | None:
        is_list_of_items = len(body.levels) == 1 and not body.levels[0].is_count
        can_write_on_rows = not draft.like or (self.can_share and not draft.is_following_list)
        if is_list_of_items and can_write_on_rows:
            return comments.to_rows(draft.rows, model)
        keys = [key for table in draft.tables for key in table.keys]
        return comments.to_top(draft.members, model, keys)

    def _with_options(self, draft: Loop, span: Span, tree: Json, edits: list[Edit], options: Json) -> list[Edit]:
        if is_record(span.value) and is_record(tree) and draft.path[0] != "Conditions":
            return [*edits, self.editor.add_entry(span, "ForEach", options, after="Type" if draft.family else None)]
        inside = [edit for edit in edits if span.head <= edit.start and edit.end <= span.end]
        outside = [edit for edit in edits if edit not in inside]
        return [*outside, self.editor.nest(span, inside, ("ForEach", options), "Yield")]

    def _replacing(self, draft: Loop, text: str) -> Loop:
        first, *others = (member.span for member in draft.members)
        edits = [Edit(first.top, first.bottom, text), *map(self.editor.remove, others)]
        return replace(draft, edits=edits, saved=self.editor.lines_saved(edits))


def _options(loop: Loop) -> Json:
    """A level has its items if it is their home, and is otherwise `Like` the loop that has them."""
    if loop.is_following_list:
        variable = loop.levels[0].variable
        return {"Like": loop.like[0]} | ({"As": variable} if variable != loop.tables[0].level.variable else {})
    if loop.family is None:
        return shortest(item_options(loop.levels[0], loop.notes))
    outer, *inner = (
        item_options(level, loop.notes) if table.home == loop.path else {"Like": table.home[-1]}
        for table, level in zip(loop.tables, loop.levels, strict=True)
    )
    if inner:
        outer["ForEach"] = shortest(inner[0])
    return shortest(outer | name_options(loop.family, loop.levels))


def _respells_scalar(draft: Loop, body: Body, model: Member) -> bool:
    """The proof reads `13.10` as 13.1, so such a scalar must be in every copy, and stay in the body as it is."""
    depth = len(draft.path) if draft.family else len(draft.path) + 1
    is_in_hole = any(overlap(path, hole.path[depth:]) for path, _ in model.odd_scalars for hole in body.outline.holes)
    return is_in_hole or any(member.odd_scalars != model.odd_scalars for member in draft.members)
