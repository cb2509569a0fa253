"""Makes a loop of some members: its options, its body, and the edits that put it in their place."""

import re
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from ...core.diagnostics import Path
from ...core.parameters import PSEUDO
from ...core.templates import rewrite, walk
from ...core.values import Json, is_record, no_value
from ...documents.local_paths import local_paths
from ...engine.logical_ids import copy_name, pascal
from ...engine.syntax.loops import DEFAULT_VARIABLE
from .bodies import Body, Setting, escaped
from .editing.editor import Edit, Editor
from .families import Family, Row
from .formulas import SPELLINGS, DraftLevel, Formulas
from .members import Member, words_of
from .naming import key_field, variable_names
from .outline import Outline, Unexplained
from .readability import TableLimits, are_kin, is_worthwhile
from .references import Target, Targets

_IN_BRACES = re.compile(r"\$\{!?\s*(\w+)")
_LONGEST_NEW_LINE = 200
_MOST_COMMENTS_MOVED = 1


@dataclass(frozen=True, eq=False)
class Loop:
    """A loop in place of `members`. `path` leads to its entry or list, and a loop of list items has no `family`."""

    name: str
    path: Path
    members: list[Member]
    body: Body
    family: Family | None = None
    leader: Target | None = None
    edits: list[Edit] = field(default_factory=list)
    saved: int = 0


class LoopMaker:
    """Writes the loops of one file."""

    def __init__(self, editor: Editor, limits: TableLimits) -> None:
        self.editor, self.limits = editor, limits
        self.parameters = frozenset((*editor.document.section("Parameters"), *PSEUDO))
        self.escaped = cache(lambda member: escaped(member.value, self.parameters))

    @cached_property
    def taken(self) -> frozenset[str]:
        """The names that a variable may not have: those declared, and those that a `${...}` already means."""
        document = self.editor.document
        variables = [node for path, node in walk(document.tree) if path[-1:] == ("As",) and isinstance(node, str)]
        names = {*_IN_BRACES.findall(self.editor.text), *variables} - {DEFAULT_VARIABLE}
        return frozenset((*names, *self.parameters, *document.section("Resources"), *document.section("Conditions")))

    def named_loop(self, family: Family, targets: Targets) -> Loop | None:
        """None if the family makes no loop that is fit to read. Following an earlier loop is tried first."""
        if not are_kin(family):
            return None
        leader = targets.leader_for(family) if family.section != "Conditions" else None
        follower = self._named_loop(family.arranged(leader.family.keys), targets, leader) if leader else None
        return follower or self._named_loop(family, targets, None)

    def finished(self, draft: Loop, model: Member, options: Json) -> Loop | None:
        """Adds the edits: the model's text, made into the loop, takes the place of the first member."""
        editor, span = self.editor, model.span
        if not self.limits.allow(draft.members, draft.body) or _respells_scalar(draft, model):
            return None
        edits = list(editor.rewrite(span, draft.body.tree))
        if any(len(edit.text) > _LONGEST_NEW_LINE and editor.lines_saved([edit]) > 0 for edit in edits):
            return None  # It would save lines only by putting a long value on one.
        moved, unlike = _moved_comments(draft, model)
        if unlike > _MOST_COMMENTS_MOVED or (moved and span.in_flow):
            return None
        if is_record(span.value) and is_record(draft.body.tree) and draft.path[0] != "Conditions":
            edits.append(editor.add_entry(span, "ForEach", options, after="Type" if draft.family else None))
        else:
            edits = [editor.nest(span, edits, ("ForEach", options), "Yield")]
        edits = [editor.add_comment(span, comment) for comment in moved] + edits
        if draft.family:
            edits.append(editor.rename(span, draft.name))
        first, *others = (member.span for member in draft.members)
        text = editor.excerpt(span.top, span.bottom, edits)
        edits = [Edit(first.top, first.bottom, text), *map(editor.remove, others)]
        saved = editor.lines_saved(edits)
        return replace(draft, edits=edits, saved=saved) if is_worthwhile(draft.members, draft.body, saved) else None

    def _named_loop(self, family: Family, targets: Targets, leader: Target | None) -> Loop | None:
        names = tuple(member.name for member in family.rows.values()) if family.kept and len(family.keys) == 1 else ()
        setting = Setting(targets, self.parameters, self.limits.most_fields(len(family.rows)), leader, names)
        # In the file's order, since the first copy there has the comments that are about them all.
        rows = sorted(family.rows, key=lambda row: family.rows[row].span.start)
        try:
            outline = Outline({row: self.escaped(family.rows[row]) for row in rows}, family.path)
            levels = leader.levels if leader else _levels(family, outline, setting)
            body = Body(outline, levels, setting).written()
        except Unexplained:
            return None
        if _varies_local_path(family, body) or any(level.fields and not level.key_field for level in body.levels):
            return None
        items = {"Like": leader.family.name} if leader else item_options(body.levels)
        draft = Loop(family.name, family.path, family.members, body, family, leader)
        return self.finished(draft, family.rows[outline.model], shortest(items | name_options(family, body.levels)))


def item_options(levels: tuple[DraftLevel, ...]) -> dict[str, Json]:
    """The options that give each level its items and its variable."""
    level = levels[0]
    options: dict[str, Json] = {}
    if level.key_field:
        options = _table(level)
    elif level.is_count:
        options["Count"] = len(level.keys)
        if level.keys[0] != 1:
            options["Start"] = level.keys[0]
    else:  # A list's items with only one field are the values of that field.
        options["In"] = list(next(iter(level.fields.values()), level.keys))
    if level.variable != DEFAULT_VARIABLE:
        options["As"] = level.variable
    if len(levels) > 1:
        options["ForEach"] = shortest(item_options(levels[1:]))
    return options


def _table(level: DraftLevel) -> dict[str, Json]:
    columns = {level.key_field: level.keys} | level.fields if level.has_keys else level.fields
    records = [
        {name: values[place] for name, values in columns.items() if values[place] != no_value()}
        for place in range(len(level.keys))
    ]
    options: dict[str, Json] = {"In": records}
    if level.has_keys:
        options["Key"] = {"Ref": level.key}
    if defaults := {name: no_value() for name, values in level.fields.items() if no_value() in values}:
        options["Defaults"] = defaults
    return options


def name_options(family: Family, levels: tuple[DraftLevel, ...]) -> dict[str, Json]:
    """The options that give each copy the logical ID that it has."""

    def keys_at(row: Row) -> tuple[str, ...]:
        return tuple(str(level.keys[place]) for level, place in zip(levels, row, strict=True))

    def placeholder(index: int) -> str:
        return Formulas(levels).text({row: family.keys[index][row[index]] for row in family.rows}) or ""

    options: dict[str, Json] = {}
    regular = (row for row in family.rows if row not in family.kept)
    if any(copy_name(family.name, keys_at(row)) != family.rows[row].name for row in regular):
        options["LogicalId"] = "".join(part if isinstance(part, str) else placeholder(part) for part in family.pattern)
    if family.kept and len(levels) == 1 and levels[0].is_count:
        return options | {"Keep": family.kept[0,]}
    for row, name in family.kept.items():
        *outer_keys, key = keys_at(row)
        names = options.setdefault("Keep", {})
        for outer_key in outer_keys:
            names = names.setdefault(outer_key, {})
        names[key] = name
    return options


def shortest(options: dict[str, Json]) -> Json:
    """Without options, a list of records below an entry could pass for data, so it keeps its `In`."""
    return options["In"] if options.keys() == {"In"} and not any(map(is_record, options["In"])) else options


def _levels(family: Family, outline: Outline, setting: Setting) -> tuple[DraftLevel, ...]:
    """A trial body shows which levels need fields, how their keys are spelled, and what their variables fill."""
    unnamed = tuple(DraftLevel.of(keys, f"Level{index}") for index, keys in enumerate(family.keys))
    trial = Body(outline, unnamed, setting).written()
    variables = variable_names(family, trial, setting.targets)
    return tuple(
        DraftLevel(_spelled(trial, index), variables[index], key_field(level))
        for index, level in enumerate(trial.levels)
    )


def _spelled(body: Body, index: int) -> tuple[str | int, ...]:
    """A level's keys as the body mostly spells them, so that it needs the fewest filters."""
    level = body.levels[index]
    best = max(("", *SPELLINGS), key=lambda name: body.formulas.filters[index, name])
    if not best or level.is_numbered:
        return level.keys
    keys = tuple(SPELLINGS[best](str(key)) for key in level.keys)
    return keys if tuple(map(pascal, keys)) == level.keys else level.keys


def _varies_local_path(family: Family, body: Body) -> bool:
    """Packaging reads a path before the macro has run, so no proof would notice a placeholder in it."""
    paths = {path for member in family.members for path in member.local_paths}
    # To packaging, plain text that has a placeholder where its `https://` stood is a path too.
    plain = rewrite(body.tree, lambda _, node: node.replace("${", "") if isinstance(node, str) else node)
    paths |= {path for path, _ in local_paths(plain) if "Fn::Sub" not in path}
    return any(_overlap(path, hole.path[2:]) for path in paths for hole in body.outline.holes)


def _respells_scalar(draft: Loop, model: Member) -> bool:
    """The proof reads `13.10` as 13.1, so such a scalar must be in every copy, and stay in the body as it is."""
    depth = len(draft.path) if draft.family else len(draft.path) + 1
    is_in_hole = any(
        _overlap(path, hole.path[depth:]) for path, _ in model.odd_scalars for hole in draft.body.outline.holes
    )
    return is_in_hole or any(member.odd_scalars != model.odd_scalars for member in draft.members)


def _overlap(one: Path, other: Path) -> bool:
    return one[: len(other)] == other[: len(one)]


def _moved_comments(draft: Loop, model: Member) -> tuple[list[str], int]:
    """The comments that the model lacks, each with its entry's name, and how many differ in more than a key."""
    levels = draft.family.keys if draft.family else ()
    keys = {word.lower() for level in levels for key in level for word in words_of(key)}

    def gist(comment: str) -> tuple[str, ...]:
        return tuple(word for word in map(str.lower, words_of(comment)) if word not in keys and not word.isdigit())

    seen = set(model.span.comments)
    moved: dict[str, str] = {}
    for member in draft.members:
        for comment in member.span.comments:
            if comment not in seen:
                moved.setdefault(comment, f"# {member.name}: {comment.removeprefix('#').strip()}")
    gists = set(map(gist, seen))
    return list(moved.values()), len([comment for comment in moved if gist(comment) not in gists])
